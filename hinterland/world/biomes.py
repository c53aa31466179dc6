"""What sets one kind of country apart: its relief, cover, water and light."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from hinterland.assets.drawlist import SIGHT_M, Atmosphere
from hinterland.world import covers
from hinterland.world.climate import Climate, mixed_shares
from hinterland.world.covers import Cover
from hinterland.world.grid import Grid


@dataclass(frozen=True)
class Biome:
    # From the model's metres to the world's. It only ever rises, so drained land still drains.
    relief: Callable[[Grid], Grid]
    covers: tuple[Cover, ...]
    atmosphere: Atmosphere
    stream_nodes: int = 14  # the catchment, in coarse nodes, at which a stream rises
    noon: Atmosphere | None = None  # where its own light is not that of full day
    leafy: bool = False  # its ground is strewn with leaves
    shares: Callable[[Climate], Grid] = lambda climate: np.ones_like(climate.slope)[None]


def _benches(heights_m: Grid) -> Grid:
    """Level beds of rock, with scarps between them."""
    return 0.75 * heights_m + 1.4 * np.sin(heights_m * (2 * np.pi / 14))


def _peaks(heights_m: Grid) -> Grid:
    """The model's slopes in the valleys, and half as much again on the heights."""
    return 1.3 * heights_m + 0.3 * (np.sqrt(heights_m**2 + 100) - 10)


def _vales_and_peaks(heights_m: Grid) -> Grid:
    """As gentle as meadows in the lowlands, and as steep as the alps above."""
    return 0.9 * heights_m + 0.55 * (np.sqrt((heights_m - 10) ** 2 + 100) - 14)


DUSK = Atmosphere(
    sun_bearing_deg=250,
    sun_elevation_deg=33,
    sunlight=(1.25, 0.92, 0.55),
    skylight=(0.36, 0.47, 0.58),
    zenith=(0.025, 0.06, 0.13),
    fog=(0.10, 0.19, 0.23),
    range_m=SIGHT_M,
)
DAY = Atmosphere(
    sun_bearing_deg=225,
    sun_elevation_deg=38,
    sunlight=(1.12, 0.98, 0.74),
    skylight=(0.44, 0.52, 0.66),
    zenith=(0.10, 0.27, 0.72),
    fog=(0.56, 0.70, 0.86),
    range_m=800,
)
GLARE = replace(DAY, sunlight=(1.05, 0.88, 0.66), zenith=(0.09, 0.30, 0.66), fog=(0.72, 0.74, 0.76))
GLADE = replace(DAY, fog=(0.36, 0.52, 0.54), range_m=SIGHT_M)
THIN_AIR = replace(DAY, sun_elevation_deg=30, zenith=(0.05, 0.17, 0.60), fog=(0.52, 0.66, 0.86))

BIOMES = {
    "forest": Biome(
        lambda heights_m: 0.55 * heights_m, (covers.FOREST,), DUSK, noon=GLADE, leafy=True
    ),
    "meadow": Biome(lambda heights_m: 0.45 * heights_m, (covers.MEADOW,), DAY),
    "desert": Biome(_benches, (covers.DESERT,), GLARE, stream_nodes=32),
    "alpine": Biome(_peaks, (covers.ALPINE,), THIN_AIR),
    "mixed": Biome(
        _vales_and_peaks,
        (covers.FOREST, covers.MEADOW, covers.DESERT, covers.ALPINE),
        DAY,
        shares=mixed_shares,
    ),
}
