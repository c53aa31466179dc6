"""Trees, rocks and undergrowth. Undergrowth stays below a step's height, so no one steers by it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.shapes import Shape, lathe, leaf, lump, rod

BARK = "#4a3a30"
ROOTED = -0.8  # trunks go this far down, so that none floats on a slope


def _trunk(radius: float, height: float, colour: str, top_colour: str) -> Shape:
    profile = [(radius * 1.9, ROOTED), (radius, 0.55), (radius * 0.6, height)]
    return lathe(profile, 6, colour).painted(top_colour)


def _boughs(base: float, top: float, radius: float, tiers: int, rng: Generator) -> Iterator[Shape]:
    rise = (top - base) / (tiers + 0.7)
    for tier in range(tiers):
        reach = radius * (1 - tier / (tiers + 0.6)) * rng.uniform(0.92, 1.08)
        cone = lathe([(0, rise * 0.45), (reach, 0), (0, rise * 1.7)], 7, "#2f5f45")
        tilted = cone.painted("#2c5238").turned("x", rng.normal(0, 3))
        yield tilted.turned("z", rng.uniform(0, 360)).at(z=base + tier * rise)


def pine(rng: Generator) -> Iterator[Shape]:
    height = rng.uniform(10, 13)
    yield _trunk(0.24, height * 0.5, BARK, "#5c4433")
    yield from _boughs(rng.uniform(3.0, 3.8), height, rng.uniform(2.1, 2.5), 5, rng)


def fir(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.1, 1.2, BARK, BARK)
    yield from _boughs(0.55, rng.uniform(3.4, 4.4), 1.15, 4, rng)


def _crown(
    centre_z: float, spread: float, colours: tuple[str, str], bark: str, rng: Generator
) -> Iterator[Shape]:
    turn = rng.uniform(0, 6.3)
    for angle in turn + np.array([0, 2.1, 4.2]):
        x, y = spread * 0.75 * np.cos(angle), spread * 0.75 * np.sin(angle)
        z = centre_z + rng.uniform(-0.7, 0.5)
        yield rod((0, 0, z - spread * 1.1), (x, y, z), spread * 0.05, bark, 4)
        radii = np.array([0.85, 0.85, 0.62]) * spread
        yield lump(radii, colours[0], rng, 16).painted(colours[1]).at(x, y, z)
    top = lump(np.array([0.9, 0.9, 0.8]) * spread, colours[0], rng, 18)
    yield top.painted(colours[1]).at(z=centre_z + spread * 0.7)


def oak(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.38, 6.0, BARK, "#57473a")
    yield from _crown(6.0, rng.uniform(2.2, 2.6), ("#3a5c33", "#5f8440"), BARK, rng)


def birch(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.14, 6.5, "#a9a79b", "#dcdad0")
    for z in np.arange(0.8, 4, 0.7) + rng.uniform(-0.2, 0.2, 5):
        radius = 0.148 - 0.0094 * (z - 0.55)
        yield lathe([(radius, z), (radius, z + 0.06)], 6, "#4d4842")
    yield from _crown(6.0, rng.uniform(1.4, 1.7), ("#8a7a2e", "#c2a23e"), "#c9c7bd", rng)


def bush(rng: Generator) -> Iterator[Shape]:
    for x, y, size in [(0, 0, 0.7), (0.55, 0.2, 0.5), (-0.4, 0.35, 0.48)]:
        shape = lump(np.array([1, 1, 0.95]) * size, "#2c4a2c", rng, 14)
        yield shape.painted("#52803f").at(x, y, size * 0.5)


def rock(rng: Generator) -> Iterator[Shape]:
    radii = rng.uniform([0.9, 0.7, 0.8], [1.2, 0.9, 1.05])
    yield lump(radii, "#565a5e", rng, 18).painted("#92969a").at(z=0.25)
    yield lump(radii * 0.45, "#565a5e", rng, 12).painted("#83888b").at(0.95, 0.45, 0.1)


def grass(rng: Generator) -> Iterator[Shape]:
    for _ in range(7):
        height = rng.uniform(0.14, 0.24)
        blade = leaf([(-0.022, 0, -0.05), (0.022, 0, -0.05), (0, 0.09, height)], "#3f6234")
        placed = blade.painted("#86a852").at(y=rng.uniform(0.02, 0.22))
        yield placed.turned("z", rng.uniform(0, 360))


def fern(rng: Generator) -> Iterator[Shape]:
    for angle in np.arange(0, 360, 51.5):
        length = rng.uniform(0.4, 0.58)
        outline = [(0, 0, 0), (0.07, length * 0.5, 0.19), (0, length, 0.22)]
        frond = leaf([*outline, (-0.07, length * 0.5, 0.19)], "#2d5232")
        yield frond.painted("#559150").turned("z", angle + rng.normal(0, 8))


def mushrooms(rng: Generator) -> Iterator[Shape]:
    for size in (1.0, 0.7, 0.5):
        x, y = rng.uniform(-0.2, 0.2, 2)
        stem = [(0.03 * size, -0.05), (0.022 * size, 0.14 * size)]
        cap = [(0.11 * size, 0.13 * size), (0.07 * size, 0.19 * size), (0, 0.21 * size)]
        yield lathe(stem, 4, "#e6dcc3").at(x, y)
        yield lathe(cap, 6, "#d1492f").painted(glow=0.25).at(x, y)


def flowers(rng: Generator) -> Iterator[Shape]:
    for x, y, z in rng.uniform([-0.35, -0.35, 0.13], [0.35, 0.35, 0.22], (5, 3)):
        yield leaf([(x - 0.008, y, -0.05), (x + 0.008, y, -0.05), (x, y, z)], "#4f7a3e")
        bell = lathe([(0, -0.02), (0.028, 0), (0, 0.03)], 4, "#8f9cf0")
        yield bell.painted(glow=0.45).at(x, y, z)
