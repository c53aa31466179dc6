"""The colour of the ground."""

import numpy as np
from numpy.typing import ArrayLike

from hinterland.world.biomes import Biome
from hinterland.world.climate import Climate
from hinterland.world.covers import Cover
from hinterland.world.grid import Grid, ramp

SNOW = (244, 248, 255)


def mix(under: ArrayLike, over: ArrayLike, share: Grid) -> Grid:
    return np.add(under, np.subtract(over, under) * share[..., None])


def snow(cover: Cover, climate: Climate) -> Grid:
    drift = climate.altitude + 0.2 * climate.patch - 0.3 * (climate.ridge - 0.5)
    return ramp(drift - cover.snow_line, -0.06, 0.06) * ramp(climate.slope, 0.8, 0.6)


def ground_colours(biome: Biome, climate: Climate, slope: Grid, trodden: Grid) -> Grid:
    """(..., 3) sRGB. `slope` is that of the finished ground."""
    total = np.zeros((*slope.shape, 3))
    for cover, share in zip(biome.covers, biome.shares(climate), strict=True):
        if not share.any():
            continue
        colours = mix(cover.hollow_ground, cover.ridge_ground, climate.ridge)
        colours = mix(colours, cover.bank_ground, climate.bank)
        strata = 1 + 0.07 * np.sin(climate.altitude * 34)[..., None]
        thin_soil = 0.2 * ramp(climate.altitude - cover.snow_line, -0.6, 0)
        colours = mix(colours, strata * cover.rock, ramp(slope + thin_soil, 0.38, 0.62))
        if cover.snow_line < np.inf:
            colours = mix(colours, SNOW, snow(cover, climate))
        total += share[..., None] * mix(colours, cover.bare_ground, trodden)
    return total
