"""Furniture, tools and containers."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from hinterland.assets import joinery
from hinterland.assets.forms import beam, limb, prism
from hinterland.assets.landmarks import PLANK, TIMBER
from hinterland.assets.shapes import Shape, box, hull, lathe, rod, sphere

IRON, STEEL, BRASS, PINE = "#3a3c42", "#c4cad2", "#d8b040", "#b8864c"


def _legs(x: float, y: float, height: float, width: float) -> Iterator[Shape]:
    for east, north in ((x, y), (-x, y), (x, -y), (-x, -y)):
        yield box((width, width, height), PLANK).at(east, north)


def chair(rng: Generator) -> Iterator[Shape]:
    yield from _legs(0.2, 0.2, 0.44, 0.05)
    yield box((0.48, 0.48, 0.05), PLANK).at(z=0.43)
    yield from (box((0.05, 0.05, 0.55), PLANK).at(x, -0.2, 0.45) for x in (-0.2, 0.2))
    yield from (box((0.42, 0.03, 0.08), PLANK).at(0, -0.2, z) for z in (0.6, 0.75, 0.9))


def table(rng: Generator) -> Iterator[Shape]:
    half = rng.uniform(0.7, 0.9)
    yield from _legs(half - 0.12, 0.35, 0.72, 0.08)
    yield box((2 * half - 0.2, 0.74, 0.1), PLANK).at(z=0.62)
    yield from (
        box((2 * half, 0.225, 0.05), PLANK).at(0, y, 0.72) for y in np.linspace(-0.345, 0.345, 4)
    )


def bed(rng: Generator) -> Iterator[Shape]:
    yield from _legs(0.55, 0.98, 0.62, 0.09)
    yield box((1.1, 1.95, 0.12), PLANK).at(z=0.2)
    yield box((1.19, 0.07, 0.75), PLANK).at(0, -0.98, 0.3)
    yield box((1.06, 1.9, 0.18), "#f4ecd8").at(z=0.32)
    yield box((1.14, 1.35, 0.3), "#b83a34").at(0, 0.28, 0.24)
    yield sphere(1, "#ffffff").scaled(0.4, 0.2, 0.09).at(0, -0.68, 0.56)


def chest(rng: Generator) -> Iterator[Shape]:
    def trunk(grown: float, length: float, colour: str) -> Shape:
        lid = [
            ((0.3 + grown) * np.cos(a), 0.42 + (0.24 + grown) * np.sin(a))
            for a in np.linspace(0, np.pi, 6)
        ]
        return prism([(-0.3 - grown, 0), (0.3 + grown, 0), *lid], length, colour).turned("z", 90)

    yield trunk(0, 1.0, "#80502c")
    yield from (trunk(0.015, 0.07, BRASS).at(x) for x in (-0.47, -0.22, 0.22, 0.47))
    yield box((1.02, 0.62, 0.04), BRASS).at(z=0.39)
    yield box((0.14, 0.06, 0.17), BRASS).at(0, 0.31, 0.3)
    yield box((0.03, 0.07, 0.07), IRON).at(0, 0.31, 0.34)


def crate(rng: Generator) -> Iterator[Shape]:
    yield from (box((0.76, 0.76, 0.19), PINE).at(z=z) for z in (0, 0.2, 0.4, 0.6))
    corners = [
        (-0.36, 0.04),
        (0.36, 0.04),
        (0.36, 0.77),
        (-0.36, 0.77),
        (-0.36, 0.04),
        (0.36, 0.77),
    ]
    for (x0, z0), (x1, z1) in pairwise(corners):
        yield beam((x0, 0.37, z0), (x1, 0.37, z1), 0.08, TIMBER).around(4)


def barrel(rng: Generator) -> Iterator[Shape]:
    return joinery.barrel()


def bucket(rng: Generator) -> Iterator[Shape]:
    yield lathe(
        [(0, 0), (0.13, 0), (0.18, 0.32), (0.165, 0.32), (0.125, 0.03), (0, 0.03)], 12, "#98a0a8"
    )
    arc = np.linspace(0, np.pi, 8)
    yield limb([(0.18 * np.cos(a), 0, 0.3 + 0.2 * np.sin(a), 0.008) for a in arc], 4, IRON)


def cauldron(rng: Generator) -> Iterator[Shape]:
    pot = [
        (0, 0.14),
        (0.3, 0.18),
        (0.48, 0.42),
        (0.44, 0.68),
        (0.36, 0.78),
        (0.43, 0.85),
        (0.35, 0.85),
    ]
    yield lathe([*pot, (0.33, 0.76)], 14, "#2c2c32")
    yield lathe([(0.34, 0.8), (0, 0.8)], 14, "#6cdc48").painted(glow=0.6)
    yield rod((0.33, 0, 0), (0.26, 0, 0.25), 0.05, "#2c2c32").around(3)
    yield limb(
        [(0.42, -0.1, 0.72, 0.02), (0.56, 0, 0.66, 0.02), (0.42, 0.1, 0.72, 0.02)], 4, IRON
    ).around(2)


def anvil(rng: Generator) -> Iterator[Shape]:
    yield prism([(-0.28, 0), (0.28, 0), (0.1, 0.18), (-0.1, 0.18)], 0.3, IRON)
    yield prism([(-0.1, 0.18), (0.1, 0.18), (0.25, 0.36), (-0.25, 0.36)], 0.17, IRON)
    yield box((0.66, 0.2, 0.11), IRON).painted("#70747c").at(-0.05, 0, 0.35)
    yield limb([(0.27, 0, 0.38, 0.085), (0.45, 0, 0.41, 0.055), (0.64, 0, 0.44, 0)], 6, IRON)


def ladder(rng: Generator) -> Iterator[Shape]:
    yield from (box((0.06, 0.06, 2.6), PINE).at(x) for x in (-0.25, 0.25))
    yield from (box((0.5, 0.04, 0.05), PINE).at(z=z) for z in np.arange(0.3, 2.5, 0.3))


def sword(rng: Generator) -> Iterator[Shape]:
    """Stuck in the ground."""
    edges = [
        (x, y, z) for z in (0.12, 0.85) for x, y in ((0.05, 0), (-0.05, 0), (0, 0.012), (0, -0.012))
    ]
    yield hull([(0, 0, -0.05), *edges], STEEL)
    yield box((0.32, 0.04, 0.04), BRASS).at(z=0.85)
    yield rod((0, 0, 0.88), (0, 0, 1.08), 0.022, TIMBER)
    yield sphere(0.04, BRASS).at(z=1.1)


def ball(rng: Generator) -> Iterator[Shape]:
    gores = sphere(0.25, "", 12).at(z=0.25).triangles.reshape(6, -1, 3, 3)
    for gore, colour in zip(gores, ("#d8382c", "#f4f0e8") * 3, strict=True):
        yield Shape(gore, colour)
