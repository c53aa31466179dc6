"""An entry of a scene's `agents` block."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from hinterland.models.interface import DEFAULT_MODEL
from hinterland.settings import Coordinate, Name, Prose, Settings

MINDS = ("vlm", "arrows", "frontier", "random", "external")
SEEING = MINDS[:2]  # those that use a vision-language model


def _mind(name: str) -> str:
    if re.fullmatch(r"[^\W\d][\w.]*:\w+", name):
        return name
    if name.lower() not in MINDS:
        raise ValueError(f"{name!r} is not one of {', '.join(MINDS)}, or your own as module:Class")
    return name.lower()


class MemorySettings(Settings):
    """Those left out depend on the mind."""

    keep: bool | None = None  # whether it maps all that it passes, and not only during a GoTo
    recognise: bool | None = None
    describe: bool | None = None


class AgentSettings(Settings):
    name: Name
    at: Annotated[list[Coordinate], Field(min_length=2, max_length=3)] | None = None
    heading_deg: float = 0.0
    persona: Prose = ""
    goal: Prose = ""
    remarks: bool = True
    mind: Annotated[str, AfterValidator(_mind)] = "vlm"
    model: Annotated[str, Field(min_length=1)] = DEFAULT_MODEL

    @field_validator("name")
    @classmethod
    def _can_name_a_file(cls, name: str) -> str:
        if unfit := re.search(r'^\.|[/\\:*?"<>|\x00-\x1f\x7f-\x9f]', name):
            verb = "start with" if unfit[0] == "." else "hold"
            raise ValueError(f"it names a video file, so it cannot {verb} {unfit[0]!r}")
        return name
