"""A local language model, which cannot see."""

from collections.abc import Iterator, Sequence
from typing import Any

from hinterland.errors import ModelError
from hinterland.models.cpu import quicken
from hinterland.models.interface import Prompt
from hinterland.models.tree import TreeModel
from hinterland.models.vlm import LocalModel, Question, Scored

PLAIN = ("llama", "qwen2", "qwen3")  # whose layers take a tree's mask, and whose logits are bare


class TextModel(TreeModel):
    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__(network, tokenizer)
        self._text_model, self._is_plain = network.base_model, network.config.model_type in PLAIN
        if self._is_plain:
            self.device = quicken(network) or self.device

    def _content(self, prompt: Prompt) -> Any:
        if prompt.image is not None:
            raise ModelError(
                f"{self._network.name_or_path} is a text model, and cannot see. It can be an "
                "agent's talker, but its model must be an image-text-to-text one."
            )
        return self._plain(prompt.text)

    def _inputs(self, prompts: Sequence[Prompt]) -> Any:
        inputs = super()._inputs(prompts)
        return {key: inputs[key] for key in ("input_ids", "attention_mask")}

    def _score(self, questions: Sequence[Question]) -> Iterator[Scored]:
        return super()._score(questions) if self._is_plain else LocalModel._score(self, questions)
