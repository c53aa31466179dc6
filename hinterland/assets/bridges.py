"""Bridges that run north and south, from the ground at one end to the ground at the other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import beam, prism
from hinterland.assets.landmarks import PLANK, TIMBER
from hinterland.assets.shapes import Shape, box, face, lathe

HALF_SPAN_M, HALF_WIDTH_M, RISE_M = 5.0, 1.2, 0.45  # the width is that between the rails
RAILS_END_M, FOOT_Z = 3.4, -1.8


def _deck_z(y: float) -> float:
    return RISE_M * (1 - (y / HALF_SPAN_M) ** 2)


def _deck(half: float, boards: int, colours: Sequence[str]) -> Iterator[Shape]:
    """Boards that share their edges, so that a foot finds no gap."""
    for k, (a, b) in enumerate(pairwise(np.linspace(-HALF_SPAN_M, HALF_SPAN_M, boards + 1))):
        corners = [(-half, a), (half, a), (half, b), (-half, b)]
        yield face([(x, y, _deck_z(y)) for x, y in corners], colours[k % len(colours)])


def _along(a: float, b: float, low: float, high: float, width: float, colour: str) -> Shape:
    """From y = a to y = b, between two heights above the deck."""
    outline = [(a, _deck_z(a) + low), (b, _deck_z(b) + low)]
    outline += [(b, _deck_z(b) + high), (a, _deck_z(a) + high)]
    return prism(outline, width, colour).turned("z", 90)


def bridge(rng: Generator) -> Iterator[Shape]:
    x = HALF_WIDTH_M + 0.1
    yield from _deck(x + 0.1, 30, ("#b0804c", "#966a3c", "#a87644", "#8a5e38"))
    for a, b in pairwise(np.linspace(-HALF_SPAN_M, HALF_SPAN_M, 11)):
        yield _along(a, b, -0.26, -0.015, 2 * x + 0.2, TIMBER)
    posts = np.linspace(0.1 - RAILS_END_M, RAILS_END_M - 0.1, 5).tolist()
    for y in posts:
        foot = FOOT_Z if y else 0.1
        yield box((0.2, 0.2, _deck_z(y) + 1.1 - foot), "#6b4628").at(x, y, foot).around(2)
        cap = lathe([(0.14, 0), (0, 0.12)], 4, "#c8a06c").turned("z", 45)
        yield cap.at(x, y, _deck_z(y) + 1.1).around(2)
    for a, b in pairwise(posts):
        yield _along(a, b, 0.86, 0.98, 0.14, "#a87644").at(x).around(2)
        yield _along(a, b, 0.42, 0.51, 0.07, PLANK).at(x).around(2)
    for y in (posts[1], posts[3]):
        yield beam((-x, y, -1.2), (x, y, 0.1), 0.12, TIMBER).around(2)


def stone_bridge(rng: Generator) -> Iterator[Shape]:
    stones, coping = ("#94908a", "#83827e", "#a09888"), "#cfc8b6"
    x, span = HALF_WIDTH_M + 0.2, 2.6

    def soffit_z(y: float) -> float:
        return FOOT_Z if abs(y) > span else -1.1 + 1.2 * float(np.sqrt(1 - (y / span) ** 2))

    yield from _deck(x + 0.15, 20, ("#b8a888", "#a4967a", "#c0b192"))
    curve = [span * float(np.cos(angle)) for angle in np.linspace(np.pi, 0, 10)]
    for k, (a, b) in enumerate(pairwise([-HALF_SPAN_M, -3.8, *curve, 3.8, HALF_SPAN_M])):
        open_below = abs(a + b) / 2 < span
        za, zb = (soffit_z(y) if open_below else FOOT_Z for y in (a, b))
        outline = [(a, za), (b, zb), (b, _deck_z(b) - 0.015), (a, _deck_z(a) - 0.015)]
        yield prism(outline, 2 * x + 0.3, "#565e56").painted(stones[0]).turned("z", 90)
        if open_below:
            ring = [(a, za - 0.02), (b, zb - 0.02), (b * 1.12, zb + 0.28), (a * 1.12, za + 0.28)]
            yield prism(ring, 2 * x + 0.42, (coping, stones[2])[k % 2]).turned("z", 90)
    for k, (a, b) in enumerate(pairwise(np.linspace(0.45 - RAILS_END_M, RAILS_END_M - 0.45, 7))):
        yield _along(a, b, -0.05, 0.66, 0.3, stones[k % 3]).at(x).around(2)
        yield _along(a, b, 0.66, 0.8, 0.4, coping).at(x).around(2)
    for y in (0.25 - RAILS_END_M, RAILS_END_M - 0.25):
        pier = lathe([(0.34, -0.6), (0.34, 1.25), (0, 1.5)], 4, stones[1]).turned("z", 45)
        yield pier.painted(coping).at(x + 0.05, y).around(2)
