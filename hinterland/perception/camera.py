"""A pinhole camera in OpenCV's convention: x right, y down, z forward, centres at whole pixels."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hinterland.geometry import Pose
from hinterland.settings import Settings

MOST_PX = 4096

Pixels = Annotated[int, Field(ge=16, le=MOST_PX)]


class Camera(Settings):
    width: Pixels = 256
    height: Pixels = 256
    fov_deg: Annotated[float, Field(ge=10, le=170)] = 90.0  # horizontal
    eye_height_m: Annotated[float, Field(ge=0.1, le=1000)] = 1.6
    pitch_deg: Annotated[float, Field(ge=-90, le=90)] = 0.0  # upward
    shadows: bool = False
    error_px: Annotated[float, Field(ge=0, le=16)] = 1.5  # by which far things may be simplified

    @property
    def focal_px(self) -> float:
        return self.width / 2 / math.tan(math.radians(self.fov_deg) / 2)

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        focal = self.focal_px
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )

    def transform(self, pose: Pose) -> NDArray[np.float64]:
        """(4, 4) from camera coordinates to those of the pose."""
        sin, cos = math.sin(heading := math.radians(pose.heading_deg)), math.cos(heading)
        up, level = math.sin(pitch := math.radians(self.pitch_deg)), math.cos(pitch)
        return np.array(
            [
                [cos, sin * up, sin * level, pose.x],
                [-sin, cos * up, cos * level, pose.y],
                [0, -level, up, pose.z + self.eye_height_m],
                [0, 0, 0, 1],
            ]
        )

    def project(self, pose: Pose, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(n, 2) columns and rows at which (n, 3) points in front of the camera appear."""
        eye = self.transform(pose)
        pixels = (points - eye[:3, 3]) @ eye[:3, :3] @ self.intrinsics.T
        return pixels[:, :2] / pixels[:, 2:]


@dataclass(frozen=True)
class View:
    """One look, in the frame of the agent's own odometry."""

    rgb: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width), along the optical axis; 0 where nothing was hit
    camera: Camera
    pose: Pose

    def points(self, every: int = 1) -> NDArray[np.float64]:
        """(rows, columns, 3) positions of what the pixels show; NaN where nothing was hit."""
        depth = self.depth[::every, ::every]
        rows, columns = (np.arange(length) * every for length in depth.shape)
        eye, depth = self.camera.transform(self.pose), np.where(depth > 0, depth, np.nan)
        rays = eye[:3, :3] @ np.linalg.inv(self.camera.intrinsics)
        axes = [
            (across * columns + (down * rows[:, None] + ahead)) * depth + origin
            for (across, down, ahead), origin in zip(rays, eye[:3, 3], strict=True)
        ]
        return np.moveaxis(np.array(axes), 0, 2)

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.camera.project(self.pose, points)

    @property
    def fov_deg(self) -> float:
        return self.camera.fov_deg
