"""Where a video's camera stands."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hinterland.geometry import Pose
from hinterland.perception.camera import Camera
from hinterland.perception.frames import Layers, Shot
from hinterland.runs.video.settings import Viewpoint
from hinterland.world.collision import Collider
from hinterland.world.movers import Moment
from hinterland.world.world import World

BOOM = np.array([0.5, -2.3, 0.38])  # right, ahead and up from the head, in heights of the eyes
BOOM_CLEAR_M = 0.25
BOOM_OUT_PER_S = 0.8  # it is drawn in at once by what comes between, and let out slowly
OVERHEAD_M, OVERHEAD_PITCH_DEG, OVERHEAD_FOG_M = 36.0, -62.0, 400.0


class Operator:
    """Follows one agent."""

    def __init__(
        self, world: World, collider: Collider, agent: str, view: Viewpoint, camera: Camera
    ) -> None:
        self._world, self._collider, self._agent, self._view = world, collider, agent, view
        changes: dict[Viewpoint, dict[str, float]] = {
            Viewpoint.SHOULDER: {"fov_deg": 75, "pitch_deg": -7, "eye_height_m": 0},
            Viewpoint.OVERHEAD: {"fov_deg": 65, "pitch_deg": OVERHEAD_PITCH_DEG, "eye_height_m": 0},
            Viewpoint.AROUND: {"pitch_deg": 0},
        }
        self._camera, self._eye_m = camera.model_copy(update=changes.get(view)), camera.eye_height_m
        self._boom, self._time_s = 1.0, 0.0

    def shot(self, moment: Moment) -> Shot:
        pose = stand = moment.poses[self._agent]
        outside = self._view in (Viewpoint.SHOULDER, Viewpoint.OVERHEAD)
        drawn = self._world.draw_list(pose, moment, None if outside else self._agent)
        if self._view == Viewpoint.SHOULDER:
            stand = self._behind(pose, moment.time_s)
        elif self._view == Viewpoint.OVERHEAD:
            back_m = OVERHEAD_M / math.tan(math.radians(-OVERHEAD_PITCH_DEG))
            stand = Pose(pose.x, pose.y - back_m, pose.z + OVERHEAD_M)
            air = replace(drawn.atmosphere, range_m=max(drawn.atmosphere.range_m, OVERHEAD_FOG_M))
            drawn = replace(drawn, atmosphere=air)
        return Shot(drawn, self._camera, self._camera.transform(stand), Layers.COLOUR)

    def _behind(self, pose: Pose, time_s: float) -> Pose:
        right_m, ahead_m, up_m = BOOM * self._eye_m
        x, y = Pose(*pose.ahead(ahead_m), 0, pose.heading_deg).ahead(right_m, 90)
        head = pose.x, pose.y, pose.z + self._eye_m
        end = (
            x,
            y,
            max(head[2] + up_m, max(self._world.terrain.underfoot(x, y)) + 0.5 * self._eye_m),
        )
        length_m = math.dist(head, end)
        self._collider.surround(self._world.solids_near(pose, length_m, length_m + self._eye_m, 0))
        hit = self._collider.ray(head, end)
        free = max(math.dist(head, hit.point) - BOOM_CLEAR_M, 0) / length_m if hit else 1.0
        self._boom = min(free, self._boom + BOOM_OUT_PER_S * (time_s - self._time_s))
        self._time_s = time_s
        x, y, z = (a + (b - a) * self._boom for a, b in zip(head, end, strict=True))
        return Pose(x, y, z, pose.heading_deg)


def project(shot: Shot, view: Viewpoint, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 2) columns and rows of (n, 3) points. Those behind the camera are NaN."""
    x, y, z = ((points - shot.eye) @ shot.camera_to_world[:3, :3]).T
    size = np.array([shot.camera.width, shot.camera.height])
    if view == Viewpoint.AROUND:
        turns = np.column_stack([np.arctan2(x, z) / 2, np.arctan2(y, np.hypot(x, z))]) / np.pi
        return (turns + 0.5) * size
    return (
        np.column_stack([x, y]) / np.where(z > 0.3, z, np.nan)[:, None] * shot.camera.focal_px
        + size / 2
    )


def cells(agents: Sequence[str], size: tuple[int, int]) -> dict[str, tuple[int, int, int, int]]:
    """The left, top, width and height of each agent's part of the picture."""
    columns = math.ceil(math.sqrt(len(agents)))
    rows = math.ceil(len(agents) / columns)
    width, height = size[0] // columns, size[1] // rows
    return {
        agent: (n % columns * width, n // columns * height, width, height)
        for n, agent in enumerate(agents)
    }
