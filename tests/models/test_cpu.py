import pytest
import torch

from hinterland.models.cpu import Int8Linear, PackedLinear, replace_linears


def network_and_input(rows):
    torch.manual_seed(0)
    inner = torch.nn.Sequential(torch.nn.Linear(192, 24, bias=False))
    return torch.nn.Sequential(torch.nn.Linear(128, 192), inner), torch.randn(1, rows, 128)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize("rows", [1, 300])
@torch.inference_mode()
def test_packed_layers_compute_what_they_did(rows):
    network, given = network_and_input(rows)
    before = network(given)
    replace_linears(network, PackedLinear)
    assert isinstance(network[1][0], PackedLinear)
    torch.testing.assert_close(network(given), before)


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="it is for x86")
@pytest.mark.parametrize("rows", [1, 300])
@torch.inference_mode()
def test_int8_layers_keep_small_channels_beside_a_large_one(rows):
    network, given = network_and_input(rows)
    given[..., 0], network[0].weight[:, 0] = 50, 0  # unrotated, this gives an error of 12%
    before = network(given)
    replace_linears(network, Int8Linear)
    assert isinstance(network[1][0], Int8Linear)
    assert (network(given) - before).norm() < 0.08 * before.norm()
