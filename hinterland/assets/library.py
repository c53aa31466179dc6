"""The built-in meshes, by name."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, partial

from numpy.random import Generator

from hinterland.assets import (
    alpine,
    bridges,
    camps,
    creatures,
    desert,
    farm,
    garden,
    household,
    houses,
    landmarks,
    meadow,
    nature,
    ruins,
    town,
    undergrowth,
)
from hinterland.assets.mesh import Mesh
from hinterland.assets.shapes import Shape, assemble, box
from hinterland.keyed import keyed_rng

ASSETS: dict[str, Callable[[Generator], Iterator[Shape]]] = {
    "adobe": houses.adobe,
    "anvil": household.anvil,
    "ball": household.ball,
    "barn": houses.barn,
    "barrel": household.barrel,
    "barrel_cactus": undergrowth.barrel_cactus,
    "barrels": farm.barrels,
    "bed": household.bed,
    "bell": town.bell,
    "birch": nature.birch,
    "blossom": meadow.blossom,
    "blue_banner": partial(camps.banner, camps.BLUE, "#8cb4f4"),
    "blue_tent": camps.blue_tent,
    "boat": town.boat,
    "boulder": alpine.boulder,
    "bridge": bridges.bridge,
    "bucket": household.bucket,
    "bush": nature.bush,
    "cabin": houses.cabin,
    "cairn": ruins.cairn,
    "campfire": landmarks.campfire,
    "car": town.car,
    "cart": farm.cart,
    "castle": town.castle,
    "cauldron": household.cauldron,
    "chair": household.chair,
    "chest": household.chest,
    "church": town.church,
    "column": ruins.column,
    "cottage": landmarks.cottage,
    "cow": creatures.cow,
    "crag": alpine.crag,
    "crate": household.crate,
    "crystal": garden.crystal,
    "daisies": undergrowth.daisies,
    "dead_tree": desert.dead_tree,
    "domed_house": houses.domed_house,
    "dry_grass": undergrowth.dry_grass,
    "fallen_column": ruins.fallen_column,
    "fence": town.fence,
    "fern": nature.fern,
    "fir": nature.fir,
    "flowers": nature.flowers,
    "fountain": town.fountain,
    "gentians": undergrowth.gentians,
    "grass": nature.grass,
    "gravestone": town.gravestone,
    "great_tree": meadow.great_tree,
    "hawthorn": meadow.hawthorn,
    "haystack": farm.haystack,
    "heather": undergrowth.heather,
    "hoodoo": desert.hoodoo,
    "horse": creatures.horse,
    "house": houses.house,
    "joshua_tree": desert.joshua_tree,
    "ladder": household.ladder,
    "lantern": camps.lantern,
    "larch": alpine.larch,
    "lighthouse": town.lighthouse,
    "log_bench": farm.log_bench,
    "meadow_grass": undergrowth.meadow_grass,
    "mushroom": garden.mushroom,
    "mushrooms": nature.mushrooms,
    "oak": nature.oak,
    "obelisk": ruins.obelisk,
    "palm_tree": garden.palm_tree,
    "pebbles": undergrowth.pebbles,
    "pine": nature.pine,
    "poplar": meadow.poplar,
    "poppies": undergrowth.poppies,
    "prickly_pear": desert.prickly_pear,
    "pumpkin": garden.pumpkin,
    "pyramid": town.pyramid,
    "red_banner": partial(camps.banner, camps.RED, "#f08a70"),
    "red_rock": desert.red_rock,
    "red_tent": camps.red_tent,
    "reeds": undergrowth.reeds,
    "rock": nature.rock,
    "ruined_arch": ruins.ruined_arch,
    "ruined_tower": town.ruined_tower,
    "ruined_wall": ruins.ruined_wall,
    "sagebrush": desert.sagebrush,
    "saguaro": desert.saguaro,
    "scarecrow": creatures.scarecrow,
    "sheep": creatures.sheep,
    "signpost": town.signpost,
    "snowman": creatures.snowman,
    "snowy_spruce": alpine.snowy_spruce,
    "spruce": alpine.spruce,
    "standing_stone": ruins.standing_stone,
    "statue": ruins.statue,
    "stone_bridge": bridges.stone_bridge,
    "stone_house": houses.stone_house,
    "sunflower": garden.sunflower,
    "sword": household.sword,
    "table": household.table,
    "tent": camps.red_tent,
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


def nearest_asset(name: str, known: Iterable[str]) -> str:
    hint = "".join(f" Did you mean {each}?" for each in get_close_matches(name, list(known), 1))
    return f"no asset is named {name!r}.{hint} `hinterland assets` shows them all."


def build_box(*size_m: float) -> Mesh:
    return assemble([box(size_m, "#b9b2a4")], keyed_rng(0, "box"), mottle=0)
