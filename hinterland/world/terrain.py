"""The base land as a whole: chunks on demand, kept in the run file."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hinterland.errors import InputError
from hinterland.settings import WORLD_LIMIT_M
from hinterland.store.runfile import RunFile
from hinterland.world.biomes import BIOMES
from hinterland.world.chunks import Chunk, make_chunk
from hinterland.world.grid import CHUNK_M, sample
from hinterland.world.land import CELL_M, diffusion_land
from hinterland.world.settings import WorldSettings

STAGE = "chunk"


class Terrain:
    cell_m = CELL_M

    def __init__(self, settings: WorldSettings, seed: int, run: RunFile) -> None:
        self._biome = BIOMES[settings.biome]
        self._scatter = settings.scatter
        self._seed = seed
        self._run = run
        self._land = diffusion_land(seed, run) if settings.terrain == "diffusion" else None
        self.chunk = lru_cache(256)(self._load_chunk)

    def _load_chunk(self, i: int, j: int) -> Chunk:
        if stored := self._run.land(STAGE, i, j):
            return Chunk(**stored)
        chunk = make_chunk(i, j, self._land, self._biome, self._seed, self._scatter)
        self._run.add_land(STAGE, i, j, vars(chunk))
        return chunk

    def heights(self, xs: ArrayLike, ys: ArrayLike) -> NDArray[np.float64]:
        """Ground heights at points, in the shape to which `xs` and `ys` broadcast."""
        points = np.stack(np.broadcast_arrays(xs, ys), axis=-1).astype(np.float64)
        if not (np.abs(points) <= 2 * WORLD_LIMIT_M).all():
            raise InputError(f"Positions must be numbers within {WORLD_LIMIT_M:,.0f} m of zero.")
        tiles, within = np.divmod(points.reshape(-1, 2), CHUNK_M)
        heights = np.empty(len(tiles))
        order = np.lexsort(tiles.T)
        for group in np.split(order, np.flatnonzero(np.diff(tiles[order], axis=0).any(1)) + 1):
            if len(group):
                chunk = self.chunk(*tiles[group[0]].astype(int).tolist())
                heights[group] = sample(chunk.heights_m, *within[group].T)
        return heights.reshape(points.shape[:-1])
