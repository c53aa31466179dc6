import numpy as np
import pytest
import trimesh
from support import flat

import hinterland as hl


def walk(scene, metres):
    with hl.Simulation(scene) as sim:
        return sim.step({"ada": hl.Walk(metres)})["ada"], sim.observe("ada").position


@pytest.mark.parametrize("metres", [2, 0.05, -3, 0])
def test_a_walk_goes_as_far_as_asked(metres):
    outcome, position = walk(flat(), metres)
    assert outcome == "done"
    assert position == pytest.approx([0, metres, 0], abs=1e-6)


def test_turns_are_clockwise_and_walking_takes_its_time():
    with hl.Simulation(flat()) as sim:
        sim.step({"ada": hl.Turn(90)})
        turned_s = sim.time_s
        sim.step({"ada": hl.Walk(7)})
        assert sim.observe("ada").position == pytest.approx([7, 0, 0], abs=1e-6)
        assert sim.time_s - turned_s == pytest.approx(5)


@pytest.mark.parametrize(
    "thing",
    [
        {"box_m": [10, 0.02, 3]},
        *({"asset": a} for a in ("pine", "well", "tower", "cottage", "rock")),
    ],
    ids=lambda thing: thing.get("asset", "thin wall"),
)
def test_an_obstacle_is_never_entered(thing, capfd):
    with hl.Simulation(flat({**thing, "at": [0, 5]})) as sim:
        for _ in range(40):
            sim.step({"ada": hl.Walk(0.25)})
            x, y, _ = sim.observe("ada").position
            assert np.hypot(x, y - 5) > 0.3
            assert y < 5 or "asset" in thing  # a body may slide round what is round
    assert capfd.readouterr() == ("", "")


def test_a_wall_ends_a_walk_as_blocked():
    outcome, position = walk(flat({"box_m": [10, 0.1, 3], "at": [0, 5]}), 50)
    assert outcome == "blocked"
    assert position[1] == pytest.approx(4.65, abs=0.02)


def test_a_doorway_in_a_mesh_stays_open(tmp_path):
    posts = [trimesh.creation.box((2, 0.3, 3)).apply_translation((x, 0, 0)) for x in (-1.6, 1.6)]
    trimesh.util.concatenate(posts).export(tmp_path / "gate.stl")
    assert walk(flat({"mesh": str(tmp_path / "gate.stl"), "at": [0, 3]}), 6)[0] == "done"


def test_a_body_steps_onto_a_low_platform():
    outcome, position = walk(flat({"box_m": [4, 4, 0.2], "at": [0, 4]}), 4)
    assert (outcome, position[2]) == ("done", pytest.approx(0.2, abs=0.01))


def test_agents_block_one_another():
    scene = flat()
    scene["agents"].append({"name": "bo", "mind": "external", "at": [0, 3]})
    outcome, position = walk(scene, 6)
    assert outcome == "blocked"
    assert 2.2 < position[1] < 2.45


def test_feet_stay_on_generated_ground():
    with hl.Simulation(flat(world={"scatter": False})) as sim:
        heights = []
        for _ in range(5):
            sim.step({"ada": hl.Walk(6)})
            x, y, z = sim.observe("ada").position
            assert z == pytest.approx(sim.world.heights(x, y), abs=1e-9)
            heights.append(z)
    assert np.ptp(heights) > 0.05
