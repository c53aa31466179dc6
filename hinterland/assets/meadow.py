"""What grows in open grassland."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import hewn, limb
from hinterland.assets.nature import BARK, ROOTED
from hinterland.assets.shapes import Shape, lathe, lump


def poplar(rng: Generator) -> Iterator[Shape]:
    yield lathe([(0.36, ROOTED), (0.2, 0.5), (0.15, 2.8)], 5, "#6b5b48").painted("#958870")
    spire = [(0, 1.9), (0.85, 2.7), (1.25, 4.4), (1.1, 6.6), (0.65, 8.7), (0, 10.4)]
    yield hewn(spire, 7, "#44782f", rng).painted("#a9cb52")
    for angle, z in [(0, 2.6), (170, 4.0)]:
        shoot = hewn([(0, 0), (0.72, 1.0), (0.6, 2.4), (0, 3.8)], 6, "#4b8233", rng)
        yield shoot.painted("#94bd4a").turned("y", 4).at(0.7, 0, z).turned("z", angle)


def blossom(rng: Generator) -> Iterator[Shape]:
    yield limb([(0, 0, ROOTED, 0.32), (0.08, 0, 0.6, 0.18), (-0.05, 0, 1.7, 0.16)], 5, BARK)
    for angle, z in [(0, 3.0), (125, 3.3), (240, 3.15)]:
        yield limb([(0, 0, 1.45, 0.14), (1.1, 0, z, 0.06)], 3, BARK).turned("z", angle)
        cloud = lump((1.3, 1.3, 0.9), "#e07fa3", rng, 13).painted("#ffc6d8", glow=0.25)
        yield cloud.at(1.1, 0, z).turned("z", angle)
    yield lump((1.4, 1.4, 1.0), "#ee98b7", rng, 15).painted("#ffe0ea", glow=0.25).at(z=4.0)


def hawthorn(rng: Generator) -> Iterator[Shape]:
    yield lathe([(0.5, ROOTED), (0.6, 0.3)], 5, "#3d7030")
    for x, y, z, size in [(0, 0, 0.7, 0.85), (0.6, 0.2, 0.2, 0.6), (-0.5, 0.4, 0.25, 0.58)]:
        shrub = lump(np.array([1, 1, 1.05]) * size, "#3f7a30", rng, 16)
        yield shrub.painted("#93c84c").at(x, y, z)
    yield lump((0.6, 0.6, 0.65), "#3f7a30", rng, 14).painted("#7fb944").at(-0.1, -0.55, 0.2)


def great_tree(rng: Generator) -> Iterator[Shape]:
    trunk = [(1.0, ROOTED), (0.9, 0.2), (0.72, 1.4), (0.7, 3.0), (0.9, 4.3), (0.3, 8.5)]
    yield hewn(trunk, 8, BARK, rng, 0.1).painted("#7a5a42")
    yield limb([(1.0, 0, -0.4, 0.2), (0.78, 0, 0.3, 0.26), (0.5, 0, 1.7, 0.15)], 4, BARK).around(5)
    for angle in range(0, 360, 60):
        z = 6.2 + angle % 120 / 60 + rng.uniform(-0.3, 0.3)
        bough = limb([(0.3, 0, 3.5, 0.48), (1.8, 0.2, 4.7, 0.3), (3.4, 0, z, 0.14)], 4, "#5e4636")
        leaves = lump((2.15, 2.15, 1.5), "#9c2526", rng, 20).painted("#e4502c", glow=0.15)
        yield bough.turned("z", angle)
        yield leaves.at(3.45, 0, z).turned("z", angle)
    for angle in (20, 140, 260):
        leaves = lump((2.4, 2.4, 1.8), "#b42c26", rng, 20).painted("#f06a32", glow=0.15)
        yield leaves.at(1.9, 0, rng.uniform(8.4, 9.0)).turned("z", angle)
    yield lump((2.2, 2.2, 1.6), "#cc3c28", rng, 20).painted("#f98a3c", glow=0.15).at(z=10.4)
