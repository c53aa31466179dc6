"""The terrain model, at work on threads of its own."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from hinterland.models.terrain.outpaint import TerrainModel

Window = NDArray[np.float32]

MOST_THREADS = 4


class Sampler:
    """Jobs start in the order given, so one may wait for those given before it."""

    def __init__(self, weights: Callable[[], bytes]) -> None:
        self._weights = weights
        self._pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1), "terrain")

    @cached_property
    def _model(self) -> "TerrainModel":
        # Stored land needs no torch, and importing it takes seconds.
        from hinterland.models.terrain.outpaint import TerrainModel

        return TerrainModel(self._weights())

    def submit(self, job: Callable[["TerrainModel"], Window]) -> Future[Window]:
        return self._pool.submit(job, self._model)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
