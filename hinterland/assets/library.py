"""The built-in meshes, by name."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from numpy.random import Generator

from hinterland.assets import (
    alpine,
    bridges,
    camps,
    desert,
    farm,
    houses,
    landmarks,
    meadow,
    nature,
    ruins,
    undergrowth,
)
from hinterland.assets.mesh import Mesh
from hinterland.assets.shapes import Shape, assemble, box
from hinterland.keyed import keyed_rng

ASSETS: dict[str, Callable[[Generator], Iterator[Shape]]] = {
    "adobe": houses.adobe,
    "barn": houses.barn,
    "barrel_cactus": undergrowth.barrel_cactus,
    "barrels": farm.barrels,
    "birch": nature.birch,
    "blossom": meadow.blossom,
    "blue_banner": partial(camps.banner, camps.BLUE, "#8cb4f4"),
    "blue_tent": camps.blue_tent,
    "boulder": alpine.boulder,
    "bridge": bridges.bridge,
    "bush": nature.bush,
    "cabin": houses.cabin,
    "cairn": ruins.cairn,
    "campfire": landmarks.campfire,
    "cart": farm.cart,
    "column": ruins.column,
    "cottage": landmarks.cottage,
    "crag": alpine.crag,
    "daisies": undergrowth.daisies,
    "dead_tree": desert.dead_tree,
    "domed_house": houses.domed_house,
    "dry_grass": undergrowth.dry_grass,
    "fallen_column": ruins.fallen_column,
    "fern": nature.fern,
    "figure": landmarks.figure,
    "fir": nature.fir,
    "flowers": nature.flowers,
    "gentians": undergrowth.gentians,
    "grass": nature.grass,
    "great_tree": meadow.great_tree,
    "hawthorn": meadow.hawthorn,
    "haystack": farm.haystack,
    "heather": undergrowth.heather,
    "hoodoo": desert.hoodoo,
    "house": houses.house,
    "joshua_tree": desert.joshua_tree,
    "lantern": camps.lantern,
    "larch": alpine.larch,
    "log_bench": farm.log_bench,
    "meadow_grass": undergrowth.meadow_grass,
    "mushrooms": nature.mushrooms,
    "oak": nature.oak,
    "obelisk": ruins.obelisk,
    "pebbles": undergrowth.pebbles,
    "pine": nature.pine,
    "poplar": meadow.poplar,
    "poppies": undergrowth.poppies,
    "prickly_pear": desert.prickly_pear,
    "red_banner": partial(camps.banner, camps.RED, "#f08a70"),
    "red_rock": desert.red_rock,
    "red_tent": camps.red_tent,
    "reeds": undergrowth.reeds,
    "rock": nature.rock,
    "ruined_arch": ruins.ruined_arch,
    "ruined_wall": ruins.ruined_wall,
    "sagebrush": desert.sagebrush,
    "saguaro": desert.saguaro,
    "snowy_spruce": alpine.snowy_spruce,
    "spruce": alpine.spruce,
    "standing_stone": ruins.standing_stone,
    "statue": ruins.statue,
    "stone_bridge": bridges.stone_bridge,
    "stone_house": houses.stone_house,
    "tower": landmarks.tower,
    "tree": nature.oak,
    "well": landmarks.well,
    "white_banner": partial(camps.banner, camps.WHITE, "#b8bcc4"),
    "windmill": farm.windmill,
    "woodpile": farm.woodpile,
    "yellow_banner": partial(camps.banner, camps.YELLOW, "#d08a1c"),
    "yellow_tent": camps.yellow_tent,
}


@cache
def build_asset(name: str) -> Mesh:
    rng = keyed_rng(0, "asset", name)
    return assemble(ASSETS[name](rng), rng)


def build_box(*size_m: float) -> Mesh:
    return assemble([box(size_m, "#b9b2a4")], keyed_rng(0, "box"), mottle=0)
