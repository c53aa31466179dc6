import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy import ndimage
from typer.testing import CliRunner

import hinterland as hl
from hinterland.cli.main import app
from hinterland.models.terrain import SHIPPED_WEIGHTS, training
from hinterland.models.terrain.elevation import Elevation
from hinterland.models.terrain.examples import breach
from hinterland.models.terrain.retraining import Course, retrain


def hills(size):
    return ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(size, size)), 4) * 1500


def changed_levels(path):
    new, old = load_file(path), load_file(SHIPPED_WEIGHTS)
    return {name.split(".")[0] for name in old if (new[name] != old[name]).any()}


def test_breached_land_has_no_hollow():
    cross = ndimage.generate_binary_structure(2, 1)
    cross[1, 1] = False

    def hollows(heights):
        return (heights <= ndimage.minimum_filter(heights, footprint=cross))[1:-1, 1:-1].sum()

    assert hollows(hills(64)) > 0 == hollows(breach(hills(64), 0.02)[0])


def test_one_command_tunes_the_model_and_a_scene_can_name_the_result(tmp_path):
    np.save(tmp_path / "hills.npy", hills(170))
    out = tmp_path / "mine.safetensors"
    words = ["train", tmp_path / "hills.npy", "--cell-m", 30, "--steps", 1, "--out", out]
    CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert changed_levels(out) == {"coarse", "fine"}
    assert {path.name for path in tmp_path.iterdir()} == {"hills.npy", out.name}
    heights = []
    for terrain in ("diffusion", {"model": str(out)}):
        with hl.Simulation({"seed": 3, "world": {"terrain": terrain}}) as sim:
            heights.append(sim.world.layout.coarse.cells(-40, -40, 2).tolist())
    assert heights[0] != heights[1]
    with pytest.raises(hl.HinterlandError, match="exists, and was left"):
        CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_training_resumes_and_leaves_a_level_that_the_files_are_too_small_for(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(training, "CHECKPOINT_STEPS", 1)
    course, out = Course(SHIPPED_WEIGHTS.read_bytes(), ["fine", "coarse"], 2), tmp_path / "m"
    steps = []

    def interrupt_once(level, step, loss):
        steps.append((level, step))
        if len(steps) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        retrain([Elevation(hills(84), 30)], course, out, interrupt_once)
    retrain([Elevation(hills(84), 30)], course, out, interrupt_once)
    assert steps == [("fine", 1), ("fine", 2)] and changed_levels(out) == {"fine"}
    assert "160 x 160 cells" in caplog.text
    with pytest.raises(hl.HinterlandError, match="84 x 84 cells"):
        retrain([Elevation(hills(40), 30)], course, out, interrupt_once)
