"""What an agent can do, and how it can end."""

import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from numbers import Real
from typing import Any

from hinterland.errors import InputError

LONGEST = 1e6  # metres, degrees or seconds
MAX_SPEECH_CHARS = 2000


class Outcome(StrEnum):
    DONE = "done"
    BLOCKED = "blocked"
    INTERRUPTED = "interrupted"
    REFUSED = "refused"


def _check(action: object, field: str, lowest: float = -LONGEST) -> None:
    value = getattr(action, field)
    if not isinstance(value, Real) or math.isnan(value) or not lowest <= float(value) <= LONGEST:
        raise InputError(
            f"{type(action).__name__} needs {field} from {lowest:,.0f} to {LONGEST:,.0f}, "
            f"not {value!r}."
        )
    object.__setattr__(action, field, float(value))  # NumPy's numbers do not survive the journal


@dataclass(frozen=True)
class Walk:
    """Straight ahead, or backward if negative."""

    metres: float

    def __post_init__(self) -> None:
        _check(self, "metres")


@dataclass(frozen=True)
class Turn:
    """On the spot, clockwise."""

    degrees: float

    def __post_init__(self) -> None:
        _check(self, "degrees")


@dataclass(frozen=True)
class Wait:
    seconds: float

    def __post_init__(self) -> None:
        _check(self, "seconds", lowest=0)


@dataclass(frozen=True)
class Say:
    """Heard at once by those in range. It lasts as long as the words take to say."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not 0 < len(self.text.strip()) <= MAX_SPEECH_CHARS:
            raise InputError(f"Say needs text of 1 to {MAX_SPEECH_CHARS} characters.")


@dataclass(frozen=True)
class Follow:
    """Walk a route of [x, y] points in the agent's own odometry, then perhaps face a point."""

    route: list[list[float]]
    face: list[float] | None = None


Action = Walk | Turn | Wait | Say | Follow
KINDS: dict[str, type[Action]] = {
    "walk": Walk,
    "turn": Turn,
    "wait": Wait,
    "say": Say,
    "follow": Follow,
}


def to_record(action: Action) -> dict[str, Any]:
    return {"action": type(action).__name__.lower(), **asdict(action)}


def from_record(record: dict[str, Any]) -> Action:
    return KINDS[record["action"]](**{key: record[key] for key in record.keys() - {"action"}})
