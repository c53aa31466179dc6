"""Equirectangular pictures, put together from the six faces of a cube."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hinterland.perception.frames import Layers, Renderer, Shot

# Each face's right, down and forward, in columns, along the axes of the camera.
FACES = np.array(
    [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
        [[-1, 0, 0], [0, 1, 0], [0, 0, -1]],
        [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    ]
)
MARGIN_PX = 1  # about each face, so that every ray has four pixels around it
ONE_SURFACE = 1.05  # the most by which those four depths differ, or there is an edge among them


def directions(width: int, height: int) -> NDArray[np.float32]:
    """(height, width, 3) unit rays in the camera's axes. The middle of the picture is ahead."""
    around = ((np.arange(width, dtype=np.float32) + 0.5) / width - 0.5) * 2 * np.pi
    down = ((np.arange(height, dtype=np.float32)[:, None] + 0.5) / height - 0.5) * np.pi
    axes = np.cos(down) * np.sin(around), np.sin(down), np.cos(down) * np.cos(around)
    return np.stack(np.broadcast_arrays(*axes), axis=2)


@dataclass(frozen=True)
class _Lookup:
    side_px: int
    focal_px: float
    nearest: NDArray[np.int32]  # indices into the faces' pixels, laid end to end
    first: NDArray[np.int32]  # of the four around each ray
    across: NDArray[np.float32]
    down: NDArray[np.float32]
    stretch: NDArray[np.float32]  # distance over depth


@lru_cache(2)
def _lookup(width: int, height: int) -> _Lookup:
    focal_px = math.ceil(width / math.tau)
    side_px, rays = 2 * (focal_px + MARGIN_PX), directions(width, height)
    face = (rays @ FACES[:, :, 2].T.astype(np.float32)).argmax(axis=2)
    x, y, z = np.einsum("hwk,hwkj->jhw", rays, FACES.astype(np.int8)[face])
    (column, across), (row, down) = (
        divmod(n / z * focal_px + (side_px - 1) / 2, 1) for n in (x, y)
    )
    first = ((face * side_px + row.astype(int)) * side_px + column.astype(int)).astype(np.int32)
    nearest = first + (across > 0.5) + (down > 0.5) * np.int32(side_px)
    return _Lookup(side_px, focal_px, nearest, first, across, down, 1 / z)


def draw_panorama(renderer: Renderer, shot: Shot) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Colour, and distance along each ray unless the shot is of colour alone."""
    at = _lookup(shot.camera.width, shot.camera.height)
    fov_deg = math.degrees(2 * math.atan(at.side_px / 2 / at.focal_px))
    size = {"width": at.side_px, "height": at.side_px, "fov_deg": fov_deg}
    turns = np.tile(np.eye(4), (6, 1, 1))
    turns[:, :3, :3] = FACES
    face = replace(shot, camera=shot.camera.model_copy(update=size))
    frames = renderer.draw([replace(face, camera_to_world=shot.camera_to_world @ t) for t in turns])
    rgb = np.array([frame.rgb for frame in frames]).reshape(-1, 3).take(at.nearest, axis=0)
    depths = np.array([frame.depth for frame in frames]).ravel()
    if shot.layers == Layers.COLOUR:
        return rgb, depths

    # Inverse depth is linear across a plane, so between pixels of one surface this is exact.
    four = depths[[at.first + step for step in (0, 1, at.side_px, at.side_px + 1)]]
    a, b, c, d = 1 / four.clip(1e-6)
    between = 1 / ((a + (b - a) * at.across) * (1 - at.down) + (c + (d - c) * at.across) * at.down)
    smooth = four.max(axis=0) < ONE_SURFACE * four.min(axis=0)
    return rgb, np.where(smooth, between, depths[at.nearest]) * at.stretch
