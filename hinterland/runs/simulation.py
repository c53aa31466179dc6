"""The simulator, as a Python program uses it."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hinterland.agents.actions import Outcome, Say, Turn, Wait, Walk, to_record
from hinterland.agents.controller import ticks_in
from hinterland.errors import InputError
from hinterland.perception.camera import eye_transform
from hinterland.perception.hearing import Heard
from hinterland.runs.loop import Loop
from hinterland.runs.record import create_run
from hinterland.scenes.loading import SceneSource, load_scene
from hinterland.settings import WORLD_LIMIT_M
from hinterland.world.terrain import Terrain


@dataclass(frozen=True, eq=False)
class Observation:
    """The experimenter's view through an agent's eyes, with the true pose."""

    rgb: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width) metres along the optical axis; 0 for no hit
    intrinsics: NDArray[np.float64]  # (3, 3)
    camera_to_world: NDArray[np.float64]  # (4, 4)
    position: NDArray[np.float64]  # (3,) of the feet
    heading_deg: float
    heard: tuple[Heard, ...]  # during the last step or run


@dataclass(frozen=True, eq=False)
class Labels:
    """The truth behind a view."""

    instance: NDArray[np.uint32]  # (height, width); 0 for no hit
    names: dict[int, str]


class Simulation:
    """A scene, set going. With `out`, the run is kept in that folder."""

    def __init__(self, scene: SceneSource, out: str | os.PathLike[str] | None = None) -> None:
        loaded = load_scene(scene)
        with ExitStack() as stack:
            run = stack.enter_context(create_run(loaded, None if out is None else Path(out)))
            self._loop = stack.enter_context(Loop(run))
            self._resources: ExitStack | None = stack.pop_all()
        self._heard: dict[str, list[Heard]] = {name: [] for name in self._loop.agents}
        self._loop.on_heard = lambda listener, heard: self._heard[listener].append(heard)

    def close(self) -> None:
        if self._resources:
            self._resources.close()
        self._resources = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def world(self) -> Terrain:
        """The land: `heights(xs, ys)` and `cell_m`."""
        return self._ready().world.terrain

    @property
    def time_s(self) -> float:
        return self._loop.time_s

    def step(self, actions: Mapping[str, Walk | Turn | Say | Wait]) -> dict[str, Outcome]:
        """Begin these actions together, and run until each has ended. Other minds carry on."""
        loop = self._ready(*actions)
        for action in actions.values():
            if not isinstance(action, Walk | Turn | Say | Wait):
                raise InputError(f"{action!r} is not an action: use Walk, Turn, Say or Wait.")
        self._forget_heard()
        for name in filter(actions.__contains__, loop.agents):
            loop.command(name, "act", to_record(actions[name]))
        outcomes: dict[str, Outcome] = {}
        while not outcomes.keys() >= actions.keys():
            outcomes = loop.advance() | outcomes
        loop.run.commit()
        return {name: outcomes[name] for name in actions}

    def run(self, seconds: float) -> None:
        loop = self._ready()
        if not 0 <= seconds < math.inf:
            raise InputError(f"seconds must be zero or more, not {seconds}.")
        self._forget_heard()
        for _ in range(ticks_in(seconds)):
            loop.advance()
        loop.run.commit()

    def place(self, name: str, at: Sequence[float], heading_deg: float | None = None) -> None:
        """Stand an agent on the ground at (x, y). Its odometry is not told."""
        loop = self._ready(name)
        if heading_deg is None:
            heading_deg = loop.bodies.poses[name].heading_deg
        if len(at) != 2 or not all(abs(n) <= WORLD_LIMIT_M for n in (*at, heading_deg)):
            raise InputError(
                f"place needs at=(x, y) within {WORLD_LIMIT_M:,.0f} m of zero and a finite heading."
            )
        request = {"x": float(at[0]), "y": float(at[1]), "heading_deg": float(heading_deg)}
        loop.command(name, "place", request)

    def observe(self, name: str) -> Observation:
        loop = self._ready(name)
        frame, pose = loop.sense(name), loop.bodies.poses[name]
        return Observation(
            frame.rgb,
            frame.depth,
            loop.scene.camera.intrinsics,
            eye_transform(pose),
            pose.position,
            pose.heading_deg,
            tuple(self._heard[name]),
        )

    def labels(self, name: str) -> Labels:
        loop = self._ready(name)
        ids, pose = loop.sense(name).ids, loop.bodies.poses[name]
        return Labels(ids, loop.world.names(pose.x, pose.y, ids))

    def _forget_heard(self) -> None:
        for heard in self._heard.values():
            heard.clear()

    def _ready(self, *names: str) -> Loop:
        if self._resources is None:
            raise InputError("This simulation is closed.")
        for name in names:
            if name not in self._loop.agents:
                raise InputError(
                    f"No agent is named {name!r}. There are: {', '.join(self._heard)}."
                )
        self._loop.mend()
        return self._loop
