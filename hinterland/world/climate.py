"""What decides the cover at a point: height, slope and moisture."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hinterland.keyed import keyed_share
from hinterland.world.grid import Grid, ramp, squares_near

RAIN_M = 320.0  # the size of wet and dry districts
PATCH_M = 48.0  # of groves, glades and snowfields


@dataclass(frozen=True)
class Climate:
    altitude: Grid  # about the mean of the land, in its standard deviations
    slope: Grid  # of the model's land, before a biome's relief
    ridge: Grid  # 0 in hollows, 1 on ridges
    bank: Grid  # 1 beside water, 0 far from it
    rain: Grid  # -1 to 1
    patch: Grid  # -1 to 1


@lru_cache(4096)
def _lot(seed: int, purpose: str, i: int, j: int) -> float:
    return 2 * keyed_share(seed, purpose, i, j) - 1


def patchwork(seed: int, purpose: str, xy: Grid, size_m: float) -> Grid:
    """A smooth field from -1 to 1 at (2, ...) points."""
    corners = squares_near(xy + size_m / 2, size_m / 2, size_m)
    (west, south), (east, _) = corners[0], corners[-1]
    lots = np.reshape([_lot(seed, purpose, *at) for at in corners], (east - west + 1, -1))
    (i, j), within = np.divmod(xy, size_m)
    i, j, (u, v) = i.astype(int) - west, j.astype(int) - south, ramp(within, 0, size_m)
    lower = lots[i, j] * (1 - u) + lots[i + 1, j] * u
    return lower * (1 - v) + (lots[i, j + 1] * (1 - u) + lots[i + 1, j + 1] * u) * v


def mixed_shares(climate: Climate) -> Grid:
    """(4, ...) shares of forest, meadow, desert and alpine cover."""
    alpine = ramp(climate.altitude + climate.slope + 0.15 * climate.patch, 0.75, 1.15)
    moisture = climate.rain + 0.35 * climate.bank + 0.12 * climate.patch
    desert = (1 - alpine) * ramp(moisture + 0.2 * climate.altitude, -0.25, -0.5)
    forest = (1 - alpine - desert) * ramp(moisture + climate.slope, 0.3, 0.6)
    return np.stack([forest, 1 - alpine - desert - forest, desert, alpine])
