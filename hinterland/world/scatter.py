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
from hinterland.world.grid import CHUNK_M, NODE_M, Grid, ramp, sample

PLOT_M = 4.0  # a solid thing's footprint stays within its own plot, so no two meet
STEEPEST = 0.7
WAY_M = 1.8  # kept free about trails and pieces, beyond a thing's own footprint


@dataclass(frozen=True)
class Soil:
    """On a chunk's nodes."""

    heights_m: Grid
    slope: Grid
    depth_m: Grid
    room_m: Grid  # to the nearest trail, lane, piece or bridge
    headroom_m: Grid  # to the nearest piece's eaves or crown
    trodden: Grid
    climate: Climate


def _counts(
    soil: Soil, biome: Biome, layer: Callable[[Cover], tuple[Species, ...]]
) -> tuple[list[Species], Grid]:
    """The species that grow here, and how many of each a square metre holds at each node."""
    climate, kinds, counts = soil.climate, [], []
    altitude = climate.altitude + 0.2 * climate.patch
    groves = {way: 2.4 * ramp(way * climate.patch, -0.2, 0.4) for way in (-1, 1)} | {0: 1.0}
    for cover, share in zip(biome.covers, biome.shares(climate), strict=True):
        for species in layer(cover) if share.any() else ():
            (hollow, ridge), (low, high) = species.per_hectare, species.altitude
            count = (hollow + (ridge - hollow) * climate.ridge) * groves[species.groves] * share
            count *= (altitude > low) & (altitude < high)
            kinds.append(species)
            counts.append(count * climate.bank if species.waterside else count)
    return kinds, np.array(counts) / 1e4


def _scales(kinds: list[Species], chosen: np.ndarray, rng: Generator) -> Grid:
    return rng.uniform(*np.array([species.scale for species in kinds])[chosen].T)


def _planted(kinds: list[Species], chosen: np.ndarray, places: Grid, rng: Generator) -> Things:
    """`places` is (4, n): x, y, z and scale."""
    instances = np.zeros(len(chosen), INSTANCE)
    instances["position"], instances["scale"] = places[:3].T, places[3]
    instances["heading_deg"] = rng.integers(360, size=len(chosen))
    assets, index = np.unique([species.asset for species in kinds], return_inverse=True)
    index = index[chosen]
    return {str(assets[n]): instances.compress(index == n) for n in np.unique(index)}


def strew_solids(soil: Soil, biome: Biome, mesh: Callable[[str], Mesh], rng: Generator) -> Things:
    """Positions are from the chunk's corner."""
    kinds, counts = _counts(soil, biome, lambda cover: cover.solids)
    corners = np.indices((int(CHUNK_M / PLOT_M),) * 2).reshape(2, -1) * PLOT_M
    chances = sample(counts, *(corners + PLOT_M / 2)).cumsum(axis=0) * PLOT_M**2
    chosen = (rng.random(corners.shape[1]) > chances).sum(axis=0)
    corners, chosen = corners[:, chosen < len(kinds)], chosen[chosen < len(kinds)]
    shapes = [mesh(kinds[index].asset) for index in chosen]
    sizes = np.reshape([(m.footprint_m, m.radius_m, -m.bounds[0, 2]) for m in shapes], (-1, 3)).T
    scale = np.minimum(_scales(kinds, chosen, rng), PLOT_M / 2 / sizes[0])
    scale = np.floor(scale * 10) / 10  # few sizes, so that collision shapes are shared
    footprint_m, radius_m, root_m = sizes * scale
    x, y = corners + footprint_m + rng.random(corners.shape) * (PLOT_M - 2 * footprint_m)
    grids = soil.heights_m, soil.slope, soil.depth_m, soil.room_m, soil.headroom_m
    z, slope, depth_m, room_m, headroom_m = sample(np.array(grids), x, y)
    fits = (slope < STEEPEST) & (depth_m < -0.25)
    fits &= (room_m > footprint_m + WAY_M) & (headroom_m > radius_m + 0.5)
    # On a slope it is set deeper, until its foot meets the ground on the lower side too.
    z -= (slope * footprint_m - root_m / 2).clip(0)
    return _planted(kinds, chosen[fits], np.array([x, y, z, scale])[:, fits], rng)


def strew_undergrowth(soil: Soil, biome: Biome, rng: Generator) -> Things:
    kinds, counts = _counts(soil, biome, lambda cover: cover.undergrowth)
    counts = (counts * (1 - soil.trodden) ** 2 * ramp(soil.slope, 0.75, 0.45)).cumsum(axis=0)
    most = counts[-1].max()
    # Eighths of a metre keep stored chunks small.
    x, y = rng.integers(int(CHUNK_M * 8), size=(2, int(most * CHUNK_M**2))) / 8
    node = np.rint([x / NODE_M + 1, y / NODE_M + 1]).astype(int)
    chosen = (rng.random(len(x)) * most > counts[:, node[0], node[1]]).sum(axis=0)
    z, depth_m, room_m = sample(np.array([soil.heights_m, soil.depth_m, soil.room_m]), x, y)
    grows = (chosen < len(kinds)) & (depth_m < 0) & (room_m > 0.3)
    scale = _scales(kinds, chosen[grows], rng).round(1)
    return _planted(kinds, chosen[grows], np.array([x[grows], y[grows], z[grows], scale]), rng)
