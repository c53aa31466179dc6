"""What a renderer is asked for, and what it gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.drawlist import SIGHT_M, Atmosphere, DrawList
from hinterland.perception.camera import Camera
from hinterland.perception.culling import Lens

EXACT_M = 10.0  # of depth; nothing nearer is simplified
CLEAR_M = 0.08  # nothing farther than this from the eye is cut off by the near plane
FILMED_RANGE = 0.75  # of the fog's: beyond it, a thing keeps under 3% of its colour

Matrix = NDArray[np.float64]


class Layers(IntEnum):
    """Each includes those before it."""

    COLOUR = 1
    DEPTH = 2
    IDS = 3
    NORMALS = 4


@dataclass(frozen=True)
class Frame:
    """One sample a pixel, since more would blend depths and ids across edges.

    Layers that were not asked for are empty.
    """

    rgb: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width)
    ids: NDArray[np.uint32]  # (height, width)
    normals: NDArray[np.float32]  # (height, width, 3), in the camera's axes


@dataclass(frozen=True, eq=False)
class Shot:
    drawn: DrawList
    camera: Camera
    camera_to_world: Matrix
    layers: Layers = Layers.DEPTH

    @property
    def eye(self) -> Matrix:
        return self.camera_to_world[:3, 3]

    @property
    def sight_m(self) -> float:
        return min(SIGHT_M, self.drawn.atmosphere.range_m)

    @property
    def to_clip(self) -> Matrix:
        """From offsets about the eye. The top row is at y = -1, and there is no far plane."""
        camera, near_m = self.camera, self.near_m
        to_clip = np.zeros((4, 4))
        to_clip[:, :3] = self.camera_to_world[:3, [0, 1, 2, 2]].T
        to_clip[0] *= 2 * camera.focal_px / camera.width
        to_clip[1] *= 2 * camera.focal_px / camera.height
        to_clip[2, 3] = -2 * near_m
        return to_clip

    @property
    def near_m(self) -> float:
        return CLEAR_M / self._corner

    @property
    def _corner(self) -> float:
        """Distance over depth, in the picture's corners."""
        camera = self.camera
        return math.hypot(
            1, camera.width / 2 / camera.focal_px, camera.height / 2 / camera.focal_px
        )

    @property
    def hours(self) -> float:
        """Ripples and clouds repeat each hour, so that float32 can tell the time in a long run."""
        return self.drawn.time_s / 3600 % 1

    def lens(self) -> Lens:
        range_m, camera = self.drawn.atmosphere.range_m, self.camera
        if self.layers == Layers.COLOUR and range_m <= SIGHT_M:
            range_m *= FILMED_RANGE
        planes = (
            _sides(camera.width, camera.height, camera.focal_px) @ self.camera_to_world[:3, :3].T
        )
        return Lens(
            self.eye, planes, range_m, EXACT_M * self._corner, camera.error_px / camera.focal_px
        )

    def blank(self) -> list[np.ndarray]:
        """The layers of a frame, to be filled in."""
        shape = self.camera.height, self.camera.width
        kinds = ((*shape, 3), "u1"), (shape, "f4"), (shape, "u4"), ((*shape, 3), "f4")
        return [
            np.empty(size if n < self.layers else 0, kind) for n, (size, kind) in enumerate(kinds)
        ]


@lru_cache(16)
def _sides(width: int, height: int, focal_px: float) -> Matrix:
    x, y, f = width / 2, height / 2, focal_px
    normals = np.array([[f, 0, x], [-f, 0, x], [0, f, y], [0, -f, y]])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


@lru_cache(4)
def air_rows(air: Atmosphere) -> Matrix:
    """(5, 4), as the shaders and the rasteriser take it."""
    return np.array(
        [
            [*air.sun_axes[2], air.night],
            [*air.sunlight, air.range_m],
            [*air.skylight, min(SIGHT_M, air.range_m)],
            [*air.zenith, air.range_m > SIGHT_M],
            [*air.fog, 0],
        ]
    )


class Renderer(Protocol):
    device: str

    def draw(self, shots: Sequence[Shot]) -> list[Frame]: ...

    def close(self) -> None: ...
