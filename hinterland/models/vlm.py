"""A local transformers model behind the model interface."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import torch
from PIL import Image

from hinterland.models.interface import SENTENCE_END, Prompt

TOP_K = 12
TEMPERATURE = 0.5

Ending = tuple[torch.Tensor, torch.Tensor]  # the logits for a prompt's last tokens, and the tokens


class LocalModel:
    """Any image-text-to-text model, through its own processor."""

    def __init__(self, network: Any, processor: Any) -> None:
        self.device = f"{network.device.type} in {str(network.dtype).removeprefix('torch.')}"
        self._network = network
        self._processor = processor
        self._tokenizer = processor.tokenizer
        self._control = re.compile("|".join(map(re.escape, self._tokenizer.added_tokens_encoder)))

    @torch.inference_mode()
    def score(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[list[float]]:
        answered, lengths = [], []
        for prompt, option in product(prompts, options):
            answered.append(replace(prompt, opening=f"{prompt.opening} {option}".strip()))
            before, after = self._tokenizer(
                [self._chat(prompt), self._chat(answered[-1])]
            ).input_ids
            lengths.append(max(1, len(after) - len(before)))
        totals = [
            logits.float().log_softmax(-1).gather(1, tokens[:, None]).sum()
            for logits, tokens in self._endings(answered, lengths)
        ]
        return torch.stack(totals).view(len(prompts), len(options)).tolist()

    @torch.inference_mode()
    def write(self, prompt: Prompt, max_tokens: int, seed: int | None) -> str:
        inputs = self._inputs(prompt)
        rng = np.random.default_rng(seed or 0)

        def sample(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            # Greedy choice over Gumbel noise is sampling, with no use of torch's global stream.
            top = logits.topk(1 if seed is None else TOP_K)
            noise = torch.tensor(rng.gumbel(size=top.values.shape), dtype=logits.dtype)
            noisy = top.values / TEMPERATURE + noise.to(logits.device)
            return torch.full_like(logits, -torch.inf).scatter(1, top.indices, noisy)

        def text(tokens: torch.Tensor) -> str:
            written = tokens[0, inputs["input_ids"].shape[1] :]
            return self._tokenizer.decode(written, skip_special_tokens=True)

        return text(
            self._network.generate(
                **inputs,
                max_new_tokens=max_tokens,
                do_sample=False,
                no_repeat_ngram_size=3,  # small models loop, and echo their prompts
                logits_processor=[sample],
                stopping_criteria=[lambda tokens, _: bool(SENTENCE_END.search(text(tokens)))],
            )
        )

    def _plain(self, text: str) -> str:
        """Text in which nothing spells one of the model's control tokens."""
        while (cleaned := self._control.sub(lambda token: token[0][1:-1], text)) != text:
            text = cleaned
        return text

    def _chat(self, prompt: Prompt) -> str:
        content = [{"type": "image"}, {"type": "text", "text": self._plain(prompt.text)}]
        messages = [{"role": "user", "content": content}]
        chat = self._processor.apply_chat_template(messages, add_generation_prompt=True)
        gap = " " if prompt.opening and not chat[-1].isspace() else ""
        return chat + gap + self._plain(prompt.opening)

    def _inputs(self, prompt: Prompt) -> Any:
        inputs = self._processor(
            text=self._chat(prompt), images=[Image.fromarray(prompt.image)], return_tensors="pt"
        )
        return inputs.to(self._network.device, self._network.dtype)

    def _endings(self, prompts: Sequence[Prompt], lengths: Sequence[int]) -> Iterator[Ending]:
        for prompt, length in zip(prompts, lengths, strict=True):
            inputs = self._inputs(prompt)
            logits = self._network(**inputs).logits
            yield logits[0, -length - 1 : -1], inputs["input_ids"][0, -length:]
