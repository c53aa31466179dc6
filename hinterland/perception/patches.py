"""Rectangles of an agent's own map: what is known of each cell, and the height of its ground."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.geometry import Pose

CELL_M = 0.25
UNKNOWN = np.iinfo(np.int16).min

# Each cell holds these bits. TRODDEN is near where the agent has stood, and WALKED under its feet.
# SHUNNED is where it was stopped by what it could not see.
SEEN, BLOCKED, TRODDEN, WALKED, BUMPED, SHUNNED, WET = (1 << n for n in range(7))

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Patch:
    """Indexed [x, y]."""

    cells: NDArray[np.uint8]
    heights_cm: NDArray[np.int16]  # over the corner
    corner: Pose  # the middle of cells[0, 0], and how the axes are turned
    cell_m: float = CELL_M

    @classmethod
    def about(cls, middle: Pose, reach_m: float, cell_m: float = CELL_M) -> "Patch":
        """Empty, square and not turned. All such patches lie on one grid."""
        half = int(reach_m / cell_m)
        x, y = ((round(metres / cell_m) - half) * cell_m for metres in (middle.x, middle.y))
        shape = (2 * half + 1,) * 2
        heights_cm = np.full(shape, UNKNOWN, np.int16)
        return cls(np.zeros(shape, np.uint8), heights_cm, Pose(x, y, round(middle.z)), cell_m)

    def has(self, bits: int) -> NDArray[np.bool_]:
        return self.cells & bits > 0

    @property
    def obstacles(self) -> NDArray[np.bool_]:
        return self.has(BLOCKED) | (self.has(SHUNNED) & ~self.has(WALKED))

    @property
    def heights_m(self) -> NDArray[np.float64]:
        """NaN where the ground has not been seen."""
        return np.where(self.heights_cm == UNKNOWN, np.nan, self.heights_cm / 100 + self.corner.z)

    @property
    def frontiers(self) -> NDArray[np.bool_]:
        """Open ground on the edge of what has been seen, less the edges of small gaps."""
        unseen = ndimage.minimum_filter(~self.has(SEEN), side := int(1.5 / self.cell_m) | 1)
        return ndimage.maximum_filter(unseen, side + 2) & self.has(SEEN) & ~self.obstacles

    def index(self, xy: Points) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Of the cells that hold (..., 2) points. Points outside go to the nearest edge."""
        x, y = np.moveaxis(
            np.rint(self.corner.inward(xy[..., :2]) / self.cell_m).astype(int), -1, 0
        )
        return x.clip(0, self.cells.shape[0] - 1), y.clip(0, self.cells.shape[1] - 1)

    def at(self, x: np.ndarray, y: np.ndarray) -> Points:
        """(..., 2) middles of the cells with these indices."""
        return self.corner.outward(np.stack([x, y], axis=-1) * self.cell_m)

    def axes(self) -> list[Points]:
        """(n, 1) eastings and (1, m) northings, of a patch that is not turned."""
        x, y = (np.arange(length) * self.cell_m for length in self.cells.shape)
        return [x[:, None] + self.corner.x, y[None] + self.corner.y]

    def centres(self) -> Points:
        return self.at(*np.indices(self.cells.shape))

    def mark(self, bits: int, xy: Points, radius_m: float) -> None:
        """About each of (n, 2) points."""
        reach = int(radius_m / self.cell_m)
        offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T * self.cell_m
        offsets -= reach * self.cell_m
        disc = offsets[np.hypot(*offsets.T) <= radius_m]
        self.cells[self.index(xy[:, None] + disc)] |= bits

    def placed(self, frame: Pose) -> "Patch":
        """As it lies when its own coordinates are those of a frame. The cells are shared."""
        return replace(self, corner=frame.then(self.corner))

    def trimmed(self) -> "Patch":
        x, y = (np.flatnonzero(self.cells.any(axis)).tolist() or [0] for axis in (1, 0))
        kept = slice(x[0], x[-1] + 1), slice(y[0], y[-1] + 1)
        corner = self.corner.then(Pose(x[0] * self.cell_m, y[0] * self.cell_m))
        return Patch(self.cells[kept].copy(), self.heights_cm[kept].copy(), corner, self.cell_m)

    def paste(self, newer: "Patch") -> None:
        """Ground that the newer one has seen to be bare is cleared of what stood on it."""
        within = self.corner.seen(newer.corner)
        ends = np.array(list(product(*((0, n - 1) for n in newer.cells.shape)))) * newer.cell_m
        ends = np.rint(within.outward(ends) / self.cell_m).astype(int)
        low, high = ends.min(0).clip(0), np.minimum(ends.max(0) + 1, self.cells.shape)
        if (low >= high).any():
            return
        start, east, north = within.inward((low + np.array([[0, 0], [1, 0], [0, 1]])) * self.cell_m)
        i, j = np.ogrid[: high[0] - low[0], : high[1] - low[1]]
        if within.heading_deg:
            steps = np.array([start, east - start, north - start], np.float32).T / newer.cell_m
            x, y = (np.rint(a + b * i.astype("f4") + c * j.astype("f4")) for a, b, c in steps)
        else:
            ratio = self.cell_m / newer.cell_m
            x, y = (
                np.rint(a / newer.cell_m + n * ratio) for a, n in zip(start, (i, j), strict=True)
            )
        width, height = newer.cells.shape
        inside = ((x >= 0) & (x < width)) & ((y >= 0) & (y < height))
        source = (x.astype(np.int32) * height + y.astype(np.int32)) * inside
        cells, heights_cm = newer.cells.take(source) * inside, newer.heights_cm.take(source)
        bare = inside & (heights_cm != UNKNOWN)
        box = slice(low[0], high[0]), slice(low[1], high[1])
        self.cells[box] = self.cells[box] & ~(bare * np.uint8(BLOCKED)) | cells
        rise_cm = np.int16(np.clip(round(within.z * 100), -20_000, 20_000))
        np.copyto(self.heights_cm[box], heights_cm + rise_cm, where=bare)
