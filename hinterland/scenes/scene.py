"""A whole scene, and what must hold between its blocks."""

from collections import Counter
from typing import Any

from pydantic import Field, field_validator

from hinterland.agents.settings import AgentSettings
from hinterland.perception.camera import Camera
from hinterland.settings import Settings
from hinterland.world.settings import HearingSettings, ObjectSettings, WorldSettings

VERSION = 1


class Scene(Settings):
    version: int = VERSION
    seed: int = 1
    world: WorldSettings = WorldSettings()
    objects: list[ObjectSettings] = Field([], max_length=10_000)
    agents: list[AgentSettings] = Field([], max_length=1000)
    camera: Camera = Camera()
    hearing: HearingSettings = HearingSettings()

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version != VERSION:
            raise ValueError(f"this Hinterland reads scenes of version {VERSION}, not {version}")
        return version

    @field_validator("agents", "objects")
    @classmethod
    def _names_differ(cls, entries: list[Any]) -> list[Any]:
        counts = Counter(entry.name.casefold() for entry in entries)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise ValueError(f"the name {repeated[0]!r} is used more than once")
        return entries

    @property
    def world_seed(self) -> int:
        return self.seed if self.world.seed is None else self.world.seed
