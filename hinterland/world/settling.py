"""Props falling and sliding to rest.

Each time, pybullet is emptied and given only the ground and things close by, about a local origin.
So the result depends on nothing that went before, and a resumed run agrees with an unbroken one.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.bullet import Bullet
from hinterland.geometry import UPRIGHT, Placement, Pose, matrix
from hinterland.world.collision import capsule
from hinterland.world.grid import NODE_M, triangles
from hinterland.world.props import Prop
from hinterland.world.settings import BodySettings
from hinterland.world.world import World

STEP_S = 1 / 240
STEPS_PER_TICK = 24
MOST_TICKS = 100
ROAM_M = 8.0  # a prop that has rolled this far is stopped
REST_M = 2e-4  # in a tick
NUDGE_M = 0.02  # a bystander that moves less than this is left exactly as it was
FRICTION = 0.9
SHOVE_M_S = 0.8
HEADROOM_M = 100.0


@dataclass(frozen=True)
class Shove:
    prop: str
    heading_deg: float
    metres: float


class Yard:
    """The piece of the world about one spot, in pybullet."""

    def __init__(
        self,
        bullet: Bullet,
        world: World,
        middle: Pose,
        people: Iterable[tuple[Pose, BodySettings]],
        size_m: float,
    ) -> None:
        """`size_m` is the radius of the largest prop that will be put in it."""
        self._bullet, self._terrain = bullet, world.terrain
        self._origin = np.round(middle.position / NODE_M) * NODE_M
        self._props: dict[str, tuple[Prop, int, Placement]] = {}
        self._reach_m = ROAM_M + size_m
        bullet.clear()
        bullet.setGravity(0, 0, -9.81)
        bullet.setTimeStep(STEP_S)
        spans = 2 * math.ceil((self._reach_m + size_m) / NODE_M + 2)
        xy = (np.indices((spans + 1,) * 2).reshape(2, -1).T - spans / 2) * NODE_M
        z = world.terrain.heights(*(xy + self._origin[:2]).T) - self._origin[2]
        ground = np.column_stack([xy, z])[triangles(spans)]
        self._fix(bullet.mesh_shape(ground, concave=True), self._origin, UPRIGHT)
        for solid in world.solids_near(middle, self._reach_m + size_m, HEADROOM_M, HEADROOM_M):
            shape = bullet.mesh_shape(solid.mesh.corners * solid.scale, concave=True)
            self._fix(shape, np.array(solid.position), solid.orientation)
        for pose, build in people:
            if pose.distance_to(middle.x, middle.y) < 2 * self._reach_m:
                shape, above = capsule(bullet, build)
                self._fix(shape, pose.position + above, UPRIGHT)

    def _fix(self, shape: int, position: NDArray[np.float64], orientation: object) -> None:
        body = self._bullet.body(shape, position - self._origin, orientation)
        self._bullet.changeDynamics(body, -1, lateralFriction=1.0)

    def add(self, name: str, prop: Prop, at: Placement, fixed: bool = False) -> None:
        bullet, centre = self._bullet, prop.hull.center_mass
        shape = bullet.mesh_shape(prop.hull.triangles - centre, concave=False)
        position = matrix(at.orientation) @ centre + at.position - self._origin
        body = bullet.body(shape, position, at.orientation, 0.0 if fixed else prop.mass_kg)
        bullet.changeDynamics(
            body,
            -1,
            lateralFriction=FRICTION,
            angularDamping=0.6,
            # Ground and walls are thin shells, which a small, quick thing would pass between steps.
            ccdSweptSphereRadius=0.4 * prop.hull.extents.min(),
        )
        self._props[name] = prop, body, at

    def add_if_room(self, name: str, prop: Prop, at: Placement) -> bool:
        self.add(name, prop, at)
        bullet, (_, body, _) = self._bullet, self._props[name]
        bullet.performCollisionDetection()
        touching = any(point[8] < 0 for point in bullet.getContactPoints(body))
        if touching or self._sunk_m(prop, at) > 0:
            bullet.removeBody(body)
            del self._props[name]
        return name in self._props

    def settle(
        self, moved: Collection[str], shove: Shove | None = None
    ) -> tuple[dict[str, list[Placement]], float]:
        """A placement a tick for each prop that ends up moved, and how far a shove took its own."""
        paths = {name: [at] for name, (_, _, at) in self._props.items()}
        shoved_m = self._shove(shove, paths) if shove else 0.0
        for tick in range(MOST_TICKS):
            for _ in range(STEPS_PER_TICK):
                self._bullet.stepSimulation()
            if self._note(paths) < REST_M and tick:
                break
            if tick % 10 == 9:  # what still rolls is slowed more and more, as if by grass
                for _, body, _ in self._props.values():
                    self._bullet.changeDynamics(body, -1, angularDamping=1 - 0.1 ** (tick // 5 + 1))
        kept = {}
        for name, path in paths.items():
            prop = self._props[name][0]
            if name in moved or _apart_m(prop, path[0], path[-1]) > NUDGE_M:
                x, y, z = path[-1].position
                lifted = (x, y, z + max(self._sunk_m(prop, path[-1]), 0))
                kept[name] = [*path[:-1], Placement(lifted, path[-1].orientation)]
        return kept, shoved_m

    def _shove(self, shove: Shove, paths: Mapping[str, list[Placement]]) -> float:
        bullet, (_, body, _) = self._bullet, self._props[shove.prop]
        way = np.array([*Pose(heading_deg=shove.heading_deg).ahead(1), 0])
        start = np.array(bullet.getBasePositionAndOrientation(body)[0])
        gone_m, before_m = 0.0, -math.inf
        bullet.changeDynamics(body, -1, lateralFriction=0.1)  # or a crate would trip and tumble
        while gone_m < shove.metres and gone_m - before_m > SHOVE_M_S * STEPS_PER_TICK * STEP_S / 4:
            before_m = gone_m
            for _ in range(STEPS_PER_TICK):
                (_, _, up), spin = bullet.getBaseVelocity(body)
                velocity = way * SHOVE_M_S + (0, 0, min(up, 0))
                bullet.resetBaseVelocity(body, velocity, np.multiply(spin, 0.5))
                bullet.stepSimulation()
                gone_m = float((bullet.getBasePositionAndOrientation(body)[0] - start) @ way)
                if gone_m >= shove.metres:
                    break
            self._note(paths)
        bullet.resetBaseVelocity(body, (0, 0, 0), (0, 0, 0))
        bullet.changeDynamics(body, -1, lateralFriction=FRICTION)
        return gone_m

    def _note(self, paths: Mapping[str, list[Placement]]) -> float:
        """Add where each prop now is. Returns the farthest that any has moved since last time."""
        most_m = 0.0
        for name, (prop, body, _) in self._props.items():
            centre, orientation = self._bullet.getBasePositionAndOrientation(body)
            x, y, z = self._origin + centre - matrix(orientation) @ prop.hull.center_mass
            paths[name].append(Placement((float(x), float(y), float(z)), orientation))
            most_m = max(most_m, _apart_m(prop, *paths[name][-2:]))
            if math.hypot(*centre[:2]) > self._reach_m:
                self._bullet.resetBaseVelocity(body, (0, 0, 0), (0, 0, 0))
                self._bullet.changeDynamics(body, -1, mass=0)
        return most_m

    def _sunk_m(self, prop: Prop, at: Placement) -> float:
        x, y, z = (prop.hull.vertices @ matrix(at.orientation).T + at.position).T
        return float((self._terrain.heights(x, y) - z).max())


def _apart_m(prop: Prop, a: Placement, b: Placement) -> float:
    """At most how far any point of a prop moves between two placements."""
    turned = float(np.abs(matrix(a.orientation) - matrix(b.orientation)).max())
    return math.dist(a.position, b.position) + turned * prop.radius_m
