"""What buildings are made of: a furnished room, roofs, windows and stonework."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import arched, beam, decal, limb, pane, prism
from hinterland.assets.landmarks import LAMPLIGHT, PLANK, STONES, TIMBER
from hinterland.assets.shapes import Profile, Shape, box, circle, face, lathe

HALF_X, HALF_Y, WALL_TOP = 2.8, 2.4, 2.9  # of the walls' outer faces
WALL_M, FLOOR_Z = 0.2, 0.05
DOOR_HALF, DOOR_TOP = 0.72, 2.3
INDOORS = 0.4  # the glow that stands in for firelight


def each_wall(dress: Callable[[float, bool], Iterable[Shape]], inset: float = 0) -> Iterator[Shape]:
    """`dress` takes half a wall's length and whether it has the door, and works on y = 0."""
    x, y = HALF_X - inset, HALF_Y - inset
    for angle, half, away in [(0, x, y), (90, y, x), (180, x, y), (270, y, x)]:
        yield from (shape.at(y=away).turned("z", angle) for shape in dress(half, angle == 0))


def spans(half: float, door: bool, z: float = 0) -> Profile:
    """The (middle, length) of each stretch of wall at a height."""
    if not door or z >= DOOR_TOP:
        return [(0, 2 * half)]
    edge = DOOR_HALF + 0.1
    return [(side * (half + edge) / 2, half - edge) for side in (-1, 1)]


def _walls(inset: float, colour: str) -> Shape:
    def dress(half: float, door: bool) -> Iterator[Shape]:
        yield from (pane(length, WALL_TOP, colour).at(x) for x, length in spans(half, door))
        if door:
            yield pane(2 * DOOR_HALF + 0.2, WALL_TOP - DOOR_TOP - 0.1, colour).at(z=DOOR_TOP + 0.1)

    return Shape.joined(*each_wall(dress, inset))


def room(colours: tuple[str, str], trim: str, footing: str, quilt: str) -> Iterator[Shape]:
    """Four walls, shaded from the first colour up to the second, with an open door to the north."""
    x, y = HALF_X - WALL_M, HALF_Y - WALL_M
    yield box((2 * HALF_X + 0.16, 2 * HALF_Y + 0.16, 0.63), footing).at(z=-0.6)
    yield _walls(0, colours[0]).painted(colours[1])
    yield _walls(WALL_M, "#e8c088").inside_out().painted("#ecd4a8", INDOORS)
    yield box((0.2, 0.44, DOOR_TOP), trim).at(DOOR_HALF + 0.1, HALF_Y - 0.06)
    yield box((0.2, 0.44, DOOR_TOP), trim).at(-DOOR_HALF - 0.1, HALF_Y - 0.06)
    yield box((2 * DOOR_HALF + 0.64, 0.5, 0.22), trim).at(0, HALF_Y - 0.06, DOOR_TOP)
    for k in range(8):
        board = pane(HALF_X / 4, 2 * HALF_Y, ("#8a5e38", "#7a5130")[k % 2]).turned("x", 90)
        yield board.painted(glow=INDOORS).at((k - 3.5) * HALF_X / 4, HALF_Y, FLOOR_Z)
    ceiling = pane(2 * x, 2 * y, "#c8a878").turned("x", -90).at(0, -y, WALL_TOP - 0.1)
    joists = Shape.joined(
        *(limb([(-x, at, 2.78, 0.14), (x, at, 2.78, 0.14)], 4, TIMBER) for at in (-1.1, 0, 1.1))
    )
    wainscot = Shape.joined(
        *each_wall(
            lambda *wall: (pane(length, 0.9, "#66887a").at(at) for at, length in spans(*wall)),
            WALL_M + 0.02,
        )
    )
    yield from (shape.painted(glow=INDOORS) for shape in (ceiling, joists, wainscot.inside_out()))
    yield from (shape.painted(glow=shape.glow or INDOORS) for shape in _furniture(x, y, quilt))


def _furniture(x: float, y: float, quilt: str) -> Iterator[Shape]:
    breast = [(-0.8, 0), (0.8, 0), (0.8, 1.25), (0.45, 2.8), (-0.45, 2.8), (-0.8, 1.25)]
    yield prism(breast, 0.44, STONES[3]).at(y=0.22 - y)
    yield box((1.8, 0.56, 0.12), TIMBER).at(0, 0.28 - y, 1.2)
    yield decal(arched(1.0, 1.0), "#4a1e10").at(0, 0.46 - y, FLOOR_Z)
    for k, (across, tall) in enumerate([(-0.22, 0.5), (0.22, 0.56), (0, 0.8)]):
        flame = [(-0.14, 0), (0.14, 0), (0.2, tall * 0.35), (0, tall), (-0.2, tall * 0.35)]
        fire = decal(flame, ("#ff8a20", "#ff8a20", "#ffc531")[k]).painted(glow=1)
        yield fire.at(across, 0.48 + k * 0.01 - y, FLOOR_Z)
    yield box((1.0, 1.9, 0.5), quilt).at(0.52 - x, 1.1 - y)
    yield box((0.7, 0.4, 0.12), "#f4ecd8").at(0.52 - x, 0.4 - y, 0.5)
    yield box((1.06, 0.12, 1.0), TIMBER).at(0.53 - x, 0.08 - y)
    yield box((0.85, 1.5, 0.08), "#a87848").at(x - 0.48, -0.4, 0.74)
    yield box((0.55, 0.1, 0.74), TIMBER).at(y=0.5).around(2).at(x - 0.48, -0.4)
    yield lathe([(0.08, 0), (0.14, 0.14), (0.05, 0.34)], 5, "#4a86a8").at(x - 0.5, -0.1, 0.82)
    for radius, z, colour in [(1.0, 0.06, quilt), (0.7, 0.07, "#dcb878")]:
        yield face(circle(8) * radius, colour).at(z=z)
    for side in (90, 270):
        yield from (
            shape.at(y=-x).turned("z", side) for shape in window(TIMBER, glass="#cfe6f4", z=1.2)
        )


def window(
    frame: str, shutters: str | None = None, glass: str = LAMPLIGHT, z: float = 1.1
) -> Iterator[Shape]:
    yield pane(0.86, 0.96, frame).at(0, 0.05, z)
    lights = [
        pane(0.31, 0.36, glass).at(x, 0.07, z + up) for x in (-0.185, 0.185) for up in (0.09, 0.51)
    ]
    yield Shape.joined(*lights).painted(glow=1)
    if shutters:
        yield from (pane(0.28, 0.9, shutters).at(x, 0.06, z + 0.03) for x in (-0.58, 0.58))


def roof(pitch: Profile, length: float, colours: Sequence[str], trim: str) -> Iterator[Shape]:
    """Tiled, with its ridge along y. `pitch` is (x, z) points from the east eaves to the ridge."""
    half = length / 2
    for (x0, z0), (x1, z1) in pairwise(pitch):
        yield prism([(x0, z0 - 0.1), (x0, z0), (x1, z1), (x1, z1 - 0.1)], length, trim).around(2)
        verges = (beam((x0, y, z0), (x1, y, z1 + 0.02), 0.2, trim) for y in (-half, half))
        yield Shape.joined(*verges).around(2)
        rows = round(math.hypot(x1 - x0, z1 - z0) / 0.7)
        dx, dz = (x1 - x0) / rows, (z1 - z0) / rows
        for row in range(rows):
            x, z = x0 + row * dx, z0 + row * dz
            lip = [(x, -half, z), (x, half, z), (x, half, z + 0.12), (x, -half, z + 0.12)]
            yield face(lip, colours[-1]).around(2)
            joints = np.clip(np.arange(-0.5 * (row % 2), 4.6) / 4, 0, 1) * length - half
            for k, (a, b) in enumerate(pairwise(joints)):
                tile = [(x, a, z + 0.12), (x, b, z + 0.12)]
                tile += [(x + dx, b, z + dz + 0.02), (x + dx, a, z + dz + 0.02)]
                yield face(tile, colours[(k + row) % (len(colours) - 1)]).around(2)
    ridge = pitch[-1][1] + 0.06
    yield beam((0, -half - 0.12, ridge), (0, half + 0.12, ridge), 0.24, colours[-1])


def chimney(x: float, y: float, top: float, colour: str) -> Iterator[Shape]:
    yield box((0.62, 0.62, top - WALL_TOP), colour).at(x, y, WALL_TOP)
    yield box((0.8, 0.8, 0.16), "#5d5a56").at(x, y, top)


def stonework(
    length: float, height: float, course: float, colours: Sequence[str], rng: Generator
) -> Iterator[Shape]:
    """The faces of coursed stones, to lay over a wall at y = 0."""
    for row in range(round(height / course)):
        count = max(1, round(length / course / 2.3)) + row % 2
        joints = (np.arange(count + 1) + rng.uniform(-0.2, 0.2, count + 1)) / count
        joints[[0, -1]] = 0, 1
        for a, b in pairwise(((joints - 0.5) * length).tolist()):
            stone = pane(b - a - 0.05, course - 0.05, colours[int(rng.integers(len(colours)))])
            yield stone.at((a + b) / 2, 0.02, row * course + 0.025)


def barrel() -> Iterator[Shape]:
    staves = [(0.28, -0.05), (0.36, 0.3), (0.36, 0.6), (0.29, 0.9), (0, 0.87)]
    yield lathe(staves, 7, PLANK).painted("#b0804c")
    yield lathe([(0.362, 0.24), (0.375, 0.32)], 7, "#3c3a3a")
    yield lathe([(0.375, 0.58), (0.36, 0.66)], 7, "#3c3a3a")
