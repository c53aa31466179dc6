"""Training windows cut from real elevation grids, with heights in fine cells."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.models.terrain.levels import COARSE_FACTOR, OVERLAP, WINDOW, enlarge

Grid = NDArray[np.float64]

FINE_CELL_M = 60.0
COARSE_CELL_M = FINE_CELL_M * COARSE_FACTOR
ANTIALIAS = 0.375  # blur before subsampling, in cells of the result


@dataclass(frozen=True)
class Region:
    elevation_m: Grid
    cell_m: float

    @classmethod
    def load(cls, path: Path) -> "Region":
        with np.load(path) as data:
            return cls(data["elevation_m"].astype(np.float64), float(data["cell_m"]))

    def resampled(self, cell_m: float, angle: float = 0.0) -> Grid:
        """The region on another grid, turned about its middle. Cells outside it are NaN."""
        step = cell_m / self.cell_m
        gaps = np.isnan(self.elevation_m)
        smooth = ndimage.gaussian_filter(np.nan_to_num(self.elevation_m), ANTIALIAS * step)
        weight = ndimage.gaussian_filter((~gaps).astype(np.float64), ANTIALIAS * step)
        smooth = np.where(gaps, np.nan, smooth / np.maximum(weight, 1e-6))
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]])
        shape = (np.abs(turn) @ smooth.shape / step).astype(int)
        offset = np.array(smooth.shape) / 2 - step * turn @ (shape / 2)
        return ndimage.affine_transform(
            smooth, step * turn, offset, tuple(shape), order=1, cval=np.nan
        )


def breach(heights: Grid) -> Grid:
    """Cut each hollow's lowest outlet down until it drains to a gap or the rim.

    Subsampling dams narrow gorges. A coarse model that learned those dams would make basins.
    """
    padded = np.pad(heights, 1, constant_values=np.nan)
    seen = np.isnan(padded)
    shore = np.flatnonzero(ndimage.binary_dilation(seen) & ~seen).tolist()
    z, closed, width = padded.ravel().tolist(), seen.ravel().tolist(), padded.shape[1]
    for cell in shore:
        closed[cell] = True
    queue = sorted((z[cell], cell) for cell in shore)
    flows = []
    while queue:
        _, cell = heapq.heappop(queue)
        for upstream in (cell - 1, cell + 1, cell - width, cell + width):
            if not closed[upstream]:
                closed[upstream] = True
                flows.append((upstream, cell))
                heapq.heappush(queue, (z[upstream], upstream))
    for upstream, cell in reversed(flows):
        z[cell] = min(z[cell], z[upstream] - 0.02)
    return np.reshape(z, padded.shape)[1:-1, 1:-1]


def random_mask(rng: np.random.Generator) -> NDArray[np.bool_]:
    """Mostly the lattice's own masks; also edges and patches, to continue land of any shape."""
    known = np.zeros((WINDOW, WINDOW), bool)
    kind = rng.choice(["none", "rows", "columns", "frame"], p=[0.3, 0.2, 0.2, 0.3])
    if kind in ("rows", "frame"):
        known[:OVERLAP] = known[-OVERLAP:] = True
    if kind in ("columns", "frame"):
        known[:, :OVERLAP] = known[:, -OVERLAP:] = True
    if rng.random() < 0.25:
        field = ndimage.gaussian_filter(rng.normal(size=known.shape), rng.uniform(2, 16))
        known |= field > np.quantile(field, rng.uniform(0.4, 0.95))
    return known


def _crops(grids: Sequence[Grid], size: int, rng: np.random.Generator) -> Iterator[Grid]:
    """Endless turned and flipped (layers, size, size) crops with no gaps."""
    grids = [grid for grid in grids if min(grid.shape[1:]) > size]
    area = np.array([np.isfinite(grid[0]).sum() for grid in grids], float)
    while True:
        for index in rng.choice(len(grids), 1024, p=area / area.sum()):
            row, column = rng.integers(np.array(grids[index].shape[1:]) - size)
            crop = grids[index][:, row : row + size, column : column + size]
            if np.isfinite(crop).all():
                crop = np.rot90(crop, rng.integers(4), axes=(1, 2))
                yield crop[:, ::-1] if rng.random() < 0.5 else crop


def fine_windows(
    regions: Sequence[Region], rng: np.random.Generator
) -> Iterator[tuple[Grid, Grid | None]]:
    """Windows, each with a guide that is subsampled, noised and enlarged as it is in use."""
    grids = []
    for region in regions:
        for cell_m in FINE_CELL_M * np.array([0.8, 0.9, 1.0, 1.1, 1.25]):
            fine = region.resampled(cell_m, rng.uniform(0, np.pi / 2)) / cell_m
            grids.append(np.stack([fine, ndimage.gaussian_filter(fine, ANTIALIAS * COARSE_FACTOR)]))
    inside = slice(COARSE_FACTOR, COARSE_FACTOR + WINDOW)
    for fine, blurred in _crops(grids, WINDOW + 2 * COARSE_FACTOR + 1, rng):
        nodes = blurred[::COARSE_FACTOR, ::COARSE_FACTOR]
        heights = fine[inside, inside]
        roughness = (heights - blurred[inside, inside]).std()
        if rng.random() < max(0.03, (roughness / 0.25) ** 3):  # much of the data is plain
            noisy = nodes + rng.normal(size=nodes.shape) * roughness * rng.uniform(0.05, 0.4)
            yield heights, enlarge(noisy, COARSE_FACTOR)[:WINDOW, :WINDOW]


def coarse_windows(
    regions: Sequence[Region], rng: np.random.Generator
) -> Iterator[tuple[Grid, Grid | None]]:
    """Windows of hill country that drains.

    There is too little land at the true coarse scale, so smaller landforms stand in for it,
    raised by the power law that relief follows.
    """
    grids = []
    for region in regions:
        for scale in np.geomspace(0.35, 1.0, 24):
            coarse = region.resampled(COARSE_CELL_M * scale, rng.uniform(0, np.pi / 2))
            grids.append(breach(coarse / FINE_CELL_M / scale**0.6)[None])
    for (heights,) in _crops(grids, WINDOW, rng):
        steepness = np.median(np.hypot(*np.gradient(heights))) / COARSE_FACTOR
        if rng.random() < (steepness / 0.12) ** 4 and heights.std() < 8:
            yield heights, None
