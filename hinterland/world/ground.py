"""A chunk's ground and water, as meshes about its middle and at true heights."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from hinterland.assets.mesh import Mesh, Part
from hinterland.keyed import keyed_rng
from hinterland.world.chunks import Chunk
from hinterland.world.grid import CHUNK_M, NODE_M, Grid, chunk_nodes, ramp, triangles
from hinterland.world.palette import mix

TILE_M = 12.0  # divides the chunk, so that the texture runs on across edges
SHALLOWS, DEEPS = (112, 186, 196), (40, 104, 164)
SHEEN = 70  # water glows a little, as if with the sky


def _blotches(rng: np.random.Generator, side_px: int, size_px: float | tuple[float, float]) -> Grid:
    """(side, side, 1) smooth noise that repeats without a seam."""
    spectrum = fft.rfft2(rng.normal(size=(side_px, side_px)).astype(np.float32))
    field = fft.irfft2(ndimage.fourier_gaussian(spectrum, size_px, side_px))
    return field[..., None] / field.std()


def _texture(rgb: Grid) -> NDArray[np.uint8]:
    return (np.dstack([rgb.clip(0, 1), np.ones(rgb.shape[:2])]) * 255).astype(np.uint8)


@cache
def _litter(leafy: bool) -> NDArray[np.uint8]:
    """Grain, and perhaps moss and fallen leaves. It only darkens the ground's colour."""
    rng = keyed_rng(0, "litter")
    broad, middling, grain, drifts, flecks = (_blotches(rng, 512, n) for n in (24, 5, 1.2, 14, 2.5))
    shade = 0.86 + 0.025 * broad + 0.022 * middling + 0.028 * grain
    warmth = np.array([0.05, -0.015, -0.01]) * (1 if leafy else 0.2)
    return _texture(shade + np.tanh(2 * drifts + flecks) * warmth)


@cache
def _ripples() -> NDArray[np.uint8]:
    crests = ramp(np.abs(_blotches(keyed_rng(0, "ripples"), 256, (4, 9))), 0.22, 0)
    return _texture((0.84, 0.88, 0.91) + crests * np.array([0.16, 0.11, 0.08]))


def surface(xy: Grid, heights_m: Grid, spacing_m: float, colours: Grid, glow: int = 0) -> Part:
    """Over all but the outermost nodes, which serve only to give the edge its normals."""
    east, north = np.gradient(heights_m, spacing_m)
    normals = np.dstack([-east, -north, np.ones_like(east)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)

    def inner(*layers: np.ndarray) -> np.ndarray:
        values = np.dstack(layers)[1:-1, 1:-1]
        return values.reshape(-1, values.shape[2])

    return Part(
        vertices=inner(*xy, heights_m).astype(np.float32),
        normals=inner(normals).astype(np.float32),
        colours=inner(colours, np.full_like(east, glow)).astype(np.uint8),
        faces=triangles(len(heights_m) - 3),
    )


def _textured(part: Part, texture: NDArray[np.uint8]) -> Mesh:
    uv = (part.vertices[:, :2] + CHUNK_M / 2) / TILE_M
    return Mesh((replace(part, uv=uv, texture=texture),))


def ground_mesh(chunk: Chunk, leafy: bool) -> Mesh:
    xy = chunk_nodes(0, 0) - CHUNK_M / 2
    return _textured(
        surface(xy, chunk.heights_m, NODE_M, chunk.colours.astype(float)), _litter(leafy)
    )


def water_mesh(chunk: Chunk) -> Mesh | None:
    """Its dry corners lie under the ground, so the shore is wherever the two meshes cross."""
    faces = triangles()
    faces = faces[(chunk.depth_m[1:-1, 1:-1].ravel()[faces] > 0).any(axis=1)]
    if not len(faces):
        return None
    xy = chunk_nodes(0, 0) - CHUNK_M / 2
    colours = mix(SHALLOWS, DEEPS, ramp(chunk.depth_m, -0.3, 1.3))
    part = surface(xy, chunk.heights_m + chunk.depth_m, NODE_M, colours, SHEEN)
    used, corners = np.unique(faces, return_inverse=True)
    upward = np.tile(np.array([0, 0, 1], np.float32), (len(used), 1))
    kept = Part(part.vertices[used], upward, part.colours[used], corners.astype(np.uint32))
    return _textured(kept, _ripples())
