"""Questions about solid things, put to pybullet. Nothing is ever stepped, so it holds no state."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.bullet import Bullet
from hinterland.assets.mesh import Mesh
from hinterland.geometry import Quaternion, Vector
from hinterland.world.settings import BodySettings

MOST_SHAPES = 2000  # beyond this, pybullet is emptied and begins again


@dataclass(frozen=True)
class Solid:
    id: int
    mesh: Mesh
    scale: float
    position: Vector
    orientation: Quaternion


@dataclass(frozen=True)
class Hit:
    id: int
    point: Vector
    normal: Vector  # on the side that the ray came from


def capsule(bullet: Bullet, build: BodySettings) -> tuple[int, NDArray[np.float64]]:
    """A body's shape, and its middle from the feet. What is lower than a step passes under it."""
    straight_m = build.height_m - build.step_m - 2 * build.radius_m
    shape = bullet.createCollisionShape(bullet.GEOM_CAPSULE, build.radius_m, height=straight_m)
    return shape, np.array([0, 0, (build.step_m + build.height_m) / 2])


class Collider:
    """Tests bodies and rays against the things last given to `surround`."""

    def __init__(self) -> None:
        self._bullet = Bullet()
        self._capsules: dict[BodySettings, tuple[int, NDArray[np.float64]]] = {}
        self._shapes: dict[tuple[Mesh, float], int] = {}
        self._bodies: dict[Solid, int] = {}

    def close(self) -> None:
        self._bullet.disconnect()

    def surround(self, solids: Iterable[Solid]) -> None:
        """Keep bodies for just these."""
        if len(self._shapes) > MOST_SHAPES:
            self._bullet.clear()
            self._capsules, self._shapes, self._bodies = {}, {}, {}
        before = self._bodies
        self._bodies = {s: before.pop(s) if s in before else self._body(s) for s in solids}
        for body in before.values():
            self._bullet.removeBody(body)

    def overlap(self, build: BodySettings, feet: Vector) -> tuple[float, Vector]:
        """How far a body is inside anything, and the direction out of it."""
        overlaps = [(0.0, (0.0, 0.0, 0.0))]
        if build not in self._capsules:
            self._capsules[build] = capsule(self._bullet, build)
        shape, middle = self._capsules[build]
        for body in self._bodies.values():
            points = self._bullet.getClosestPoints(
                -1, body, 0.0, collisionShapeA=shape, collisionShapePositionA=middle + feet
            )
            overlaps += [(-point[8], point[7]) for point in points]
        return max(overlaps)

    def ray(self, start: Vector, end: Vector) -> Hit | None:
        if not self._bodies or start == end:
            return None
        ((struck, _, _, point, normal),) = self._bullet.rayTest(start, end)
        hits = (Hit(s.id, point, normal) for s, body in self._bodies.items() if body == struck)
        return next(hits, None)

    def _body(self, solid: Solid) -> int:
        if (key := (solid.mesh, solid.scale)) not in self._shapes:
            self._shapes[key] = self._bullet.mesh_shape(solid.mesh.corners * solid.scale, True)
        return self._bullet.body(self._shapes[key], solid.position, solid.orientation)
