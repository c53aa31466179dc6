import hashlib
import json
import pickle
import sys

import pytest
from mock_server import MockServer
from support import flat

from hinterland.cli.main import main
from hinterland.models.terrain.outpaint import TerrainModel

OUTPAINT = TerrainModel.outpaint
WINDOWS = {}


def remembered(model, level, heights, guide, rng):
    weights = next(model._unets[level.name].parameters()).detach().numpy().tobytes()
    asked = (weights, heights.tobytes(), guide is None or guide.tobytes(), rng.bit_generator.state)
    key = hashlib.sha256(pickle.dumps(asked)).digest()
    if key not in WINDOWS:
        WINDOWS[key] = OUTPAINT(model, level, heights, guide, rng)
    return WINDOWS[key]


@pytest.fixture(scope="session", autouse=True)
def sample_each_window_once():
    """Tests share the real model's answers to identical requests, which saves minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TerrainModel, "outpaint", remembered)
        yield


@pytest.fixture
def sample_afresh(monkeypatch):
    monkeypatch.setattr(TerrainModel, "outpaint", OUTPAINT)


@pytest.fixture
def server():
    with MockServer() as mock:
        yield mock


@pytest.fixture
def hinterland(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder that has a scene.yaml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scene.yaml").write_text(json.dumps(flat(mind="frontier")))

    def command(line):
        monkeypatch.setattr(
            sys, "argv", ["hinterland", *(line.split() if isinstance(line, str) else line)]
        )
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return command
