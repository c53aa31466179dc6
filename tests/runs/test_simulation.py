import numpy as np
import pytest
from support import flat

import hinterland as hl


def three():
    others = [("bo", [5, 0]), ("cy", [40, 0])]
    scene = flat()
    scene["agents"] += [{"name": name, "mind": "external", "at": at} for name, at in others]
    return scene


def test_speech_is_heard_within_range_from_its_bearing_during_one_step():
    with hl.Simulation(three()) as sim:
        sim.step({"bo": hl.Say("Hello")})
        (heard,) = sim.observe("ada").heard
        assert (heard.text, heard.bearing_deg) == ("Hello", 90)
        assert sim.observe("bo").heard == sim.observe("cy").heard == ()
        sim.run(seconds=1)
        assert sim.observe("ada").heard == ()


def test_step_returns_when_every_action_has_ended():
    with hl.Simulation(three()) as sim:
        assert sim.step({"ada": hl.Wait(3), "cy": hl.Walk(1)}) == {"ada": "done", "cy": "done"}
        assert sim.time_s == 3


def test_observing_changes_nothing():
    def final(looks):
        with hl.Simulation(flat(mind="frontier", world={"terrain": "flat"})) as sim:
            for _ in range(4):
                sim.run(seconds=2)
                for _ in range(looks):
                    sim.observe("ada").rgb[:] = 0
            return sim.observe("ada")

    watched, unwatched = final(2), final(0)
    assert np.array_equal(watched.rgb, unwatched.rgb)
    assert watched.position.tolist() == unwatched.position.tolist() != [0, 0, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: sim.step({"ada": hl.Walk(1), "eve": hl.Walk(1)}), "No agent is named 'eve'"),
        (lambda sim: sim.step({"ada": "walk"}), "not an action"),
        (lambda sim: sim.step({"ada": hl.Walk(float("nan"))}), "Walk needs metres"),
        (lambda sim: sim.step({"ada": hl.Say(" ")}), "Say needs text"),
        (lambda sim: sim.run(seconds=-1), "zero or more"),
        (lambda sim: sim.place("ada", at=(float("inf"), 0)), "place needs"),
    ],
)
def test_a_mistaken_call_is_named_and_changes_nothing(mistake, message):
    with hl.Simulation(flat()) as sim:
        with pytest.raises(hl.HinterlandError, match=message):
            mistake(sim)
        sim.run(seconds=1)
        assert (sim.time_s, *sim.observe("ada").position) == (1, 0, 0, 0)


def test_a_closed_simulation_says_so():
    with hl.Simulation(flat()) as sim:
        pass
    with pytest.raises(hl.HinterlandError, match="closed"):
        sim.observe("ada")
