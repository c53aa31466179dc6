"""Poses and compass arithmetic: x east, y north, z up, headings clockwise from north."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)


def wrap_deg(angle_deg: float) -> float:
    """The same angle within [-180, 180)."""
    return (angle_deg + 180.0) % 360.0 - 180.0


def rotation(heading_deg: float) -> NDArray[np.float64]:
    """(3, 3) matrix that turns something facing north to face `heading_deg`."""
    sin, cos = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
    return np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])


def facing(heading_deg: float) -> Quaternion:
    """The same turn as a quaternion."""
    half = -math.radians(heading_deg) / 2
    return 0.0, 0.0, math.sin(half), math.cos(half)


def matrix(orientation: Quaternion) -> NDArray[np.float64]:
    x, y, z, w = orientation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (w * cross + cross @ cross)


def turned(turns: np.ndarray, vectors: np.ndarray) -> NDArray[np.float64]:
    """(3, ...) vectors, turned by (4, ...) quaternions."""
    (x, y, z, w), (a, b, c) = turns, vectors
    p, q, r = y * c - z * b + w * a, z * a - x * c + w * b, x * b - y * a + w * c
    return np.array([a + 2 * (y * r - z * q), b + 2 * (z * p - x * r), c + 2 * (x * q - y * p)])


@dataclass(frozen=True)
class Placement:
    """Where a prop lies, unless someone holds it."""

    position: Vector
    orientation: Quaternion
    holder: str | None = None

    @classmethod
    def of(cls, record: Any) -> "Placement":
        position, orientation, holder = record
        return cls(tuple(position), tuple(orientation), holder)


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
        return Pose(self.x, self.y, self.z, (self.heading_deg + degrees) % 360.0)

    def outward(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(..., 2) or (..., 3) points, from coordinates in which this pose is at zero."""
        n = points.shape[-1]
        turned = points @ rotation(self.heading_deg)[:n, :n].T if self.heading_deg else points
        return turned + self.position[:n]

    def inward(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The inverse of `outward`."""
        n = points.shape[-1]
        offsets = points - self.position[:n]
        return offsets @ rotation(self.heading_deg)[:n, :n] if self.heading_deg else offsets

    def then(self, within: "Pose") -> "Pose":
        """Where a pose is that is given from this one."""
        return self.moved_as(Pose(), within)

    def seen(self, other: "Pose") -> "Pose":
        """The other, as given from this one."""
        return Pose().moved_as(self, other)

    def moved_as(self, before: "Pose", after: "Pose") -> "Pose":
        """This pose after the motion, in the body's own axes, that took `before` to `after`."""
        shift = rotation(self.heading_deg - before.heading_deg) @ (after.position - before.position)
        x, y, z = (self.position + shift).tolist()
        return Pose(x, y, z, self.heading_deg).turned(after.heading_deg - before.heading_deg)
