"""A model whose answers are written to the journal before use, and read from it on replay."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from hinterland.errors import ModelError, ReplayError, first_line
from hinterland.models.interface import Model, Prompt, UnusableAnswer
from hinterland.store.journal import Journal

MODEL_CALLS = ("score", "write")


def _described(prompt: Prompt) -> dict[str, Any]:
    """The picture can be drawn again from the run, so its hash is enough."""
    image = hashlib.sha256(prompt.image.tobytes()).hexdigest()[:16]
    return vars(prompt) | {"image": image}


class JournaledModel:
    def __init__(
        self,
        name: str,
        load: Callable[[str], Model],
        journal: Journal,
        agent: str,
        tick: Callable[[], int],
    ) -> None:
        self._name = name
        self._load = load
        self._journal = journal
        self._agent = agent
        self._tick = tick

    def score(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float]]:
        return self._ask(
            "score",
            {"prompts": [_described(prompt) for prompt in prompts], "options": list(options)},
            lambda model: model.score(prompts, options),
            lambda rows: all(math.isfinite(score) for row in rows for score in row),
        )

    def write(self, prompt: Prompt, max_tokens: int, seed: int | None) -> str:
        return self._ask(
            "write",
            {"prompts": [_described(prompt)], "max_tokens": max_tokens, "seed": seed},
            lambda model: model.write(prompt, max_tokens, seed),
            lambda text: any(map(str.isalpha, text)),
        )

    def _ask(
        self,
        kind: str,
        request: dict[str, Any],
        call: Callable[[Model], Any],
        usable: Callable[[Any], bool],
    ) -> Any:
        asked = (self._tick(), self._agent, kind, {"model": self._name, **request})
        if entry := self._journal.peek():
            if (entry.tick, entry.agent, entry.kind, entry.request) != asked:
                raise ReplayError(
                    f"At tick {asked[0]}, {self._agent} asks the model something other than "
                    f"entry {entry.id} of the journal."
                )
            self._journal.take()
            answer = entry.answer
        else:
            model = self._load(self._name)
            started = time.perf_counter()
            try:
                value = call(model)
            except Exception as error:
                raise ModelError(f"The model {self._name} failed: {first_line(error)}") from error
            answer = {"value": value, "valid": usable(value)}
            self._journal.append(*asked, answer, time.perf_counter() - started)
        if not answer["valid"]:
            raise UnusableAnswer(f"The model's answer to a {kind} call was unusable.")
        return answer["value"]
