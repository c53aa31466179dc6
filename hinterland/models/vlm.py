"""A local transformers model behind the model interface."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from hinterland.errors import ModelError, first_line
from hinterland.models.interface import Prompt

GLANCE_PX = 256  # smaller crops lose the model's accuracy; larger ones cost four times as much
STUDY_PX = 512

Ending = tuple[torch.Tensor, torch.Tensor]  # the logits for a prompt's last tokens, and the tokens


def best_device() -> tuple[str, torch.dtype]:
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    # Without the instructions for it, bfloat16 is emulated and far slower than float32.
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if native else torch.float32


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
            before, after = self._tokenizer([self._chat(prompt), self._chat(answered[-1])]).input_ids
            lengths.append(max(1, len(after) - len(before)))
        totals = [
            logits.float().log_softmax(-1).gather(1, tokens[:, None]).sum()
            for logits, tokens in self._endings(answered, lengths)
        ]
        return torch.stack(totals).view(len(prompts), len(options)).tolist()

    @torch.inference_mode()
    def write(self, prompt: Prompt, max_tokens: int, seed: int) -> str:
        inputs = self._inputs(prompt)
        rng = np.random.default_rng(seed)

        def sample(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            # Greedy choice over Gumbel noise is sampling, with no use of torch's global stream.
            top = logits.topk(12)
            noise = torch.tensor(rng.gumbel(size=top.values.shape), dtype=logits.dtype)
            noisy = top.values / 0.5 + noise.to(logits.device)
            return torch.full_like(logits, -torch.inf).scatter(1, top.indices, noisy)

        tokens = self._network.generate(
            **inputs, max_new_tokens=max_tokens, do_sample=False, logits_processor=[sample]
        )
        written = tokens[0, inputs["input_ids"].shape[1] :]
        return self._tokenizer.decode(written, skip_special_tokens=True)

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


class SmolModel(LocalModel):
    """SmolVLM and its kin, with pictures sent straight to the vision tower.

    Their processor would enlarge every picture and cut it into as many as 17 tiles.
    """

    def _inputs(self, prompt: Prompt) -> Any:
        return self._batch([prompt], STUDY_PX)

    def _endings(self, prompts: Sequence[Prompt], lengths: Sequence[int]) -> Iterator[Ending]:
        inputs = self._batch(prompts, GLANCE_PX)
        text_model = self._network.model.text_model
        hidden = text_model(inputs_embeds=inputs["inputs_embeds"], use_cache=False)[0]
        for row, end in enumerate(inputs["attention_mask"].sum(1).tolist()):
            start = end - lengths[row]
            logits = self._network.lm_head(hidden[row, start - 1 : end - 1])
            yield logits, inputs["input_ids"][row, start:end]

    def _batch(self, prompts: Sequence[Prompt], size_px: int) -> Any:
        """Embedded prompts, padded on the right. A picture in several prompts is seen once."""
        body = self._network.model
        images = {id(prompt.image): prompt.image for prompt in prompts}
        pixels = np.stack(
            [
                Image.fromarray(image).resize((size_px, size_px), Image.Resampling.BICUBIC)
                for image in images.values()
            ]
        )
        scaled = torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1
        seen = body.vision_model(pixel_values=scaled.to(body.device, body.dtype))
        features = body.connector(seen.last_hidden_state)

        slot, fence = self._processor.image_token, self._processor.fake_image_token
        picture = f"{fence}<global-img>{slot * features.shape[1]}{fence}"
        inputs = self._tokenizer(
            [self._chat(prompt).replace(slot, picture) for prompt in prompts],
            padding=True,
            padding_side="right",
            return_tensors="pt",
        ).to(body.device)
        embedded = body.get_input_embeddings()(inputs["input_ids"])
        order = [list(images).index(id(prompt.image)) for prompt in prompts]
        embedded[inputs["input_ids"] == body.image_token_id] = features[order].flatten(0, 1)
        return {**inputs, "inputs_embeds": embedded}


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The network and processor of a Hugging Face id or a folder. No code of theirs is run."""
    device, dtype = best_device()
    transformers.logging.set_verbosity_error()
    try:
        network = transformers.AutoModelForImageTextToText.from_pretrained(
            name, dtype=dtype, device_map=device, use_safetensors=True, trust_remote_code=False
        )
        processor = transformers.AutoProcessor.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub, the network, the disk and each architecture have their own
        raise ModelError(
            f"Cannot load the model {name}: {first_line(error)}\n"
            "It must be an image-text-to-text model with safetensors weights, in a folder or on "
            "Hugging Face. Check its name and the connection."
        ) from error
    return network, processor


@lru_cache(4)
def load_model(name: str) -> LocalModel:
    network, processor = load_pretrained(name)
    config = network.config
    small = config.model_type in ("idefics3", "smolvlm") and (
        config.vision_config.image_size == STUDY_PX
    )
    return (SmolModel if small else LocalModel)(network, processor)
