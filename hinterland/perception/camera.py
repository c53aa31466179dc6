"""A pinhole camera in OpenCV's convention: x right, y down, z forward, centres at whole pixels."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hinterland.geometry import Pose, rotation
from hinterland.settings import Settings

EYE_HEIGHT_M = 1.6
LOOKING_NORTH = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

Pixels = Annotated[int, Field(ge=16, le=4096)]


class Camera(Settings):
    width: Pixels = 256
    height: Pixels = 256
    fov_deg: Annotated[float, Field(ge=10, le=170)] = 90.0  # horizontal

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        focal = self.width / 2 / math.tan(math.radians(self.fov_deg) / 2)
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )


def eye_transform(pose: Pose) -> NDArray[np.float64]:
    """(4, 4) from camera coordinates to those of the pose, for level eyes."""
    transform = np.eye(4)
    transform[:3, :3] = rotation(pose.heading_deg) @ LOOKING_NORTH
    transform[:3, 3] = pose.position + np.array([0, 0, EYE_HEIGHT_M])
    return transform


@dataclass(frozen=True)
class View:
    """One look, in the frame of the agent's own odometry."""

    rgb: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width), along the optical axis; 0 where nothing was hit
    intrinsics: NDArray[np.float64]
    pose: Pose

    def points(self, every: int = 1) -> NDArray[np.float64]:
        """(rows, columns, 3) positions of what the pixels show; NaN where nothing was hit."""
        depth = self.depth[::every, ::every]
        rows, columns = (np.arange(length) * every for length in depth.shape)
        eye, depth = eye_transform(self.pose), np.where(depth > 0, depth, np.nan)
        rays = eye[:3, :3] @ np.linalg.inv(self.intrinsics)
        axes = [
            (across * columns + (down * rows[:, None] + ahead)) * depth + origin
            for (across, down, ahead), origin in zip(rays, eye[:3, 3], strict=True)
        ]
        return np.moveaxis(np.array(axes), 0, 2)

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(n, 2) columns and rows at which (n, 3) points in front of the camera appear."""
        eye = eye_transform(self.pose)
        pixels = (points - eye[:3, 3]) @ eye[:3, :3] @ self.intrinsics.T
        return pixels[:, :2] / pixels[:, 2:]

    @property
    def fov_deg(self) -> float:
        return math.degrees(2 * math.atan(self.depth.shape[1] / 2 / self.intrinsics[0, 0]))
