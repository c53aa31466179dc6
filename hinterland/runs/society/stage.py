"""The truth that sound, sight and the game master work from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from hinterland.geometry import Pose, Vector
from hinterland.perception.hearing import Heard, Told
from hinterland.runs.agent import Agent
from hinterland.scenes.scene import Scene
from hinterland.world.acoustics import Air
from hinterland.world.bodies import Bodies
from hinterland.world.movers import Moment
from hinterland.world.props import Props
from hinterland.world.world import World

NO_ONE = ""  # the agent of an event that is the world's own


class Emit(Protocol):
    def __call__(
        self, name: str, kind: str, text: str, data: dict[str, Any], cause_id: int | None = None
    ) -> int: ...


@dataclass
class Stage:
    scene: Scene
    world: World
    bodies: Bodies
    props: Props
    air: Air
    agents: Mapping[str, Agent]
    now: Callable[[], Moment]
    emit: Emit
    on_sensed: Callable[[str, Heard | Told], None] = field(default=lambda name, sensed: None)

    def head(self, name: str) -> Vector:
        pose = self.bodies.poses[name]
        return pose.x, pose.y, pose.z + self.agents[name].settings.camera.eye_height_m

    def believed(self, name: str) -> Pose:
        return self.agents[name].memory.believed(self.agents[name].odometry)

    def on_own_map(self, name: str, x: float, y: float) -> tuple[float, float]:
        """Where an agent would put a point that it now sees."""
        east, north = self.believed(name).outward(self.bodies.poses[name].inward(np.array([x, y])))
        return float(east), float(north)

    def tell(self, name: str, kind: str, text: str, cause_id: int | None) -> None:
        told = Told(
            self.emit(name, "tell", text, {"as": kind}, cause_id), self.now().time_s, text, kind
        )
        self.agents[name].receive(told)
        self.on_sensed(name, told)
