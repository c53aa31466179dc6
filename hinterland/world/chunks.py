"""One chunk of base land, made in stages: heights, a landmark's site, then scatter.

A chunk reads the fine cells within HALO_CELLS of its edge, and nothing of any other chunk.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.assets.drawlist import INSTANCE
from hinterland.keyed import keyed_rng
from hinterland.models.terrain.levels import enlarge
from hinterland.world.biomes import Biome, Species
from hinterland.world.grid import CHUNK_M, NODE_M, NODES_M, Grid, distances_m, sample
from hinterland.world.land import CELL_M, Lattice

HALO_CELLS = 4
PAD_M = 4.5  # the level ground under a landmark
CLEARING_M = 10.5
LANDMARK_CHANCE = 0.75
PLOT_M = 4.0  # each plot holds one solid thing at most, so that trunks never meet


@dataclass(frozen=True, eq=False)
class Chunk:
    heights_m: Grid
    ridge: Grid  # 0 in hollows, 1 on ridges
    bare: Grid  # 1 where the ground is trodden bare
    things: dict[str, np.ndarray]  # INSTANCE arrays by asset, in world coordinates


def make_chunk(
    i: int, j: int, land: Lattice | None, biome: Biome, seed: int, scatter: bool
) -> Chunk:
    """With no `land`, the ground is level at zero."""
    heights_m, ridge = _relief(i, j, land, biome)
    chunk = Chunk(heights_m, ridge, np.zeros_like(ridge), {})
    if scatter:
        _add_landmark(chunk, biome, keyed_rng(seed, "site", i, j))
        _add_solids(chunk, biome.solids, keyed_rng(seed, "solids", i, j))
        for species in biome.undergrowth:
            _add_undergrowth(chunk, species, keyed_rng(seed, "undergrowth", species.asset, i, j))
    for instances in chunk.things.values():
        instances["position"] += (i * CHUNK_M, j * CHUNK_M, 0)
    return chunk


def _relief(i: int, j: int, land: Lattice | None, biome: Biome) -> tuple[Grid, Grid]:
    span, factor = int(CHUNK_M / CELL_M), int(CELL_M / NODE_M)
    size = span + 1 + 2 * HALO_CELLS
    cells = np.zeros((size, size))
    if land is not None:
        cells = land.cells(i * span - HALO_CELLS, j * span - HALO_CELLS, size)
    above = cells - ndimage.gaussian_filter(cells, 2.0, radius=2)
    first = (HALO_CELLS - 1) * factor - 1
    inner = slice(first, first + len(NODES_M))
    heights, above = (enlarge(grid, factor)[inner, inner] for grid in (cells, above))
    return heights * CELL_M * biome.relief, 0.5 + 0.5 * np.tanh(above / 0.12)


def _place(
    chunk: Chunk, asset: str, xy_m: Grid, scale: Grid | float, rng: np.random.Generator
) -> None:
    instances = np.zeros(len(xy_m), INSTANCE)
    instances["position"] = np.column_stack([xy_m, sample(chunk.heights_m, *xy_m.T)])
    instances["heading_deg"] = rng.integers(360, size=len(xy_m))
    instances["scale"] = np.round(scale, 1)  # few sizes, so that collision shapes are shared
    chunk.things[asset] = instances


def _add_landmark(chunk: Chunk, biome: Biome, rng: np.random.Generator) -> None:
    """On the most level of a few spots. Its clearing ends short of the chunk's edge nodes."""
    if rng.random() > LANDMARK_CHANCE:
        return
    margin_m = CLEARING_M + NODE_M
    spots = rng.uniform(margin_m, CHUNK_M - margin_m, (12, 2))
    spot = min(spots, key=lambda xy: chunk.heights_m[distances_m(*xy) < PAD_M + 2].std())
    away_m = distances_m(*spot)
    blend = np.clip((CLEARING_M - away_m) / (CLEARING_M - PAD_M), 0, 1)
    level_m = chunk.heights_m[away_m < PAD_M].mean()
    chunk.heights_m[:] += (level_m - chunk.heights_m) * blend**2 * (3 - 2 * blend)
    chunk.bare[:] = blend
    _place(chunk, str(rng.choice(biome.landmarks)), spot[None], 1.0, rng)


def _per_m2(chunk: Chunk, species: Species, xy_m: Grid) -> NDArray[np.float64]:
    return np.interp(sample(chunk.ridge, *xy_m.T), (0, 1), species.per_hectare) / 1e4


def _add_solids(chunk: Chunk, solids: tuple[Species, ...], rng: np.random.Generator) -> None:
    plots = int(CHUNK_M / PLOT_M)
    corners = np.indices((plots, plots)).reshape(2, -1).T
    xy_m = (corners + rng.uniform(0.18, 0.82, corners.shape)) * PLOT_M
    xy_m = xy_m[sample(chunk.bare, *xy_m.T) < 0.05]
    chances = np.cumsum([_per_m2(chunk, kind, xy_m) * PLOT_M**2 for kind in solids], axis=0)
    chosen = (rng.random(len(xy_m)) > chances).sum(axis=0)
    for index, species in enumerate(solids):
        here = xy_m[chosen == index]
        _place(chunk, species.asset, here, rng.uniform(*species.scale, len(here)), rng)


def _add_undergrowth(chunk: Chunk, species: Species, rng: np.random.Generator) -> None:
    most_per_m2 = max(species.per_hectare) / 1e4
    # Eighths of a metre keep stored chunks small.
    xy_m = rng.integers(int(CHUNK_M * 8), size=(int(most_per_m2 * CHUNK_M**2), 2)) / 8
    chance = _per_m2(chunk, species, xy_m) / most_per_m2 * (1 - sample(chunk.bare, *xy_m.T))
    xy_m = xy_m[rng.random(len(xy_m)) < chance]
    _place(chunk, species.asset, xy_m, rng.uniform(*species.scale, len(xy_m)), rng)
