"""A chunk's ground and water, as meshes about its middle and at true heights."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay

from hinterland.assets.mesh import Level, Mesh, Part
from hinterland.assets.shapes import facing
from hinterland.assets.textures import litter, ripples
from hinterland.world.chunks import Chunk
from hinterland.world.grid import CHUNK_M, NODE_M, SPANS, Grid, chunk_nodes, ramp, triangles
from hinterland.world.palette import mix

TILE_M = 12.0  # divides the chunk, so that the texture runs on across edges
SHALLOWS, DEEPS = (112, 186, 196), (40, 104, 164)
SHEEN = 70  # water glows a little, as if with the sky
COARSE_ERROR_M = 0.2
COARSE_ERROR_COLOUR = 14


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


def _textured(part: Part, faces: np.ndarray, texture: NDArray[np.uint8]) -> Part:
    """With only these faces, and the vertices that they use."""
    used, corners = np.unique(faces, return_inverse=True)
    vertices, uv = part.vertices[used], (part.vertices[used, :2] + CHUNK_M / 2) / TILE_M
    return Part(vertices, part.normals[used], part.colours[used], corners.astype("u4"), uv, texture)


def _fewer_faces(part: Part) -> tuple[np.ndarray, float]:
    """Over the nodes that matter most, and how far they stray in height.

    Every node of the edge is kept, so no crack opens between chunks drawn in different detail.
    """
    i, j = np.indices((SPANS + 1,) * 2).reshape(2, -1)
    kept = (i % SPANS == 0) | (j % SPANS == 0) | ((i % 4 == 0) & (j % 4 == 0))
    xy = part.vertices[:, :2].astype(np.float64)
    values = np.column_stack(
        [part.vertices[:, 2] / COARSE_ERROR_M, part.colours[:, :3] / COARSE_ERROR_COLOUR]
    )
    for left in reversed(range(4)):
        net = Delaunay(xy[kept])
        faces = np.flatnonzero(kept)[net.simplices]
        under = net.find_simplex(xy)
        a, b, c = np.moveaxis(xy[faces[under]] - xy[:, None], 1, 0)
        weights = np.array(
            [p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0] for p, q in ((b, c), (c, a), (a, b))]
        )
        errors = np.abs(
            np.einsum("cn,ncv->nv", weights / weights.sum(0), values[faces[under]]) - values
        )
        worst = errors.max(axis=1)
        if not left or worst.max() < 1:
            break
        most = np.zeros(len(faces))
        np.maximum.at(most, under, worst)
        kept |= (worst >= 1) & (worst == most[under])
    assert (facing(part.vertices[faces])[:, 2] > 0).all()
    return faces, max(float(errors[:, 0].max()), 1) * COARSE_ERROR_M


def ground_mesh(chunk: Chunk, leafy: bool) -> Mesh:
    xy = chunk_nodes(0, 0) - CHUNK_M / 2
    part = surface(xy, chunk.heights_m, NODE_M, chunk.colours.astype(float))
    fewer, error_m = _fewer_faces(part)
    whole, coarse = (_textured(part, faces, litter(leafy)) for faces in (part.faces, fewer))
    return Mesh((whole,), (Level(error_m, Mesh((coarse,))),))


def water_mesh(chunk: Chunk) -> Mesh | None:
    """Its dry corners lie under the ground, so the shore is wherever the two meshes cross."""
    faces = triangles()
    faces = faces[(chunk.depth_m[1:-1, 1:-1].ravel()[faces] > 0).any(axis=1)]
    if not len(faces):
        return None
    xy = chunk_nodes(0, 0) - CHUNK_M / 2
    colours = mix(SHALLOWS, DEEPS, ramp(chunk.depth_m, -0.3, 1.3))
    part = surface(xy, chunk.heights_m + chunk.depth_m, NODE_M, colours, SHEEN)
    part = _textured(part, faces, ripples())
    upward = np.tile(np.array([0, 0, 1], np.float32), (len(part.vertices), 1))
    return Mesh((replace(part, normals=upward, water=True),))
