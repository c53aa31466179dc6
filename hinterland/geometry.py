"""Poses and compass arithmetic: x east, y north, z up, headings clockwise from north."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray


def wrap_deg(angle_deg: float) -> float:
    """The same angle within [-180, 180)."""
    return (angle_deg + 180.0) % 360.0 - 180.0


def rotation(heading_deg: float) -> NDArray[np.float64]:
    """(3, 3) matrix that turns something facing north to face `heading_deg`."""
    sin, cos = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
    return np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])


@dataclass(frozen=True)
class Pose:
    """Where a body's feet are and where it faces, in the world or in its own odometry."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    heading_deg: float = 0.0

    @property
    def position(self) -> NDArray[np.float64]:
        return np.array([self.x, self.y, self.z])

    def distance_to(self, x: float, y: float) -> float:
        return math.hypot(x - self.x, y - self.y)

    def bearing_to(self, x: float, y: float) -> float:
        """Degrees clockwise from the way that the body faces, within [-180, 180)."""
        return wrap_deg(math.degrees(math.atan2(x - self.x, y - self.y)) - self.heading_deg)

    def ahead(self, metres: float, bearing_deg: float = 0.0) -> tuple[float, float]:
        angle = math.radians(self.heading_deg + bearing_deg)
        return self.x + metres * math.sin(angle), self.y + metres * math.cos(angle)

    def turned(self, degrees: float) -> "Pose":
        return replace(self, heading_deg=(self.heading_deg + degrees) % 360.0)

    def moved_as(self, before: "Pose", after: "Pose") -> "Pose":
        """This pose after the motion, in the body's own axes, that took `before` to `after`."""
        shift = rotation(self.heading_deg - before.heading_deg) @ (after.position - before.position)
        x, y, z = (self.position + shift).tolist()
        return Pose(x, y, z, self.heading_deg).turned(after.heading_deg - before.heading_deg)
