"""Old stone: ruins, monuments and waymarks."""

import math
from collections.abc import Iterator

from numpy.random import Generator

from hinterland.assets.forms import capped, decal, hewn, limb, prism
from hinterland.assets.shapes import Profile, Shape, box, lathe, lump

ASHLAR = ("#c4baa2", "#b0a68e", "#d2c8b0", "#a39c8a")
MARBLE, MARBLE_TOP = "#b8b09c", "#eee8d6"
MOSS, RUNE = "#7f9c52", "#6ee8e0"


def _block(size: tuple[float, float, float], rng: Generator) -> Shape:
    return box(size, ASHLAR[rng.integers(len(ASHLAR))]).turned("z", rng.uniform(-3, 3))


def _rubble(x: float, y: float, rng: Generator) -> Shape:
    block = _block((0.6, 0.42, 0.42), rng).turned("x", rng.uniform(8, 25))
    return block.turned("z", rng.uniform(0, 180)).at(x, y, -0.1)


def ruined_wall(rng: Generator) -> Iterator[Shape]:
    # For each course, from the ground up, how far the two arms run from the corner.
    courses = [(3.9, 3.6), (3.5, 2.7), (2.6, 2.2), (2.2, 1.3), (1.3, 0.9), (0.8, 0)]
    for row, lengths in enumerate(courses):
        z, rise = (row * 0.52, 0.51) if row else (-0.6, 1.11)
        for arm, length in enumerate(lengths):
            start = 0.3 if (row + arm) % 2 and row < 5 else -0.3
            count = math.ceil((length - start) / 1.5) if length else 0
            for k in range(count):
                long = (length - start) / count
                block = _block((long - 0.03, 0.58, rise), rng).at(start + (k + 0.5) * long, 0, z)
                placed = block.turned("z", 90 * arm).at(-1.75, -1.6)
                yield from capped(placed, MOSS, 0.9) if k == count - 1 else [placed]
    yield from (_rubble(x, y, rng) for x, y in [(1.1, -0.7), (-0.7, 1.5)])


def ruined_arch(rng: Generator) -> Iterator[Shape]:
    for x in (-1.4, 1.4):
        yield _block((0.95, 1.0, 1.0), rng).at(x, 0, -0.6)
        for row, width in enumerate((0.72, 0.72, 0.72, 0.9)):
            yield _block((width, width + 0.05, 0.49), rng).at(x, 0, 0.4 + row * 0.5)
    for k in range(7):
        a, b = (math.pi * (k + part) / 7 for part in (0.01, 0.99))
        outer = 1.95 if k == 3 else rng.uniform(1.66, 1.78)
        corners = [(1.05, a), (outer, a), (outer, b), (1.05, b)]
        outline = [(r * math.cos(angle), 2.38 + r * math.sin(angle)) for r, angle in corners]
        yield from capped(prism(outline, 0.86 if k == 3 else 0.72, ASHLAR[k % 3]), MOSS, 0.85)
    yield from capped(_block((0.7, 0.6, 1.6), rng).at(-2.1, 0, -0.6), MOSS, 0.9)
    yield _rubble(1.9, 0.85, rng)


def _shaft(radius: float, height: float, rng: Generator) -> Shape:
    """Broken off at the top."""
    drum = lathe([(0, 0), (radius, 0), (radius * 0.94, height), (0, height)], 10, MARBLE)
    x, y, z = drum.triangles.T
    z += (z > 0) * (x * rng.uniform(0.3, 0.6) + abs(y) * 0.4)
    return drum.painted(MARBLE_TOP)


def column(rng: Generator) -> Iterator[Shape]:
    yield box((1.1, 1.1, 0.88), ASHLAR[1]).at(z=-0.6)
    profile = [(0.5, 0.28), (0.5, 0.42), (0.38, 0.52), (0.37, 1.9), (0.31, 3.5), (0.37, 3.56)]
    yield lathe([*profile, (0.34, 3.64), (0.5, 3.85)], 10, MARBLE).painted(MARBLE_TOP)
    yield from capped(box((1.04, 1.04, 0.24), ASHLAR[2]).at(z=3.85), MOSS, 0.9)


def fallen_column(rng: Generator) -> Iterator[Shape]:
    yield box((1.0, 1.0, 0.85), ASHLAR[1]).at(-1.3, 0, -0.6)
    yield _shaft(0.38, 0.7, rng).at(-1.3, 0, 0.25)
    for x, y, length, turn in [(-0.6, 0.3, 1.2, 12), (1.45, 0.0, 0.65, 150)]:
        drum = _shaft(0.37, length, rng).turned("y", 90).turned("z", turn).at(x, y, 0.3)
        yield from capped(drum, "#a4b078", 0.97)
    yield _block((0.26, 0.9, 0.9), rng).turned("z", -30).at(1.52, -0.05, -0.1)


def statue(rng: Generator) -> Iterator[Shape]:
    """A hooded sentinel in weathered bronze, with a spear and a shield."""
    bronze, bright = "#3f8074", "#8cd0b8"
    yield box((1.6, 1.6, 0.85), ASHLAR[1]).at(z=-0.6)
    yield box((1.1, 1.1, 0.9), ASHLAR[0]).at(z=0.25)
    yield box((1.3, 1.3, 0.16), ASHLAR[2]).at(z=1.15)
    robe = [(0.48, 1.3), (0.28, 2.45), (0.42, 3.0), (0.12, 3.2)]
    body = lathe(robe, 8, bronze).scaled(y=0.75)
    arms = [
        limb([(0.3, 0, 3.0, 0.14), (0.56, 0.1, 2.7, 0.11), (0.62, 0.34, 2.95, 0.07)], 4, bronze),
        limb([(-0.3, 0, 3.0, 0.14), (-0.52, 0.05, 2.6, 0.11), (-0.4, 0.3, 2.4, 0.07)], 4, bronze),
    ]
    head = lathe([(0.08, 3.12), (0.2, 3.3), (0.18, 3.5), (0, 3.66)], 6, bronze)
    cloak = lathe([(0.5, 1.31), (0.36, 3.02), (0, 3.1)], 4, bronze).scaled(1.15, 0.5).at(y=-0.2)
    yield body.joined(*arms, head, cloak).painted(bright)
    shield = lathe([(0, 0), (0.38, 0), (0, 0.14)], 8, bronze).turned("x", -90).turned("z", 25)
    yield shield.painted(bright).at(-0.4, 0.33, 2.35)
    yield limb([(0.56, 0.34, 1.3, 0.035), (0.66, 0.34, 4.0, 0.03)], 4, bronze)
    spearhead = lathe([(0, 3.92), (0.1, 4.08), (0, 4.45)], 4, "#f0c050")
    yield spearhead.painted(glow=0.3).at(0.66, 0.34)


def _rune(k: int, size: float, colour: str) -> Shape:
    outlines: list[Profile] = [
        [(0, -1), (0.7, 0), (0, 1), (-0.7, 0)],
        [(-0.8, -0.2), (0.8, -0.2), (0.8, 0.2), (-0.8, 0.2)],
        [(-0.8, -0.7), (0.8, -0.7), (0, 0.8)],
    ]
    return decal([(x * size, z * size) for x, z in outlines[k % 3]], colour)


def obelisk(rng: Generator) -> Iterator[Shape]:
    yield box((1.66, 1.66, 0.9), "#b48c5c").at(z=-0.6)
    yield box((1.28, 1.28, 0.45), "#c8a06c").at(z=0.3)
    yield lathe([(0.68, 0.75), (0.42, 5.4)], 4, "#c8a06c").painted("#f0d8a4").turned("z", 45)
    yield lathe([(0.42, 5.4), (0, 6.1)], 4, "#f8c838").painted(glow=0.5).turned("z", 45)
    for k in range(7):
        z = 1.4 + 0.55 * k
        glyph = _rune(k, 0.19, "#2a8c98").turned("x", 2.3).painted(glow=0.3)
        yield glyph.at(0, 0.5 - 0.0395 * (z - 0.75), z).around(4)


def standing_stone(rng: Generator) -> Iterator[Shape]:
    outline = [(-0.62, -0.6), (0.6, -0.6), (0.68, 1.1), (0.46, 2.6), (-0.12, 3.05), (-0.56, 2.3)]
    slab = prism(outline, 0.62, "#5f6a62")
    x, y, z = slab.triangles.T
    y *= 1 - 0.12 * z
    x *= 1 - 0.14 * (y > 0)
    yield from capped(slab.painted("#a8adb0"), MOSS, 0.6)
    for k, height in enumerate((1.0, 1.45, 1.9)):
        rune = _rune(k + 2, 0.17, RUNE).turned("x", 2.1).painted(glow=0.8)
        yield rune.at(0, 0.33 - 0.037 * height, height).around(2)
    stone = hewn([(0.3, -0.2), (0.22, 0.22), (0, 0.3)], 5, "#6f7672", rng)
    yield stone.at(0.38, 0.34).around(2)


def cairn(rng: Generator) -> Iterator[Shape]:
    greys = ("#85837e", "#9a978f", "#787872")
    for k in range(5):
        stone = lump((0.42, 0.4, 0.38), greys[k % 3], rng, 11).painted("#b4b0a4")
        yield stone.at(0.48, 0, 0.1).turned("z", k * 72)
    for k, (size, z) in enumerate([(0.62, 0.55), (0.5, 0.95), (0.38, 1.28), (0.25, 1.54)]):
        stone = lump((size, size * 0.9, size * 0.55), greys[k % 3], rng, 14)
        yield stone.painted("#c8c4b8").at(0.04 * (-1) ** k, 0, z)
