"""The `sounds` block of a scene, and where each sound is."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hinterland.geometry import Vector
from hinterland.settings import AnyCase, Coordinate, Name, Settings
from hinterland.world.acoustics import Loudness
from hinterland.world.movers import Moment
from hinterland.world.world import World

KINDS = {
    "bell": Loudness(95, 300),
    "siren": Loudness(100, 400),
    "fire": Loudness(45, 8),
    "stream": Loudness(52, 25),
}
STRUCK_S = {"bell": 4.0}  # the others go on until they are stopped
ABOVE_M = 1.0  # the ground. A thing sounds from its top, so that it does not muffle itself
MOUTH_M = 1.6


class SoundSettings(Settings):
    name: Name
    kind: Annotated[Literal["bell", "siren", "fire", "stream"], AnyCase]
    at: Annotated[list[Coordinate], Field(min_length=2, max_length=3)] | None = None
    source: Name | None = None  # an object or an agent, with which it moves
    range_m: Annotated[float, Field(gt=0, le=2000)] | None = None
    playing: bool | None = None  # at the start

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.at is None) == (self.source is None):
            raise ValueError("give exactly one of at and source")
        return self

    @property
    def loudness(self) -> Loudness:
        usual = KINDS[self.kind]
        return Loudness(usual.level_db, self.range_m or usual.range_m)

    @property
    def plays_at_first(self) -> bool:
        return self.kind not in STRUCK_S if self.playing is None else self.playing

    def place(self, world: World, moment: Moment) -> Vector:
        if self.at:
            x, y, *given = self.at
            return x, y, given[0] if given else world.terrain.underfoot(x, y)[0] + ABOVE_M
        name = self.source or ""
        if name in moment.props:
            x, y, z = world.movers.where(name, moment).position
            return x, y, z + float(world.props[name].mesh.bounds[1, 2]) * world.props[name].scale
        if name in moment.poses:
            return moment.poses[name].x, moment.poses[name].y, moment.poses[name].z + MOUTH_M
        thing = world.fixtures[name]
        x, y, z = thing.first.position
        return x, y, z + float(thing.mesh.bounds[1, 2]) * thing.scale + 0.1
