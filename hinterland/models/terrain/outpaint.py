"""Sampling one window of terrain."""

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from hinterland.models.terrain.levels import COARSE, FINE, WINDOW, Level, baseline, conditioning
from hinterland.models.terrain.network import build_scheduler, build_unet, predict_velocity


class TerrainModel:
    """Both levels, on the CPU in float32, so that land does not depend on the graphics card."""

    def __init__(self, weights: bytes) -> None:
        with torch.device("meta"):  # initialising would draw on the user's global random stream
            self._unets = torch.nn.ModuleDict({lv.name: build_unet(lv) for lv in (COARSE, FINE)})
        tensors = {name: t.float() for name, t in safetensors.torch.load(weights).items()}
        self._unets.load_state_dict(tensors, assign=True)
        self._unets.eval()

    @torch.inference_mode()
    def outpaint(
        self,
        level: Level,
        heights: NDArray[np.floating],
        guide: NDArray[np.floating] | None,
        rng: np.random.Generator,
    ) -> NDArray[np.float32]:
        """Fill the NaN cells of a (WINDOW, WINDOW) grid, and keep the others exactly.

        Windows are sampled singly, since a batch would change the last bits.
        """
        known = ~np.isnan(heights)
        conditions = torch.from_numpy(conditioning(level, heights, known, guide))[None]
        sample = torch.from_numpy(rng.standard_normal((1, 1, WINDOW, WINDOW), np.float32))
        scheduler = build_scheduler()
        scheduler.set_timesteps(level.steps)
        for timestep in scheduler.timesteps:
            velocity = predict_velocity(self._unets[level.name], sample, conditions, timestep)
            sample = scheduler.step(velocity, timestep, sample).prev_sample
        made = sample[0, 0].numpy() * level.unit + baseline(heights, known, guide)
        return np.where(known, heights, made).astype(np.float32)
