"""An agent's own map of what it has seen, in the frame of its odometry."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.geometry import Pose
from hinterland.perception.camera import View

CELL_M = 0.25
TILE = 64
REACH_M = 24.0  # depth is mapped this far
PATCH = 2 * int(REACH_M / CELL_M) + 1
MAP_COLUMNS = 256  # wider pictures are thinned to about this
LOWEST_OBSTACLE_M = 0.32
HEAD_ROOM_M = 1.95
STEEPEST = math.tan(math.radians(40))  # of ground
CLIMB_M = 4.0  # from how far off a slope must lead up to a level point for it to be ground
TRODDEN_M = 3.0

# Each cell holds these bits.
SEEN, BLOCKED, TRODDEN, MET, BUMPED = 1, 2, 4, 8, 16


@dataclass(frozen=True)
class Patch:
    """A square copy of the map about the agent, indexed [x, y]."""

    cells: NDArray[np.uint8]
    first: NDArray[np.int64]  # (2,) map index of cells[0, 0]

    def has(self, bit: int) -> NDArray[np.bool_]:
        return self.cells & bit > 0

    def index(self, xy: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Of the cells that hold (..., 2) points. Points outside go to the nearest edge."""
        x, y = (np.rint(xy[..., n] / CELL_M).astype(int) - self.first[n] for n in (0, 1))
        return x.clip(0, PATCH - 1), y.clip(0, PATCH - 1)

    def axes(self) -> list[NDArray[np.float64]]:
        """(PATCH, 1) eastings and (1, PATCH) northings."""
        x, y = (np.arange(PATCH) + self.first[:, None]) * CELL_M
        return [x[:, None], y[None]]

    def centres(self) -> NDArray[np.float64]:
        """(PATCH, PATCH, 2) positions."""
        return np.stack(np.broadcast_arrays(*self.axes()), axis=2)

    def within(self, radius_m: float, x: float, y: float) -> NDArray[np.bool_]:
        east, north = self.axes()
        return (east - x) ** 2 + (north - y) ** 2 <= radius_m**2


@dataclass(frozen=True)
class Sighting:
    """The map just after a look, and the points of that look that stand off the ground."""

    patch: Patch
    standing: NDArray[np.float64]  # (n, 3)
    above_m: NDArray[np.float64]  # (n,) their heights over the ground


class SeenMap:
    def __init__(self) -> None:
        self._tiles: dict[tuple[int, int], NDArray[np.uint8]] = {}

    def state(self) -> Any:
        return [[*key, tile] for key, tile in self._tiles.items()]

    def restore(self, state: Any) -> None:
        self._tiles = {}
        for i, j, tile in state:
            self._keep((i, j), tile.copy())

    def look(self, view: View) -> Sighting:
        """Add what a depth picture shows, and that the agent has stood here."""
        patch = self._patch(view.pose)
        points = view.points(every=max(1, view.depth.shape[1] // MAP_COLUMNS))
        x, y, z = np.moveaxis(points, 2, 0)
        near = (x - view.pose.x) ** 2 + (y - view.pose.y) ** 2 < REACH_M**2
        level = _is_level(x, y, z)[near]
        points, z = np.array([x[near], y[near], z[near]]).T, z[near]
        cell = np.ravel_multi_index(patch.index(points), patch.cells.shape)

        above_m = z - _floor_m(cell[level], z[level], view.pose).ravel()[cell]
        standing = above_m > LOWEST_OBSTACLE_M
        blocked, ground = np.zeros((2, PATCH, PATCH), bool)
        blocked.ravel()[cell[standing & (above_m < HEAD_ROOM_M)]] = True
        ground.ravel()[cell[~standing]] = True
        # Far ground is sampled more thinly than the cells, so close the gaps between its rows.
        seen = ndimage.grey_closing(ground, 9, mode="constant") | ground | blocked

        trodden = patch.within(TRODDEN_M, view.pose.x, view.pose.y)
        patch.cells[seen | trodden] |= SEEN
        patch.cells[trodden] |= TRODDEN
        patch.cells[blocked] |= BLOCKED
        self._write(patch)
        return Sighting(patch, points[standing], above_m[standing])

    def mark(self, bit: int, x: float, y: float, radius_m: float) -> None:
        patch = self._patch(Pose(x, y))
        patch.cells[patch.within(radius_m, x, y)] |= bit
        self._write(patch)

    def near(self, bit: int, x: float, y: float, radius_m: float) -> bool:
        patch = self._patch(Pose(x, y))
        return bool(patch.has(bit)[patch.within(radius_m, x, y)].any())

    def _patch(self, pose: Pose) -> Patch:
        first = np.rint(pose.position[:2] / CELL_M).astype(int) - PATCH // 2
        patch = Patch(np.zeros((PATCH, PATCH), np.uint8), first)
        for key, in_tile, in_patch in _overlaps(first):
            if key in self._tiles:
                patch.cells[in_patch] = self._tiles[key][in_tile]
        return patch

    def _write(self, patch: Patch) -> None:
        for key, in_tile, in_patch in _overlaps(patch.first):
            if (cells := patch.cells[in_patch]).any():
                tile = self._tiles.get(key, np.zeros((TILE, TILE), np.uint8)).copy()
                tile[in_tile] = cells
                self._keep(key, tile)

    def _keep(self, key: tuple[int, int], tile: NDArray[np.uint8]) -> None:
        tile.flags.writeable = False  # so that a checkpoint need not read it again
        self._tiles[key] = tile


def _overlaps(first: NDArray[np.int64]) -> Iterator[tuple[tuple[int, int], Any, Any]]:
    """Each tile that a patch touches, with the slices of the tile and the patch that coincide."""

    def along(start: int) -> Iterator[tuple[int, slice, slice]]:
        for tile in range(start // TILE, (start + PATCH - 1) // TILE + 1):
            low, high = max(start, tile * TILE), min(start + PATCH, (tile + 1) * TILE)
            yield tile, slice(low % TILE, high - tile * TILE), slice(low - start, high - start)

    for x, y in product(*map(along, first.tolist())):
        yield (x[0], y[0]), (x[1], y[1]), (x[2], y[2])


def _is_level(*points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """From pictures of x, y and z: the pixels whose surface faces up, gently enough to walk on."""
    (x_down, x_right), (y_down, y_right), (z_down, z_right) = map(np.gradient, points)
    east, north = y_down * z_right - z_down * y_right, z_down * x_right - x_down * z_right
    up = x_down * y_right - y_down * x_right
    return up * STEEPEST > np.sqrt(east**2 + north**2)


def _climbable(heights_m: NDArray[np.float64]) -> NDArray[np.float32]:
    """How high each cell can be, if the steepest ground leads up to it from any within CLIMB_M."""
    rounds = round(CLIMB_M / (2 * CELL_M))
    # Rows are laid end to end, far enough apart to be independent, so that each shift is one pass.
    padded = np.pad(heights_m.astype(np.float32), 2 * rounds + 1, constant_values=np.inf)
    flat, row = padded.ravel(), len(padded)
    for _ in range(rounds):
        before = flat.copy()
        for dx, dy in list(product(range(3), repeat=2))[1:]:
            rise_m = math.hypot(dx, dy) * CELL_M * STEEPEST
            raised = before + rise_m
            for shift in {abs(dx * row + dy), abs(dx * row - dy)}:
                np.minimum(flat[shift:], raised[:-shift], out=flat[shift:])
                np.minimum(flat[:-shift], raised[shift:], out=flat[:-shift])
    return padded[2 * rounds + 1 :, 2 * rounds + 1 :][:PATCH, :PATCH]


def _floor_m(cells: NDArray[np.int64], z: NDArray[np.float64], pose: Pose) -> NDArray[np.float64]:
    """The ground's height in every cell, from level points, carried under things that hide it."""
    lowest = np.full((PATCH, PATCH), np.inf)
    np.minimum.at(lowest.ravel(), cells, z)
    lowest[PATCH // 2, PATCH // 2] = pose.z
    # Roofs and the tops of rocks are level too, but no slope leads up to them from the ground.
    lowest[lowest - pose.z > _climbable(lowest - pose.z) + 0.1] = np.inf
    nearest = ndimage.distance_transform_edt(
        np.isinf(lowest), return_distances=False, return_indices=True
    )
    return lowest[tuple(nearest)]
