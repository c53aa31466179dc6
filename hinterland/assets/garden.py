"""Single plants, and a crystal, that a scene may ask for by name."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hinterland.assets.forms import limb
from hinterland.assets.shapes import Shape, lathe, leaf, sphere

STALK = "#4a8a38"


def mushroom(rng: Generator) -> Iterator[Shape]:
    yield lathe([(0.13, -0.05), (0.1, 0.15), (0.085, 0.42)], 8, "#f0e6cc")
    yield lathe([(0.08, 0.42), (0.38, 0.38)], 12, "#e0d0ac")
    dome = [(0.38 * np.cos(a), 0.38 + 0.28 * np.sin(a)) for a in np.linspace(0, 1.3, 5)]
    yield lathe([*dome, (0, 0.665)], 12, "#d2362c")
    for k, angle in enumerate(rng.uniform(0.25, 1.2, 13)):
        spot = sphere(0.04, "#f8f4e8", 6).at(0.36 * np.cos(angle), 0, 0.38 + 0.26 * np.sin(angle))
        yield spot.turned("z", 137.5 * k)


def pumpkin(rng: Generator) -> Iterator[Shape]:
    yield sphere(1, "#ec7c1c").scaled(0.21, 0.14, 0.25).at(0.15, 0, 0.24).around(9)
    yield limb(
        [(0, 0, 0.42, 0.05), (0, 0, 0.55, 0.03), (0.05, 0, 0.62, 0.028), (0.06, 0, 0.63, 0)],
        5,
        "#566a2c",
    )


def sunflower(rng: Generator) -> Iterator[Shape]:
    top = rng.uniform(1.4, 1.7)
    yield limb([(0, 0, -0.05, 0.028), (0, 0, top - 0.2, 0.022), (0, 0.05, top, 0.02)], 5, STALK)
    blade = leaf([(0, 0, 0), (0.16, 0.03, 0.14), (0.36, 0.06, 0.08), (0.2, 0.06, -0.04)], STALK)
    yield from (blade.turned("z", 180 * k + 15).at(z=0.45 + 0.22 * k) for k in range(4))
    petals = leaf(
        [(0.1, 0, 0), (0.22, -0.055, 0.01), (0.37, 0, 0.02), (0.22, 0.055, 0.01)], "#f8cc20"
    )
    for shape in (petals.around(16), sphere(0.15, "#4a2c18").scaled(z=0.3)):
        yield shape.turned("x", -80).at(0, 0.08, top)


def palm_tree(rng: Generator) -> Iterator[Shape]:
    top, lean = rng.uniform(5, 6.5), rng.uniform(0.4, 0.9)
    shares = np.linspace(-0.08, 1, 7)
    yield limb([(lean * s * s, 0, top * s, 0.24 - 0.11 * s) for s in shares], 6, "#8a6a44")
    for k in range(11):
        reach = np.linspace(0, rng.uniform(2.3, 2.9), 6)
        ribs = np.column_stack([reach, 0 * reach, (0.9 - 0.4 * (k % 2)) * reach - 0.32 * reach**2])
        droop = np.outer([0.04, 0.3, 0.42, 0.4, 0.26, 0.02], (0, 1, -0.5))
        for n, side in np.ndindex(5, 2):
            edge = ribs + droop * (1, 2 * side - 1, 1)
            frond = leaf([ribs[n], ribs[n + 1], edge[n + 1], edge[n]], "#3c8c3c")
            yield frond.turned("z", 360 / 11 * k).at(lean, 0, top)
    yield sphere(0.14, "#5c3c24", 6).at(0.2).around(3).at(lean, 0, top - 0.2)


def crystal(rng: Generator) -> Iterator[Shape]:
    for k, height in enumerate([1.3, *rng.uniform(0.5, 0.95, 6)]):
        shard = lathe(
            [(0.1 * height, -0.1), (0.17 * height, 0.75 * height), (0, height)], 6, "#7c48d0"
        )
        tilted = shard.painted("#cca8fc", glow=0.3).turned("x", -rng.uniform(22, 42) * bool(k))
        yield tilted.at(y=0.12 * bool(k)).turned("z", 60 * k)
