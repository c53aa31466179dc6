import numpy as np
import pytest
from support import flat

import hinterland as hl
from hinterland.geometry import Pose
from hinterland.perception.camera import View


def wall(y):
    return {"box_m": [40, 0.2, 30], "at": [0, y + 0.1, -10]}


def test_wall_at_3m_reads_3m_in_every_pixel_above_the_ground():
    with hl.Simulation(flat(wall(3))) as sim:
        seen = sim.observe("ada")
    assert (seen.rgb.dtype, seen.depth.dtype) == (np.uint8, np.float32)
    assert np.abs(seen.depth[:190] - 3).max() < 1e-3


@pytest.mark.parametrize("origin", [(0, 0), (5e6, -5e6)])
def test_depth_unprojects_onto_the_ground_however_far_from_the_origin(origin):
    with hl.Simulation(flat(camera={"width": 161, "height": 90, "fov_deg": 70})) as sim:
        sim.place("ada", origin, heading_deg=37)
        seen = sim.observe("ada")
    rows, columns = np.nonzero(seen.depth)
    rays = np.linalg.inv(seen.intrinsics) @ np.stack([columns, rows, np.ones_like(rows)])
    points = seen.camera_to_world[:3, :3] @ (rays * seen.depth[rows, columns])
    assert np.abs(points[2] + seen.camera_to_world[2, 3]).max() < 0.01
    assert rows.min() >= 45 and rows.max() == 89  # and the sky is 0


def test_drawn_ground_is_the_ground_that_is_walked_on():
    with hl.Simulation(flat(world={"scatter": False})) as sim:
        seen = sim.observe("ada")
        view = View(seen.rgb, seen.depth, seen.intrinsics, Pose(*seen.position))
        x, y, z = view.points()[(seen.depth > 0) & (seen.depth < 30)].T
        assert np.abs(sim.world.heights(x, y) - z).max() < 0.01


def test_labels_name_what_is_left_and_right_and_omit_the_seer():
    scene = flat({"name": "inn", "asset": "cottage", "at": [-5, 10]})
    scene["agents"].append({"name": "bo", "mind": "external", "at": [2, 4]})
    with hl.Simulation(scene) as sim:
        labels = sim.labels("ada")
    columns = {name: np.nonzero(labels.instance == id)[1] for id, name in labels.names.items()}
    assert columns.keys() == {"ground", "inn", "bo"}
    assert columns["inn"].max() < 128 < columns["bo"].min()
    assert labels.instance[0, -1] == 0


def test_depth_is_never_blended_across_an_edge():
    post = {"box_m": [1, 0.01, 9], "at": [0.013, 2.005]}
    with hl.Simulation(flat(post, wall(6))) as sim:
        assert set(sim.observe("ada").depth[:120].round(1).ravel().tolist()) == {2, 6}


def test_two_simulations_never_see_each_others_pictures():
    with hl.Simulation(flat(wall(2))) as near, hl.Simulation(flat(wall(4))) as far:
        depths = [sim.observe("ada").depth[100, 100] for sim in (near, far, near, far)]
    assert depths == pytest.approx([2, 4, 2, 4], abs=1e-3)


def test_culling_drops_nothing_that_can_be_seen(monkeypatch):
    with hl.Simulation(flat(world={"terrain": "flat"})) as sim:
        culled = sim.observe("ada")
        everywhere = np.array([[0, 0, 0, 1.0]] * 4)
        monkeypatch.setattr("hinterland.perception.renderer.side_planes", lambda _: everywhere)
        assert np.array_equal(sim.observe("ada").rgb, culled.rgb)
