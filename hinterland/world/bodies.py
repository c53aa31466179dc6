"""Kinematic bodies: where each agent stands, and how far a stride really takes it.

A body takes no step that it could not take back, so it never walks into a trap.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from hinterland.geometry import Pose
from hinterland.world.collision import Collider
from hinterland.world.crowd import Crowd
from hinterland.world.props import Props
from hinterland.world.settings import BodySettings
from hinterland.world.world import World

STEEPEST = 1.0  # rise over run
WADING = 0.7 / 1.8  # of a body's height
SUBSTEP = 1 / 3  # of its radius, because meshes are thin shells
STEPS_PER_LOOK = 10  # for what is near enough to be met
SKIN_M = 0.002
SOLE_M = 0.06  # from the middle of a foot to its edge; it bridges narrower gaps than that
WAY_OUT_M = 2.0  # how far one who has been put inside something may step to be free of it
COMPASS = ((1, 0), (-1, 0), (0, 1), (0, -1))


@dataclass(frozen=True)
class Footing:
    z: float
    steep: bool
    water_m: float  # over the feet
    id: int = 0  # of what is stood on, unless that is the ground


class Bodies:
    def __init__(self, world: World, props: Props, builds: Mapping[str, BodySettings]) -> None:
        self._world, self._props = world, props
        self._collider = Collider()
        self.builds = builds
        self.poses = Crowd()
        self.widest_m = max((build.radius_m for build in builds.values()), default=0.0)

    def close(self) -> None:
        self._collider.close()

    def place(
        self, name: str, x: float, y: float, heading_deg: float, z: float | None = None
    ) -> None:
        """On what is under `z`. Without it, on the ground, or on a floor that leaves no room."""
        build = self.builds[name]
        ground_m, water_m = self._world.terrain.underfoot(x, y)
        from_m = ground_m if z is None else max(z, ground_m)
        self._surround(Pose(x, y, from_m), build.radius_m, build.height_m, from_m - ground_m)
        feet_m = self._footing(build, x, y, from_m).z
        if z is None and (water_m > feet_m or self._inside(build, x, y, feet_m)):
            high_m = max(from_m, water_m) + build.height_m
            self._surround(Pose(x, y, high_m), build.radius_m, build.height_m, high_m - ground_m)
            deck_m = self._footing(build, x, y, high_m).z
            around = ((x + dx * build.radius_m, y + dy * build.radius_m) for dx, dy in COMPASS)
            level = all(abs(self._footing(build, *xy, high_m).z - deck_m) < 0.15 for xy in around)
            if level and not self._inside(build, x, y, deck_m):
                feet_m = deck_m
        self.poses[name] = Pose(x, y, feet_m, heading_deg % 360)

    def move(self, name: str, turn_deg: float, forward_m: float) -> None:
        """Turn, then go as far forward as the world allows, sliding along what is in the way."""
        pose, build = self.poses[name].turned(turn_deg), self.builds[name]
        steps = math.ceil(abs(forward_m) / (SUBSTEP * build.radius_m))
        for step in range(steps):
            if step % STEPS_PER_LOOK == 0:
                ahead_m = min(steps, STEPS_PER_LOOK) * abs(forward_m) / steps
                self._surround(pose, 1.5 * ahead_m + 2 * build.radius_m, build.height_m)
            if (moved := self._substep(name, pose, forward_m / steps)) is None:
                pose = self._freed(build, pose)
                break
            pose = moved
        self.poses[name] = pose

    def standing_on(self, name: str) -> int:
        """The id of the thing under an agent's feet, or 0."""
        pose, build = self.poses[name], self.builds[name]
        self._surround(pose, build.radius_m, build.step_m)
        return self._footing(build, pose.x, pose.y, pose.z).id

    def can_touch(self, name: str, point: tuple[float, float, float], of: int = -1) -> bool:
        """Whether a point is within reach, with nothing fixed in the way but what it is `of`."""
        pose, build = self.poses[name], self.builds[name]
        if pose.distance_to(*point[:2]) > build.reach_m:
            return False
        if not -build.reach_m / 2 < point[2] - pose.z < build.height_m + build.reach_m / 3:
            return False
        self._collider.surround(
            self._world.solids_near(pose, build.reach_m, *[build.height_m + build.reach_m] * 2)
        )
        hit = self._collider.ray((pose.x, pose.y, pose.z + 0.75 * build.height_m), point)
        return hit is None or hit.id == of or math.dist(hit.point, point) < 0.01

    def _surround(self, pose: Pose, reach_m: float, up_m: float, down_m: float = 0) -> None:
        fixed = self._world.solids_near(pose, reach_m, up_m + reach_m, down_m + up_m + reach_m)
        self._collider.surround([*fixed, *self._props.solids_near(pose, reach_m)])

    def _inside(self, build: BodySettings, x: float, y: float, z: float) -> bool:
        return self._collider.overlap(build, (x, y, z))[0] >= SKIN_M

    def _footing(self, build: BodySettings, x: float, y: float, from_m: float) -> Footing:
        """What a foot finds at (x, y), coming from a height and lifted by a step."""
        terrain, high_m = self._world.terrain, from_m + build.step_m + SKIN_M
        ground_m, water_m = terrain.underfoot(x, y)

        def probe(dx: float, dy: float) -> float:
            hit = self._collider.ray((x + dx, y + dy, high_m), (x + dx, y + dy, ground_m - 1))
            return hit.point[2] if hit else -math.inf

        hit = self._collider.ray((x, y, high_m), (x, y, min(ground_m, high_m)))
        z = hit.point[2] if hit else ground_m
        if z < from_m - build.step_m:
            edge_m = max(probe(dx * SOLE_M, dy * SOLE_M) for dx, dy in COMPASS)
            if edge_m >= from_m - build.step_m:
                return Footing(edge_m, False, water_m - edge_m)
        if hit is None:
            return Footing(z, terrain.slope(x, y) > STEEPEST, water_m - z)
        east, north, up = hit.normal
        steep = (tilt := math.hypot(east, north)) > STEEPEST * up
        if steep:  # unless it is only the side of something as low as a step
            run_m = build.step_m / STEEPEST + SOLE_M
            below_m = max(probe(run_m * east / tilt, run_m * north / tilt), ground_m)
            steep = z - below_m > build.step_m + SKIN_M
        return Footing(z, steep, water_m - z, hit.id)

    def _substep(self, name: str, pose: Pose, forward_m: float) -> Pose | None:
        build, (x, y) = self.builds[name], pose.ahead(forward_m)
        for _ in range(3):
            footing = self._footing(build, x, y, pose.z)
            depth_m, (east, north, _) = self._collider.overlap(build, (x, y, footing.z))
            if depth_m < SKIN_M:
                moved = Pose(x, y, footing.z, pose.heading_deg)
                allowed = self._passable(build, pose, moved, footing)
                return moved if allowed and not self._presses_on(name, pose, moved) else None
            push_m = depth_m / max(east**2 + north**2, 0.5)
            x, y = x + east * push_m, y + north * push_m
        return None

    def _passable(self, build: BodySettings, pose: Pose, moved: Pose, footing: Footing) -> bool:
        # The capsule's round end could slip over a thin wall that is barely higher than a step.
        knee_m = min(pose.z, moved.z) + build.step_m + 2 * SKIN_M
        if self._collider.ray((pose.x, pose.y, knee_m), (moved.x, moved.y, knee_m)):
            return False
        rise_m, deepest_m = moved.z - pose.z, WADING * build.height_m
        run_m = pose.distance_to(moved.x, moved.y)
        cliff = footing.steep or abs(rise_m) > max(build.step_m, STEEPEST * run_m) + SKIN_M
        if not cliff and footing.water_m <= deepest_m:
            return True
        # One who has been put on a cliff or in deep water is let out of it.
        stood = self._footing(build, pose.x, pose.y, pose.z)
        if stood.water_m > deepest_m:
            return rise_m <= build.step_m
        return stood.steep and rise_m <= STEEPEST * run_m and footing.water_m <= deepest_m

    def _presses_on(self, name: str, before: Pose, after: Pose) -> bool:
        build = self.builds[name]
        near = self.poses.near(after.x, after.y, build.radius_m + self.widest_m)
        for key in near if build.blocks_others else ():
            other = self.poses[key]
            theirs, gap_m = self.builds[key], after.distance_to(other.x, other.y)
            if (
                gap_m < build.radius_m + theirs.radius_m
                and key != name
                and theirs.blocks_others
                and -theirs.height_m < other.z - after.z < build.height_m
                and gap_m < before.distance_to(other.x, other.y)
            ):
                return True
        return False

    def _freed(self, build: BodySettings, pose: Pose) -> Pose:
        """One who has been put inside something steps to the nearest room."""
        if not self._inside(build, pose.x, pose.y, pose.z):
            return pose
        self._surround(pose, WAY_OUT_M + build.radius_m, build.height_m)
        for ring, bearing_deg in product(range(1, 41), range(0, 360, 20)):
            x, y = pose.ahead(ring * WAY_OUT_M / 40, bearing_deg)
            z = self._footing(build, x, y, pose.z).z
            if not self._inside(build, x, y, z):
                return Pose(x, y, z, pose.heading_deg)
        return pose
