"""Things that people built. Each faces north and has a footing below the ground."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.shapes import Shape, box, hull, lathe, lump, rod

STONES = ("#9a978f", "#85837e", "#aaa69b", "#8f8a80", "#787872")
MORTAR = "#4e4c49"
TIMBER = "#573a26"
PLANK = "#8a5e38"
LAMPLIGHT = "#ffc45e"


def _masonry(
    radius: float, heights: np.ndarray, blocks: int, rng: Generator, every: int = 1
) -> Iterator[Shape]:
    """Courses of blocks, laid in a ring with broken joints."""
    width = 2 * np.pi * radius / blocks * 1.02
    for course, (z, rise) in enumerate(zip(heights, np.diff(heights), strict=False)):
        for place in range(0, blocks, every):
            block = box((width, 0.3, rise * 0.92), rng.choice(STONES))
            angle = 360 * (place + course % 2 / 2) / blocks
            yield block.at(y=radius + rng.uniform(-0.02, 0.02), z=z).turned("z", angle)


def _roof(
    length: float, span: float, rise: float, thickness: float, colours: tuple[str, ...], rows: int
) -> Iterator[Shape]:
    """Two pitches of overlapping rows, with the ridge along x and the eaves at z = 0."""
    pitch_deg = np.degrees(np.arctan2(rise, span / 2))
    slope = np.hypot(rise, span / 2)
    for side in (0, 180):
        for row in range(rows):
            along = (row + 0.5) / rows
            size = (length + 0.02 * row, slope / rows * 1.15, thickness)
            course = box(size, colours[row % len(colours)]).turned("x", 5 - pitch_deg)
            yield course.at(y=span / 2 * (1 - along), z=rise * along).turned("z", side)
    ridge_z = rise + thickness * 0.6
    yield rod((-length / 2, 0, ridge_z), (length / 2, 0, ridge_z), thickness * 1.1, colours[-1])


def well(rng: Generator) -> Iterator[Shape]:
    """It has no roof: a small model takes anything under one for a cottage."""
    rope, iron = "#cdb98a", "#333336"
    yield lathe([(1.39, -0.6), (1.39, 0.9), (1.14, 0.9), (1.14, 0.7)], 12, MORTAR)
    yield lathe([(1.16, 0.8), (0, 0.8)], 12, "#3a86c8").painted(glow=0.3)
    yield from _masonry(1.3, np.linspace(0, 1, 4), 12, rng)
    for x in (-1.34, 1.34):
        yield box((0.2, 0.2, 2.4), TIMBER).at(x, z=0.4)
    yield rod((-1.45, 0, 2.55), (1.7, 0, 2.55), 0.09, PLANK)
    yield rod((-0.3, 0, 2.55), (0.3, 0, 2.55), 0.15, rope, 8)
    yield rod((1.67, 0, 2.58), (1.67, 0, 2.15), 0.04, iron)
    yield rod((1.67, 0, 2.17), (1.95, 0, 2.17), 0.045, TIMBER)
    yield rod((0, 0, 2.55), (0, 0, 1.4), 0.03, rope, 4)
    yield lathe([(0, 1.2), (0.28, 1.2), (0.38, 1.84), (0, 1.72)], 8, PLANK)
    yield lathe([(0.344, 1.52), (0.37, 1.62)], 8, iron)


def _gable(span: float, eaves_z: float, rise: float) -> list[tuple[float, float]]:
    return [(-span / 2, eaves_z), (span / 2, eaves_z), (0, eaves_z + rise)]


def _arch(width: float, height: float, depth: float, colour: str) -> Shape:
    curve = [
        (width / 2 * np.cos(angle), height + width / 2 * (np.sin(angle) - 1))
        for angle in np.linspace(0, np.pi, 7)
    ]
    outline = [(-width / 2, 0), (width / 2, 0), *curve]
    return hull([(x, y, z) for x, z in outline for y in (-depth / 2, depth / 2)], colour)


def tower(rng: Generator) -> Iterator[Shape]:
    yield lathe([(1.98, -1.0), (1.98, 6.7), (2.3, 7.1), (2.3, 7.4), (0, 7.4)], 14, MORTAR)
    yield from _masonry(1.9, np.linspace(0, 7, 14), 14, rng)
    yield from _masonry(2.25, np.array([7, 7.45, 7.9]), 16, rng)
    yield from _masonry(2.25, np.array([7.9, 8.6]), 16, rng, every=2)
    yield lathe([(1.4, 7.4), (1.4, 9.2)], 10, STONES[0])
    yield lathe([(0, 9.1), (1.85, 9.1), (0.7, 10.9), (0, 12.6)], 10, "#3f5590")
    yield rod((0, 0, 12.4), (0, 0, 13.7), 0.04, TIMBER, 4)
    yield hull([(0, -0.03, 13.1), (0, 0.03, 13.1), (0, 0, 13.7), (1.2, 0, 13.4)], "#c73a31")
    yield _arch(1.6, 2.55, 0.5, STONES[2]).at(y=1.9)
    yield _arch(1.15, 2.3, 0.5, TIMBER).at(y=1.95)
    for angle, z in [
        (0, 4.4),
        (90, 2.4),
        (180, 4.4),
        (270, 2.4),
        (90, 5.4),
        (270, 5.4),
        (180, 1.6),
    ]:
        yield _arch(0.72, 1.15, 0.3, MORTAR).at(y=1.97, z=z - 0.1).turned("z", angle)
        window = _arch(0.48, 0.92, 0.3, LAMPLIGHT).painted(glow=1)
        yield window.at(y=2.0, z=z).turned("z", angle)


def _window(x: float, y: float) -> Iterator[Shape]:
    yield box((1.0, 0.12, 1.0), TIMBER).at(x, y, 1.0)
    for across in (-0.22, 0.22):
        for z in (1.09, 1.53):
            yield box((0.37, 0.16, 0.37), LAMPLIGHT).painted(glow=1).at(x + across, y, z)


def cottage(rng: Generator) -> Iterator[Shape]:
    yield box((5.55, 4.15, 1.4), STONES[1]).at(z=-1)
    outline = [(-2, 0), (2, 0), *_gable(4, 2.5, 1.9)]
    yield hull([(x, y, z) for x in (-2.7, 2.7) for y, z in outline], "#e9dfc6")
    for side in (0, 180):
        frame = [box((0.18, 0.18, 2.5), TIMBER).at(x, 1.96) for x in (-2.66, -0.8, 0.8, 2.66)]
        frame += [box((5.5, 0.18, 0.18), TIMBER).at(0, 1.97, 2.25)]
        frame += [*_window(-1.72, 2), *_window(1.72, 2)]
        end = [*_window(0, 2.7), box((4.1, 0.18, 0.18), TIMBER).at(0, 2.67, 2.35)]
        end += [box((0.16, 0.16, 1.8), TIMBER).at(0, 2.67, 2.5)]
        yield from (shape.turned("z", side) for shape in frame)
        yield from (shape.turned("z", side + 90) for shape in end)
    yield _arch(1.05, 2.1, 0.3, "#7d3a28").at(y=2.0)
    yield lump((0.05, 0.05, 0.05), "#e0c060", rng, 8).at(0.34, 2.18, 1.05)
    for shape in _roof(6.2, 4.9, 2.3, 0.24, ("#b8934e", "#a8833f"), 5):
        yield shape.at(z=2.15)
    yield box((0.7, 0.7, 2.2), STONES[3]).at(1.7, -0.6, 3.2)
    yield box((0.86, 0.86, 0.16), MORTAR).at(1.7, -0.6, 5.4)


def campfire(rng: Generator) -> Iterator[Shape]:
    yield lathe([(1.0, -0.3), (0.85, 0.05), (0, 0.08)], 10, "#3a2218").painted(glow=0.4)
    for angle in range(0, 360, 30):
        stone = lump((0.25, 0.2, 0.22), "#5d5b58", rng, 12).painted("#b3977c", glow=0.25)
        yield stone.at(y=0.9, z=0.1).turned("z", angle)
    for angle in np.arange(0, 360, 51.5):
        log = rod((0, 0.72, 0.05), (0, 0.1, 0.72), 0.085, "#6b3f22").painted("#2b1a12", glow=0.5)
        yield log.turned("z", angle)
    for angle in range(0, 360, 45):
        height = rng.uniform(0.7, 1.25)
        profile = [(0, 0), (0.19, height * 0.3), (0.08, height * 0.68), (0, height)]
        flame = (
            lathe(profile, 5, "#ffc531").painted("#f2400f", glow=1).turned("x", rng.normal(6, 5))
        )
        yield flame.at(y=0.3, z=0.15).turned("z", angle + 20)
    heart = lathe([(0, 0.1), (0.36, 0.6), (0.17, 1.15), (0, 1.8)], 6, "#ffe873")
    yield heart.painted("#ff6a14", glow=1)
    for spark in rng.uniform([-0.4, -0.4, 1.3], [0.4, 0.4, 2.1], (7, 3)):
        yield box((0.03, 0.03, 0.04), "#ffb13b").painted(glow=1).at(*spark)
