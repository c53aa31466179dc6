"""The command that trains the terrain model."""

from enum import StrEnum
from pathlib import Path
from statistics import fmean
from typing import Annotated

from typer import Argument, Option

from hinterland.cli.display import console, progress
from hinterland.errors import InputError
from hinterland.models.terrain import SHIPPED_WEIGHTS
from hinterland.models.terrain.elevation import read_elevation
from hinterland.models.terrain.levels import LevelName
from hinterland.models.terrain.weights import read_weights

REPORT_STEPS = 100


class Levels(StrEnum):
    BOTH = "both"
    COARSE = "coarse"
    FINE = "fine"


def train(
    files: Annotated[list[Path], Argument(help="Elevation files: GeoTIFF, PNG or NumPy.")],
    out: Annotated[Path, Option(help="The new model, ending in .safetensors.")],
    steps: Annotated[int, Option(min=1, help="For each level.")] = 500,
    level: Annotated[Levels, Option(case_sensitive=False)] = Levels.BOTH,
    base: Annotated[Path | None, Option(help="A model to go on from; by default ours.")] = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Start from noise.")] = False,
    cell_m: Annotated[float | None, Option(help="For files that do not say.")] = None,
    range_m: Annotated[
        tuple[float, float] | None, Option(help="The heights of a picture's black and white.")
    ] = None,
    no_data: Annotated[float | None, Option(help="The value that marks gaps.")] = None,
    compiled: Annotated[bool, Option("--compile", help="Faster; needs a C++ compiler.")] = False,
) -> None:
    """Fine-tune or retrain the terrain model. The same command resumes it."""
    if out.suffix.lower() != ".safetensors":
        raise InputError(f"{out} must end in .safetensors.")
    if out.exists():
        raise InputError(f"{out} exists, and was left as it is. Choose another --out.")
    regions = [read_elevation(path, cell_m, range_m, no_data) for path in files]
    weights = read_weights(base or SHIPPED_WEIGHTS)
    from hinterland.models.terrain.retraining import Course, retrain  # imports torch

    levels: list[LevelName] = [name for name in ("fine", "coarse") if level in (name, Levels.BOTH)]
    losses: list[float] = []
    with progress("Training") as update:

        def on_step(name: LevelName, step: int, loss: float) -> None:
            update(levels.index(name) * steps + step, len(levels) * steps)
            losses.append(loss)
            if step % REPORT_STEPS == 0 or step == steps:
                console.print(f"{name} level, step {step}: loss {fmean(losses):.3f}")
                losses.clear()

        retrain(regions, Course(weights, levels, steps, from_scratch, compiled), out, on_step)
    console.print(f"Model: {out}\nName it in a scene as  world: {{terrain: {{model: {out}}}}}")
