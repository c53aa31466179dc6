"""The built-in meshes, by name."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from numpy.random import Generator

from hinterland.assets import landmarks, nature
from hinterland.assets.mesh import Mesh
from hinterland.assets.shapes import Shape, assemble, box
from hinterland.keyed import keyed_rng

ASSETS: dict[str, Callable[[Generator], Iterator[Shape]]] = {
    "birch": nature.birch,
    "bush": nature.bush,
    "campfire": landmarks.campfire,
    "cottage": landmarks.cottage,
    "fern": nature.fern,
    "figure": landmarks.figure,
    "fir": nature.fir,
    "flowers": nature.flowers,
    "grass": nature.grass,
    "mushrooms": nature.mushrooms,
    "oak": nature.oak,
    "pine": nature.pine,
    "rock": nature.rock,
    "tower": landmarks.tower,
    "tree": nature.oak,
    "well": landmarks.well,
}


@cache
def build_asset(name: str) -> Mesh:
    rng = keyed_rng(0, "asset", name)
    return assemble(ASSETS[name](rng), rng)


def build_box(size_m: Sequence[float]) -> Mesh:
    return assemble([box(size_m, "#b9b2a4")], keyed_rng(0, "box"), mottle=0)
