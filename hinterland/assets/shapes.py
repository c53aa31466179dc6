"""Painted primitives, from which the built-in meshes are put together.

A new world builds thousands of them before its first frame, so they are plain arrays.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor
from scipy.spatial import ConvexHull

from hinterland.assets.mesh import Mesh, Part

Profile = Sequence[tuple[float, float]]

# The order of a primitive's faces decides which of them gets which mottle.
_CUBE_FACES = "130 410 032 240 173 514 571 372 642 276 654 756"
_CUBE = np.array(list(np.ndindex(2, 2, 2)))[[list(map(int, f)) for f in _CUBE_FACES.split()]]
_UNIT_BOX = _CUBE - np.array([0.5, 0.5, 0])


@dataclass(frozen=True)
class Shape:
    triangles: NDArray[np.float64]  # (n, 3, 3)
    colour: str
    top_colour: str | None = None  # shades into this with height
    glow: float = 0.0

    def _with(self, triangles: NDArray[np.float64]) -> "Shape":
        return Shape(triangles, self.colour, self.top_colour, self.glow)

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Shape":
        return self._with(self.triangles + np.array([x, y, z]))

    def turned(self, axis: str, degrees: float) -> "Shape":
        turned = self.triangles.reshape(-1, 3).dot(_turn(axis, degrees))
        return self._with(turned.reshape(-1, 3, 3))

    def scaled(self, x: float = 1.0, y: float = 1.0, z: float = 1.0) -> "Shape":
        return self._with(self.triangles * np.array([x, y, z]))

    def inside_out(self) -> "Shape":
        return self._with(self.triangles[:, ::-1])

    def joined(self, *others: "Shape") -> "Shape":
        """One shape, in this one's paint."""
        return self._with(np.concatenate([shape.triangles for shape in (self, *others)]))

    def around(self, count: int, axis: str = "z") -> "Shape":
        """Copies spaced evenly about an axis."""
        return self.joined(*(self.turned(axis, 360 * k / count) for k in range(1, count)))

    def painted(self, top_colour: str | None = None, glow: float = 0.0) -> "Shape":
        return Shape(self.triangles, self.colour, top_colour, glow)


@cache
def _turn(axis: str, degrees: float) -> NDArray[np.float64]:
    """(3, 3), to multiply rows by."""
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    if axis == "x":
        return np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    if axis == "y":
        return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def cross(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of (n, 3) rows. On a few rows, `np.cross` takes several times as long."""
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def facing(triangles: np.ndarray) -> NDArray[np.float64]:
    """(n, 3) normals, each as long as twice its triangle's area."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


@cache
def circle(sides: int) -> NDArray[np.float64]:
    """(sides, 3) points, anticlockwise about z from the x axis."""
    angle = np.arange(sides) * 2 * np.pi / sides
    return np.stack([np.cos(angle), np.sin(angle), np.zeros(sides)], axis=1)


@cache
def _skin(is_point: tuple[bool, ...], sides: int) -> NDArray[np.int64]:
    """(n, 3) faces between rings of vertices, of which some may have shrunk to a point."""
    faces = []
    for side, ring in np.ndindex(sides, len(is_point) - 1):
        here, beside = ring * sides + side, ring * sides + (side + 1) % sides
        if not is_point[ring]:
            faces.append((here, beside, here + sides))
        if not is_point[ring + 1]:
            faces.append((here + sides, beside, beside + sides))
    return np.array(faces)


def loft(rings: ArrayLike, colour: str) -> Shape:
    """A skin over (rings, sides, 3) points: anticlockwise rings, from the bottom up."""
    points = np.asarray(rings, np.float64)
    is_point = tuple(first == second for first, second in points[:, :2].tolist())
    return Shape(points.reshape(-1, 3)[_skin(is_point, points.shape[1])], colour)


def box(size: Sequence[float], colour: str) -> Shape:
    """Standing on z = 0."""
    return Shape(_UNIT_BOX * np.array(size), colour)


def rings_of(profile: Profile, sides: int) -> NDArray[np.float64]:
    """(len(profile), sides, 3)"""
    points = np.array(profile, np.float64)
    rings = points[:, :1, None] * circle(sides)
    rings[..., 2] = points[:, 1:]
    return rings


def lathe(profile: Profile, sides: int, colour: str) -> Shape:
    """(radius, height) points, from the bottom up, turned about z."""
    return loft(rings_of(profile, sides), colour)


def sphere(radius: float, colour: str, sides: int = 8) -> Shape:
    """About the origin."""
    angles = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 3)[1:-1]
    girth = [(radius * np.cos(angle), radius * np.sin(angle)) for angle in angles]
    return lathe([(0, -radius), *girth, (0, radius)], sides, colour)


def _frame(direction: NDArray[np.float64]) -> NDArray[np.float64]:
    """(3, 3) right-handed axes, in columns, of which the first lies along the direction."""
    axes = np.linalg.svd(direction[:, None])[0]
    axes[:, 2] *= np.sign(np.linalg.det(axes))
    return axes


_UPRIGHT = _frame(np.array([0.0, 0.0, 1.0]))


def rod(start: ArrayLike, end: ArrayLike, radius: float, colour: str, sides: int = 6) -> Shape:
    along = np.subtract(end, start, dtype=np.float64)
    half = math.hypot(*along) / 2
    rings = rings_of([(0, -half), (radius, -half), (radius, half), (0, half)], sides)
    return loft(rings @ (_UPRIGHT @ _frame(along).T) + np.add(start, along / 2), colour)


def hull(points: ArrayLike, colour: str) -> Shape:
    corners = np.asarray(points, np.float64)
    convex = ConvexHull(corners, qhull_options="QbB Pp Qt")
    triangles = corners[convex.simplices]
    inward = (facing(triangles) * (triangles[:, 0] - corners.mean(0))).sum(1) < 0
    return Shape(np.where(inward[:, None, None], triangles[:, ::-1], triangles), colour)


def lump(radii: ArrayLike, colour: str, rng: np.random.Generator, corners: int = 22) -> Shape:
    """An uneven ellipsoid about the origin."""
    index = np.arange(corners) + 0.5
    z, angle = 1 - 2 * index / corners, index * 2.4 + rng.uniform(0, 6.3)
    ring = np.sqrt(1 - z * z)
    sphere = np.array([ring * np.cos(angle), ring * np.sin(angle), z]).T
    return hull((sphere + rng.normal(0, 0.08, sphere.shape)) * radii, colour)


def face(corners: ArrayLike, colour: str) -> Shape:
    """A fan of triangles, seen from the side on which its corners run anticlockwise."""
    points = np.asarray(corners, np.float64)
    return Shape(points[np.array([(0, k, k + 1) for k in range(1, len(points) - 1)])], colour)


def leaf(corners: ArrayLike, colour: str) -> Shape:
    """A fan of triangles that is seen from both sides."""
    front = face(corners, colour)
    return front.joined(front.inside_out())


def assemble(shapes: Iterable[Shape], rng: np.random.Generator, mottle: float = 0.05) -> Mesh:
    """One flat-shaded mesh, in which each face's colour varies a little."""
    # Shapes draw on the same generator, so each is mottled before the next is made.
    mottled = [(shape, rng.normal(1, mottle, len(shape.triangles))) for shape in shapes]
    corners = np.concatenate([shape.triangles for shape, _ in mottled])
    counts = np.array([len(shades) for _, shades in mottled])
    rgb = ImageColor.getrgb
    paints = np.array(
        [(*rgb(s.colour), *rgb(s.top_colour or s.colour), s.glow * 255) for s, _ in mottled]
    ).repeat(3 * counts, axis=0)
    z, starts = corners[..., 2].ravel(), 3 * (counts.cumsum() - counts)
    foot, top = (f.reduceat(z, starts).repeat(3 * counts) for f in (np.minimum, np.maximum))
    up = ((z - foot) / np.maximum(top - foot, 1e-9))[:, None]
    shades = np.concatenate([shades for _, shades in mottled]).repeat(3)[:, None]
    colours = (paints[:, :3] + (paints[:, 3:6] - paints[:, :3]) * up) * shades
    normals = facing(corners)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    part = Part(
        vertices=corners.reshape(-1, 3).astype(np.float32),
        normals=np.ascontiguousarray(normals.repeat(3, axis=0), np.float32),
        colours=np.hstack([colours, paints[:, 6:]]).clip(0, 255).astype(np.uint8),
        faces=np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3),
    )
    return Mesh((part,))
