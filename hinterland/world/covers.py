"""The ground, plants and houses of each kind of country."""

import math
from dataclasses import dataclass

Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class Species:
    asset: str
    per_hectare: tuple[float, float]  # in hollows, and on ridges
    scale: tuple[float, float] = (0.8, 1.3)
    altitude: tuple[float, float] = (-math.inf, math.inf)
    groves: int = 0  # 1 gathers it into patches, and -1 into the gaps between those
    waterside: bool = False


@dataclass(frozen=True)
class Cover:
    hollow_ground: Rgb
    ridge_ground: Rgb
    bank_ground: Rgb
    bare_ground: Rgb
    rock: Rgb
    canopy: Rgb  # of its trees, from afar
    far_trees_per_hectare: float
    solids: tuple[Species, ...]
    undergrowth: tuple[Species, ...]
    houses: tuple[str, ...]
    snow_line: float = math.inf  # an altitude


TREE_LINE = 0.55
LOW = (-math.inf, TREE_LINE)

FOREST = Cover(
    hollow_ground=(70, 108, 62),
    ridge_ground=(98, 106, 58),
    bank_ground=(64, 112, 66),
    bare_ground=(142, 114, 80),
    rock=(112, 100, 84),
    canopy=(50, 92, 60),
    far_trees_per_hectare=70,
    solids=(
        Species("pine", (50, 170)),
        Species("oak", (70, 15)),
        Species("birch", (30, 12)),
        Species("fir", (15, 35), (0.7, 1.4)),
        Species("bush", (35, 15)),
        Species("rock", (12, 25), (0.7, 1.3)),
    ),
    undergrowth=(
        Species("grass", (4500, 3500)),
        Species("fern", (1500, 400)),
        Species("flowers", (450, 100)),
        Species("mushrooms", (70, 110)),
    ),
    houses=("cabin", "house", "stone_house"),
)

MEADOW = Cover(
    hollow_ground=(104, 160, 72),
    ridge_ground=(160, 176, 84),
    bank_ground=(88, 150, 78),
    bare_ground=(216, 184, 128),
    rock=(160, 150, 124),
    canopy=(78, 124, 60),
    far_trees_per_hectare=9,
    solids=(
        Species("oak", (14, 6), groves=1),
        Species("blossom", (6, 8), groves=1),
        Species("poplar", (40, 40), waterside=True),
        Species("hawthorn", (14, 10), groves=1),
        Species("boulder", (1, 4), (0.6, 1.0)),
    ),
    undergrowth=(
        Species("meadow_grass", (5500, 4500)),
        Species("poppies", (600, 900), groves=1),
        Species("daisies", (900, 600), groves=-1),
        Species("reeds", (2500, 2500), waterside=True),
    ),
    houses=("house", "barn", "stone_house"),
)

DESERT = Cover(
    hollow_ground=(232, 196, 136),
    ridge_ground=(216, 160, 106),
    bank_ground=(156, 168, 92),
    bare_ground=(252, 226, 176),
    rock=(186, 102, 66),
    canopy=(110, 128, 76),
    far_trees_per_hectare=0,
    solids=(
        Species("saguaro", (10, 16), groves=1),
        Species("joshua_tree", (8, 3), groves=-1),
        Species("prickly_pear", (14, 8)),
        Species("sagebrush", (30, 14)),
        Species("dead_tree", (3, 1)),
        Species("red_rock", (6, 24), (0.6, 1.3)),
        Species("hoodoo", (0, 9), (0.8, 1.5), groves=-1),
        Species("poplar", (30, 30), (0.6, 0.9), waterside=True),
    ),
    undergrowth=(
        Species("dry_grass", (1300, 600)),
        Species("pebbles", (250, 600)),
        Species("barrel_cactus", (70, 110)),
        Species("reeds", (2500, 2500), waterside=True),
    ),
    houses=("adobe", "domed_house"),
)

ALPINE = Cover(
    hollow_ground=(92, 138, 80),
    ridge_ground=(134, 144, 92),
    bank_ground=(84, 136, 88),
    bare_ground=(186, 160, 122),
    rock=(130, 132, 138),
    canopy=(46, 88, 76),
    far_trees_per_hectare=45,
    solids=(
        Species("spruce", (85, 45), altitude=LOW, groves=1),
        Species("larch", (18, 14), altitude=LOW, groves=1),
        Species("snowy_spruce", (35, 14), (0.6, 1.1), (TREE_LINE, 1.5), groves=1),
        Species("boulder", (14, 26), (0.6, 1.3)),
        Species("crag", (1, 14)),
    ),
    undergrowth=(
        Species("grass", (3500, 2200), altitude=LOW),
        Species("heather", (400, 900), altitude=LOW, groves=-1),
        Species("gentians", (500, 300), altitude=LOW),
        Species("pebbles", (150, 450)),
    ),
    houses=("cabin", "stone_house"),
    snow_line=0.8,
)
