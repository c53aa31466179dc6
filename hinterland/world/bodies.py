"""Kinematic bodies: where each agent stands, and how far a stride really takes it."""

import math
from dataclasses import replace

import numpy as np

from hinterland.geometry import Pose
from hinterland.world.collision import Collider
from hinterland.world.world import World

RADIUS_M = 0.3
HEIGHT_M = 1.8
STEP_UP_M = 0.3
MAX_CLIMB = 1.0  # rise over run
WADING_M = 0.7
SUBSTEP_M = 0.1  # well under the radius, because meshes are thin shells
STEPS_PER_LOOK = 10  # for what is near enough to be met
SKIN_M = 0.002


class Bodies:
    def __init__(self, world: World) -> None:
        self._world = world
        self._collider = Collider(RADIUS_M, STEP_UP_M, HEIGHT_M)
        self.poses: dict[str, Pose] = {}

    def close(self) -> None:
        self._collider.close()

    def place(self, name: str, x: float, y: float, heading_deg: float) -> None:
        self._collider.surround(self._world.solids_near(x, y, RADIUS_M))
        ground_m, _ = self._world.terrain.underfoot(x, y)
        z = self._collider.floor_m(x, y, ground_m + STEP_UP_M, ground_m)
        self.poses[name] = Pose(x, y, z, heading_deg % 360)

    def move(self, name: str, turn_deg: float, forward_m: float) -> None:
        """Turn, then go as far forward as the world allows, sliding along what is in the way."""
        pose = self.poses[name].turned(turn_deg)
        if forward_m:
            others = [other for key, other in self.poses.items() if key != name]
            steps = math.ceil(abs(forward_m) / SUBSTEP_M)
            for step in range(steps):
                if step % STEPS_PER_LOOK == 0:
                    reach_m = min(abs(forward_m), STEPS_PER_LOOK * SUBSTEP_M) + 2 * RADIUS_M
                    self._collider.surround(self._world.solids_near(pose.x, pose.y, reach_m))
                pose = self._substep(pose, forward_m / steps, others)
        self.poses[name] = pose

    def _wading_m(self, pose: Pose) -> float:
        """One who has been put in deeper water than he can wade is let out of it."""
        return self._world.terrain.underfoot(pose.x, pose.y)[1] - pose.z

    def _substep(self, pose: Pose, forward_m: float, others: list[Pose]) -> Pose:
        x, y = pose.ahead(forward_m)
        for _ in range(3):
            ground_m, water_m = self._world.terrain.underfoot(x, y)
            z = self._collider.floor_m(x, y, pose.z + STEP_UP_M, ground_m)
            depth_m, out = self._collider.deepest_overlap(np.array([x, y, z]))
            if depth_m < SKIN_M:
                moved = replace(pose, x=x, y=y, z=z)
                too_steep = ground_m - pose.z > MAX_CLIMB * abs(forward_m)
                too_deep = water_m - z > WADING_M >= self._wading_m(pose)
                stopped = too_steep or too_deep or _presses_on(pose, moved, others)
                return pose if stopped else moved
            x, y = (
                np.array([x, y]) + out[:2] * depth_m / np.maximum(out[:2] @ out[:2], 0.5)
            ).tolist()
        return pose


def _presses_on(before: Pose, after: Pose, others: list[Pose]) -> bool:
    return any(
        after.distance_to(other.x, other.y)
        < min(2 * RADIUS_M, before.distance_to(other.x, other.y))
        for other in others
    )
