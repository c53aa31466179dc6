"""An entry of a scene's `agents` block."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from hinterland.models.interface import DEFAULT_MODEL
from hinterland.settings import AnyCase, Coordinate, Name, Prose, Settings


class AgentSettings(Settings):
    name: Name
    at: Annotated[list[Coordinate], Field(min_length=2, max_length=2)] | None = None
    heading_deg: float = 0.0
    persona: Prose = ""
    goal: Prose = ""
    mind: Annotated[Literal["vlm", "frontier", "random", "external"], AnyCase] = "vlm"
    model: Annotated[str, Field(min_length=1)] = DEFAULT_MODEL

    @field_validator("name")
    @classmethod
    def _can_name_a_file(cls, name: str) -> str:
        if unfit := re.search(r'^\.|[/\\:*?"<>|\x00-\x1f\x7f-\x9f]', name):
            verb = "start with" if unfit[0] == "." else "hold"
            raise ValueError(f"it names a video file, so it cannot {verb} {unfit[0]!r}")
        return name
