import hashlib
import pickle

import pytest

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
