"""The fast path for SmolVLM and its kin.

Their processor would enlarge every picture and cut it into as many as 17 tiles. Here a picture
goes straight to the vision tower, once, and all the questions of a call share one forward pass.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageFilter

from hinterland.models.cpu import Int8Linear, PackedLinear, replace_linears, unfuse_attention
from hinterland.models.interface import Prompt
from hinterland.models.vlm import Ending, LocalModel

TILE_PX = 512  # what the model was trained on
GLANCE_PX = TILE_PX // 2  # a quarter of the work; any smaller and its answers fall to chance
BLUR = 0.55  # of a source pixel: the jagged edges of an enlarged crop mislead the model


class SmolModel(LocalModel):
    def __init__(self, network: Any, processor: Any) -> None:
        super().__init__(network, processor)
        self._body = network.model
        on_cpu = network.device.type == "cpu"
        if on_cpu and network.dtype == torch.bfloat16:
            replace_linears(network, PackedLinear)
            unfuse_attention(self._body.vision_model)
        elif on_cpu and torch.cpu.get_capabilities().get("avx512_vnni"):
            replace_linears(self._body.vision_model, Int8Linear)
            replace_linears(self._body.text_model, Int8Linear)
            self.device = "cpu in int8"
        self._features = lru_cache(8)(self._encode)

    def _inputs(self, prompt: Prompt) -> Any:
        ids, embedded = self._embed(prompt)
        return {
            "input_ids": ids[None],
            "inputs_embeds": embedded[None],
            "attention_mask": torch.ones_like(ids[None]),
        }

    def _endings(self, prompts: Sequence[Prompt], lengths: Sequence[int]) -> Iterator[Ending]:
        """The prompts form a tree of tokens, so that what they begin with is computed once."""
        embedded = [self._embed(prompt) for prompt in prompts]
        nodes: dict[tuple[int, ...], int] = {}  # by picture, parent and token
        rows, positions, paths = [], [], []
        for prompt, (ids, vectors) in zip(prompts, embedded, strict=True):
            path: list[int] = []
            for position, token in enumerate(ids[:-1].tolist()):
                key = (id(prompt.image), prompt.close, path[-1] if path else -1, token)
                if key not in nodes:
                    nodes[key] = len(nodes)
                    rows.append(vectors[position])
                    positions.append(position)
                path.append(nodes[key])
            paths.append(path)

        sees = np.zeros((len(nodes), len(nodes)), bool)
        for path in paths:
            sees[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
        hidden = self._body.text_model(
            inputs_embeds=torch.stack(rows)[None],
            attention_mask=torch.tensor(sees, device=self._body.device)[None, None],
            position_ids=torch.tensor([positions], device=self._body.device),
            use_cache=False,
        ).last_hidden_state[0]
        ends = [node for path, n in zip(paths, lengths, strict=True) for node in path[-n:]]
        logits = self._network.lm_head(hidden[ends]).split(list(lengths))
        for each, (ids, _) in zip(logits, embedded, strict=True):
            yield each, ids[-len(each) :]

    def _embed(self, prompt: Prompt) -> tuple[torch.Tensor, torch.Tensor]:
        """(n,) token ids, and their (n, width) vectors with the picture's in place."""
        side_px = TILE_PX if prompt.close else GLANCE_PX
        features = self._features(prompt.image.tobytes(), prompt.image.shape[1::-1], side_px)
        slot, fence = self._processor.image_token, self._processor.fake_image_token
        chat = self._chat(prompt).replace(slot, f"{fence}<global-img>{slot * len(features)}{fence}")
        ids = torch.tensor(self._tokenizer(chat).input_ids, device=self._body.device)
        vectors = self._body.get_input_embeddings()(ids)
        vectors[ids == self._body.image_token_id] = features
        return ids, vectors

    def _encode(self, rgb: bytes, size: tuple[int, int], side_px: int) -> torch.Tensor:
        image = Image.frombytes("RGB", size, rgb).resize((side_px, side_px))
        image = image.filter(ImageFilter.GaussianBlur(BLUR * side_px / max(size)))
        pixels = torch.tensor(np.asarray(image)).permute(2, 0, 1)[None] / 127.5 - 1
        seen = self._body.vision_model(pixel_values=pixels.to(self._body.device, self._body.dtype))
        # Repeating each patch gives the language model the grid that it knows from a whole tile.
        side, repeats = round(seen.last_hidden_state.shape[1] ** 0.5), TILE_PX // side_px
        grid = seen.last_hidden_state.unflatten(1, (side, side))
        grid = grid.repeat_interleave(repeats, 1).repeat_interleave(repeats, 2)
        return self._body.connector(grid.flatten(1, 2))[0]
