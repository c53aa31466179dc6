import numpy as np
import pytest
from support import shared

import hinterland as hl
from hinterland.models.terrain.elevation import read_elevation


def scene(path, **settings):
    return {"world": {"terrain": {"heightmap": str(path), **settings}, "scatter": False}}


def hill(x, y):
    return 1500 + 0.15 * y + 0.05 * x + 12 * np.exp(-((x - 20) ** 2 + y**2) / 3000)


def test_a_heightmap_is_kept_its_gaps_filled_and_its_edges_continued(tmp_path):
    # It ends one cell short of a window that would otherwise be made from nothing.
    along = np.arange(-7, 8) * 4.0
    x, y = np.meshgrid(along, along[::-1])
    grid = hill(x, y)
    grid[3:6, 4:7] = -9999
    grid[8:13, 8:13] = np.nan  # wide enough to be left to the model
    np.save(tmp_path / "hill.npy", grid)
    with hl.Simulation(scene(tmp_path / "hill.npy", cell_m=4)) as sim:
        errors = np.abs(sim.world.heights(x, y) - hill(x, y))
        assert errors[grid > 0].max() < 0.01
        assert errors[grid == -9999].max() < 0.3 and errors.max() < 3
        assert not sim.world.depths(x, y).any()
        wide = sim.world.heights(*np.mgrid[-140:140:4, -140:140:4])
    bend = np.maximum(np.abs(np.diff(wide, 2, 0))[:, 1:-1], np.abs(np.diff(wide, 2, 1))[1:-1])
    rim = np.isin(np.abs(np.indices(bend.shape) - 34).max(axis=0), (7, 8))
    assert bend[rim].mean() < 1.15 * bend[~rim].mean() and bend[rim].max() < bend[~rim].max()
    assert abs(wide.mean() - 1500) < 60 and wide.std() > 3


def test_a_real_geotiff_lies_north_up_at_its_own_size_and_is_continued_with_no_step():
    path = shared("elevation/idaho_big_butte.tif")
    heights = read_elevation(path).heights_m
    rows, columns = heights.shape
    east_m, y = (columns - 1) / 2 * 30, ((rows - 1) / 2 - 100) * 30
    with hl.Simulation(scene(path)) as sim:
        across = sim.world.heights(east_m + np.arange(-60, 61, 2), y)
    assert across[[0, 15]] == pytest.approx(heights[100, -3:-1], abs=0.1)
    assert np.abs(np.diff(across[25:40])).max() < 0.8


def test_mistakes_in_the_terrain_block_are_named(tmp_path):
    np.save(tmp_path / "hill.npy", np.zeros((9, 9)))
    for terrain, message in [
        ({"heightmap": str(tmp_path / "hill.npy")}, "terrain.heightmap: .*set cell_m"),
        ({"hieghtmap": "hill.npy"}, "Did you mean heightmap"),
        ({"model": str(tmp_path / "hill.npy")}, "terrain.model: .*is not a terrain model"),
        ({"cell_m": 3}, "only to a heightmap"),
        ("hill.tif", "is not diffusion, flat"),
    ]:
        with pytest.raises(hl.HinterlandError, match=message):
            hl.Simulation({"world": {"terrain": terrain}})
