"""Training windows cut from real elevation grids, with heights in fine cells."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.models.terrain.elevation import Elevation
from hinterland.models.terrain.levels import (
    COARSE,
    COARSE_FACTOR,
    FINE,
    OVERLAP,
    WINDOW,
    Level,
    enlarge,
)

Grid = NDArray[np.float64]
Mask = NDArray[np.bool_]

FILE_CELLS = 2  # to a fine cell: surveys are blurred or stepped at their own resolution
ANTIALIAS = 0.375  # blur before subsampling, in cells of the result
SCALES = {
    "fine": ([0.8, 0.95, 1.1, 1.25], 1, 1.0),
    "coarse": (np.geomspace(0.3, 1.0, 32).tolist(), COARSE_FACTOR, 0.6),
}


@dataclass(frozen=True)
class Example:
    heights: Grid
    known: Mask
    guide: Grid | None = None


def resampled(region: Elevation, fine_cells: float = 1.0, angle: float = 0.0) -> Grid:
    """Metres on a grid of this many fine cells, turned about its middle. Outside it is NaN."""
    step = FILE_CELLS * fine_cells
    gaps = np.isnan(region.heights_m)
    smooth = ndimage.gaussian_filter(np.nan_to_num(region.heights_m), ANTIALIAS * step, output="f8")
    weight = ndimage.gaussian_filter(~gaps, ANTIALIAS * step, output="f8")
    smooth = np.where(gaps, np.nan, smooth / np.maximum(weight, 1e-6))
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([[cos, -sin], [sin, cos]])
    shape = (np.abs(turn) @ smooth.shape / step).astype(int).clip(1)
    offset = np.array(smooth.shape) / 2 - step * turn @ (shape / 2)
    return ndimage.affine_transform(smooth, step * turn, offset, tuple(shape), order=1, cval=np.nan)


def views(regions: Sequence[Elevation], level: Level, rng: np.random.Generator) -> Iterator[Grid]:
    """Each region at each of a level's scales, turned at random but for the first.

    There is too little land at the true coarse scale, so smaller landforms stand in for it,
    raised by the power law that relief follows.
    """
    scales, cells, power = SCALES[level.name]
    for region, scale in product(regions, scales):
        angle = 0 if scale == scales[0] else rng.uniform(0, np.pi / 2)
        yield resampled(region, cells * scale, angle) / (region.cell_m * FILE_CELLS * scale**power)


def breach(heights: Grid, fall: float) -> tuple[Grid, Grid]:
    """Cut each hollow's lowest outlet down until it drains to a gap or the rim, by `fall` a cell.

    Subsampling dams narrow gorges, and a model that learned those dams would make basins.
    Returns the heights, and how many cells drain through each.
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
    catchment = [1.0] * len(z)
    for upstream, cell in reversed(flows):
        z[cell] = min(z[cell], z[upstream] - fall)
        catchment[cell] += catchment[upstream]
    both = np.reshape([z, catchment], (2, *padded.shape))[:, 1:-1, 1:-1]
    return both[0], both[1]


def _random_mask(rng: np.random.Generator) -> Mask:
    """Mostly the lattice's own masks; also edges and patches, to continue land of any shape."""
    known = np.zeros((WINDOW, WINDOW), bool)
    lattice = [(0, 0, 0, 0), (1, 1, 0, 0), (0, 0, 1, 1), (1, 1, 1, 1)]
    sides = rng.random(4) < 0.4 if rng.random() < 0.1 else lattice[rng.integers(4)]
    edges = (known[:OVERLAP], known[-OVERLAP:], known[:, :OVERLAP], known[:, -OVERLAP:])
    for edge, side in zip(edges, sides, strict=True):
        edge |= bool(side)
    if rng.random() < 0.15:
        field = ndimage.gaussian_filter(rng.normal(size=known.shape), rng.uniform(2, 16))
        known |= field > np.quantile(field, rng.uniform(0.4, 0.95))
    return known


def _crops(grids: Sequence[Grid], size: int, rng: np.random.Generator) -> Iterator[Grid]:
    """Turned and flipped (layers, size, size) crops with no gaps: endless, if any fits."""
    whole = [ndimage.minimum_filter(np.isfinite(g[0]), size, mode="constant") for g in grids]
    middles = [np.argwhere(each) for each in whole]
    counts = np.array([len(each) for each in middles])
    while counts.any():
        for index in rng.choice(len(grids), 1024, p=counts / counts.sum()):
            row, column = middles[index][rng.integers(counts[index])] - size // 2
            crop = grids[index][:, row : row + size, column : column + size]
            crop = np.rot90(crop, int(rng.integers(4)), axes=(1, 2))
            yield crop[:, ::-1] if rng.random() < 0.5 else crop


def _hilly(
    crops: Iterator[Grid], measure: Callable[[Grid], float], full: float, rng: np.random.Generator
) -> Iterator[Grid]:
    """Much of most surveys is plain. Favour crops whose measure nears `full`, or their own best."""
    if trial := [measure(crop) for crop in islice(crops, 500)]:
        full = min(full, float(np.quantile(trial, 0.9)))
    return (crop for crop in crops if measure(crop) >= full * rng.random() ** (1 / 3.5))


def fine_examples(regions: Sequence[Elevation], rng: np.random.Generator) -> Iterator[Example]:
    """As in use, the guide is subsampled, noised and enlarged, and stream beds are known."""
    grids = []
    for view in views(regions, FINE, rng):
        fine, catchment = breach(view, 0.001)
        blurred = ndimage.gaussian_filter(fine, ANTIALIAS * COARSE_FACTOR)
        grids.append(np.stack([blurred, fine, catchment]))
    inside = (slice(COARSE_FACTOR, COARSE_FACTOR + WINDOW),) * 2

    def roughness(crop: Grid) -> float:
        return float((crop[1] - crop[0])[inside].std())

    for crop in _hilly(_crops(grids, WINDOW + 2 * COARSE_FACTOR + 1, rng), roughness, 0.28, rng):
        blurred, fine, catchment = crop
        nodes = blurred[::COARSE_FACTOR, ::COARSE_FACTOR]
        noisy = nodes + rng.normal(size=nodes.shape) * roughness(crop) * rng.uniform(0.05, 0.4)
        known = _random_mask(rng)
        if rng.random() < 0.85:
            known |= catchment[inside] > rng.uniform(400, 1200)
        for row, column in rng.integers(WINDOW, size=(rng.integers(3), 2)):  # as under a site
            known[row : row + 2, column : column + 2] = True
        yield Example(fine[inside], known, enlarge(noisy, COARSE_FACTOR)[:WINDOW, :WINDOW])


def coarse_examples(regions: Sequence[Elevation], rng: np.random.Generator) -> Iterator[Example]:
    """Windows of hill country that drains."""
    grids = [breach(view, 0.02)[0][None] for view in views(regions, COARSE, rng)]

    def steepness(crop: Grid) -> float:
        return float(np.median(np.hypot(*np.gradient(crop[0]))) / COARSE_FACTOR)

    for (heights,) in _hilly(_crops(grids, WINDOW, rng), steepness, 0.14, rng):
        # A lone great peak is scaled down, since its errors would drown those of the valleys.
        yield Example((heights - heights.mean()) * 8 / max(8, heights.std()), _random_mask(rng))
