"""The mountains' trees and rocks."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import capped, hewn
from hinterland.assets.nature import BARK, ROOTED
from hinterland.assets.shapes import Shape, lathe, loft, lump, rings_of

SNOW = "#f1f6fc"
GRANITE, GRANITE_TOP = "#5d6572", "#a9b0ba"


def _tiers(
    base: float, top: float, radius: float, count: int, rng: Generator
) -> Iterator[np.ndarray]:
    """For each tier, (3, 8, 3) rings: beneath it, its ragged hem, and its tip."""
    rise = (top - base) / (count + 0.9)
    for tier in range(count):
        reach, z = radius * (1 - tier / (count + 0.8)), base + tier * rise
        rings = rings_of([(0, z + rise * 0.5), (reach, z), (0, z + rise * 1.9)], 8)
        rings[1, :, :2] *= rng.uniform(0.9, 1.05, (8, 1))
        rings[1, tier % 2 :: 2] *= (0.8, 0.8, 1)
        rings[1, tier % 2 :: 2, 2] += rise * 0.22
        yield rings


def _trunk(radius: float, height: float, colour: str = BARK) -> Shape:
    return lathe([(radius * 1.5, ROOTED), (radius * 0.7, height)], 5, colour)


def spruce(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.2, 2.4)
    for rings in _tiers(1.3, 9.0, 1.23, 7, rng):
        yield loft(rings, "#417a74").painted("#1f4a4e")


def snowy_spruce(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.2, 2.4)
    for under, hem, tip in _tiers(1.2, 7.2, 1.25, 5, rng):
        yield loft([under, hem, tip], "#2f6460").painted("#1f4a4e")
        drift = tip + (hem - tip) * rng.uniform(0.84, 0.94, (8, 1)) + (0, 0, 0.13)
        yield loft([drift, tip + np.array([0, 0, 0.16])], SNOW).painted(glow=0.15)


def larch(rng: Generator) -> Iterator[Shape]:
    yield _trunk(0.2, 3.4, "#63452f")
    for rings in _tiers(2.1, 9.0, 1.9, 6, rng):
        yield loft(rings, "#eebc42").painted("#b4701f", glow=0.1)


def boulder(rng: Generator) -> Iterator[Shape]:
    profile = [(0.8, ROOTED), (1.08, 0.25), (0.95, 1.0), (0.52, 1.55), (0, 1.66)]
    stone = hewn(profile, 7, GRANITE, rng, 0.13).scaled(y=0.85).painted(GRANITE_TOP)
    yield from capped(stone, "#a8b49c", 0.85)
    yield lump((0.42, 0.42, 0.6), GRANITE, rng, 12).painted("#9299a4").at(0.35, 0.72, -0.05)


def crag(rng: Generator) -> Iterator[Shape]:
    for x, y, radius, height, lean in [
        (-0.1, 0, 0.75, 3.9, 4),
        (0.42, 0.25, 0.55, 2.7, 8),
        (-0.55, -0.2, 0.55, 2.0, -4),
        (0.1, -0.6, 0.48, 1.1, 6),
    ]:
        profile = [(radius, ROOTED), (radius, height * 0.5), (radius * 0.62, height * 0.9)]
        slab = hewn([*profile, (0, height * 0.94)], 5, "#4f5763", rng).scaled(y=0.8)
        slab.triangles[..., 2] += 0.5 * slab.triangles[..., 0] * (slab.triangles[..., 2] > 0)
        yield slab.painted("#b4bbc6").turned("y", lean).at(x, y)
