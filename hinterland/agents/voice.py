"""When an agent speaks of what it sees, and in what words. Both are the model's."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.agents.controller import CHARS_PER_S
from hinterland.agents.goals import ARTICLE
from hinterland.agents.questions import fill
from hinterland.models.interface import SENTENCE_END, Model, Prompt

BREATH_S = 1.0
USUAL_SILENCE_S = 7.0
MOST_URGE = 2.5  # in log-odds, so that a model's firm no keeps the agent silent for good
NAME_TOKENS = 10
LINE_TOKENS = 28
REMEMBERED = 12
DANGLING = re.compile(r"(?: (?:an?|the|and|of|in|on|with|to|at|some|that|is|are))+$")


class Voice:
    def __init__(self, model: Model, persona: str) -> None:
        self._model = model
        self._persona = persona or fill("no_persona")
        self._silent_since_s = -2 * USUAL_SILENCE_S
        self._said: list[list[str]] = []  # what it saw, and the line

    def state(self) -> Any:
        return [self._silent_since_s, self._said]

    def restore(self, state: Any) -> None:
        self._silent_since_s, self._said = state

    def is_free(self, time_s: float) -> bool:
        return time_s >= self._silent_since_s + BREATH_S

    def urge(self, time_s: float) -> float:
        """Log-odds to add to the model's own wish to speak. They grow with silence."""
        return min((time_s - self._silent_since_s - USUAL_SILENCE_S) / 2, MOST_URGE)

    def state_fact(self, prompt: str, time_s: float, **words: str) -> str:
        """A line that a small model cannot be trusted to word, since it must be true."""
        line = fill(prompt, **words)
        self._silent_since_s = time_s + len(line) / CHARS_PER_S
        return line

    def remark(self, image: NDArray[np.uint8], time_s: float, rng: np.random.Generator) -> str:
        """A line about a picture, or nothing if it would repeat a recent one."""
        seen = describe(self._model, image)
        if any(seen == before for before, _ in self._said):
            cue = opening = f"The {ARTICLE.sub('', seen)}"
        else:
            cue, opening = fill("first_sight", seen=seen), f"{seen[:1].upper()}{seen[1:]}!"
        prompt = Prompt(image, fill("line", persona=self._persona), f'"{cue}')
        written = self._model.write(prompt, LINE_TOKENS, int(rng.integers(2**31)))
        line = _spoken(opening + _whole(written))
        if any(line == before for _, before in self._said):
            return ""
        self._said = [*self._said, [seen, line]][-REMEMBERED:]
        self._silent_since_s = time_s + len(line) / CHARS_PER_S
        return line


def describe(model: Model, image: NDArray[np.uint8]) -> str:
    """A few words that name what a picture shows."""
    named = model.write(Prompt(image, fill("name"), fill("name_opening")), NAME_TOKENS, None)
    return DANGLING.sub("", _spoken(re.split(r"[.,!?;:]", named.strip(" .,:"))[0]))


def _whole(written: str) -> str:
    """Up to the end of the sentence, or of the last clause if the tokens ran out."""
    if end := SENTENCE_END.search(written):
        return written[: end.end()]
    clause = written.rpartition(",")[0]
    return f"{clause}." if clause else f"{written.rstrip()}..."


def _spoken(text: str) -> str:
    return " ".join(re.sub(r'["“”*]', "", text).split())
