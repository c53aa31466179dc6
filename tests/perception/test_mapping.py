import numpy as np
import pytest
from support import flat

import hinterland as hl
from hinterland.geometry import Pose
from hinterland.perception.camera import View
from hinterland.perception.mapping import BLOCKED, SEEN, SeenMap
from hinterland.perception.routes import Routes


def first_sighting(scene):
    with hl.Simulation(scene) as sim:
        seen = sim.observe("ada")
    return SeenMap().look(View(seen.rgb, seen.depth, sim._loop.scene.agents[0].camera, Pose()))


def first_look(scene):
    return first_sighting(scene).patch


def test_the_map_holds_a_wall_and_nothing_of_what_it_hides():
    patch = first_look(flat({"box_m": [4, 0.2, 3], "at": [0, 6.1]}))
    before, wall, behind, at_back = (patch.index(np.array([0, y])) for y in (4.5, 6, 10, -8))
    assert patch.has(SEEN)[before] and not patch.has(BLOCKED)[before]
    assert patch.has(BLOCKED)[wall]
    assert patch.cells[behind] == patch.cells[at_back] == 0


def test_hills_are_not_obstacles():
    assert not first_look(flat(world={"scatter": False})).has(BLOCKED).any()


def test_a_chimney_is_not_an_obstacle_standing_on_the_roof():
    for heading_deg in range(0, 360, 45):
        cottage = {"asset": "cottage", "at": [-7, 11], "heading_deg": heading_deg}
        sighting = first_sighting(flat(cottage))
        assert sighting.above_m == pytest.approx(sighting.standing[:, 2], abs=0.5)


def test_a_route_keeps_clear_of_a_wall():
    patch = first_look(flat({"box_m": [4, 0.2, 3], "at": [0, 6.1]}))
    route = Routes(patch).to(
        np.ravel_multi_index(patch.index(np.array([0, 10])), patch.cells.shape)
    )
    assert route[[0, -1]].tolist() == [[0, 0], [0, 10]]
    assert np.abs(route[np.abs(route[:, 1] - 6) < 0.5, 0]).min() > 2.4
