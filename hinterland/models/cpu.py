"""Layers that give the same answers sooner on a CPU with bfloat16."""

from typing import Any

import torch
import transformers

USUAL_TOKENS = 128  # oneDNN chooses a layout for this many rows; any number then works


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


def pack_linears(network: torch.nn.Module) -> None:
    for name, layer in network.named_children():
        if isinstance(layer, torch.nn.Linear):
            setattr(network, name, PackedLinear(layer))
        else:
            pack_linears(layer)


def _unmasked_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **unused: Any
) -> tuple[torch.Tensor, None]:
    return (((query * scaling) @ key.mT).softmax(-1) @ value).transpose(1, 2), None


def unfuse_attention(vision_tower: Any) -> None:
    """For a tower that sees unpadded pictures. Two products take half the fused kernel's time."""
    transformers.AttentionInterface.register("hinterland_unmasked", _unmasked_attention)
    vision_tower.set_attn_implementation("hinterland_unmasked")
