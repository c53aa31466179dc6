"""What sets one kind of country apart: its relief, ground, plants and light."""

from dataclasses import dataclass

from hinterland.assets.drawlist import Atmosphere

Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class Species:
    asset: str
    per_hectare: tuple[float, float]  # in hollows, and on ridges
    scale: tuple[float, float] = (0.8, 1.3)


@dataclass(frozen=True)
class Biome:
    relief: float  # 1 keeps the slopes of the mountains that the model learned from
    hollow_ground: Rgb
    ridge_ground: Rgb
    bare_ground: Rgb
    solids: tuple[Species, ...]
    undergrowth: tuple[Species, ...]
    landmarks: tuple[str, ...]
    atmosphere: Atmosphere

    @property
    def assets(self) -> list[str]:
        return [*(species.asset for species in self.solids + self.undergrowth), *self.landmarks]


FOREST = Biome(
    relief=0.55,
    hollow_ground=(70, 108, 62),
    ridge_ground=(98, 106, 58),
    bare_ground=(116, 94, 66),
    solids=(
        Species("pine", (50, 170)),
        Species("oak", (70, 15)),
        Species("birch", (30, 12)),
        Species("fir", (15, 35), (0.7, 1.4)),
        Species("bush", (35, 15)),
        Species("rock", (12, 25), (0.7, 1.4)),
    ),
    undergrowth=(
        Species("grass", (4500, 3500)),
        Species("fern", (1500, 400)),
        Species("flowers", (450, 100)),
        Species("mushrooms", (70, 110)),
    ),
    landmarks=("well", "tower", "cottage", "campfire"),
    atmosphere=Atmosphere(
        sun_bearing_deg=250,
        sun_elevation_deg=33,
        sunlight=(1.25, 0.92, 0.55),
        skylight=(0.36, 0.47, 0.58),
        zenith=(0.025, 0.06, 0.13),
        fog=(0.10, 0.19, 0.23),
        range_m=100,
    ),
)

BIOMES = {"forest": FOREST}
