"""Base heights: an endless grid, outpainted window by window on a fixed lattice.

Window (a, b) covers the cells from STRIDE * (a, b) - WINDOW / 2. Windows with both indices even
are sampled from nothing; any other continues the neighbours that have fewer odd indices. So a
window rests on at most eight others, and never on the order of visits. Grids are indexed [x, y].
"""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hinterland.keyed import keyed_rng
from hinterland.models.terrain.levels import (
    COARSE,
    COARSE_FACTOR,
    FINE,
    OVERLAP,
    STRIDE,
    WINDOW,
    Level,
    enlarge,
)
from hinterland.store.runfile import RunFile

if TYPE_CHECKING:
    from hinterland.models.terrain.outpaint import TerrainModel

CELL_M = 4.0
HALF = WINDOW // 2
# Where a neighbour at each offset overlaps a window, in the window's own cells.
SHARED = {-1: slice(0, OVERLAP), 0: slice(None), 1: slice(STRIDE, WINDOW)}


def _owners(cells: NDArray[np.int64]) -> NDArray[np.int64]:
    """The earliest-made window along one axis that covers each cell."""
    pair, within = np.divmod(cells + HALF, 2 * STRIDE)
    return 2 * pair + (within >= WINDOW)


class Lattice:
    """One level of the model, in heights of fine cells. What is stored wins over the model."""

    def __init__(
        self,
        level: Level,
        model: Callable[[], "TerrainModel"],
        seed: int,
        run: RunFile,
        coarser: "Lattice | None" = None,
    ) -> None:
        self._level = level
        self._model = model
        self._seed = seed
        self._run = run
        self._coarser = coarser
        self._window = lru_cache(256)(self._load_window)

    def cells(self, i: int, j: int, size: int) -> NDArray[np.float64]:
        """The (size, size) block that begins at cell (i, j)."""
        xs, ys = np.arange(i, i + size), np.arange(j, j + size)
        x_owners, y_owners = _owners(xs), _owners(ys)
        block = np.empty((size, size))
        for a, b in product(np.unique(x_owners).tolist(), np.unique(y_owners).tolist()):
            x_in, y_in = x_owners == a, y_owners == b
            local = np.ix_(xs[x_in] - a * STRIDE + HALF, ys[y_in] - b * STRIDE + HALF)
            block[np.ix_(x_in, y_in)] = self._window(a, b)[local]
        return block

    def _load_window(self, a: int, b: int) -> NDArray[np.float32]:
        window = self._run.land(self._level.name, a, b)
        if window is None:
            rng = keyed_rng(self._seed, self._level.name, a, b)
            window = self._model().outpaint(self._level, self._known(a, b), self._guide(a, b), rng)
            self._run.add_land(self._level.name, a, b, window)
        return window

    def _known(self, a: int, b: int) -> NDArray[np.float64]:
        known = np.full((WINDOW, WINDOW), np.nan)
        for da, db in product(*[(-1, 0, 1) if index % 2 else (0,) for index in (a, b)]):
            if da or db:
                neighbour = self._window(a + da, b + db)
                known[SHARED[da], SHARED[db]] = neighbour[SHARED[-da], SHARED[-db]]
        return known

    def _guide(self, a: int, b: int) -> NDArray[np.float64] | None:
        if self._coarser is None:
            return None
        i, j = ((index * STRIDE - HALF) // COARSE_FACTOR - 1 for index in (a, b))
        nodes = self._coarser.cells(i, j, WINDOW // COARSE_FACTOR + 3)
        return enlarge(nodes, COARSE_FACTOR)[:WINDOW, :WINDOW]


def diffusion_land(seed: int, run: RunFile) -> Lattice:
    """The fine level on top of the coarse, from the weights that the run keeps."""

    @cache
    def model() -> "TerrainModel":
        # Stored land needs no torch, and importing it takes seconds.
        from hinterland.models.terrain.outpaint import TerrainModel

        return TerrainModel(run.blobs.get(run.meta("terrain_weights")))

    return Lattice(FINE, model, seed, run, coarser=Lattice(COARSE, model, seed, run))
