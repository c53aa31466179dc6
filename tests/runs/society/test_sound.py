import numpy as np
import pytest
from support import advance, events_of, flat, looping

import hinterland as hl


def pair(*objects, at=(0, 8), bo=(), **blocks):
    scene = flat(*objects, camera={"width": 64, "height": 48}, **blocks)
    scene["agents"].append({"name": "bo", "mind": "external", "at": list(at), **dict(bo)})
    return scene


def heard(scene, action):
    with hl.Simulation(scene) as sim:
        sim.step({"bo": action})
        return sim.observe("ada").heard


@pytest.mark.parametrize(
    ("volume", "near", "far"), [("whisper", 2, 3), ("talk", 14, 16), ("shout", 55, 65)]
)
def test_each_voice_carries_its_own_distance(volume, near, far):
    (close,) = heard(pair(at=(0, near)), hl.Say("Hello", volume))
    assert (close.text, close.kind) == ("Hello", volume)
    assert heard(pair(at=(0, far)), hl.Say("Hello", volume)) == ()


def test_loudness_falls_six_decibels_with_twice_the_distance():
    near, far = (heard(pair(at=(m, 0)), hl.Say("Hello"))[0] for m in (4, 8))
    assert near.loudness_db - far.loudness_db == pytest.approx(6, abs=0.2)
    assert near.bearing_deg == 90 and near.toward == pytest.approx((4, 0))


def test_a_wall_takes_the_words_and_a_post_does_not():
    (clear,) = heard(pair({"box_m": [0.4, 0.4, 5], "at": [0, 4]}), hl.Say("Hello"))
    (dull,) = heard(pair({"box_m": [30, 0.3, 3], "at": [0, 4]}), hl.Say("Hello"))
    assert (clear.text, dull.text, dull.speaker) == ("Hello", "", None)
    assert dull.loudness_db < clear.loudness_db - 8


def test_a_hill_muffles_a_shout(tmp_path):
    def across(height_m):
        ridge = height_m * np.exp(-((np.arange(64) - 31.5) ** 2) / 8)
        np.save(tmp_path / "h.npy", np.tile(ridge, (64, 1)))
        scene = pair(at=(20, 0))
        scene["agents"][0]["at"] = [-20, 0]
        scene["world"]["terrain"] = {"heightmap": str(tmp_path / "h.npy"), "cell_m": 3}
        return heard(scene, hl.Say("Hello", "shout"))

    assert across(0.5)[0].text == "Hello"
    assert not any(each.text for each in across(9))


def test_a_name_is_known_only_once_it_has_been_given():
    with hl.Simulation(pair()) as sim:
        names = []
        for words in ("Good day.", "I am Bo.", "Good day."):
            sim.step({"bo": hl.Say(words)})
            names += [(each.speaker, each.source) for each in sim.observe("ada").heard]
    assert names == [(None, "stranger 1"), ("bo", "bo"), ("bo", "bo")]
    assert heard(pair(hearing={"acquainted": True}), hl.Say("Good day."))[0].speaker == "bo"


def test_a_siren_drowns_talk_and_the_deaf_hear_neither():
    siren = [{"name": "s", "kind": "siren", "at": [5, 0]}]
    for hearing, expected in (({}, [("talk", "")]), ({"range_m": 0}, [])):
        with hl.Simulation(pair(sounds=siren, hearing=hearing)) as sim:
            sim.run(1)
            assert len(sim.observe("ada").heard) == len(expected)
            sim.step({"bo": hl.Say("Hello")})
            assert [(each.kind, each.text) for each in sim.observe("ada").heard] == expected


@pytest.mark.parametrize(
    ("own", "outcome"), [({}, "interrupted"), ({"interrupted_by": []}, "done")]
)
def test_a_bell_interrupts_a_walk(own, outcome):
    bell = {"sounds": [{"name": "b", "kind": "bell", "at": [-30, 0]}]}
    with hl.Simulation(pair(bo=own, **bell, events=[{"name": "e", "at_s": 2, "play": "b"}])) as sim:
        assert sim.step({"bo": hl.Walk(10)}) == {"bo": outcome}
        assert [each.kind for each in sim.observe("bo").heard] == ["bell"]


def test_in_the_siren_scene_the_car_is_heard_before_it_is_seen():
    from ruamel.yaml import YAML

    from hinterland.scenes.loading import BUILT_IN

    scene = YAML(typ="safe").load(BUILT_IN["siren"])
    scene["agents"][0]["mind"] = "external"
    heard_s, seen_s, bearings = [], [], []
    with hl.Simulation(scene) as sim:
        for _ in range(40):
            sim.run(0.5)
            heard_s += [each.time_s for each in sim.observe("Ada").heard]
            bearings += [each.bearing_deg for each in sim.observe("Ada").heard]
            seen_s += [sim.time_s] * ("car" in sim.labels("Ada").names.values())
    assert heard_s[0] + 5 < seen_s[0]
    assert bearings == sorted(bearings, reverse=True) and bearings[0] > 60 and bearings[-1] < -20


def test_a_vehicle_waits_for_someone_in_its_way():
    car = {"asset": "car", "at": [-20, 0], "route": {"through": [[20, 0]], "speed_m_s": 10}}
    with hl.Simulation(pair(car)) as sim:
        sim.run(5)
        assert -5 < sim.props["thing0"].position[0] < -1
        assert sim.step({"ada": hl.Intend("push the car")}) == {"ada": "refused"}
        sim.step({"ada": hl.Walk(4)})
        sim.run(5)
        assert sim.props["thing0"].position[:2] == pytest.approx([20, 0])


@pytest.mark.parametrize(("how", "least", "most"), [("approach", 0, 5), ("flee", 33, 99)])
def test_a_mind_goes_to_a_sound_or_flees_it(how, least, most):
    scene = flat(
        mind="frontier", goal="Come home.", sounds=[{"name": "s", "kind": "siren", "at": [-20, 0]}]
    )
    scene["agents"][0]["on_hearing"] = {"siren": how}
    with looping(scene) as loop:
        advance(loop, 14)
        assert least <= loop.bodies.poses["ada"].distance_to(-20, 0) < most
        assert events_of(loop, "action")[0].cause_id == events_of(loop, "sound")[0].id


def test_a_mind_turns_to_a_bell_unless_told_otherwise():
    bell = {"name": "b", "kind": "bell", "at": [0, -30], "playing": True}
    with looping(flat(mind="frontier", goal="Face home.", sounds=[bell])) as loop:
        advance(loop, 2)
        assert loop.bodies.poses["ada"].heading_deg == pytest.approx(180)
