"""Linear layers whose weights are laid out once for the CPU, and not again at every call."""

import torch

USUAL_TOKENS = 128  # oneDNN chooses a layout for this many rows; any number then works


class PackedLinear(torch.nn.Module):
    """The operators are those to which `torch.compile` lowers a frozen layer, with no compiler."""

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
