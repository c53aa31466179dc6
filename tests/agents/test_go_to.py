import numpy as np
import pytest
from support import flat

import hinterland as hl
from hinterland.errors import InputError
from hinterland.runs.replay import verify_run

POST = {"box_m": [0.5, 0.5, 6], "at": [0, 30]}


def position(sim):
    return sim.observe("ada").position[:2]


def test_he_goes_round_a_wall_to_what_a_pixel_shows(tmp_path):
    with hl.Simulation(flat(POST, {"box_m": [12, 0.2, 1], "at": [0, 8]}), out=tmp_path) as sim:
        assert sim.step({"ada": hl.GoTo(pixel=(128, 120))}) == {"ada": "done"}
        assert np.linalg.norm(position(sim) - POST["at"]) < 2
        assert sim.step({"ada": hl.GoTo("home")}) == {"ada": "done"}
        assert np.linalg.norm(position(sim)) < 1
    assert verify_run(tmp_path).inputs == 2


def test_he_plans_again_when_someone_steps_into_his_way():
    scene = flat(POST)
    scene["agents"].append({"name": "bo", "mind": "external", "at": [5, 5], "heading_deg": 270})
    with hl.Simulation(scene) as sim:
        assert sim.step({"ada": hl.GoTo(pixel=(128, 120)), "bo": hl.Walk(5)})["ada"] == "done"
        assert np.linalg.norm(position(sim) - POST["at"]) < 2


def test_a_place_that_cannot_be_reached_ends_as_blocked():
    fences = [{"box_m": [0.2, 8, 1], "at": [x, 30]} for x in (-4, 4)]
    fences += [{"box_m": [8, 0.2, 1], "at": [0, y]} for y in (26, 34)]
    with hl.Simulation(flat(POST, *fences)) as sim:
        assert sim.step({"ada": hl.GoTo(pixel=(128, 120))}) == {"ada": "blocked"}


def test_one_who_keeps_a_map_goes_back_to_any_place():
    with hl.Simulation(flat(memory={"keep": True})) as sim:
        for action in (hl.Walk(40), hl.Turn(90), hl.Walk(40)):
            sim.step({"ada": action})
        place = sim.places("ada")[1]
        assert place.position[0] == 0 and 9 < place.position[1] < 20
        assert sim.step({"ada": hl.GoTo(place.number)}) == {"ada": "done"}
        assert np.linalg.norm(position(sim) - place.position) < 1


def test_home_is_where_he_began_even_if_he_never_looked():
    with hl.Simulation(flat()) as sim:
        sim.step({"ada": hl.Walk(70)})
        assert sim.step({"ada": hl.GoTo("home")}) == {"ada": "done"}
        assert np.linalg.norm(position(sim)) < 1


@pytest.mark.parametrize("target", [{"pixel": (128, 5)}, {"pixel": (-1, 900)}, {"place": 7}])
def test_the_sky_and_unknown_places_are_refused(target):
    with hl.Simulation(flat()) as sim:
        assert sim.step({"ada": hl.GoTo(**target)}) == {"ada": "refused"}


@pytest.mark.parametrize("target", [{}, {"place": "well"}, {"place": (3, 4)}, {"pixel": (0.5, 1)}])
def test_a_wrong_target_is_an_error(target):
    with pytest.raises(InputError, match="GoTo needs"):
        hl.GoTo(**target)
