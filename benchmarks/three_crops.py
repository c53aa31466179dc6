"""The plain way to steer by crops, which decisions are timed against.

Three squares about the horizon go to the vision tower at 256 px, as one batch, in float32. Each
gives 16 tokens, and the score is the logit of " Yes" less that of " No".
"""

import numpy as np
import torch
import transformers
from PIL import Image


class ThreeCrops:
    def __init__(self, name: str) -> None:
        self._network = transformers.AutoModelForImageTextToText.from_pretrained(
            name, dtype=torch.float32
        )
        self._processor = transformers.AutoProcessor.from_pretrained(name)

    @torch.inference_mode()
    def choose(self, rgb: np.ndarray, thing: str) -> int:
        """0 for left, 1 for the middle and 2 for right."""
        body, processor, side = self._network.model, self._processor, rgb.shape[1] // 3
        band = rgb[(len(rgb) - side) // 2 :][:side]
        crops = [
            Image.fromarray(band[:, n * side :][:, :side]).resize((256, 256)) for n in range(3)
        ]
        pixels = torch.tensor(np.array(crops)).permute(0, 3, 1, 2) / 127.5 - 1
        features = body.connector(body.vision_model(pixel_values=pixels).last_hidden_state)
        content = [{"type": "image"}, {"type": "text", "text": f"Is there {thing} in this image?"}]
        chat = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        slot, fence = processor.image_token, processor.fake_image_token
        chat = chat.replace(slot, f"{fence}<global-img>{slot * features.shape[1]}{fence}")
        ids = torch.tensor([processor.tokenizer(chat).input_ids] * 3)
        vectors = body.get_input_embeddings()(ids)
        vectors[ids == body.image_token_id] = features.flatten(0, 1)
        hidden = body.text_model(inputs_embeds=vectors, use_cache=False).last_hidden_state
        (yes,), (no,) = processor.tokenizer([" Yes", " No"]).input_ids
        logits = self._network.lm_head(hidden[:, -1])
        return int((logits[:, yes] - logits[:, no]).argmax())
