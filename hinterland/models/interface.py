"""All that a mind may ask of a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
DEFAULT_TALKER = "HuggingFaceTB/SmolLM2-360M-Instruct"
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_EMBEDDER = "facebook/dinov2-small"
SENTENCE_END = re.compile(r"\w[^.!?]*[.!?]+")

Form = TypeVar("Form", bound=BaseModel)


@dataclass(frozen=True)
class Prompt:
    """A (height, width, 3) picture or None, and words. The answer continues from `opening`."""

    image: NDArray[np.uint8] | None
    text: str
    opening: str = ""
    close: bool = False  # worth the model's full detail; otherwise a cheaper glance will do


class UnusableAnswer(Exception):
    """The model answered, but with nothing that can be acted on."""


class Model(Protocol):
    def score(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, the log-probability that the answer goes on with each option."""
        ...

    def write(self, prompt: Prompt, max_tokens: int = 40, seed: int | None = None) -> str:
        """What follows the opening, to the end of a sentence. With no seed, the likeliest words."""
        ...

    def fill(self, prompt: Prompt, form: type[Form], seed: int | None = None) -> Form:
        """An answer in a flat schema, whose fields are text or `Literal` choices."""
        ...


class Talker(Model, Protocol):
    def meanings(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width) unit vectors, of which like ones lie close."""
        ...
