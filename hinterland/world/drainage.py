"""Where water goes, worked out on the coarse grid. Each answer reads only nodes near its own.

A hollow is cut open to lower ground within OUTLET_NODES. One that cannot be holds a lake.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import ndimage

from hinterland.world.grid import Grid
from hinterland.world.heightmap import Heightmap
from hinterland.world.lattice import AROUND, Index, Lattice

TILE = 8
OUTLET_NODES = 7
DEEPEST_CUT_M = 10.0
FALL_M = 0.15  # of a cut, from one node to the next
MOST_CATCHMENT = 32  # nodes are counted no further
LAKE_NODES = 3  # from a lake's lowest node to its farthest
DEEPEST_LAKE_M = 4.0
INCISION_M = 2.0  # of a stream's surface below the coarse land, as in real valleys
LAKE_BED_M = 1.5
# An outlet is found from its hollow, so a drained height reads twice its reach.
HALO_NODES = 2 * OUTLET_NODES + MOST_CATCHMENT + 2 * LAKE_NODES + 2


@dataclass(frozen=True)
class Lake:
    level_m: float
    nodes: tuple[Index, ...]


class Drainage:
    def __init__(self, coarse: Lattice, heightmap: Heightmap | None, stream_nodes: int) -> None:
        self._coarse = coarse
        self._heightmap = heightmap
        self._stream_nodes = stream_nodes
        self._tile = lru_cache(128)(self._drain_tile)
        self._cut = lru_cache(256)(self._find_cut)
        self._tile_lakes = lru_cache(64)(self._find_lakes)
        self.receiver = lru_cache(4096)(self._steepest)
        self.catchment = lru_cache(2048)(self._count)

    def carries_stream(self, node: Index) -> bool:
        """A catchment only grows downhill, so a stream runs on until it meets a lake."""
        return self.catchment(node) >= self._stream_nodes

    def donors(self, node: Index) -> list[Index]:
        return [other for other in _around(node) if self.receiver(other) == node]

    def water_m(self, node: Index) -> float:
        """The surface of the stream or lake at a node."""
        lake = self._lake_at(node)
        return lake.level_m if lake else self._height_m(node) - INCISION_M

    def lakes(self, nodes: list[Index]) -> list[Lake]:
        """Those that cover any of these nodes, in a fixed order."""
        found = {lake for node in nodes if (lake := self._lake_at(node))}
        return sorted(found, key=lambda lake: lake.nodes)

    def ground(self, i: int, j: int, size: int) -> Grid:
        """The coarse land with its outlets cut and its lake beds sunk."""
        nodes = list(product(range(i, i + size), range(j, j + size)))
        beds = (
            self._height_m(node) - (INCISION_M + LAKE_BED_M) * bool(self._lake_at(node))
            for node in nodes
        )
        return np.fromiter(beds, float).reshape(size, size)

    def _height_m(self, node: Index) -> float:
        return self._tile(node[0] // TILE, node[1] // TILE)[0][node[0] % TILE][node[1] % TILE]

    def _closed(self, node: Index) -> bool:
        return self._tile(node[0] // TILE, node[1] // TILE)[1][node[0] % TILE][node[1] % TILE]

    def _block(self, i: int, j: int, size: int) -> tuple[Grid, np.ndarray]:
        """The model's heights, and which of the nodes are closed to water."""
        closed = np.zeros((size, size), bool)
        if self._heightmap:
            closed = self._heightmap.near(i, j, size)
        return self._coarse.cells(i, j, size), closed

    def _drain_tile(self, a: int, b: int) -> tuple[list[list[float]], list[list[bool]]]:
        """A cut node always has a lower one after it, so cuts that meet make no new hollow."""
        halo = OUTLET_NODES + 1
        i, j = a * TILE - halo, b * TILE - halo
        heights, closed = self._block(i, j, TILE + 2 * halo)
        walled = np.where(closed, np.inf, heights)
        pits = (walled == ndimage.minimum_filter(walled, 3)) & ~closed
        for x, y in (np.argwhere(pits[1:-1, 1:-1]) + 1).tolist():
            for (u, v), height_m in self._cut((i + x, j + y)):
                if 0 <= u - i < len(heights) and 0 <= v - j < len(heights):
                    heights[u - i, v - j] = min(heights[u - i, v - j], height_m)
        inner = np.s_[halo:-halo, halo:-halo]
        return heights[inner].tolist(), closed[inner].tolist()

    def _find_cut(self, pit: Index) -> list[tuple[Index, float]]:
        """The way out of a hollow that moves least earth, with the height of its bed."""
        reach = OUTLET_NODES
        heights, closed = self._block(pit[0] - reach, pit[1] - reach, 2 * reach + 1)
        floor_m = float(heights[reach, reach])
        above = np.where(closed, np.inf, heights - floor_m).tolist()
        queue: list[tuple[float, tuple[Index, ...]]] = [(0.0, ((0, 0),))]
        seen = {(0, 0)}
        while queue:
            earth, path = heapq.heappop(queue)
            x, y = path[-1]
            if above[x + reach][y + reach] < -FALL_M * len(path):
                beds = enumerate(path[:-1])
                return [((pit[0] + u, pit[1] + v), floor_m - FALL_M * n) for n, (u, v) in beds]
            for u, v in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if max(abs(u), abs(v)) <= reach and (u, v) not in seen:
                    seen.add((u, v))
                    if (rise := above[u + reach][v + reach]) < DEEPEST_CUT_M:
                        heapq.heappush(queue, (earth + max(rise, 0) + 0.3, (*path, (u, v))))
        return []

    def _steepest(self, node: Index) -> Index | None:
        if self._closed(node):
            return None
        height_m = self._height_m(node)
        falls = (
            ((height_m - self._height_m(other)) / math.dist(node, other), other)
            for other in _around(node)
            if not self._closed(other)
        )
        fall, lowest = max(falls, default=(0, node))
        return lowest if fall > 0 else None

    def _count(self, node: Index) -> int:
        upstream = [node]
        for each in upstream:
            if len(upstream) >= MOST_CATCHMENT:
                return MOST_CATCHMENT
            upstream.extend(self.donors(each))
        return len(upstream)

    def _lake_at(self, node: Index) -> Lake | None:
        return self._tile_lakes(node[0] // TILE, node[1] // TILE).get(node)

    def _find_lakes(self, a: int, b: int) -> dict[Index, Lake]:
        xs, ys = (range(n * TILE - LAKE_NODES, (n + 1) * TILE + LAKE_NODES) for n in (a, b))
        ends = (node for node in product(xs, ys) if self.receiver(node) is None)
        lakes = (self._flood(pit) for pit in ends if self.carries_stream(pit))
        return {node: lake for lake in lakes for node in lake.nodes}

    def _flood(self, pit: Index) -> Lake:
        """Raise the water until it would spill, spread too far or stand too deep."""
        level_m = self._height_m(pit)
        queue, seen, under = [(level_m, pit)], {pit}, []
        while True:
            height_m, node = heapq.heappop(queue)
            spread = max(abs(node[0] - pit[0]), abs(node[1] - pit[1]))
            if height_m < level_m or spread > LAKE_NODES or self._closed(node):
                break
            level_m = height_m
            under.append((height_m, node))
            for other in set(_around(node)) - seen:
                seen.add(other)
                heapq.heappush(queue, (self._height_m(other), other))
        level_m = min(level_m, self._height_m(pit) + DEEPEST_LAKE_M)
        nodes = tuple(node for height_m, node in under if height_m < level_m or node == pit)
        return Lake(level_m - INCISION_M, nodes)


def _around(node: Index) -> Iterator[Index]:
    return ((node[0] + dx, node[1] + dy) for dx, dy in AROUND)
