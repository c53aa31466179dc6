"""Painted primitives, from which the built-in meshes are put together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import trimesh
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor
from scipy.spatial.transform import Rotation

from hinterland.assets.mesh import Mesh, Part


@dataclass(frozen=True)
class Shape:
    triangles: NDArray[np.float64]  # (n, 3, 3)
    colour: str
    top_colour: str | None = None  # shades into this with height
    glow: float = 0.0

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Shape":
        return replace(self, triangles=self.triangles + np.array([x, y, z]))

    def turned(self, axis: str, degrees: float) -> "Shape":
        matrix = Rotation.from_euler(axis, degrees, degrees=True).as_matrix()
        return replace(self, triangles=self.triangles @ matrix.T)

    def painted(self, top_colour: str | None = None, glow: float = 0.0) -> "Shape":
        return replace(self, top_colour=top_colour, glow=glow)


def box(size: Sequence[float], colour: str) -> Shape:
    """Standing on z = 0."""
    return Shape(trimesh.creation.box(size).triangles, colour).at(z=size[2] / 2)


def lathe(profile: Sequence[tuple[float, float]], sides: int, colour: str) -> Shape:
    """(radius, height) points, from the bottom up, turned about z."""
    return Shape(trimesh.creation.revolve(profile, sections=sides).triangles, colour)


def rod(start: ArrayLike, end: ArrayLike, radius: float, colour: str, sides: int = 6) -> Shape:
    cylinder = trimesh.creation.cylinder(radius, segment=[start, end], sections=sides)
    return Shape(cylinder.triangles, colour)


def hull(points: ArrayLike, colour: str) -> Shape:
    return Shape(trimesh.convex.convex_hull(np.asarray(points)).triangles, colour)


def lump(radii: ArrayLike, colour: str, rng: np.random.Generator, corners: int = 22) -> Shape:
    """An uneven ellipsoid about the origin."""
    index = np.arange(corners) + 0.5
    z, angle = 1 - 2 * index / corners, index * 2.4 + rng.uniform(0, 6.3)
    ring = np.sqrt(1 - z * z)
    sphere = np.stack([ring * np.cos(angle), ring * np.sin(angle), z], axis=1)
    return hull((sphere + rng.normal(0, 0.08, sphere.shape)) * radii, colour)


def leaf(corners: ArrayLike, colour: str) -> Shape:
    """A fan of triangles that is seen from both sides."""
    points = np.asarray(corners, np.float64)
    front = np.array([points[[0, k, k + 1]] for k in range(1, len(points) - 1)])
    return Shape(np.concatenate([front, front[:, ::-1]]), colour)


def assemble(shapes: Iterable[Shape], rng: np.random.Generator, mottle: float = 0.05) -> Mesh:
    """One flat-shaded mesh, in which each face's colour varies a little."""
    triangles, colours = [], []
    for shape in shapes:
        z = shape.triangles[..., 2:]
        low = np.array(ImageColor.getrgb(shape.colour))
        high = np.array(ImageColor.getrgb(shape.top_colour or shape.colour))
        rgb = low + (high - low) * (z - z.min()) / max(np.ptp(z), 1e-9)
        rgb *= rng.normal(1, mottle, (len(z), 1, 1))
        colours.append(np.concatenate([rgb, np.full_like(z, shape.glow * 255)], axis=2))
        triangles.append(shape.triangles)
    corners = np.concatenate(triangles)
    normals = trimesh.util.unitize(trimesh.triangles.cross(corners))
    part = Part(
        vertices=corners.reshape(-1, 3).astype(np.float32),
        normals=normals.repeat(3, axis=0).astype(np.float32),
        colours=np.concatenate(colours).clip(0, 255).reshape(-1, 4).astype(np.uint8),
        faces=np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3),
    )
    return Mesh((part,))
