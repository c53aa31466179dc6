"""Layers that answer sooner on x86 processors, in bfloat16 or in 8-bit integers."""

from collections.abc import Callable
from typing import Any

import torch
import transformers
from scipy.linalg import hadamard

USUAL_TOKENS = 128  # oneDNN chooses a layout for this many rows; any number then works
BLOCK = 64
MIDDLE = 128  # of an unsigned byte
ROTATION = torch.tensor(hadamard(BLOCK) / BLOCK**0.5, dtype=torch.float32)


class PackedLinear(torch.nn.Module):
    """Its weights are laid out once, and not again at every call.

    The operators are those to which `torch.compile` lowers a frozen layer, with no compiler.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, USUAL_TOKENS)
        self._bias = linear.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")


class Int8Linear(torch.nn.Module):
    """Multiplies in 8 bits, with a scale for each token and for each output.

    A few channels are far larger than the rest, and plain rounding would erase the small ones.
    Rotating inputs and weights alike spreads the large ones out, and leaves the product as it was.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        # Without VNNI, pairs of products are summed in 16 bits, which full weights would overflow.
        most = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63
        weight, scales = _scaled(linear.weight.data, most)
        self._weight = torch.ops.onednn.qlinear_prepack(weight.round_().to(torch.int8), None)
        self._scales, self._zeros = scales[:, 0], torch.zeros(len(scales), dtype=torch.long)
        self._offsets = -MIDDLE * weight.sum(1) * self._scales  # quicker than a zero point
        self._bias = linear.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        scaled, scales = _scaled(rows, 127)
        rounded = scaled.add_(MIDDLE + 0.5).to(torch.uint8)
        weight = self._weight, self._scales, self._zeros, self._offsets
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, *weight, 1.0, 0, torch.float32, "none", [], ""
        )
        if self._bias is None:
            product.mul_(scales)
        else:
            torch.addcmul(self._bias, product, scales, out=product)
        return product.view(*rows.shape[:-1], -1)


def _scaled(rows: torch.Tensor, most: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Rotated, and divided by the scales that bring each row within `most` of zero."""
    rotated = (rows.reshape(-1, BLOCK) @ ROTATION).view(-1, rows.shape[-1])
    scales = torch.maximum(rotated.amax(1, True), -rotated.amin(1, True)).clamp_(min=1e-12) / most
    return rotated.div_(scales), scales


def replace_linears(
    network: torch.nn.Module, replacement: Callable[[torch.nn.Linear], torch.nn.Module]
) -> None:
    for name, layer in network.named_children():
        if not isinstance(layer, torch.nn.Linear):
            replace_linears(layer, replacement)
        elif replacement is not Int8Linear or layer.in_features % BLOCK == 0:
            setattr(network, name, replacement(layer))


def quicken(network: Any) -> str | None:
    """With the best layers that this processor has. Says so if that changes its precision."""
    if network.device.type != "cpu":
        return None
    if network.dtype == torch.bfloat16:
        replace_linears(network, PackedLinear)
    elif torch.cpu.get_capabilities().get("avx2"):
        replace_linears(network, Int8Linear)
        return "cpu in int8"
    return None


def _unmasked_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **unused: Any
) -> tuple[torch.Tensor, None]:
    return (((query * scaling) @ key.mT).softmax(-1) @ value).transpose(1, 2), None


def unfuse_attention(vision_tower: Any) -> None:
    """For a tower that sees unpadded pictures. Two products take half the fused kernel's time."""
    transformers.AttentionInterface.register("hinterland_unmasked", _unmasked_attention)
    vision_tower.set_attn_implementation("hinterland_unmasked")
