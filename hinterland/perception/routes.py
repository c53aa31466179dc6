"""Shortest ways across an agent's own map."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

from hinterland.perception.mapping import PATCH
from hinterland.perception.patches import CELL_M, SEEN, WALKED, WET, Patch

CLEARANCE_M = 0.5
COMFORT_M = 1.3  # nearer than this to an obstacle, a step costs more
UNSEEN_COST = 1.3
WET_COST = 4.0  # more; how deep water is cannot be seen
SQUEEZE_COST = 30.0  # finite, so that a body already too near something can plan its way out
STEPS = [(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)]


def step_lengths(shape: tuple[int, ...], cell_m: float) -> sparse.csr_array:
    """Of every step on a grid, both ways. Knight's moves keep routes from hugging the axes."""
    x, y = np.indices(shape, np.int32).reshape(2, -1, 1)
    dx, dy = np.array(STEPS, np.int32).T
    start, step = np.nonzero((x + dx < shape[0]) & (y + dy >= 0) & (y + dy < shape[1]))
    ends = np.array([start, start + (dx * shape[1] + dy)[step]], np.int32)
    one_way = sparse.csr_array((np.hypot(dx, dy)[step] * cell_m, ends), shape=(len(x),) * 2)
    return one_way + one_way.T


_edges = cache(partial(step_lengths, (PATCH, PATCH), CELL_M))


class Routes:
    """From the middle of a patch to every cell of it."""

    def __init__(self, patch: Patch) -> None:
        self.centres = patch.centres()
        blocked = patch.obstacles
        self.room_m = np.full(blocked.shape, np.inf)
        if blocked.any():
            self.room_m = ndimage.distance_transform_edt(~blocked) * CELL_M
        cost = np.where(patch.has(SEEN), 1.0, UNSEEN_COST) + 2 * (COMFORT_M - self.room_m).clip(0)
        cost[self.room_m < CLEARANCE_M] = SQUEEZE_COST
        cost[patch.has(WET)] += WET_COST
        cost[patch.has(WALKED) & (self.room_m > CELL_M)] = 1.0
        steps, half = _edges(), cost.ravel() / 2
        weights = half.repeat(np.diff(steps.indptr))
        weights += half.take(steps.indices)
        weights *= steps.data
        graph = sparse.csr_array((weights, steps.indices, steps.indptr), steps.shape)
        effort_m, self._previous = sparse.csgraph.dijkstra(
            graph, indices=PATCH**2 // 2, return_predecessors=True
        )
        self.effort_m: NDArray[np.float64] = effort_m.reshape(PATCH, PATCH)

    def to(self, cell: int) -> NDArray[np.float64]:
        """(n, 2) positions from the agent to a cell, which is given by its flat index."""
        cells = [cell]
        while self._previous[cells[-1]] >= 0:
            cells.append(self._previous[cells[-1]])
        return self.centres.reshape(-1, 2)[cells[::-1]]
