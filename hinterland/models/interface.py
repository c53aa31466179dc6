"""All that a mind may ask of a vision-language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"


@dataclass(frozen=True)
class Prompt:
    """A (height, width, 3) picture and words about it. The answer continues from `opening`."""

    image: NDArray[np.uint8]
    text: str
    opening: str = ""


class UnusableAnswer(Exception):
    """The model answered, but with nothing that can be acted on."""


class Model(Protocol):
    def score(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, the log-probability that the answer goes on with each option."""
        ...

    def write(self, prompt: Prompt, max_tokens: int, seed: int) -> str:
        """Sampled text that follows the prompt's opening."""
        ...
