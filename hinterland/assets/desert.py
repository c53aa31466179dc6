"""The desert's plants and rocks."""

from collections.abc import Iterator

from numpy.random import Generator

from hinterland.assets.forms import hewn, limb, strata
from hinterland.assets.nature import ROOTED
from hinterland.assets.shapes import Shape, lathe, lump

CACTUS, CACTUS_TIP = "#3f7650", "#7fae62"
RUST, OCHRE, CREAM = "#b2573a", "#d08650", "#e8be8c"


def saguaro(rng: Generator) -> Iterator[Shape]:
    stem = [(0.27, ROOTED), (0.33, 2.4), (0.29, 4.4), (0.18, 4.68), (0, 4.76)]
    yield lathe(stem, 7, CACTUS).painted(CACTUS_TIP)
    for angle, z, top in [(0, 1.6, 3.3), (170, 2.3, 3.9)]:
        elbow = [(0.1, 0, z, 0.18), (0.72, 0, z + 0.05, 0.2), (0.97, 0, z + 0.4, 0.22)]
        arm = limb([*elbow, (0.98, 0, top, 0.2), (0.98, 0, top + 0.17, 0)], 6, "#4f8555")
        yield arm.painted(CACTUS_TIP).turned("z", angle)


def prickly_pear(rng: Generator) -> Iterator[Shape]:
    yield lathe([(0.12, ROOTED), (0.2, 0.2)], 4, CACTUS)
    outline = [(0.07, 0), (0.29, 0.36), (0.22, 0.6), (0, 0.7)]
    pad = lathe(outline, 4, CACTUS).scaled(y=0.36).painted("#8dba66")
    fruit = lathe([(0.02, 0.66), (0.08, 0.78), (0, 0.82)], 3, "#e8407a").painted(glow=0.3)
    for x, z, lean, turn, ripe in [
        (0.02, -0.05, 26, 0, False),
        (-0.02, -0.05, -34, 25, False),
        (0.27, 0.42, 52, 0, True),
        (0.22, 0.46, -6, -12, True),
        (-0.33, 0.42, -22, 25, True),
    ]:
        for shape in (pad, fruit)[: 1 + ripe]:
            yield shape.turned("y", lean).at(x, 0, z).turned("z", turn)


def joshua_tree(rng: Generator) -> Iterator[Shape]:
    bark = "#7d6448"
    yield limb([(0, 0, ROOTED, 0.38), (0.05, 0, 0.7, 0.23), (0, 0, 2.1, 0.22)], 4, bark)
    for angle, x, z in [(0, 1.3, 3.1), (125, 0.6, 4.0), (230, 1.15, 3.5)]:
        arm = limb([(0, 0, 1.85, 0.21), (x * 0.85, 0, z - 0.8, 0.18), (x, 0, z, 0.2)], 3, bark)
        yield arm.painted("#b39a68").turned("z", angle)
        spike = lathe([(0.2, 0), (0, 0.85)], 3, "#4c7a3c")
        tuft = spike.joined(spike.turned("y", 52).around(4))
        tuft = tuft.joined(spike.turned("y", 104).around(3).turned("z", 40))
        yield tuft.painted("#a6c45c").turned("y", 15).at(x, 0, z).turned("z", angle)


def dead_tree(rng: Generator) -> Iterator[Shape]:
    wood, bleached = "#6f5c4c", "#c4b29a"
    trunk = [(0, 0, ROOTED, 0.45), (0.05, 0, 0.5, 0.26), (-0.2, 0.1, 1.8, 0.21)]
    trunk += [(0.15, 0, 3.1, 0.13), (-0.15, 0.1, 4.8, 0)]
    branches = [
        limb([(-0.15, 0.1, 1.7, 0.16), (-1.1, 0.3, 2.5, 0.11), (-1.5, 0.2, 3.9, 0)], 4, wood),
        limb([(-0.1, 0, 2.1, 0.15), (1.1, -0.3, 2.8, 0.1), (1.5, -0.6, 4.1, 0)], 4, wood),
        limb([(0, 0, 2.6, 0.12), (0.3, 0.9, 3.2, 0.08), (0.2, 1.3, 4.3, 0)], 4, wood),
        limb([(-0.1, 0, 2.2, 0.1), (-0.4, -0.9, 2.9, 0.07), (-0.3, -1.2, 3.6, 0)], 3, wood),
        limb([(-1.05, 0.3, 2.5, 0.08), (-2.0, 0.6, 2.9, 0)], 3, wood),
        limb([(1.05, -0.3, 2.8, 0.08), (2.0, 0.1, 3.1, 0)], 3, wood),
        limb([(0.1, 0, 3.3, 0.08), (0.75, -0.1, 4.3, 0)], 3, wood),
    ]
    yield limb(trunk, 5, wood).joined(*branches).painted(bleached)


def sagebrush(rng: Generator) -> Iterator[Shape]:
    yield lathe([(0.2, ROOTED), (0.24, 0.05), (0, 0.5)], 5, "#5c6844")
    sprig = lathe([(0, -0.1), (0.13, 0.66), (0, 1.0)], 3, "#566a42")
    for k in range(19):
        leaning = sprig.scaled(z=rng.uniform(0.85, 1.15)).turned("y", 15 * k**0.5)
        yield leaning.painted("#c2d4a0", glow=0.15).turned("z", k * 137)


def red_rock(rng: Generator) -> Iterator[Shape]:
    layers = [(1.0, ROOTED), (1.02, 0.4), (0.88, 0.56), (0.9, 1.05), (0.62, 1.35), (0, 1.42)]
    for band in strata(layers, 7, ("#a44e36", CREAM, "#bd6440", OCHRE, "#dc9a62"), rng):
        yield band.scaled(y=0.8)
    chip = hewn([(0.4, ROOTED), (0.42, 0.25), (0.25, 0.5), (0, 0.54)], 5, "#94452f", rng)
    yield chip.painted(OCHRE).at(0.45, 0.62)


def hoodoo(rng: Generator) -> Iterator[Shape]:
    pillar = [(1.15, ROOTED), (0.98, 0.8), (0.76, 1.2), (0.82, 2.0), (0.56, 2.5), (0.66, 3.3)]
    pillar += [(0.5, 3.7), (0.36, 4.5)]
    colours = ("#a44e36", CREAM, "#c2683f", OCHRE, RUST, CREAM, OCHRE)
    yield from strata(pillar, 7, colours, rng, 0.09)
    yield lump((0.95, 0.8, 0.48), "#84442f", rng, 16).painted("#c47c50").at(0.06, 0, 4.75)
