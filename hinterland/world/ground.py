"""A chunk's ground, as a mesh."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.assets.mesh import Mesh, Part
from hinterland.keyed import keyed_rng
from hinterland.world.biomes import Biome
from hinterland.world.chunks import Chunk
from hinterland.world.grid import CHUNK_M, NODE_M, NODES_M, triangles

TILE_M = 12.0  # divides the chunk, so that the texture runs on across edges


@cache
def _litter() -> NDArray[np.uint8]:
    """Moss and leaf litter that repeats without a seam. It only darkens the ground's colour."""
    rng = keyed_rng(0, "litter")

    def blotches(size_px: float) -> NDArray[np.float64]:
        field = ndimage.gaussian_filter(rng.normal(size=(512, 512)), size_px, mode="wrap")
        return field[..., None] / field.std()

    shade = 0.86 + 0.025 * blotches(24) + 0.022 * blotches(5) + 0.028 * blotches(1.2)
    warmth = np.tanh(2 * blotches(14) + blotches(2.5)) * np.array([0.05, -0.015, -0.01])
    rgb = (shade + warmth).clip(0, 1) * 255
    return np.dstack([rgb, np.full((512, 512), 255)]).astype(np.uint8)


def ground_mesh(chunk: Chunk, biome: Biome) -> Mesh:
    """About the middle of the chunk, at true heights."""
    east, north = np.gradient(chunk.heights_m, NODE_M)
    normals = np.dstack([-east, -north, np.ones_like(east)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)

    ridge = chunk.ridge[..., None]
    colours = (1 - ridge) * biome.hollow_ground + ridge * biome.ridge_ground
    bare = np.maximum(chunk.bare**2, np.clip(3 * np.hypot(east, north) - 1.2, 0, 1))[..., None]
    colours = (1 - bare) * colours + bare * biome.bare_ground

    x, y = np.meshgrid(NODES_M, NODES_M, indexing="ij")

    def inner(*layers: np.ndarray) -> np.ndarray:
        values = np.dstack(layers)[1:-1, 1:-1]
        return values.reshape(-1, values.shape[2])

    part = Part(
        vertices=inner(x - CHUNK_M / 2, y - CHUNK_M / 2, chunk.heights_m).astype(np.float32),
        normals=inner(normals).astype(np.float32),
        colours=inner(colours, np.zeros_like(x)).astype(np.uint8),
        faces=triangles(),
        uv=inner(x / TILE_M, y / TILE_M).astype(np.float32),
        texture=_litter(),
    )
    return Mesh((part,))
