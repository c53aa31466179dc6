"""An agent's own map of what it has seen, in the frame of its odometry."""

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
STEEPEST_GROUND_DEG = 40.0
CLIMB_M = 4.0  # from how far off a slope must lead up to a level point for it to be ground
TRODDEN_M = 3.0

# Each cell holds these bits.
SEEN, BLOCKED, TRODDEN, MET = 1, 2, 4, 8


@dataclass(frozen=True)
class Patch:
    """A square copy of the map about the agent, indexed [x, y]."""

    cells: NDArray[np.uint8]
    first: NDArray[np.int64]  # (2,) map index of cells[0, 0]

    def has(self, bit: int) -> NDArray[np.bool_]:
        return self.cells & bit > 0

    def index(self, xy: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Of the cells that hold (..., 2) points. Points outside go to the nearest edge."""
        local = (np.rint(xy / CELL_M).astype(int) - self.first).clip(0, PATCH - 1)
        return local[..., 0], local[..., 1]

    def centres(self) -> NDArray[np.float64]:
        """(PATCH, PATCH, 2) positions."""
        return (np.moveaxis(np.indices(self.cells.shape), 0, 2) + self.first) * CELL_M

    def within(self, radius_m: float, x: float, y: float) -> NDArray[np.bool_]:
        return np.linalg.norm(self.centres() - (x, y), axis=2) <= radius_m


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
        self._tiles = {(i, j): tile for i, j, tile in state}

    def look(self, view: View) -> Sighting:
        """Add what a depth picture shows, and that the agent has stood here."""
        patch = self._patch(view.pose)
        points = view.points(every=max(1, view.depth.shape[1] // MAP_COLUMNS))
        level = _is_level(points)
        near = np.linalg.norm(points[..., :2] - view.pose.position[:2], axis=2) < REACH_M
        points, level = points[near], level[near]
        cell = patch.index(points[:, :2])

        floor_m = _floor_m(patch, points[level], view.pose)
        above_m = points[:, 2] - floor_m[cell]
        standing = above_m > LOWEST_OBSTACLE_M
        blocked = np.zeros_like(patch.cells, bool)
        blocked[patch.index(points[standing & (above_m < HEAD_ROOM_M), :2])] = True
        # Far ground is sampled more thinly than the cells, so close the gaps between its rows.
        ground = np.zeros_like(blocked)
        ground[patch.index(points[~standing, :2])] = True
        seen = ndimage.binary_closing(ground, np.ones((3, 3)), iterations=4) | ground | blocked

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
                self._tiles.setdefault(key, np.zeros((TILE, TILE), np.uint8))[in_tile] = cells


def _overlaps(first: NDArray[np.int64]) -> Iterator[tuple[tuple[int, int], Any, Any]]:
    """Each tile that a patch touches, with the slices of the tile and the patch that coincide."""

    def along(start: int) -> Iterator[tuple[int, slice, slice]]:
        for tile in range(start // TILE, (start + PATCH - 1) // TILE + 1):
            low, high = max(start, tile * TILE), min(start + PATCH, (tile + 1) * TILE)
            yield tile, slice(low % TILE, high - tile * TILE), slice(low - start, high - start)

    for x, y in product(*map(along, first.tolist())):
        yield (x[0], y[0]), (x[1], y[1]), (x[2], y[2])


def _is_level(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Pixels whose surface faces up, gently enough to walk on."""
    down, right = np.gradient(points, axis=(0, 1))
    normals = np.cross(down, right)
    upward = np.cos(np.radians(STEEPEST_GROUND_DEG)) * np.linalg.norm(normals, axis=2)
    return normals[..., 2] > upward


def _floor_m(patch: Patch, level: NDArray[np.float64], pose: Pose) -> NDArray[np.float64]:
    """The ground's height in every cell, carried under things from the nearest bare ground."""
    lowest = np.full(patch.cells.shape, np.inf)
    np.minimum.at(lowest, patch.index(level[:, :2]), level[:, 2])
    lowest[PATCH // 2, PATCH // 2] = pose.z
    # Roofs and the tops of rocks are level too, but no slope leads up to them from the ground.
    offsets_m = np.hypot(*np.indices((5, 5)) - 2) * CELL_M
    rise_m = offsets_m * np.tan(np.radians(STEEPEST_GROUND_DEG))
    climbable = lowest
    for _ in range(round(CLIMB_M / (2 * CELL_M))):
        climbable = ndimage.grey_erosion(climbable, structure=-rise_m)
    lowest[lowest > climbable + 0.1] = np.inf
    nearest = ndimage.distance_transform_edt(
        np.isinf(lowest), return_distances=False, return_indices=True
    )
    return lowest[tuple(nearest)]
