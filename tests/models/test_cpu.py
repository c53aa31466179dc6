import pytest
import torch

from hinterland.models.cpu import PackedLinear, pack_linears


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize("rows", [1, 300])
@torch.inference_mode()
def test_packed_layers_compute_what_they_did(rows):
    inner = torch.nn.Sequential(torch.nn.Linear(40, 24, bias=False))
    network, given = torch.nn.Sequential(torch.nn.Linear(16, 40), inner), torch.randn(1, rows, 16)
    before = network(given)
    pack_linears(network)
    assert isinstance(inner[0], PackedLinear)
    torch.testing.assert_close(network(given), before)
