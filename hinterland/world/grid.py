"""The square of height nodes under one chunk, indexed [x, y], with one more node all round."""

import numpy as np
from numpy.typing import NDArray

CHUNK_M = 48.0
NODE_M = 2.0
SPANS = int(CHUNK_M / NODE_M)
NODES_M = (np.arange(SPANS + 3) - 1) * NODE_M  # from the chunk's south-west corner

Grid = NDArray[np.float64]


def sample(nodes: Grid, x_m: Grid, y_m: Grid) -> Grid:
    """Values at points of the chunk, on the very triangles that are drawn."""
    u, v = x_m / NODE_M + 1, y_m / NODE_M + 1
    i, j = np.floor(u).astype(int), np.floor(v).astype(int)
    u, v = u - i, v - j
    east, north = nodes[i + 1, j], nodes[i, j + 1]
    lower = nodes[i, j] * (1 - u - v) + east * u + north * v
    upper = nodes[i + 1, j + 1] * (u + v - 1) + east * (1 - v) + north * (1 - u)
    return np.where(u + v <= 1, lower, upper)


def triangles() -> NDArray[np.uint32]:
    """Faces over the (SPANS + 1, SPANS + 1) inner nodes, split as `sample` splits them."""
    index = np.arange((SPANS + 1) ** 2, dtype=np.uint32).reshape(SPANS + 1, SPANS + 1)
    here, east, north, far = index[:-1, :-1], index[1:, :-1], index[:-1, 1:], index[1:, 1:]
    return np.stack([here, east, north, east, far, north], axis=-1).reshape(-1, 3)


def distances_m(x_m: float, y_m: float) -> Grid:
    """From every node to a point of the chunk."""
    return np.hypot(NODES_M[:, None] - x_m, NODES_M[None, :] - y_m)
