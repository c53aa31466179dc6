"""All that a mind may ask of a vision-language model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
SENTENCE_END = re.compile(r"\w[^.!?]*[.!?]+")


@dataclass(frozen=True)
class Prompt:
    """A (height, width, 3) picture and words about it. The answer continues from `opening`."""

    image: NDArray[np.uint8]
    text: str
    opening: str = ""
    close: bool = False  # worth the model's full detail; otherwise a cheaper glance will do


class UnusableAnswer(Exception):
    """The model answered, but with nothing that can be acted on."""


class Model(Protocol):
    def score(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, the log-probability that the answer goes on with each option."""
        ...

    def write(self, prompt: Prompt, max_tokens: int, seed: int | None) -> str:
        """What follows the opening, to the end of a sentence. With no seed, the likeliest words."""
        ...
