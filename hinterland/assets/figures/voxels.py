"""A mesh as points and as filled cells, which do not care whether it is closed or in one piece."""

from itertools import product

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy import sparse

SAMPLES = 250_000


def surface_points(corners: NDArray[np.floating]) -> NDArray[np.float64]:
    whole = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners), process=False)
    return np.asarray(trimesh.sample.sample_surface(whole, SAMPLES, seed=0)[0])


def neighbour_graph(solid: NDArray[np.bool_], diagonals: bool = True) -> sparse.csr_array:
    """The distances between true cells that touch, which are numbered in order."""
    cells, numbers = np.argwhere(solid), np.full(np.add(solid.shape, 2), -1, np.int32)
    numbers[tuple(cells.T + 1)] = np.arange(len(cells))
    steps = np.array(list(product((-1, 0, 1), repeat=solid.ndim)))
    lengths = np.linalg.norm(steps, axis=1)
    wanted = (lengths > 0) & (diagonals | (lengths == 1))
    others = numbers[tuple((cells[:, None] + steps[wanted] + 1).T)]
    step, cell = np.nonzero(others >= 0)
    ends = cell.astype(np.int32), others[step, cell]
    return sparse.csr_array((lengths[wanted][step], ends), shape=(len(cells),) * 2)
