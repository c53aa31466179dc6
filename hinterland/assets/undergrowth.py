"""Ground cover for open country. It stays below a step's height, so no one steers by it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import hewn
from hinterland.assets.shapes import Shape, lathe, leaf

STALK = "#4f8a38"


def _spots(count: int, reach: float, rng: Generator) -> Iterator[tuple[float, float, float]]:
    """Places spread over a disc, each with a height for a flower's head."""
    for k in range(count):
        away = reach * np.sqrt((k + 0.5) / count)
        yield away * np.cos(k * 2.4), away * np.sin(k * 2.4), rng.uniform(0.14, 0.22)


def _tuft(blades: int, width: float, lean: float, colour: str, tip: str, rng: Generator) -> Shape:
    first, *rest = (
        leaf([(-width, y, -0.05), (width, y, -0.05), (0, y + out, z)], colour).turned("z", k * 137)
        for k, (y, out, z) in enumerate(
            rng.uniform([0.02, lean / 3, 0.15], [0.17, lean, 0.27], (blades, 3))
        )
    )
    return first.joined(*rest).painted(tip, glow=0.15)


def _stalk(x: float, y: float, z: float) -> Shape:
    return leaf([(x - 0.012, y, -0.05), (x + 0.012, y, -0.05), (x, y, z)], STALK)


def meadow_grass(rng: Generator) -> Iterator[Shape]:
    yield _tuft(9, 0.028, 0.13, "#4f8a34", "#aed45a", rng)


def dry_grass(rng: Generator) -> Iterator[Shape]:
    yield _tuft(10, 0.018, 0.2, "#9c7c42", "#ecd48c", rng)


def poppies(rng: Generator) -> Iterator[Shape]:
    for x, y, z in _spots(4, 0.36, rng):
        yield _stalk(x, y, z)
        cup = lathe([(0, -0.015), (0.06, 0.04), (0, 0.02)], 4, "#b01818")
        yield cup.painted("#f43a26", glow=0.4).turned("x", rng.uniform(-20, 20)).at(x, y, z)


def daisies(rng: Generator) -> Iterator[Shape]:
    for x, y, z in _spots(4, 0.34, rng):
        yield _stalk(x, y, z)
        petals = lathe([(0.065, -0.012), (0, 0.012)], 5, "#fbfaf0").painted(glow=0.45)
        eye = lathe([(0.028, 0.003), (0, 0.03)], 3, "#f8c420").painted(glow=0.45)
        lean = rng.uniform(-25, 25)
        yield from (shape.turned("x", lean).at(x, y, z) for shape in (petals, eye))


def gentians(rng: Generator) -> Iterator[Shape]:
    for x, y, z in _spots(4, 0.28, rng):
        yield _stalk(x, y, z - 0.06)
        trumpet = lathe([(0, -0.09), (0.05, 0.01), (0, -0.01)], 4, "#2238b0")
        yield trumpet.painted("#4478f8", glow=0.4).turned("x", rng.uniform(-15, 15)).at(x, y, z)


def heather(rng: Generator) -> Iterator[Shape]:
    yield _tuft(6, 0.035, 0.16, "#34562f", "#6c8c48", rng).scaled(z=0.8)
    spike = leaf([(0, 0, -0.05), (0.036, 0, 0.17), (0, 0, 0.27), (-0.036, 0, 0.17)], "#4c4a5c")
    for k in range(7):
        leaning = spike.turned("x", -rng.uniform(5, 35)).at(y=0.02 + 0.02 * k)
        yield leaning.painted("#ea84e4", glow=0.3).turned("z", 60 + k * 137)


def reeds(rng: Generator) -> Iterator[Shape]:
    yield _tuft(8, 0.016, 0.06, "#3f7040", "#9cbc62", rng)
    for x, y, z in _spots(3, 0.16, rng):
        yield _stalk(x, y, z + 0.05)
        head = lathe([(0, -0.04), (0.02, -0.01), (0, 0.055)], 3, "#6b4226")
        yield head.at(x, y, z)


def pebbles(rng: Generator) -> Iterator[Shape]:
    for x, y, size in [(0, 0, 0.16), (0.27, 0.1, 0.1), (-0.12, 0.26, 0.075)]:
        profile = [(size * 1.1, -0.05), (size * 0.75, size * 0.55), (0, size * 0.75)]
        stone = hewn(profile, 5 if size > 0.15 else 4, "#77716a", rng, 0.2)
        yield stone.painted("#bdb5a8").turned("z", x * 200).at(x, y)


def barrel_cactus(rng: Generator) -> Iterator[Shape]:
    profile = [(0.1, -0.05), (0.16, 0.08), (0.115, 0.19), (0, 0.225)]
    yield lathe(profile, 7, "#3f7650").painted("#8dba66")
    yield lathe([(0.07, 0.205), (0, 0.25)], 5, "#f0508a").painted("#ffd040", glow=0.35)
