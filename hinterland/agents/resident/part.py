"""What the parts of a resident share, and what each must give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hinterland.agents.actions import Action
from hinterland.agents.mind import Decision, Senses
from hinterland.agents.resident.stream import Recollection, Stream
from hinterland.agents.resident.words import fill, introduction, listed
from hinterland.agents.settings import AgentSettings
from hinterland.agents.tools import Tool
from hinterland.models.interface import Prompt, Talker

RECALLED = 4


@dataclass
class Self:
    settings: AgentSettings
    model: Talker
    tools: Mapping[str, Tool]
    stream: Stream = field(default_factory=Stream)
    news: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)  # events to record
    taken: set[int] = field(default_factory=set)  # what is heard now that a part will answer

    def remember(self, memory: Recollection) -> int:
        return self.stream.add(memory, self.model.meanings([memory.fact or memory.text])[0])

    def recall(self, cue: str, time_s: float, count: int = RECALLED) -> list[int]:
        if not self.stream:
            return []
        return self.stream.retrieve(self.model.meanings([cue])[0], time_s, count)

    def prompt(
        self, name: str, opening: str = "", memories: Sequence[int] = (), **words: str
    ) -> Prompt:
        own = introduction(self.settings, words.get("other", ""))
        recalled = listed(self.stream[number].text for number in memories)
        return Prompt(None, fill(name, self=own, memories=recalled, **words), opening)

    def choose(
        self, prompts: list[Prompt], options: Sequence[str], rng: np.random.Generator
    ) -> list[int]:
        """For each prompt, an option drawn by the model's own odds."""
        scores = np.array(self.model.score(prompts, options))
        return (scores + rng.gumbel(size=scores.shape)).argmax(axis=1).tolist()


class Part:
    """One faculty of a resident. Whatever it must remember goes in `notes`."""

    def __init__(self, own: Self) -> None:
        self.own = own
        self.notes: dict[str, Any] = {}  # JSON values and NumPy arrays

    def notice(self, senses: Senses, rng: np.random.Generator) -> None:
        """Called for every part at every decision."""

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision | Action | None:
        """Called for each in turn, until one gives something to do."""
        return None

    def state(self) -> Any:
        return self.notes

    def restore(self, state: Any) -> None:
        self.notes = state
