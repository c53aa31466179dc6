"""Tents, lanterns and banners."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import beam, decal, hewn, limb
from hinterland.assets.landmarks import LAMPLIGHT, STONES, TIMBER
from hinterland.assets.shapes import Shape, box, face, lathe, leaf

RED, BLUE, YELLOW, WHITE = "#d03a30", "#3468c8", "#f4c232", "#f6f2e6"
SHADE, ROPE, IRON = "#2c2024", "#cdb98a", "#333336"


def red_tent(rng: Generator) -> Iterator[Shape]:
    """A ridge tent."""
    for k, (a, b) in enumerate(pairwise(np.linspace(-1.4, 1.4, 6))):
        za, zb = (1.85 + 0.08 * y * y for y in (a, b))
        side = [(1.35, a, -0.05), (1.35, b, -0.05), (0, b, zb), (0, a, za)]
        yield leaf(side, (RED, "#b82e28")[k % 2]).around(2)
    yield decal([(-1.34, -0.05), (1.34, -0.05), (0, 1.98)], RED).at(y=1.36).around(2)
    yield decal([(-0.55, -0.05), (0.55, -0.05), (0, 1.7)], SHADE).at(y=1.38)
    for x in (-1, 1):
        yield leaf([(0, 1.4, 1.7), (x * 0.55, 1.4, -0.05), (x * 0.85, 1.55, 0.4)], "#f2dcb4")
    yield box((0.07, 0.07, 2.35), TIMBER).at(0, 1.44, -0.1).around(2)
    yield limb([(0, 1.44, 2.1, 0.015), (0, 2.2, 0, 0.015)], 3, ROPE).around(2)
    yield box((0.06, 0.06, 0.3), TIMBER).at(0, 2.2, -0.1).around(2)


def blue_tent(rng: Generator) -> Iterator[Shape]:
    """A round pavilion."""
    gores = 12
    wall = lathe([(1.75, -0.1), (1.6, 1.7)], gores, BLUE).triangles.reshape(gores, -1, 3, 3)
    canopy = [(1.85, 1.45), (1.85, 1.72), (0.75, 2.45), (0, 3.3)]
    top = lathe(canopy, gores, BLUE).triangles.reshape(gores, -1, 3, 3)
    yield Shape(wall.reshape(-1, 3, 3), "#2c58b0").painted(BLUE).turned("z", 15)
    for k, colour in enumerate((BLUE, "#b4d0f4")):
        yield Shape(top[k::2].reshape(-1, 3, 3), colour).turned("z", 15)
    yield lathe([(1.5, 1.65), (1.85, 1.45)], gores, "#22448c").turned("z", 15)
    yield face([(0.44, 1.72, -0.1), (-0.44, 1.72, -0.1), (0, 1.59, 1.6)], SHADE)
    for x in (-1, 1):
        yield leaf([(0, 1.6, 1.6), (x * 0.44, 1.73, -0.1), (x * 0.7, 1.8, 0.5)], "#b4d0f4")
    yield box((0.05, 0.05, 0.8), TIMBER).at(z=3.15)
    yield leaf([(0, 0, 3.55), (0.75, 0.1, 3.7), (0, 0, 3.92)], BLUE)


def yellow_tent(rng: Generator) -> Iterator[Shape]:
    """A cone of cloth on crossed poles."""
    heights, colours = (-0.1, 0.35, 0.55, 2.2, 2.4, 3.1), (YELLOW, "#c8762a")
    for k, band in enumerate(pairwise(heights)):
        cloth = lathe([(1.75 - z / 2, z) for z in band], 8, colours[k % 2])
        yield cloth.painted(glow=0.1).turned("z", 22.5)
    yield limb([(0.24, 0, 2.8, 0.04), (-0.32, 0.08, 4.0, 0.03)], 3, TIMBER).around(5)
    yield face([(0.5, 1.69, -0.1), (-0.5, 1.69, -0.1), (0, 0.86, 1.7)], SHADE)
    for x in (-1, 1):
        yield leaf([(0, 0.87, 1.7), (x * 0.5, 1.7, -0.1), (x * 0.72, 1.62, 0.45)], "#fbe8a8")


def lantern(rng: Generator) -> Iterator[Shape]:
    yield hewn([(0.26, -0.3), (0.2, 0.25), (0, 0.3)], 5, STONES[1], rng)
    yield box((0.12, 0.12, 2.7), TIMBER)
    yield beam((0, -0.15, 2.55), (0, 0.62, 2.55), 0.09, TIMBER)
    yield beam((0, 0, 2.15), (0, 0.32, 2.53), 0.06, TIMBER)
    lamp = [
        lathe([(0, 1.84), (0.15, 1.9), (0.13, 1.93)], 6, IRON),
        lathe([(0.12, 1.92), (0.18, 2.24)], 6, "#ffe9a0").painted(LAMPLIGHT, glow=1),
        lathe([(0, 2.24), (0.24, 2.22), (0.03, 2.4), (0.02, 2.52)], 6, IRON),
    ]
    yield from (shape.at(y=0.5) for shape in lamp)


def banner(colour: str, emblem: str, rng: Generator) -> Iterator[Shape]:
    yield hewn([(0.4, -0.3), (0.3, 0.25), (0, 0.35)], 6, STONES[1], rng).painted(STONES[2])
    yield lathe([(0.06, 0), (0.045, 3.9)], 5, TIMBER)
    yield lathe([(0, 3.85), (0.09, 3.97), (0, 4.2)], 4, "#f0c050").painted(glow=0.3)
    yield beam((-0.7, 0.07, 3.7), (0.7, 0.07, 3.7), 0.07, TIMBER)
    folds = [(0.1, 3.68), (0.2, 3.2), (0.2, 2.4), (0.12, 2.0)]
    cloth = [
        leaf([(-0.6, y0, z0), (0.6, y0, z0), (0.6, y1, z1), (-0.6, y1, z1)], colour)
        for (y0, z0), (y1, z1) in pairwise(folds)
    ]
    cloth += [leaf([(0, 0.12, 2.0), (x, 0.12, 2.0), (x, 0.22, 1.45)], colour) for x in (-0.6, 0.6)]
    yield Shape.joined(*cloth).painted(glow=0.3)
    diamond = decal([(0, 2.45), (0.26, 2.8), (0, 3.15), (-0.26, 2.8)], emblem)
    yield diamond.at(y=0.02).around(2).at(y=0.2).painted(glow=0.3)
