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
from torch.nn.utils.rnn import pad_sequence

from hinterland.models.cpu import Int8Linear, PackedLinear, replace_linears, unfuse_attention
from hinterland.models.interface import Prompt
from hinterland.models.vlm import LocalModel, Question, Scored

TILE_PX = 512  # what the model was trained on
GLANCE_PX = TILE_PX // 2  # a quarter of the work; any smaller and its answers fall to chance
MOST_NODES = 1024  # tokens in a pass: attention costs their square
BLUR = 0.55  # of a source pixel: the jagged edges of an enlarged crop mislead the model


class _Tree:
    """Tokens, each with its parent. Those that prompts begin with alike are held once."""

    def __init__(self) -> None:
        self.rows: list[torch.Tensor] = []
        self.parents: list[int] = []
        # For each: every option's last nodes with the tokens that follow, and the prompt's length.
        self.questions: list[tuple[list[tuple[list[int], list[int]]], int]] = []
        self._nodes: dict[tuple[Any, ...], int] = {}

    def grow(self, picture: Any, stem: list[int], ids: list[int], vectors: Any) -> list[int]:
        """The nodes of a path that goes on from a stem."""
        path = list(stem)
        for position, token in enumerate(ids):
            parent = path[-1] if path else -1
            path.append(self._nodes.setdefault((picture, parent, token), len(self.rows)))
            if path[-1] == len(self.rows):
                self.rows.append(vectors[position])
                self.parents.append(parent)
        return path


class SmolModel(LocalModel):
    written_at_once = 8

    def __init__(self, network: Any, processor: Any) -> None:
        super().__init__(network, processor)
        self._body = network.model
        on_cpu = network.device.type == "cpu"
        if on_cpu and network.dtype == torch.bfloat16:
            replace_linears(network, PackedLinear)
            unfuse_attention(self._body.vision_model)
        elif on_cpu and torch.cpu.get_capabilities().get("avx2"):
            replace_linears(network, Int8Linear)
            self.device = "cpu in int8"
        self._features = lru_cache(64)(self._encode)

    def _inputs(self, prompts: Sequence[Prompt]) -> Any:
        ids, vectors = zip(*map(self._embed, prompts), strict=True)
        rows = {
            "input_ids": ids,
            "inputs_embeds": vectors,
            "attention_mask": list(map(torch.ones_like, ids)),
        }
        return {
            key: pad_sequence(list(each), True, padding_side="left") for key, each in rows.items()
        }

    def _score(self, questions: Sequence[Question]) -> Iterator[Scored]:
        """The prompts form a tree of tokens, so that what they begin with is computed once."""
        tree, table = _Tree(), self._body.get_input_embeddings()
        for prompt, options in questions:
            if len(tree.rows) > MOST_NODES:
                yield from self._read(tree)
                tree = _Tree()
            (ids, vectors), picture = self._embed(prompt), (id(prompt.image), prompt.close)
            stem, endings = tree.grow(picture, [], ids.tolist(), vectors), []
            for tokens in self._option_ids(prompt, options):
                path = tree.grow(picture, stem, tokens[:-1], table.weight[tokens[:-1]])
                endings.append((path[-len(tokens) :], tokens))
            tree.questions.append((endings, len(ids)))
        if questions:
            yield from self._read(tree)

    def _read(self, tree: _Tree) -> Iterator[Scored]:
        sees = np.zeros((len(tree.rows),) * 2, bool)
        for node, parent in enumerate(tree.parents):
            if parent >= 0:
                sees[node] = sees[parent]
            sees[node, node] = True
        mask = torch.tensor(sees, device=self._body.device)
        hidden = self._body.text_model(
            inputs_embeds=torch.stack(tree.rows)[None],
            attention_mask=mask[None, None],
            position_ids=mask.sum(1)[None] - 1,
            use_cache=False,
        ).last_hidden_state[0]
        ends = sorted({n for endings, _ in tree.questions for nodes, _ in endings for n in nodes})
        chances = self._network.lm_head(hidden[ends]).float().log_softmax(-1).cpu().numpy()
        for endings, length in tree.questions:
            totals = (chances[np.searchsorted(ends, nodes), ids].sum() for nodes, ids in endings)
            yield list(map(float, totals)), length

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
