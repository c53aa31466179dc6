"""What a mind is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from hinterland.agents.actions import Action, Outcome
from hinterland.perception.camera import View
from hinterland.perception.hearing import Heard


@dataclass(frozen=True)
class Senses:
    time_s: float
    view: View
    heard: tuple[Heard, ...]  # since the last decision
    outcome: Outcome | None  # of the last action


@dataclass(frozen=True)
class Decision:
    action: Action
    say: str = ""  # spoken as the action begins
    reasons: dict[str, Any] = field(default_factory=dict)  # recorded for people; plain JSON


class Mind(Protocol):
    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        """Called whenever the agent has nothing to do. `rng` is keyed by agent and tick."""
        ...

    def state(self) -> Any:
        """All that the mind remembers, as JSON values and NumPy arrays."""
        ...

    def restore(self, state: Any) -> None: ...
