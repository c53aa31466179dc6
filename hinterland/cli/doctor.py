"""Tries each thing that a run needs, for real."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import av
import numpy as np
from PIL import features

from hinterland.agents.actions import Outcome, Walk
from hinterland.errors import HinterlandError, first_line
from hinterland.models.interface import DEFAULT_MODEL
from hinterland.perception.cpu import rasteriser
from hinterland.perception.graphics import NOT_BUILT, Graphics
from hinterland.runs.simulation import Simulation

REINSTALL = "python -m pip install --force-reinstall"
FACING_A_WALL = {
    "world": {"terrain": "flat", "scatter": False},
    "objects": [{"name": "wall", "box_m": [20, 0.2, 10], "at": [0, 2.1]}],
    "agents": [{"name": "probe", "mind": "external"}],
}


@dataclass(frozen=True)
class Finding:
    part: str
    works: bool
    detail: str


def _graphics(renderer: str) -> str:
    with Simulation(FACING_A_WALL, renderer=renderer) as sim:
        if abs(sim.observe("probe").depth[100, 100] - 2) > 0.01:
            raise RuntimeError("a wall 2 m away is drawn at another depth")
    with closing(Graphics(renderer).open()) as opened:
        return opened.device


def _sensors() -> str:
    if not rasteriser():
        return f"the quick CPU rasteriser was not built. {NOT_BUILT}"
    return _graphics("auto")


def _physics() -> str:
    with Simulation(FACING_A_WALL) as sim:
        if sim.step({"probe": Walk(5)})["probe"] != Outcome.BLOCKED:
            raise RuntimeError("a body walked through a wall")
    return "pybullet stops a body at a wall"


def _terrain() -> str:
    with Simulation({}) as sim:
        if not np.ptp(sim.world.heights([0, 20, 40], [0, 20, 40])) > 0:
            raise RuntimeError("the land came out level")
    return "the diffusion model makes land"


def _video() -> str:
    with av.open(io.BytesIO(), "w", format="mp4") as container:
        stream = container.add_stream("libx264", 24)
        stream.encode(av.VideoFrame(stream.width, stream.height, "yuv420p"))
    if not features.check("raqm"):
        return "H.264 encodes; captions in Arabic, Hebrew and Indic scripts need libfribidi"
    return "H.264 encodes"


def _model() -> str:
    from huggingface_hub import try_to_load_from_cache

    from hinterland.models.loading import best_device

    cached = isinstance(try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors"), str)
    state = "is downloaded" if cached else "is not downloaded yet; the first run fetches 1 GB"
    return f"{DEFAULT_MODEL} {state}; it will run on {best_device()[0]}"


CHECKS: dict[str, tuple[Callable[[], str], str]] = {
    "graphics": (partial(_graphics, "opengl"), "Update the graphics driver."),
    "sensors": (_sensors, NOT_BUILT),
    "physics": (_physics, f"Run: {REINSTALL} pybullet"),
    "terrain": (_terrain, f"Run: {REINSTALL} torch diffusers"),
    "video": (_video, f"Run: {REINSTALL} av"),
    "model": (_model, f"Run: {REINSTALL} torch transformers"),
}


def examine() -> Iterator[Finding]:
    for part, (check, cure) in CHECKS.items():
        try:
            yield Finding(part, True, check())
        except HinterlandError as error:
            yield Finding(part, False, str(error))
        except Exception as error:  # whatever is broken is the finding
            yield Finding(part, False, f"{first_line(error)}. {cure}")
