"""Memory and recognition, with a colour histogram in place of the real embedder."""

import numpy as np
import pytest
from support import advance, country, events_of, flat, looping

import hinterland as hl
from hinterland.agents.actions import to_record
from hinterland.errors import InputError
from hinterland.perception.memory.relaxing import relaxed
from hinterland.runs.replay import verify_run

DRIFT = {"position_m": 0.15, "heading_deg": 1.2}


def walker(goal, recognise=True, seed=3, **blocks):
    agent = {"mind": "frontier", "goal": goal, "memory": {"recognise": recognise}}
    return country("meadow", seed, agent) | blocks


def xy(loop):
    return loop.bodies.poses["a0"].position[:2]


def go(loop, action, name="a0"):
    loop.command(name, "act", to_record(action))
    while not (ended := loop.advance().get(name)):
        pass
    return ended


@pytest.fixture(scope="module")
def there_and_back(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    with looping(walker("Walk 120 m, then come home.", noise=DRIFT), out=folder) as loop:
        home = xy(loop)
        advance(loop, 230)
        track = np.array([pose.position[:2] for _, _, pose in loop.run.poses()])
        return folder, home, track, events_of(loop, "recognise")


def test_recognition_brings_him_home_where_dead_reckoning_does_not(there_and_back):
    _, home, track, recognitions = there_and_back
    assert np.linalg.norm(track - home, axis=1).max() > 40
    assert np.linalg.norm(track[-1] - home) < 1.5
    assert recognitions[-1].data["place"] == 0
    with looping(walker("Walk 120 m, then come home.", False, noise=DRIFT)) as loop:
        advance(loop, 230)
        assert np.linalg.norm(xy(loop) - home) > 3


def test_a_walk_with_closed_loops_replays_from_its_journal(there_and_back):
    assert verify_run(there_and_back[0]).poses == 2301


def test_he_finds_himself_after_being_placed_and_not_in_strange_land():
    with looping(walker("Walk 60 m.")) as loop:
        home = xy(loop)
        advance(loop, 25)
        passed = xy(loop)
        advance(loop, 35)
        assert not events_of(loop, "lost")
        loop.command("a0", "place", {"x": home[0] - 150, "y": home[1] + 90, "heading_deg": 0})
        for _ in range(4):
            go(loop, hl.Turn(90))
        assert len(events_of(loop, "lost")) == 1 and not events_of(loop, "recognise")
        loop.command("a0", "place", {"x": passed[0] + 2, "y": passed[1], "heading_deg": 123})
        assert go(loop, hl.GoTo("home")) == "done"
        assert np.linalg.norm(xy(loop) - home) < 1.5


def test_memories_are_carried_into_a_later_run(there_and_back):
    folder, home, track, _ = there_and_back
    agent = {"name": "a0", "mind": "frontier", "goal": "Come home.", "heading_deg": 77}
    scene = {
        "world": {"from_run": str(folder), "remember": True},
        "agents": [agent | {"at": track[350].tolist(), "memory": {"recognise": True}}],
    }
    with looping(scene) as loop:
        advance(loop, 70)
        assert np.linalg.norm(track[350] - home) > 20 and np.linalg.norm(xy(loop) - home) < 1.5
    with pytest.raises(InputError, match="recognise: true"):
        hl.Simulation(scene | {"agents": [agent]})
    with pytest.raises(InputError, match="It has: a0"):
        hl.Simulation(scene | {"agents": [{"name": "stranger"}]})


def test_on_a_bare_plain_nothing_is_recognised():
    scene = flat(mind="frontier", goal="Walk 60 m, then come home.", memory={"recognise": True})
    with looping(scene | {"noise": DRIFT}) as loop:
        advance(loop, 100)
        assert not events_of(loop, "recognise") and not events_of(loop, "lost")


def test_noisy_depth_still_gives_a_map_to_come_home_by():
    with looping(walker("Walk 50 m, then come home.", noise={"depth": 0.01})) as loop:
        home = xy(loop)
        advance(loop, 110)
        assert [e.data["done"] for e in events_of(loop, "action") if "done" in e.data] == [1, 2]
        assert np.linalg.norm(xy(loop) - home) < 1.5


def test_closing_a_square_spreads_its_error_over_every_side():
    steps = np.array([[0, 10, 0, 90]] * 4, float)
    drifted = np.array([[0, 0, 0, 0], [0, 10, 0, 95], [10, 9, 0, 190], [8, -1, 0.5, 285]], float)
    ends = np.array([[0, 1], [1, 2], [2, 3], [3, 0]])
    square = [[0, 0, 0, 0], [0, 10, 0, 90], [10, 10, 0, 180], [10, 0, 0, 270]]
    assert relaxed(drifted, ends, steps, np.ones((4, 2))) == pytest.approx(
        np.array(square), abs=0.01
    )
