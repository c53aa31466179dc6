"""From elevation grids to a file of weights for both levels."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from hinterland.errors import InputError
from hinterland.models.terrain.elevation import Elevation
from hinterland.models.terrain.examples import coarse_examples, fine_examples
from hinterland.models.terrain.levels import COARSE, FINE, LevelName
from hinterland.models.terrain.network import build_unet, load_unets
from hinterland.models.terrain.training import train_level

FRESH_RATE, TUNING_RATE = 2e-3, 1e-3
EXAMPLES = {FINE: fine_examples, COARSE: coarse_examples}
LEAST_CELLS = {FINE: 84, COARSE: 160}  # the side of the square of a file that one example needs

log = logging.getLogger("hinterland")


@dataclass(frozen=True)
class Course:
    base: bytes  # the weights to start from, and to keep for a level that is not trained
    levels: Sequence[LevelName]
    steps: int
    fresh: bool = False
    compiled: bool = False


def retrain(
    regions: Sequence[Elevation],
    course: Course,
    out: Path,
    on_step: Callable[[LevelName, int, float], None],
) -> None:
    """Checkpoints lie beside `out` until it is whole, and only the same course takes them up."""
    digest = hashlib.sha256(course.base + repr((course.steps, course.fresh)).encode())
    for region in regions:
        digest.update(region.heights_m.tobytes() + repr(region.cell_m).encode())
    folder = out.with_name(f"{out.stem}.checkpoints-{digest.hexdigest()[:8]}")
    unets, trained = load_unets(course.base), False
    for level in (level for level in EXAMPLES if level.name in course.levels):
        checkpoint = folder / f"{level.name}.pt"
        # A resumed course must not meet its first examples again.
        done = torch.load(checkpoint, weights_only=True)["step"] if checkpoint.exists() else 0
        examples = EXAMPLES[level](regions, np.random.default_rng(done))
        if (first := next(examples, None)) is None:
            side = LEAST_CELLS[level]
            lack = (
                f"No file has {side} x {side} cells without a gap, as the {level.name} level needs"
            )
            if course.fresh or not trained:
                raise InputError(f"{lack}.")
            log.warning("%s, so that level is left as it was.", lack)
            continue
        if course.fresh:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(0)
                unets[level.name] = build_unet(level)
        folder.mkdir(parents=True, exist_ok=True)
        averaged = train_level(
            level,
            unets[level.name],
            chain([first], examples),
            course.steps,
            FRESH_RATE if course.fresh else TUNING_RATE,
            checkpoint,
            course.compiled,
            partial(on_step, level.name),
        )
        unets[level.name].load_state_dict(averaged)
        trained = True
    tensors = {name: tensor.half().contiguous() for name, tensor in unets.state_dict().items()}
    (folder / out.name).write_bytes(safetensors.torch.save(tensors))
    (folder / out.name).replace(out)
    shutil.rmtree(folder)
