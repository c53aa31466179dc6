"""Animals that stand still, and things made in a person's shape."""

from collections.abc import Iterator

from numpy.random import Generator

from hinterland.assets.forms import limb
from hinterland.assets.landmarks import TIMBER
from hinterland.assets.shapes import Shape, box, lathe, lump, rod, sphere

DARK, WHITE, STRAW = "#262224", "#f4f2ec", "#e0c060"


def _legs(x: float, y: float, top: float, radius: float, colour: str) -> Iterator[Shape]:
    for east, north in ((x, y), (-x, y), (x, -y), (-x, -y)):
        joints = [(0.08, 0.9), (top / 2, 1), (top, 2)]
        yield limb([(east, north, z, radius * wide) for z, wide in joints], 6, colour)
        yield lathe([(1.2 * radius, 0), (radius, 0.09)], 6, DARK).at(east, north)


def _pair(shape: Shape) -> Shape:
    return shape.joined(shape.scaled(x=-1).inside_out())


def _spine(joints: list[tuple[float, float, float]], colour: str) -> Shape:
    """Through (y, z, radius) points."""
    return limb([(0, *joint) for joint in joints], 8, colour)


def horse(rng: Generator) -> Iterator[Shape]:
    coat = "#8a5230"
    yield from _legs(0.17, 0.52, 1.1, 0.055, coat)
    yield _spine(
        [
            (-0.82, 1.25, 0),
            (-0.62, 1.22, 0.32),
            (0, 1.18, 0.31),
            (0.55, 1.22, 0.33),
            (0.8, 1.25, 0),
        ],
        coat,
    )
    yield _spine([(0.5, 1.25, 0.28), (0.8, 1.62, 0.17), (0.98, 1.92, 0.12)], coat)
    yield _spine([(0.9, 2.0, 0), (1.02, 1.9, 0.14), (1.36, 1.62, 0.08), (1.42, 1.56, 0)], coat)
    yield _spine([(0.25, 1.5, 0), (0.58, 1.7, 0.09), (0.85, 2.0, 0.08), (1.02, 2.06, 0)], DARK)
    yield _spine([(-0.74, 1.42, 0.03), (-0.98, 1.15, 0.1), (-1.0, 0.55, 0)], DARK)
    yield _pair(lathe([(0.04, 1.98), (0, 2.17)], 4, coat).at(0.08, 0.97))
    yield _pair(sphere(0.025, DARK).at(0.115, 1.1, 1.88))


def cow(rng: Generator) -> Iterator[Shape]:
    yield from _legs(0.22, 0.55, 0.8, 0.07, WHITE)
    yield _spine(
        [
            (-0.9, 1.05, 0),
            (-0.72, 1.0, 0.4),
            (0, 0.96, 0.44),
            (0.62, 1.02, 0.39),
            (0.95, 1.2, 0.16),
        ],
        WHITE,
    )
    for y, z, size in ((-0.45, 1.1, 0.27), (0.15, 0.9, 0.24), (0.5, 1.2, 0.18)):
        yield _pair(lump((0.2, size, size), DARK, rng, 14).at(0.26, y, z))
    yield _spine([(0.85, 1.35, 0), (1.0, 1.28, 0.21), (1.3, 1.08, 0.14)], DARK)
    yield sphere(0.15, "#eaa8a4").at(0, 1.32, 1.06)
    yield sphere(0.17, "#eaa8a4").at(0, -0.3, 0.58)
    yield _pair(
        limb([(0.12, 1.0, 1.42, 0.035), (0.25, 1.0, 1.5, 0.025), (0.26, 1.0, 1.64, 0)], 4, STRAW)
    )
    yield _pair(sphere(1, DARK).scaled(0.12, 0.03, 0.06).at(0.28, 0.97, 1.32))
    yield _spine(
        [(-0.82, 1.25, 0.03), (-0.98, 1.0, 0.02), (-0.98, 0.55, 0.045), (-0.98, 0.4, 0)], DARK
    )


def sheep(rng: Generator) -> Iterator[Shape]:
    yield from _legs(0.14, 0.28, 0.45, 0.035, DARK)
    yield sphere(1, WHITE).scaled(0.3, 0.48, 0.28).at(z=0.62)
    for x, y, z in rng.uniform((-0.18, -0.36, 0.52), (0.18, 0.3, 0.78), (14, 3)):
        yield lump((0.17, 0.17, 0.16), WHITE, rng, 12).at(x, y, z)
    yield _spine([(0.42, 0.9, 0), (0.54, 0.86, 0.11), (0.74, 0.75, 0.06), (0.77, 0.73, 0)], DARK)
    yield lump((0.1, 0.1, 0.07), WHITE, rng, 10).at(0, 0.5, 0.95)
    yield _pair(sphere(1, DARK).scaled(0.09, 0.02, 0.04).at(0.17, 0.5, 0.88))


def snowman(rng: Generator) -> Iterator[Shape]:
    for radius, z in ((0.48, 0.4), (0.35, 1.05), (0.24, 1.53)):
        yield sphere(radius, WHITE, 12).at(z=z)
    yield lathe([(0, 1.72), (0.26, 1.72), (0.16, 1.75), (0.17, 2.0), (0, 2.0)], 10, DARK)
    yield lathe([(0.26, 1.3), (0.22, 1.41)], 10, "#d03a30")
    yield limb([(0, 0.2, 1.53, 0.045), (0, 0.48, 1.51, 0)], 5, "#f08424")
    yield _pair(sphere(0.03, DARK).at(0.08, 0.21, 1.61))
    yield from (
        sphere(0.035, DARK).at(0, y, z) for y, z in ((0.32, 1.18), (0.34, 1.0), (0.42, 0.62))
    )
    yield _pair(rod((0.3, 0, 1.12), (0.82, 0, 1.42), 0.02, TIMBER, 4))


def scarecrow(rng: Generator) -> Iterator[Shape]:
    shirt = "#b8402e"
    yield box((0.07, 0.07, 1.8), TIMBER).at(z=-0.2)
    yield lathe([(0, 1.0), (0.27, 0.95), (0.2, 1.2), (0.24, 1.55), (0, 1.62)], 6, shirt).scaled(
        y=0.6
    )
    yield _pair(limb([(0.1, 0, 1.5, 0.1), (0.72, 0, 1.48, 0.09)], 5, shirt))
    yield _pair(limb([(0.11, 0, 1.05, 0.1), (0.17, 0, 0.5, 0.09)], 5, "#44609c"))
    for spread in (-0.1, 0, 0.1):
        yield _pair(limb([(0.7, 0, 1.48, 0.05), (0.95, 0, 1.46 + spread, 0)], 3, STRAW))
        yield _pair(limb([(0.17, 0, 0.52, 0.05), (0.18 + spread, 0, 0.28, 0)], 3, STRAW))
    yield sphere(0.17, "#d8bc88").at(z=1.76)
    yield _pair(sphere(0.03, DARK).at(0.06, 0.145, 1.79))
    yield lathe([(0, 1.87), (0.36, 1.84), (0.15, 1.91), (0, 2.15)], 8, STRAW)
