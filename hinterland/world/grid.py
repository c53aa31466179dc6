"""The world's grids, all indexed [x, y], and the square of height nodes under one chunk."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from hinterland.models.terrain.levels import COARSE_FACTOR

CELL_M = 4.0  # of the fine level
COARSE_M = CELL_M * COARSE_FACTOR
CHUNK_M = 48.0
NODE_M = 2.0
SPANS = int(CHUNK_M / NODE_M)
NODES_M = (np.arange(SPANS + 3) - 1) * NODE_M  # from the chunk's corner, with one more all round

Grid = NDArray[np.float64]


def sample(nodes: Grid, x_m: Grid, y_m: Grid) -> Grid:
    """Values at points of the chunk, on the very triangles that are drawn.

    `nodes` may be a stack of grids, and then so is the result.
    """
    u, v = x_m / NODE_M + 1, y_m / NODE_M + 1
    i, j = np.floor(u), np.floor(v)
    u, v, side = u - i, v - j, len(NODES_M)
    first, flat = (i * side + j).astype(int), nodes.reshape(*nodes.shape[:-2], -1)
    upper = u + v > 1
    corner, east, north = (flat.take(first + n, axis=-1) for n in (upper * (side + 1), side, 1))
    own = np.where(upper, u + v - 1, 1 - u - v)
    return corner * own + east * np.where(upper, 1 - v, u) + north * np.where(upper, 1 - u, v)


def sample_one(nodes: Grid, x_m: float, y_m: float) -> float:
    """The same for one point, as a body asks at every stride, in a tenth of the time."""
    (i, u), (j, v) = divmod(x_m / NODE_M + 1, 1), divmod(y_m / NODE_M + 1, 1)
    (here, north), (east, far) = nodes[int(i) : int(i) + 2, int(j) : int(j) + 2].tolist()
    if u + v <= 1:
        return here * (1 - u - v) + east * u + north * v
    return far * (u + v - 1) + east * (1 - v) + north * (1 - u)


def triangles(spans: int = SPANS) -> NDArray[np.uint32]:
    """Faces over (spans + 1, spans + 1) nodes, split as `sample` splits them."""
    index = np.arange((spans + 1) ** 2, dtype=np.uint32).reshape(spans + 1, spans + 1)
    here, east, north, far = index[:-1, :-1], index[1:, :-1], index[:-1, 1:], index[1:, 1:]
    return np.stack([here, east, north, east, far, north], axis=-1).reshape(-1, 3)


def chunk_nodes(i: int, j: int) -> Grid:
    """(2, n, n) positions in the world."""
    return np.stack(np.meshgrid(i * CHUNK_M + NODES_M, j * CHUNK_M + NODES_M, indexing="ij"))


def cell_places(i: int, j: int, size: int) -> Grid:
    """(2, size, size) positions of a block of fine cells."""
    return np.mgrid[i : i + size, j : j + size] * CELL_M


def squares_near(xy: Grid, reach_m: float, side_m: float) -> list[tuple[int, int]]:
    """The indices of the squares that come within reach of the box about (2, ...) points."""
    xs, ys = (
        range(int((axis.min() - reach_m) // side_m), int((axis.max() + reach_m) // side_m) + 1)
        for axis in xy
    )
    return list(product(xs, ys))


def squares_within(
    middle: Grid, range_m: float, side_m: float, own_side_m: float = 0.0
) -> list[tuple[float, int, int]]:
    """The squares within range of one about `middle`, nearest first, each with its distance."""
    keys = squares_near(middle, range_m + own_side_m, side_m)
    gaps = np.abs((np.array(keys) + 0.5) * side_m - middle) - (side_m + own_side_m) / 2
    gaps_m = np.hypot(*gaps.clip(0).T).tolist()
    return sorted((gap_m, *key) for gap_m, key in zip(gaps_m, keys, strict=True) if gap_m < range_m)


def slopes(heights_m: Grid, spacing_m: float) -> Grid:
    return np.hypot(*np.gradient(heights_m, spacing_m))


def ramp(value: Grid, low: float, high: float) -> Grid:
    """Smoothly from 0 at `low` to 1 at `high`, which may be the lesser."""
    t = np.minimum(np.maximum((value - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def points_along(lines: Sequence[Grid]) -> Grid:
    """(n, 2) points within 0.2 m of all of some lines. They are quicker to measure to."""
    starts = np.concatenate([line[:-1] for line in lines])
    steps = np.concatenate([line[1:] for line in lines]) - starts
    counts = (np.hypot(*steps.T) / 0.4).astype(int) + 1
    along = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    return starts.repeat(counts, 0) + (steps / counts[:, None]).repeat(counts, 0) * along[:, None]


def nearest_on(line: Grid, xy: Grid) -> tuple[Grid, Grid]:
    """How far (2, ...) points are from a line of (n, 2 + k) rows, and its k values there."""
    start, step = line[:-1], line[1:] - line[:-1]
    east, north = step[:, :1], step[:, 1:2]
    dx, dy = xy[0].ravel() - start[:, :1], xy[1].ravel() - start[:, 1:2]
    along = ((dx * east + dy * north) / (east**2 + north**2 + 1e-12)).clip(0, 1)
    away2 = (dx - along * east) ** 2 + (dy - along * north) ** 2
    best = away2.argmin(axis=0), np.arange(away2.shape[1])
    values = start.T[2:, best[0]] + along[best] * step.T[2:, best[0]]
    shape = xy.shape[1:]
    return np.sqrt(away2[best]).reshape(shape), values.reshape(len(values), *shape)
