import numpy as np
import pytest
from support import edit, flat

import hinterland as hl
from hinterland.models.terrain import SHIPPED_WEIGHTS
from hinterland.models.terrain.levels import OVERLAP, STRIDE, WINDOW
from hinterland.runs.record import stored_scene, stored_world
from hinterland.store.runfile import RunFile
from hinterland.world.grid import CHUNK_M

POINTS = [(5.0, 7.0), (95.5, -3.0), (-130.0, 101.0), (60.0, 60.0), (-1e6, 2e6)]


def bare(seed):
    return {"world": {"seed": seed, "scatter": False}}


@pytest.fixture(scope="module")
def land():
    with hl.Simulation(bare(3)) as sim:
        yield sim.world


def test_heights_are_the_same_in_any_visit_order(land):
    forward = [float(land.heights(*point)) for point in POINTS]
    with hl.Simulation(bare(3)) as sim:
        backward = [float(sim.world.heights(*point)) for point in POINTS[::-1]]
    assert forward == backward[::-1]
    assert len(set(forward)) == len(POINTS)


def test_the_worlds_seed_decides_the_land_and_the_behaviour_seed_does_not(land):
    with hl.Simulation(bare(4)) as other, hl.Simulation(bare(3) | {"seed": 9}) as same:
        assert same.world.heights(5, 7) == land.heights(5, 7) != other.world.heights(5, 7)


def test_ground_has_no_step_between_chunks():
    along = np.linspace(-40, 40, 200)
    with hl.Simulation({"seed": 3}) as sim:
        for edge in (0, CHUNK_M):
            for axes in (np.s_[:], np.s_[::-1]):
                sides = [sim.world.heights(*(edge + d, along)[axes]) for d in (-1e-6, 1e-6)]
                assert np.abs(np.subtract(*sides)).max() < 1e-5


def test_land_bends_no_more_where_windows_meet_than_elsewhere(land):
    cells = np.arange(-64, 65)
    heights = land.heights(*np.meshgrid(cells * land.cell_m, cells * land.cell_m))
    bend = sum(np.abs(np.diff(z, 2, axis=1)).mean(axis=0) for z in (heights, heights.T))
    within = (cells[1:-1] + WINDOW // 2) % (2 * STRIDE)
    seams = np.isin(within, [2 * STRIDE - 1, 0, STRIDE + OVERLAP - 1, STRIDE + OVERLAP])
    assert bend[seams].mean() < 1.25 * bend[~seams].mean()
    assert np.ptp(heights) > 10


def test_stored_land_opens_without_the_model(tmp_path):
    with hl.Simulation(bare(3), out=tmp_path) as sim:
        made = sim.world.heights([5, 60], [7, 60])
    edit(tmp_path, "DELETE FROM meta WHERE key = 'terrain_weights'")
    with RunFile.snapshot(tmp_path) as run:
        kept = stored_world(run, stored_scene(run)).terrain.heights([5, 60], [7, 60])
    assert kept.tolist() == made.tolist()


def test_heights_keep_the_shape_of_their_arguments_and_flat_is_level():
    with hl.Simulation(flat()) as sim:
        assert sim.world.heights(np.zeros((3, 1)), [-500, 0, 1, 2]).tolist() == [[0] * 4] * 3
        assert sim.world.heights([], []).shape == (0,)
        with pytest.raises(hl.HinterlandError, match="must be numbers"):
            sim.world.heights([np.nan], [0])


def test_weights_are_under_10_mb_and_have_a_card():
    assert SHIPPED_WEIGHTS.stat().st_size < 10e6
    assert "LANDFIRE" in SHIPPED_WEIGHTS.with_name("MODEL_CARD.md").read_text()
