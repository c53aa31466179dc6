"""What stands about a farm."""

from collections.abc import Iterator

from numpy.random import Generator

from hinterland.assets.forms import arched, beam, decal, hewn, limb, prism
from hinterland.assets.joinery import barrel
from hinterland.assets.landmarks import LAMPLIGHT, PLANK, STONES, TIMBER
from hinterland.assets.shapes import Shape, box, lathe, leaf, rod

STRAW, STRAW_TOP = "#b88c34", "#f0d070"
SAWN = "#dcb67c"


def windmill(rng: Generator) -> Iterator[Shape]:
    tower = [
        lathe([(2.35, -0.6), (2.25, 1.0), (2.1, 1.1)], 8, STONES[1]).painted(STONES[2]),
        lathe([(2.15, 1.0), (1.45, 7.0)], 8, "#e2d2ae").painted("#fbf4e0"),
        lathe([(1.8, 3.7), (2.0, 3.8), (2.0, 3.95), (1.78, 4.0)], 8, TIMBER),
        lathe([(1.4, 6.8), (1.85, 7.0)], 8, TIMBER),
        lathe([(1.85, 7.0), (1.5, 8.0), (0.75, 8.8), (0, 9.3)], 8, "#a83c2e").painted("#d8623f"),
    ]
    yield from (shape.turned("z", 22.5) for shape in tower)
    yield prism(arched(1.4, 2.35), 0.6, STONES[2]).at(y=1.95)
    yield decal(arched(1.04, 2.15), "#6b3a24").at(y=2.27)
    for angle, z in [(0, 4.5), (90, 2.2), (270, 2.2), (180, 4.5), (90, 5.2), (270, 5.2)]:
        y = 2.0 - 0.108 * (z - 1)
        yield prism(arched(0.66, 0.95), 0.3, TIMBER).at(0, y - 0.12, z).turned("z", angle)
        light = decal(arched(0.44, 0.72), LAMPLIGHT).painted(glow=1)
        yield light.at(0, y + 0.05, z + 0.1).turned("z", angle)
    yield rod((0, 1.2, 7.2), (0, 2.4, 7.2), 0.22, TIMBER)
    cloth = leaf([(0.05, 0, 0.9), (1.0, -0.1, 0.9), (1.1, -0.1, 3.6), (0.05, 0, 3.6)], "#f6eeda")
    spars = [beam((0, 0.04, z), (1.12, -0.06, z), 0.06, PLANK) for z in (0.9, 1.8, 2.7, 3.58)]
    for part in (cloth.painted(glow=0.25), box((0.14, 0.14, 3.75), TIMBER), Shape.joined(*spars)):
        yield part.around(4, "y").turned("y", 33).at(0, 2.15, 7.2)


def cart(rng: Generator) -> Iterator[Shape]:
    yield box((1.2, 1.9, 0.1), TIMBER).at(0, -0.4, 0.6)
    yield box((0.07, 1.9, 0.4), "#a87444").at(0.6).around(2).at(0, -0.4, 0.68)
    yield box((1.2, 0.07, 0.4), PLANK).at(y=0.92).around(2).at(0, -0.4, 0.68)
    rim = lathe([(0.42, -0.04), (0.55, -0.04), (0.55, 0.04), (0.42, 0.04)], 8, "#4a3626")
    spoke = leaf([(-0.46, -0.04, 0), (0.46, -0.04, 0), (0.46, 0.04, 0), (-0.46, 0.04, 0)], SAWN)
    for part in (rim, spoke.around(3)):
        yield part.turned("y", 90).at(0.72).around(2).at(0, -0.5, 0.53)
    yield from (beam((x, 0.4, 0.62), (x * 0.8, 1.85, 0.02), 0.09, PLANK) for x in (-0.5, 0.5))
    heap = [(0.52, 0.7), (0.62, 1.15), (0.4, 1.52), (0, 1.66)]
    yield hewn(heap, 8, STRAW, rng, 0.08).scaled(y=1.55).painted(STRAW_TOP).at(y=-0.4)


def barrels(rng: Generator) -> Iterator[Shape]:
    for x, y, size in [(-0.42, -0.2, 1.1), (0.38, -0.32, 0.95)]:
        yield from (shape.scaled(size, size, size).at(x, y) for shape in barrel())
    crate = [box((0.56, 0.56, 0.6), "#c09458").at(z=-0.05)]
    crate += [box((0.08, 0.08, 0.62), PLANK).at(0.26, 0.26, -0.05).around(4)]
    crate += [box((0.61, 0.61, 0.08), PLANK).at(z=0.5)]
    yield from (shape.turned("z", 20).at(0.12, 0.48) for shape in crate)


def _log(length: float, radius: float, colour: str) -> Iterator[Shape]:
    """Lying along y."""
    half = length / 2
    yield lathe([(radius, -half), (radius, half)], 6, colour).turned("x", 90)
    end = [(radius * x, radius * z) for x, z in [(1, 0), (0.5, 0.866), (-0.5, 0.866)]]
    yield decal([*end, *((-x, -z) for x, z in end)], SAWN).at(y=half).around(2)


def woodpile(rng: Generator) -> Iterator[Shape]:
    for row, count in enumerate((4, 3, 2, 1)):
        for k in range(count):
            x, y = (k - (count - 1) / 2) * 0.38, rng.uniform(-0.1, 0.1)
            bark = ("#6b4628", "#80542f")[(row + k) % 2]
            yield from (s.at(x, y, 0.15 + row * 0.31) for s in _log(1.5, 0.2, bark))
    for y in (-0.45, 0.45):
        yield limb(
            [(0.8, y, -0.3, 0.06), (0.84, y, 0.8, 0.05), (0.84, y, 0.9, 0)], 3, TIMBER
        ).around(2)


def haystack(rng: Generator) -> Iterator[Shape]:
    yield hewn([(1.1, -0.3), (1.16, 0.4), (0.95, 1.1)], 10, "#a87c2c", rng, 0.05).painted("#d4ac4c")
    for thatch in ([(0.9, 1), (1.25, 0.9), (0.55, 1.8)], [(0.5, 1.7), (0.95, 1.55), (0, 2.45)]):
        yield hewn(thatch, 10, "#cca040", rng, 0.07).painted(STRAW_TOP)
    yield box((0.07, 0.07, 0.7), TIMBER).at(z=2.2)


def log_bench(rng: Generator) -> Iterator[Shape]:
    for x in (-0.65, 0.65):
        yield from (shape.at(x, 0, 0.12) for shape in _log(0.6, 0.18, "#6b4628"))
    half_log = [(-0.25, 0.48), (-0.15, 0.27), (0.15, 0.27), (0.25, 0.48)]
    yield prism(half_log, 2.1, "#6b4628").painted(PLANK).turned("z", 90)
    yield box((2.06, 0.44, 0.02), SAWN).at(z=0.48)
