"""Train one level of the terrain model. Running the same command again resumes it.

python training/train_terrain.py fine ELEVATION/*.npz --steps 20000 --out checkpoints
"""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from windows import Grid, Region, coarse_windows, fine_windows, random_mask

from hinterland.models.terrain.levels import COARSE, FINE, Level, baseline, conditioning
from hinterland.models.terrain.network import build_scheduler, build_unet, predict_velocity

BATCH = 16
LEARNING_RATE = 2e-3
WARM_UP_STEPS = 100


def batches(
    level: Level, regions: list[Region], rng: np.random.Generator
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    def example(heights: Grid, guide: Grid | None) -> np.ndarray:
        known = random_mask(rng)
        if guide is None:
            heights = heights - heights.mean()
        target = (heights - baseline(heights, known, guide)) / level.unit
        return np.concatenate([target[None], conditioning(level, heights, known, guide)])

    windows = (fine_windows if level is FINE else coarse_windows)(regions, rng)
    while True:
        batch = torch.tensor(np.stack([example(*w) for w in islice(windows, BATCH)])).float()
        yield batch[:, :1], batch[:, 1:]


def as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    """A 2-D view of a channels-last kernel, since Muon takes only matrices."""
    return tensor.permute(0, 2, 3, 1).view(len(tensor), -1)


def train(level: Level, files: list[Path], steps: int, out: Path, compiled: bool) -> None:
    torch.manual_seed(0)
    unet = build_unet(level).to(memory_format=torch.channels_last)
    average = AveragedModel(unet, multi_avg_fn=get_ema_multi_avg_fn(0.997))
    kernels = [p for p in unet.parameters() if p.ndim == 4 and min(p.shape[:2]) > 8]
    matrices = [as_matrix(p.detach()) for p in kernels]
    others = [p for p in unet.parameters() if not any(p is kernel for kernel in kernels)]
    muon = torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    parts = {"unet": unet, "average": average, "muon": muon, "adam": adam}

    checkpoint, done = out / f"{level.name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        torch.manual_seed(done)

    scheduler = build_scheduler()
    forward = torch.compile(unet) if compiled else unet
    bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    data = batches(level, [Region.load(path) for path in files], np.random.default_rng(done))
    losses, started = [], time.monotonic()
    for step, (clean, conditions) in zip(range(done + 1, steps + 1), data, strict=False):
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1.0, 2 * (1.005 - step / steps))
        # One draw from each sixteenth of the schedule, leaning to the low noise that sets drainage.
        timesteps = (((torch.arange(BATCH) + torch.rand(BATCH)) / BATCH) ** 1.3 * 999.9).long()
        noise = torch.randn_like(clean)
        with torch.autocast("cpu", enabled=bfloat16):
            noisy = scheduler.add_noise(clean, noise, timesteps)
            velocity = predict_velocity(forward, noisy, conditions, timesteps)
        unknown = 1 - conditions[:, 1:2]
        error = (velocity.float() - scheduler.get_velocity(clean, noise, timesteps)) ** 2
        loss = (error * unknown).sum() / unknown.sum()
        unet.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(unet.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = as_matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        average.update_parameters(unet)

        losses.append(loss.item())
        if step % 200 == 0 or step == steps:
            minutes = (time.monotonic() - started) / 60
            print(f"step {step}  loss {np.mean(losses):.4f}  {minutes:.1f} min", flush=True)
            losses.clear()
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", choices=["coarse", "fine"])
    parser.add_argument("files", type=Path, nargs="+", help=".npz with elevation_m and cell_m")
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--out", type=Path, default=Path("checkpoints"))
    parser.add_argument("--compile", action="store_true", help="faster; needs a C++ compiler")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    level = FINE if args.level == "fine" else COARSE
    train(level, args.files, args.steps, args.out, args.compile)


if __name__ == "__main__":
    main()
