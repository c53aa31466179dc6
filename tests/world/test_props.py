import numpy as np
import pytest
import trimesh
from support import flat

import hinterland as hl
from hinterland.runs.replay import verify_run
from hinterland.store.runfile import RunFile


def crate(name="crate", at=(0, 1), side=0.4, **more):
    return {"name": name, "box_m": [side] * 3, "at": list(at), "prop": True, **more}


def pair(*objects, **blocks):
    scene = flat(*objects, **blocks)
    scene["agents"].append({"name": "bo", "mind": "external", "at": [0, 2], "heading_deg": 180})
    return scene


def do(sim, *actions, name="ada"):
    return [sim.step({name: action})[name] for action in actions]


def test_a_prop_is_carried_dropped_and_stays_where_it_is_left():
    with hl.Simulation(flat(crate())) as sim:
        assert do(sim, hl.PickUp(), hl.Walk(5)) == ["done", "done"]
        assert (sim.observe("ada").holding, sim.props["crate"].holder) == ("crate", "ada")
        assert "crate" not in sim.labels("ada").names.values()
        assert sim.props["crate"].position[2] > 0.5
        assert do(sim, hl.Drop()) == ["done"]
        left = sim.props["crate"].position
        assert left == pytest.approx([0, 5.6, 0], abs=0.03)
        assert do(sim, hl.Walk(3)) == ["blocked"]
        sim.place("ada", (900, 0))
        sim.run(35)
        sim.place("ada", (0, 2))
        assert np.array_equal(sim.props["crate"].position, left)
        assert "crate" in sim.labels("ada").names.values()


def test_props_fall_before_the_run_and_when_what_they_lie_on_is_taken():
    table = {"box_m": [1, 1, 0.8], "at": [4, 0]}
    props = crate(), crate("top", (0, 1, 0.6), 0.3), crate("cup", (4, 0, 9), 0.06, mass_kg=0.1)
    with hl.Simulation(flat(table, *props)) as sim:
        heights_m = [prop.position[2] for prop in sim.props.values()]
        assert heights_m == pytest.approx([0, 0.4, 0.8], abs=0.01)
        do(sim, hl.PickUp("crate"))
        assert sim.props["top"].position == pytest.approx([0, 1, 0], abs=0.02)


def test_a_push_moves_a_prop_until_a_wall_stops_it():
    with hl.Simulation(flat(crate(), {"box_m": [9, 0.02, 2], "at": [0, 3]})) as sim:
        assert do(sim, hl.Push(metres=0.5)) == ["done"]
        assert sim.props["crate"].position == pytest.approx([0, 1.5, 0], abs=0.03)
        assert do(sim, hl.Push("crate", 3)) == ["blocked"]
        assert sim.props["crate"].position[1] == pytest.approx(2.79, abs=0.03)


def test_a_prop_is_handed_over_only_within_reach():
    with hl.Simulation(pair(crate(at=(0.7, 0.3)))) as sim:
        deeds = hl.Give(), hl.PickUp(), hl.Give("bo"), hl.Walk(1), hl.Give("bo"), hl.Drop()
        assert do(sim, *deeds) == ["refused", "done", "refused", "done", "done", "refused"]
        assert sim.observe("bo").holding == "crate"


@pytest.mark.parametrize(
    ("objects", "why"),
    [
        ([crate(at=(0, 2))], "within reach"),
        ([crate(at=(0, -1))], "within reach"),
        ([crate(), {"box_m": [4, 0.02, 2], "at": [0, 0.6]}], "within reach"),
        ([crate(mass_kg=40)], "too heavy"),
        ([crate(at=(0, 0), box_m=[1, 1, 0.2])], "standing on it"),
    ],
)
def test_what_cannot_be_picked_up_is_refused_with_the_reason(objects, why):
    with hl.Simulation(flat(*objects)) as sim:
        assert do(sim, hl.PickUp()) == ["refused"]
        assert why in list(sim._loop.run.events())[-1].data["why"]


def test_a_prop_is_not_dropped_through_a_wall():
    with hl.Simulation(flat(crate(side=0.1), {"box_m": [9, 0.02, 3], "at": [0, 3]})) as sim:
        assert do(sim, hl.PickUp(), hl.Walk(5), hl.Drop()) == ["done", "blocked", "done"]
        assert sim.props["crate"].position[1] < 2.99


def test_a_pixel_picks_out_a_prop():
    scene = flat(crate("left", (-0.5, 1)), crate("right", (0.4, 0.9)), camera={"pitch_deg": -45})
    with hl.Simulation(scene) as sim:
        labels = sim.labels("ada")
        (id,) = (id for id, name in labels.names.items() if name == "left")
        row, column = np.median(np.argwhere(labels.instance == id), axis=0).astype(int)
        deeds = hl.PickUp((0, 0)), hl.PickUp((-5, 900)), hl.PickUp((column, row))
        assert do(sim, *deeds) == ["refused", "refused", "done"]
        assert sim.observe("ada").holding == "left"
        with pytest.raises(hl.HinterlandError, match="No prop is named 'lft'"):
            sim.step({"ada": hl.Push("lft")})


def test_two_claims_have_one_winner_and_not_always_the_first():
    winners = []
    for seed in range(10):
        with hl.Simulation(pair(crate(), seed=seed)) as sim:
            outcomes = sim.step({"ada": hl.PickUp(), "bo": hl.PickUp()})
            winners.append(sim.props["crate"].holder)
        assert sorted(outcomes.values()) == ["done", "refused"] and outcomes[winners[-1]] == "done"
    assert set(winners) == {"ada", "bo"}


def test_a_ball_on_a_hill_comes_to_rest_on_the_ground(tmp_path):
    trimesh.creation.icosphere(2, 0.15).export(tmp_path / "ball.stl")
    scene = flat(world={"biome": "alpine", "seed": 1, "scatter": False})
    scene["objects"] = [
        {"name": "ball", "mesh": str(tmp_path / "ball.stl"), "at": [30, 30], "prop": True}
    ]
    with hl.Simulation(scene) as sim:
        for _ in range(3):
            ball = sim.props["ball"]
            x, y, z = ball.position + ball.rotation @ (0, 0, 0.15)
            assert z - sim.world.heights(x, y) == pytest.approx(0.16, abs=0.04)
            sim.place("ada", (x, y - 0.8), 0)
            assert do(sim, hl.PickUp(), hl.Walk(4), hl.Drop())[::2] == ["done", "done"]


def test_props_replay_exactly_and_are_found_by_a_later_run(tmp_path):
    scene = flat(crate(), crate("lamp", (0.6, 0.6), 0.2), noise={"position_m": 0.1, "depth": 0.01})
    with hl.Simulation(scene, out=tmp_path) as sim:
        do(sim, hl.Wait(29.5), hl.Push("crate", 2), hl.PickUp("lamp"), hl.Turn(90), hl.Walk(3))
        pushed = sim.props["crate"].position
    assert verify_run(tmp_path).events == 10
    with RunFile.snapshot(tmp_path) as run:
        assert sum(name == "crate" for _, name, _ in run.props()) > 20
    with hl.Simulation({"world": {"from_run": str(tmp_path)}}) as sim:
        assert sim.props["crate"].position == pytest.approx(pushed, abs=0.005)
        assert sim.props["lamp"].position == pytest.approx([3.46, 0, 0], abs=0.03)
