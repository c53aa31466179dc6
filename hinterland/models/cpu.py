"""Layers that answer sooner on CPUs with instructions for bfloat16 or for 8-bit integers."""

from collections.abc import Callable
from typing import Any

import torch
import transformers
from scipy.linalg import hadamard

USUAL_TOKENS = 128  # oneDNN chooses a layout for this many rows; any number then works
BLOCK = 64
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
        self._weight, self._scales = (each.T for each in _rounded(linear.weight.data))
        self._bias = linear.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        rounded, scales = _rounded(rows)
        product = torch._int_mm(rounded, self._weight).float().mul_(scales).mul_(self._scales)
        return (product if self._bias is None else product.add_(self._bias)).view(
            *rows.shape[:-1], -1
        )


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    rotated = (rows.reshape(-1, BLOCK) @ ROTATION).view(-1, rows.shape[-1])
    scales = rotated.abs().amax(1, keepdim=True).clamp_(min=1e-12) / 127
    return rotated.div_(scales).round_().to(torch.int8), scales


def replace_linears(
    network: torch.nn.Module, replacement: Callable[[torch.nn.Linear], torch.nn.Module]
) -> None:
    for name, layer in network.named_children():
        if not isinstance(layer, torch.nn.Linear):
            replace_linears(layer, replacement)
        elif layer.in_features % BLOCK == 0:
            setattr(network, name, replacement(layer))


def _unmasked_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **unused: Any
) -> tuple[torch.Tensor, None]:
    return (((query * scaling) @ key.mT).softmax(-1) @ value).transpose(1, 2), None


def unfuse_attention(vision_tower: Any) -> None:
    """For a tower that sees unpadded pictures. Two products take half the fused kernel's time."""
    transformers.AttentionInterface.register("hinterland_unmasked", _unmasked_attention)
    vision_tower.set_attn_implementation("hinterland_unmasked")
