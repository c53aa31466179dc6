"""The mask-conditioned UNet and its noise schedule."""

import safetensors.torch
import torch
from diffusers import UNet2DModel

from hinterland.models.terrain.levels import COARSE, FINE, WINDOW, Level

SCHEDULE = {"beta_schedule": "squaredcos_cap_v2", "prediction_type": "v_prediction"}


def build_unet(level: Level) -> UNet2DModel:
    depth = len(level.widths)
    return UNet2DModel(
        sample_size=WINDOW,
        in_channels=level.in_channels,
        out_channels=1,
        block_out_channels=level.widths,
        down_block_types=("DownBlock2D",) * depth,
        up_block_types=("UpBlock2D",) * depth,
        layers_per_block=1,
        norm_num_groups=8,
        attention_head_dim=32,
    )


def load_unets(weights: bytes) -> torch.nn.ModuleDict:
    """Both levels, by name."""
    with torch.device("meta"):  # initialising would draw on the user's global random stream
        unets = torch.nn.ModuleDict({level.name: build_unet(level) for level in (COARSE, FINE)})
    tensors = {name: tensor.float() for name, tensor in safetensors.torch.load(weights).items()}
    for name, tensor in tensors.items():
        if tensor.ndim == 4:
            tensors[name] = tensor.contiguous(memory_format=torch.channels_last)
    unets.load_state_dict(tensors, assign=True)
    return unets


def predict_velocity(
    unet: torch.nn.Module, noisy: torch.Tensor, conditions: torch.Tensor, timesteps: torch.Tensor
) -> torch.Tensor:
    """Known cells enter clean, so what `noisy` holds there never matters."""
    given, known = conditions[:, :1], conditions[:, 1:2]
    inputs = torch.cat([given + noisy * (1 - known), conditions], dim=1)
    return unet(inputs, timesteps).sample
