"""Training one level of the terrain model, with a checkpoint from which it resumes."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import DDPMScheduler
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from hinterland.models.terrain.examples import Example
from hinterland.models.terrain.levels import Level, baseline, conditioning
from hinterland.models.terrain.network import SCHEDULE, predict_velocity

BATCH = 16
WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 100


def _batch(level: Level, examples: Iterator[Example]) -> tuple[torch.Tensor, torch.Tensor]:
    """Clean windows, and their conditions."""
    rows = []
    for each in islice(examples, BATCH):
        target = (each.heights - baseline(each.heights, each.known, each.guide)) / level.unit
        rows.append([target, *conditioning(level, each.heights, each.known, each.guide)])
    batch = torch.tensor(np.array(rows)).float()
    return batch[:, :1], batch[:, 1:]


def _loss(unet: Any, clean: torch.Tensor, conditions: torch.Tensor, step: int) -> torch.Tensor:
    scheduler, generator = DDPMScheduler(**SCHEDULE), torch.Generator().manual_seed(step)
    # One draw from each sixteenth of the schedule, leaning to the low noise that sets drainage.
    strata = (torch.arange(BATCH) + torch.rand(BATCH, generator=generator)) / BATCH
    timesteps = (strata**1.3 * 999.9).long()
    noise = torch.randn(clean.shape, generator=generator)
    with torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False)):
        noisy = scheduler.add_noise(clean, noise, timesteps)
        velocity = predict_velocity(unet, noisy, conditions, timesteps)
    unknown = 1 - conditions[:, 1:2]
    error = (velocity.float() - scheduler.get_velocity(clean, noise, timesteps)) ** 2
    return (error * unknown).sum() / unknown.sum()


def _as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    """A 2-D view of a channels-last kernel, since Muon takes only matrices."""
    return tensor.permute(0, 2, 3, 1).view(len(tensor), -1)


def train_level(
    level: Level,
    unet: Any,
    examples: Iterator[Example],
    steps: int,
    rate: float,
    checkpoint: Path,
    compiled: bool,
    on_step: Callable[[int, float], None],
) -> dict[str, torch.Tensor]:
    """Returns the moving average of the weights. `on_step` is told each step's number and loss."""
    unet.to(memory_format=torch.channels_last).train()
    decay = 1 - 1 / np.clip(steps / 10, 1, 333)
    average = AveragedModel(unet, multi_avg_fn=get_ema_multi_avg_fn(decay))
    kernels = [p for p in unet.parameters() if p.ndim == 4 and min(p.shape[:2]) > 8]
    matrices = [_as_matrix(p.detach()) for p in kernels]
    others = [p for p in unet.parameters() if not any(p is kernel for kernel in kernels)]
    muon = torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    parts = {"unet": unet, "average": average, "muon": muon, "adam": adam}

    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    forward = torch.compile(unet) if compiled else unet
    for step in range(done + 1, steps + 1):
        loss = _loss(forward, *_batch(level, examples), step)
        unet.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(unet.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        share = min(step / min(WARM_UP_STEPS, steps / 5), 1.0, 2 * (1.005 - step / steps))
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        average.update_parameters(unet)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        on_step(step, loss.item())
    return average.module.state_dict()
