"""Houses that can be entered. All share one room, and differ in how it is clad and roofed."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import arched, beam, decal, limb, pane
from hinterland.assets.joinery import (
    DOOR_TOP,
    HALF_X,
    HALF_Y,
    WALL_TOP,
    chimney,
    each_wall,
    roof,
    room,
    spans,
    stonework,
    window,
)
from hinterland.assets.landmarks import LAMPLIGHT, STONES, TIMBER
from hinterland.assets.shapes import Profile, Shape, box, lathe


def _window_places(half: float, door: bool) -> tuple[float, ...]:
    if door:
        return (-1.85, 1.85)
    return (-1.4, 1.4) if half == HALF_X else (0,)


def _windows(frame: str, shutters: str | None, proud: float = 0) -> Iterator[Shape]:
    parts = [shape.at(y=proud) for shape in window(frame, shutters)]
    return each_wall(lambda *wall: (p.at(x) for x in _window_places(*wall) for p in parts))


def _gable(half: float, top: float, colour: str) -> Shape:
    return decal([(-half, WALL_TOP), (half, WALL_TOP), (0, top)], colour)


def _pitch(half: float, top: float) -> Profile:
    """Resting on walls `half` from the ridge, and overhanging them."""
    return [(half + 0.3, WALL_TOP + 0.08 - 0.3 * (top - WALL_TOP) / half), (0, top + 0.08)]


def _strip(x0: float, z0: float, x1: float, z1: float, colour: str, y: float = 0.02) -> Shape:
    """A board on a wall, from one (x, z) point to another."""
    board = pane(0.16, float(np.hypot(x1 - x0, z1 - z0)), colour)
    return board.turned("y", float(np.degrees(np.arctan2(x1 - x0, z1 - z0)))).at(x0, y, z0)


def _corner_posts(width: float, height: float, colour: str) -> Shape:
    post = box((width, width, height), colour)
    return post.at(HALF_X - 0.04, HALF_Y - 0.04).joined(post.at(0.04 - HALF_X, HALF_Y - 0.04))


def house(rng: Generator) -> Iterator[Shape]:
    plaster, top = "#f6ecd2", 5.2

    def framing(half: float, door: bool) -> Iterator[Shape]:
        yield pane(2 * half, 0.18, TIMBER).at(0, 0.04, 2.36)
        for x, length in spans(half, door):
            yield pane(length, 0.85, STONES[2]).at(x, 0.02)
            yield pane(length, 0.16, TIMBER).at(x, 0.04, 0.85)
        if not door:
            posts = (0,) if half == HALF_X else (-0.95, 0.95)
            yield from (_strip(x, 1, x, WALL_TOP, TIMBER) for x in posts)
        if half == HALF_Y:
            yield from (_strip(side * 2.3, 1, side, 2.4, TIMBER, 0.03) for side in (-1, 1))
            yield _gable(half, top, plaster)
            yield _strip(-1.75, 3.45, 1.75, 3.45, TIMBER, 0.04)
            yield _strip(0, 2.5, 0, top - 0.1, TIMBER, 0.03)
            yield from (_strip(0, 3.45, side * 0.85, 4.35, TIMBER) for side in (-1, 1))

    yield from room(("#e2d2ae", plaster), TIMBER, STONES[1], "#b8433a")
    yield from each_wall(framing)
    yield _corner_posts(0.22, WALL_TOP - 0.1, TIMBER).around(2)
    yield from _windows(TIMBER, "#3f7f62")
    for x in (-1.85, 1.85):
        yield box((0.9, 0.22, 0.16), "#7a5130").at(x, HALF_Y + 0.12, 0.9)
        yield box((0.8, 0.16, 0.12), "#4f8a38").painted("#ff5a6a").at(x, HALF_Y + 0.14, 1.06)
    tiles = ("#c8503a", "#d4613f", "#bd4834", "#8c3428")
    yield from (s.turned("z", 90) for s in roof(_pitch(HALF_Y, top), 6.1, tiles, TIMBER))
    yield from chimney(1.5, -0.7, 5.8, STONES[2])


def cabin(rng: Generator) -> Iterator[Shape]:
    top, woods = 4.7, ("#96663a", "#80542f")

    def logs(half: float, door: bool) -> Iterator[Shape]:
        for row in range(6):
            z = 0.25 + 0.47 * row
            for x, length in spans(half + 0.25, door, z - 0.25):
                ends = (x - length / 2, x + length / 2)
                log = limb([(end, -0.03, z, 0.25) for end in ends], 4, woods[row % 2])
                yield log.scaled(y=0.62)
                cut = [(0, -0.155), (0.25, 0), (0, 0.155), (-0.25, 0)]
                for end in ends:
                    if abs(end) > half:
                        ring = decal([(b, a) for a, b in cut[::-1]], "#d8b078")
                        yield ring.turned("z", -90 * np.sign(end)).at(end, -0.02, z)
        if half == HALF_X:
            yield _gable(half, top, "#6e4828")
            for x in np.linspace(-1.8, 1.8, 7).tolist():
                yield _strip(x, WALL_TOP, x, top - 0.05 - abs(x) * 0.64, woods[0])

    yield from room(("#4a3020", "#4a3020"), TIMBER, STONES[4], "#3f7f62")
    yield from each_wall(logs)
    yield from _windows("#e8dcc0", None, proud=0.1)
    turf = ("#5f9040", "#6c9c46", "#578638", "#456c30")
    yield from roof(_pitch(HALF_X, top), 5.4, turf, TIMBER)
    yield from chimney(-0.9, -1.6, 5.2, STONES[1])


def stone_house(rng: Generator) -> Iterator[Shape]:
    top, stones = 5.3, ("#aaa69b", "#bdb8aa", "#96948e", "#b0a690")

    def courses(half: float, door: bool) -> Iterator[Shape]:
        for x, length in spans(half, door):
            yield from (stone.at(x) for stone in stonework(length, WALL_TOP, 0.58, stones, rng))
        if half == HALF_Y:
            yield _gable(half, top, "#a6a298")
            yield decal(arched(0.76, 1.0), TIMBER).at(0, 0.02, 3.3)
            yield decal(arched(0.54, 0.78), LAMPLIGHT).painted(glow=1).at(0, 0.04, 3.4)

    yield from room(("#6f6c66", "#7f7c74"), "#d4cebe", STONES[4], "#3f62a0")
    yield from each_wall(courses)
    yield from _windows("#f0ead8", "#3f62a0")
    slates = ("#47679c", "#5274aa", "#3f5c90", "#2c4068")
    yield from (s.turned("z", 90) for s in roof(_pitch(HALF_Y, top), 6.1, slates, "#3a3e4c"))
    yield from chimney(-2.1, 0, 6.1, stones[0])


def barn(rng: Generator) -> Iterator[Shape]:
    red, white = "#b8382e", "#f2ead8"
    gambrel = [(-HALF_X, WALL_TOP), (HALF_X, WALL_TOP), (1.85, 4.65), (0, 5.6), (-1.85, 4.65)]

    def planks(half: float, door: bool) -> Iterator[Shape]:
        for x in np.arange(0.4 - half, half - 0.1, 0.4).tolist():
            foot = DOOR_TOP if door and abs(x) < 0.9 else 0
            head = np.interp(abs(x), (0, 1.85, half), (5.5, 4.6, WALL_TOP))
            seam = pane(0.05, (head if half == HALF_X else WALL_TOP) - foot, "#822620")
            yield seam.at(x, 0.015, foot)
        if half == HALF_X:
            yield decal(gambrel, red)
            yield _strip(-half, WALL_TOP, half, WALL_TOP, white, 0.04)
            yield pane(1.3, 1.3, white).at(0, 0.03, 3.4)
            yield pane(1.0, 1.0, "#e8b84c").painted("#3a2218").at(0, 0.05, 3.55)
        else:
            yield from (shape.at(x) for x in (-1.1, 1.1) for shape in window(white))
        for x in (-1.5, 1.5) if door else ():
            yield pane(1.1, 2.2, white).at(x, 0.04, 0.08)
            yield pane(0.86, 1.96, "#a03028").at(x, 0.06, 0.2)
            yield from (_strip(x - d, 0.2, x + d, 2.16, white, 0.1 + d / 40) for d in (-0.4, 0.4))

    yield from room(("#9c2e27", red), white, STONES[1], "#d8b050")
    yield from each_wall(planks)
    yield _corner_posts(0.2, WALL_TOP - 0.05, white).around(2)
    shingles = ("#5c5a60", "#68666c", "#535158", "#3e3c42")
    yield from roof([(3.05, 2.62), (1.9, 4.72), (0, 5.7)], 5.3, shingles, white)


def _parapet(height: float, colour: str, deck: str) -> Iterator[Shape]:
    yield box((2 * HALF_X - 0.3, 2 * HALF_Y - 0.3, 0.1), deck).at(z=WALL_TOP)
    yield from each_wall(
        lambda half, _: [box((2 * half - 0.2, 0.32, height), colour).at(0.16, -0.1, WALL_TOP)]
    )


def _jar(x: float, y: float, size: float) -> Shape:
    profile = [(0.16, -0.05), (0.3, 0.4), (0.14, 0.68), (0.19, 0.78), (0, 0.7)]
    return lathe(profile, 6, "#a44e2e").painted("#d47c48").scaled(size, size, size).at(x, y)


def adobe(rng: Generator) -> Iterator[Shape]:
    clay, light, teal = "#c4844f", "#e2ae76", "#2f9a9a"
    yield from room((clay, light), TIMBER, "#a86c42", "#c8503a")
    yield from _parapet(0.45, light, clay)
    yield _corner_posts(0.5, WALL_TOP + 0.65, clay).painted("#e8b880").around(2)
    yield from _windows(teal, None)
    for x in (-2, -1.2, -0.4, 0.4, 1.2, 2):
        yield beam((x, -HALF_Y - 0.5, 2.72), (x, HALF_Y + 0.5, 2.72), 0.17, "#6b4628")
    yield box((2.6, 2.4, 1.9), clay).painted(light).at(-1.1, -0.8, WALL_TOP)
    yield box((2.8, 2.6, 0.22), "#e8b880").at(-1.1, -0.8, WALL_TOP + 1.9)
    yield from (shape.at(-1.1, 0.4) for shape in window(teal, z=3.5))
    for k in range(5):
        stripe = box((0.44, 1.0, 0.03), ("#c8503a", "#f2e2bc")[k % 2]).turned("x", -14)
        yield stripe.at((k - 2) * 0.44, HALF_Y + 0.65, 2.5)
    yield from (box((0.09, 0.09, 2.7), TIMBER).at(x, HALF_Y + 1.05, -0.3) for x in (-1.06, 1.06))
    yield from (_jar(1.7, HALF_Y + 0.45, 1.1), _jar(2.2, HALF_Y + 0.6, 0.7))


def domed_house(rng: Generator) -> Iterator[Shape]:
    white, blue, gold = "#fbf6ea", "#2496aa", "#f0c050"

    def trimmings(half: float, door: bool) -> Iterator[Shape]:
        yield pane(2 * half, 0.16, blue).at(0, 0.02, 2.62)
        yield from (pane(length, 0.45, blue).at(x, 0.02) for x, length in spans(half, door))
        for x in _window_places(half, door):
            yield decal(arched(0.86, 1.3), blue).at(x, 0.02, 0.95)
            yield decal(arched(0.58, 1.02), LAMPLIGHT).painted(glow=1).at(x, 0.04, 1.08)

    yield from room(("#e6dcc6", white), blue, "#c8bca0", "#2496aa")
    yield from each_wall(trimmings)
    yield from _parapet(0.3, white, "#e0d4ba")
    yield lathe([(2.0, WALL_TOP), (2.0, 3.6), (2.1, 3.72), (1.8, 3.74)], 12, white)
    dome = [(1.85, 3.72), (1.92, 4.25), (1.68, 4.9), (1.15, 5.45), (0.45, 5.8), (0, 6.1)]
    yield lathe(dome, 12, "#1c8ea2").painted("#62dcd4", glow=0.1)
    yield lathe([(0.05, 6.0), (0.17, 6.25), (0.04, 6.42), (0, 6.9)], 5, gold).painted(glow=0.3)
    finial = lathe([(0.27, WALL_TOP), (0.27, 3.5), (0, 3.85)], 4, white).turned("z", 45)
    for x in (0.1 - HALF_X, HALF_X - 0.1):
        yield finial.at(x, HALF_Y - 0.1).around(2)
    yield from (_jar(x, HALF_Y + 0.4, 0.9) for x in (-1.35, 1.35))
