"""Errors that a scene can ask for in depth and odometry."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hinterland.geometry import Pose, wrap_deg
from hinterland.settings import Settings


class Noise(Settings):
    """Standard deviations. Odometry's add up as random walks, whatever the length of a stride."""

    depth: Annotated[float, Field(ge=0, le=0.2)] = 0.0  # a share of each pixel's depth
    position_m: Annotated[float, Field(ge=0, le=1)] = 0.0  # east and north, after a metre
    heading_deg: Annotated[float, Field(ge=0, le=30)] = 0.0  # after a metre or a quarter turn

    @property
    def drifts(self) -> bool:
        return bool(self.position_m or self.heading_deg)

    def doubt(self, walked_m: Any) -> tuple[Any, Any]:
        """The deviations, in metres and degrees, that a straight walk so long leaves."""
        aside = math.radians(self.heading_deg) ** 2 * walked_m**3 / 3
        return np.sqrt(self.position_m**2 * walked_m + aside), self.heading_deg * np.sqrt(walked_m)

    def on_depth(self, depth: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
        """No hit stays 0, and a hit stays above it."""
        return depth * np.exp(np.float32(self.depth) * rng.standard_normal(depth.shape, np.float32))

    def on_odometry(self, before: Pose, after: Pose, rng: np.random.Generator) -> Pose:
        walked_m = before.distance_to(after.x, after.y)
        turns = abs(wrap_deg(after.heading_deg - before.heading_deg)) / 90
        east, north = rng.normal(0, self.position_m * math.sqrt(walked_m), 2).tolist()
        turn_deg = rng.normal(0, self.heading_deg * math.sqrt(walked_m + turns))
        return Pose(after.x + east, after.y + north, after.z, after.heading_deg).turned(turn_deg)
