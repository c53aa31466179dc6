import numpy as np
import torch
from scipy import ndimage
from train_terrain import train
from windows import breach

from hinterland.models.terrain.levels import FINE


def hills(size):
    return ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(size, size)), 4) * 1500


def test_breached_land_has_no_hollow():
    cross = ndimage.generate_binary_structure(2, 1)
    cross[1, 1] = False

    def hollows(heights):
        return (heights <= ndimage.minimum_filter(heights, footprint=cross))[1:-1, 1:-1].sum()

    assert hollows(hills(64)) > 0 == hollows(breach(hills(64)))


def test_training_resumes_from_its_checkpoint(tmp_path):
    np.savez(tmp_path / "hills.npz", elevation_m=hills(300), cell_m=30)
    saved = []
    for steps in (1, 2):
        train(FINE, [tmp_path / "hills.npz"], steps, tmp_path, compiled=False)
        saved.append(torch.load(tmp_path / "fine.pt", weights_only=True))
    assert [each["average"]["n_averaged"] for each in saved] == [1, 2]
    assert not saved[0]["unet"]["conv_in.weight"].equal(saved[1]["unet"]["conv_in.weight"])
