"""Figures and props, as they are drawn at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from hinterland.assets.drawlist import INSTANCE, SIGHT_M, Batch, Group
from hinterland.assets.mesh import Mesh
from hinterland.geometry import Placement, Pose
from hinterland.world.props import Prop
from hinterland.world.settings import BodySettings
from hinterland.world.terrain import Terrain

FIGURE = "figure"
FIGURE_M = BodySettings().height_m
AGENT_LABEL = "agent"


@dataclass(frozen=True)
class Moment:
    time_s: float = 0.0
    poses: Mapping[str, Pose] = field(default_factory=dict)
    props: Mapping[str, Placement] = field(default_factory=dict)


class Movers:
    def __init__(
        self,
        terrain: Terrain,
        builds: Mapping[str, BodySettings],
        first_id: int,
        props: Mapping[str, Prop],
    ) -> None:
        self._terrain, self._builds, self._props = terrain, builds, props
        self._ids = {name: id for id, name in enumerate(builds, first_id)}
        self.names = {id: (name, AGENT_LABEL) for name, id in self._ids.items()}
        self.names |= {prop.id: (name, prop.label) for name, prop in props.items()}

    def where(self, name: str, moment: Moment) -> Placement:
        """A prop's place, in its holder's hands if it has one."""
        if (holder := (at := moment.props[name]).holder) is None:
            return at
        return self._props[name].carried(moment.poses[holder], self._builds[holder])

    def groups(self, seen_from: Pose, moment: Moment, without: str | None) -> tuple[Group, ...]:
        batches = []
        figures = [
            (
                pose.position,
                pose.heading_deg,
                self._builds[name].height_m / FIGURE_M,
                self._ids[name],
            )
            for name, pose in moment.poses.items()
            if name != without and seen_from.distance_to(pose.x, pose.y) < 1.5 * SIGHT_M
        ]
        if figures:
            batches.append(Batch(self._terrain.mesh(FIGURE), np.array(figures, INSTANCE)))
        by_mesh: dict[Mesh, list[tuple[Prop, Placement]]] = {}
        for name, prop in self._props.items():
            if name in moment.props and (not without or moment.props[name].holder != without):
                at = self.where(name, moment)
                if seen_from.distance_to(*at.position[:2]) < 1.5 * SIGHT_M:
                    by_mesh.setdefault(prop.mesh, []).append((prop, at))
        for mesh, copies in by_mesh.items():
            rows = np.array(
                [(at.position, 0, prop.scale, prop.id) for prop, at in copies], INSTANCE
            )
            turns = np.array([at.orientation for _, at in copies])
            batches.append(Batch(mesh, rows, orientations=turns))
        return (Group(tuple(batches)),) if batches else ()
