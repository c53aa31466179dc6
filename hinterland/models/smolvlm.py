"""The fast path for SmolVLM and its kin.

Their processor would enlarge every picture and cut it into as many as 17 tiles. Here a picture
goes straight to the vision tower, once, and all the questions of a call share one forward pass.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageFilter

from hinterland.models.cpu import quicken, unfuse_attention
from hinterland.models.interface import Prompt
from hinterland.models.tree import TreeModel

TILE_PX = 512  # what the model was trained on
GLANCE_PX = TILE_PX // 2  # a quarter of the work; any smaller and its answers fall to chance
BLUR = 0.55  # of a source pixel: the jagged edges of an enlarged crop mislead the model


class SmolModel(TreeModel):
    def __init__(self, network: Any, processor: Any) -> None:
        super().__init__(network, processor)
        self._body, self._text_model = network.model, network.model.text_model
        self.device = quicken(network) or self.device
        if network.device.type == "cpu" and network.dtype == torch.bfloat16:
            unfuse_attention(self._body.vision_model)
        self._features = lru_cache(64)(self._encode)

    def _embed(self, prompt: Prompt) -> tuple[torch.Tensor, torch.Tensor]:
        if prompt.image is None:
            return super()._embed(prompt)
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
