import numpy as np
import pytest
from support import flat

import hinterland as hl
from hinterland.geometry import Pose
from hinterland.perception.camera import View
from hinterland.perception.mapping import scan
from hinterland.perception.patches import BLOCKED, SEEN, Patch
from hinterland.perception.routes import Routes


def first_sighting(scene):
    with hl.Simulation(scene) as sim:
        seen = sim.observe("ada")
    return scan(View(seen.rgb, seen.depth, sim._loop.scene.agents[0].camera, Pose()))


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


def test_the_map_holds_the_height_of_the_ground():
    with hl.Simulation(flat(world={"scatter": False, "biome": "meadow"})) as sim:
        seen, camera = sim.observe("ada"), sim._loop.scene.agents[0].camera
        patch = scan(View(seen.rgb, seen.depth, camera, Pose(*seen.position))).patch
        known = np.isfinite(patch.heights_m)
        errors_m = patch.heights_m[known] - sim.world.heights(*patch.centres()[known].T)
    assert known.sum() > 1000 and np.quantile(np.abs(errors_m), 0.9) < 0.06


def test_frontiers_lie_where_seen_ground_ends():
    patch = first_look(flat())
    near = {y: patch.frontiers[patch.index(np.array([0.0, y]))] for y in (8, -3, -10)}
    assert near == {8: False, -3: True, -10: False}


def test_a_turned_patch_is_pasted_where_it_lies_and_clears_what_has_gone():
    wall, whole = first_look(flat({"box_m": [4, 0.2, 3], "at": [0, 6.1]})), Patch.about(Pose(), 30)
    east = Pose(2, 1, 5, 90)
    whole.paste(wall.placed(east))
    assert whole.has(BLOCKED)[whole.index(np.array([8.0, 1]))]
    assert whole.heights_m[whole.index(np.array([6.0, 1]))] == pytest.approx(5, abs=0.02)
    whole.paste(first_look(flat()).placed(east))
    assert not whole.has(BLOCKED).any()
