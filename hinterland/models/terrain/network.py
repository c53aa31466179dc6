"""The mask-conditioned UNet and its noise schedule."""

import torch
from diffusers import DDIMScheduler, UNet2DModel

from hinterland.models.terrain.levels import WINDOW, Level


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


def build_scheduler() -> DDIMScheduler:
    return DDIMScheduler(
        beta_schedule="squaredcos_cap_v2",
        prediction_type="v_prediction",
        timestep_spacing="trailing",
        clip_sample=False,
    )


def predict_velocity(
    unet: torch.nn.Module, noisy: torch.Tensor, conditions: torch.Tensor, timesteps: torch.Tensor
) -> torch.Tensor:
    """Known cells enter clean, so what `noisy` holds there never matters."""
    given, known = conditions[:, :1], conditions[:, 1:2]
    inputs = torch.cat([given + noisy * (1 - known), conditions], dim=1)
    return unet(inputs, timesteps).sample
