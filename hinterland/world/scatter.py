"""Plants and rocks, strewn over one chunk by its climate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hinterland.assets.drawlist import INSTANCE
from hinterland.assets.mesh import Mesh
from hinterland.world.biomes import Biome
from hinterland.world.chunks import Things
from hinterland.world.climate import Climate
from hinterland.world.covers import Cover, Species
from hinterland.world.grid import CHUNK_M, NODE_M, Grid, ramp, sample, slopes

PLOT_M = 4.0  # a solid thing's footprint stays within its own plot, so no two meet
STEEPEST = 0.7
WAY_M = 1.8  # kept free about trails and pieces, beyond a thing's own footprint


@dataclass(frozen=True)
class Soil:
    """On a chunk's nodes."""

    heights_m: Grid
    depth_m: Grid
    room_m: Grid  # to the nearest trail, lane, piece or bridge
    headroom_m: Grid  # to the nearest piece's eaves or crown
    trodden: Grid
    climate: Climate


def _per_hectare(species: Species, climate: Climate) -> Grid:
    low, high = species.altitude
    altitude = climate.altitude + 0.2 * climate.patch
    count = np.interp(climate.ridge, (0, 1), species.per_hectare)
    count *= (altitude > low) & (altitude < high)
    count *= 1 + abs(species.groves) * (2.4 * ramp(species.groves * climate.patch, -0.2, 0.4) - 1)
    return count * (climate.bank if species.waterside else 1)


def _counts(
    soil: Soil, biome: Biome, layer: Callable[[Cover], tuple[Species, ...]]
) -> list[tuple[Species, Grid]]:
    """How many of each species a square metre holds."""
    covers = zip(biome.covers, biome.shares(soil.climate), strict=True)
    return [
        (species, share * _per_hectare(species, soil.climate) / 1e4)
        for cover, share in covers
        if share.any()
        for species in layer(cover)
    ]


def _plant(things: Things, asset: str, positions: Grid, scale: Grid, rng: Generator) -> None:
    if len(positions):
        new = np.zeros(len(positions), INSTANCE)
        new["position"], new["scale"] = positions, scale
        new["heading_deg"] = rng.integers(360, size=len(new))
        things[asset] = np.concatenate([things[asset], new]) if asset in things else new


def strew_solids(soil: Soil, biome: Biome, mesh: Callable[[str], Mesh], rng: Generator) -> Things:
    """Positions are from the chunk's corner."""
    counts, slope = _counts(soil, biome, lambda cover: cover.solids), slopes(soil.heights_m, NODE_M)
    corners = np.indices((int(CHUNK_M / PLOT_M),) * 2).reshape(2, -1).T * PLOT_M
    chances = [sample(count, *(corners + PLOT_M / 2).T) * PLOT_M**2 for _, count in counts]
    chosen = (rng.random(len(corners)) > np.cumsum(chances, axis=0)).sum(axis=0)
    things: Things = {}
    for index in np.unique(chosen[chosen < len(counts)]):
        species, plots = counts[index][0], corners[chosen == index]
        shape = mesh(species.asset)
        scale = rng.uniform(*species.scale, len(plots)).clip(0, PLOT_M / 2 / shape.footprint_m)
        scale = np.floor(scale * 10) / 10  # few sizes, so that collision shapes are shared
        radius_m = shape.footprint_m * scale
        x, y = plots.T + radius_m + rng.random((2, len(plots))) * (PLOT_M - 2 * radius_m)
        tilt = sample(slope, x, y)
        fits = (tilt < STEEPEST) & (sample(soil.depth_m, x, y) < -0.25)
        fits &= sample(soil.room_m, x, y) > radius_m + WAY_M
        fits &= sample(soil.headroom_m, x, y) > shape.radius_m * scale + 0.5
        # On a slope it is set deeper, until its foot meets the ground on the lower side too.
        z = sample(soil.heights_m, x, y) - (tilt * radius_m + shape.bounds[0, 2] * scale / 2).clip(
            0
        )
        _plant(things, species.asset, np.column_stack([x, y, z])[fits], scale[fits], rng)
    return things


def strew_undergrowth(soil: Soil, biome: Biome, rng: Generator) -> Things:
    fertile = (1 - soil.trodden) ** 2 * ramp(slopes(soil.heights_m, NODE_M), 0.75, 0.45)
    things: Things = {}
    for species, count in _counts(soil, biome, lambda cover: cover.undergrowth):
        # Eighths of a metre keep stored chunks small.
        x, y = rng.integers(int(CHUNK_M * 8), size=(2, int(count.max() * CHUNK_M**2))) / 8
        grows = rng.random(len(x)) * count.max() < sample(count * fertile, x, y)
        x, y = x[grows], y[grows]
        clear = (sample(soil.depth_m, x, y) < 0) & (sample(soil.room_m, x, y) > 0.3)
        positions = np.column_stack([x, y, sample(soil.heights_m, x, y)])[clear]
        scale = rng.uniform(*species.scale, len(positions)).round(1)
        _plant(things, species.asset, positions, scale, rng)
    return things
