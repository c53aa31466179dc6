"""Branches, beams, panels and weathered stone: forms that spend few triangles."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from hinterland.assets.shapes import (
    Profile,
    Shape,
    box,
    circle,
    cross,
    face,
    facing,
    loft,
    rings_of,
)

_UNIT_PANE = face([(0.5, 0, 0), (-0.5, 0, 0), (-0.5, 0, 1), (0.5, 0, 1)], "").triangles
_UNIT_BEAM = box((1, 2, 2), "").at(0.5, 0, -1).triangles


def limb(joints: ArrayLike, sides: int, colour: str) -> Shape:
    """A tube through (x, y, z, radius) joints, open at an end unless its radius there is 0."""
    rows = np.asarray(joints, np.float64)
    points = rows[:, :3]
    padded = np.concatenate([points[:1], points, points[-1:]])
    along = padded[2:] - padded[:-2]
    along /= np.sqrt((along * along).sum(1, keepdims=True))
    # Every ring starts from the axis that the limb follows least, so that none is twisted.
    across = cross(along, np.eye(3)[[np.abs(along).max(0).argmin()]])
    across /= np.sqrt((across * across).sum(1, keepdims=True))
    ring = circle(sides)
    offsets = ring[:, :1] * across[:, None] + ring[:, 1:2] * cross(along, across)[:, None]
    return loft(points[:, None] + offsets * rows[:, 3:, None], colour)


def beam(start: Sequence[float], end: Sequence[float], width: float, colour: str) -> Shape:
    """Square in section, with two sides upright."""
    x, y, z = (b - a for a, b in zip(start, end, strict=True))
    run, half = math.hypot(x, y), width / 2
    east, north = (x / run, y / run) if run else (1, 0)
    rise = half / math.hypot(run, z)
    axes = [
        (x, y, z),
        (-north * half, east * half, 0),
        (-east * z * rise, -north * z * rise, run * rise),
    ]
    return Shape(_UNIT_BEAM @ np.array(axes) + np.array(start), colour)


def pane(width: float, height: float, colour: str) -> Shape:
    """Standing on z = 0, and seen from the north alone."""
    return Shape(_UNIT_PANE * np.array([width, 1, height]), colour)


def decal(outline: Profile, colour: str) -> Shape:
    """A convex outline of (x, z) points, anticlockwise as plotted, seen from the north alone."""
    return face([(x, 0, z) for x, z in reversed(outline)], colour)


def prism(outline: Profile, depth: float, colour: str) -> Shape:
    """A `decal` made solid, as deep to the north of y = 0 as to the south."""
    north, south = ([(x, y, z) for x, z in outline] for y in (depth / 2, -depth / 2))
    return loft([north, south], colour).joined(face(north[::-1], colour), face(south, colour))


def arched(width: float, height: float, steps: int = 4) -> Profile:
    """The outline of a round-headed opening."""
    half = width / 2
    angles = [math.pi * step / steps for step in range(steps + 1)]
    head = [(half * math.cos(a), height - half + half * math.sin(a)) for a in angles]
    return [(-half, 0), (half, 0), *head]


def _uneven(profile: Profile, sides: int, rng: Generator, rough: float) -> NDArray[np.float64]:
    rings = rings_of(profile, sides)
    radii = rings[:, :1, 0].copy()
    swell = rng.uniform(-rough, rough, sides) + rng.uniform(-rough, rough, rings.shape[:2]) / 2
    rings[..., :2] *= 1 + swell[..., None]
    rings[..., 2] += radii * rough * rng.uniform(-0.6, 0.6, swell.shape)
    return rings


def hewn(profile: Profile, sides: int, colour: str, rng: Generator, rough: float = 0.15) -> Shape:
    """An uneven `lathe`."""
    return loft(_uneven(profile, sides, rng, rough), colour)


def strata(
    profile: Profile, sides: int, colours: Sequence[str], rng: Generator, rough: float = 0.15
) -> Iterator[Shape]:
    """An uneven `lathe`, in bands that take the colours in turn."""
    rings = _uneven(profile, sides, rng, rough)
    for band in range(len(rings) - 1):
        yield loft(rings[band : band + 2], colours[band % len(colours)])


def capped(shape: Shape, colour: str, level: float) -> Iterator[Shape]:
    """With moss or snow on the faces whose normals rise by more than `level`."""
    normals = facing(shape.triangles)
    covered = normals[:, 2] > level * np.linalg.norm(normals, axis=1)
    if not covered.all():
        yield Shape(shape.triangles[~covered], shape.colour, shape.top_colour)
    if covered.any():
        yield Shape(shape.triangles[covered], colour)
