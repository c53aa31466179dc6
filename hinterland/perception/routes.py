"""Shortest ways across an agent's own map."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

from hinterland.perception.mapping import BLOCKED, CELL_M, PATCH, SEEN, Patch

CLEARANCE_M = 0.5
COMFORT_M = 1.3  # nearer than this to an obstacle, a step costs more
UNSEEN_COST = 1.3
SQUEEZE_COST = 30.0  # finite, so that a body already too near something can plan its way out
STEPS = [(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)]


@cache
def _edges() -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """Both ends and the length of every step. Knight's moves keep routes from hugging the axes."""
    x, y = np.indices((PATCH, PATCH)).reshape(2, -1, 1)
    dx, dy = np.array(STEPS).T
    start, step = np.nonzero((x + dx < PATCH) & (y + dy >= 0) & (y + dy < PATCH))
    return start, start + (dx * PATCH + dy)[step], np.hypot(dx, dy)[step] * CELL_M


class Routes:
    """From the middle of a patch to every cell of it."""

    def __init__(self, patch: Patch) -> None:
        self.centres = patch.centres()
        blocked = patch.has(BLOCKED)
        self.room_m = np.full(blocked.shape, np.inf)
        if blocked.any():
            self.room_m = ndimage.distance_transform_edt(~blocked) * CELL_M
        cost = np.where(patch.has(SEEN), 1.0, UNSEEN_COST) + 2 * (COMFORT_M - self.room_m).clip(0)
        cost[self.room_m < CLEARANCE_M] = SQUEEZE_COST
        start, end, length_m = _edges()
        weights = length_m * (cost.flat[start] + cost.flat[end]) / 2
        graph = sparse.csr_array((weights, (start, end)), shape=(PATCH**2, PATCH**2))
        effort_m, self._previous = sparse.csgraph.dijkstra(
            graph, directed=False, indices=PATCH**2 // 2, return_predecessors=True
        )
        self.effort_m: NDArray[np.float64] = effort_m.reshape(PATCH, PATCH)

    def to(self, cell: int) -> NDArray[np.float64]:
        """(n, 2) positions from the agent to a cell, which is given by its flat index."""
        cells = [cell]
        while self._previous[cells[-1]] >= 0:
            cells.append(self._previous[cells[-1]])
        return self.centres.reshape(-1, 2)[cells[::-1]]
