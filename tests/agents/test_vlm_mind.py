import numpy as np
import pytest
from support import ScriptedModel, coloured_box, country, flat, looping, record, track

from hinterland.agents.questions import fill

PLACES = {"red": [-3, 8], "blue": [4, 7]}


def two_boxes(folder, goal):
    boxes = [coloured_box(folder, colour, at) for colour, at in PLACES.items()]
    return flat(*boxes, mind="vlm", goal=goal)


def speeches(events):
    return [event.text for event in events if event.kind == "say"]


@pytest.mark.parametrize(("wanted", "other"), [("red", "blue"), ("blue", "red")])
def test_he_walks_up_to_what_the_model_says_is_the_goal(tmp_path, wanted, other):
    poses, _ = record(two_boxes(tmp_path, f"Find the {wanted} box."), 12)
    nearest = {name: np.linalg.norm(track(poses) - at, axis=1).min() for name, at in PLACES.items()}
    assert nearest[wanted] < 3 < nearest[other]


def test_he_looks_round_for_what_is_behind_him_then_stops_beside_it_and_says_so(tmp_path):
    scene = flat(coloured_box(tmp_path, "red", [4, -15]), mind="vlm", goal="Find the red box.")
    poses, events = record(scene, 60, ScriptedModel(talkative=False))
    assert 0.8 < np.linalg.norm(track(poses)[-300:] - (4, -15), axis=1).max() < 2.6
    assert speeches(events) == ["I have found a red box."]


def test_he_searches_behind_a_wall(tmp_path):
    wall = {"box_m": [14, 0.3, 3], "at": [0, 10]}
    scene = flat(wall, coloured_box(tmp_path, "red", [0, 16]), mind="vlm", goal="Find the red box.")
    assert np.linalg.norm(track(record(scene, 110)[0])[-1] - (0, 16)) < 2.6


def test_he_takes_the_steps_of_a_goal_in_order(tmp_path):
    scene = two_boxes(tmp_path, "Find the red box, then find the blue box and come home.")
    poses, events = record(scene, 50, ScriptedModel(talkative=False))
    assert speeches(events) == ["I have found a red box.", "I have found a blue box.", "I am home."]
    assert np.linalg.norm(track(poses)[-1]) < 1


def test_he_says_so_when_he_knows_a_place_again():
    scene = country("meadow", 1, {"mind": "vlm"}) | {"noise": {"position_m": 0.2}}
    scene["agents"][0]["goal"] = "Walk 60 m, then come home."
    said = speeches(record(scene, 120, ScriptedModel(talkative=False))[1])
    assert said[0] in ("I have been here before: a stone.", fill("known_home"))
    assert said[-1] == "I am home."


def test_a_thing_is_not_scored_again_from_the_same_spot(tmp_path):
    model, scene = ScriptedModel(), two_boxes(tmp_path, "Find the green box.")
    with looping(scene, model) as loop:
        for _ in range(2):
            loop.command("ada", "place", {"x": 0, "y": 0, "heading_deg": 0})
            loop.advance()
    assert sum("green" in prompt.text for prompt in model.prompts) == 2


def test_a_thing_with_a_better_name_is_not_taken_for_the_goal(tmp_path):
    model = ScriptedModel(talkative=False)
    model.score = lambda prompts, options: [
        [0.0, -9.0 if "a box" in p.text else -4.0] for p in prompts
    ]
    for thing, claims in {"tower": 0, "box": 1}.items():
        said = speeches(record(two_boxes(tmp_path, f"Find the {thing}."), 25, model)[1])
        assert sum("found" in line for line in said) == claims


def test_renaming_every_object_changes_no_decision(tmp_path):
    scene = two_boxes(tmp_path, "Find the red box.")
    named = record(scene, 8)
    scene["objects"][0]["name"], scene["objects"][1]["name"] = "blue box", "red box"
    assert record(scene, 8) == named


def test_with_nothing_to_choose_between_he_prefers_new_ground():
    path = track(record(flat(mind="vlm", world={"terrain": "flat"}), 60)[0])
    assert len(np.unique(path // 5, axis=0)) >= 14


def test_a_model_that_says_no_keeps_him_silent():
    assert speeches(record(flat(mind="vlm"), 40, ScriptedModel(talkative=False))[1]) == []


def test_his_words_are_the_models_and_end_with_its_sentence():
    first, second, *_ = speeches(record(flat(mind="vlm"), 20)[1])
    assert first.startswith("A stone! Line ") and first.endswith(".")
    assert second.startswith("The stone Line ")


def test_he_does_not_repeat_himself():
    model = ScriptedModel()
    model.write = lambda prompt, max_tokens, seed: " trees." if seed is None else " stand."
    assert speeches(record(flat(mind="vlm"), 40, model)[1]) == ["Trees! stand.", "The trees stand."]


def test_a_personas_dollars_and_braces_reach_the_model_as_written():
    scene, model = flat(mind="vlm"), ScriptedModel()
    scene["agents"][0]["persona"] = persona = "Owes $goal {0} and ${persona}."
    record(scene, 1, model)
    assert any(persona in prompt.text for prompt in model.prompts)


def test_an_unusable_answer_is_recorded_and_moves_no_one():
    model = ScriptedModel()
    model.score = lambda prompts, options: [[np.nan, 0.0]] * len(prompts)
    poses, events = record(flat(mind="vlm"), 3, model)
    assert [event.kind for event in events].count("invalid") == 3
    assert not track(poses).any()


def test_a_close_look_overrules_a_glance(tmp_path):
    class Shortsighted(ScriptedModel):
        def _yes(self, prompt):
            return not prompt.close or super()._yes(prompt)

    for wanted, at in PLACES.items():
        poses, _ = record(two_boxes(tmp_path, f"Find the {wanted} box."), 12, Shortsighted())
        assert np.linalg.norm(track(poses)[-1] - at) < 3


def test_plain_noes_get_no_close_look(tmp_path):
    record(two_boxes(tmp_path, "Find the green box."), 1, model := ScriptedModel())
    assert model.prompts and not any(prompt.close for prompt in model.prompts)


def test_each_things_crop_shows_it_without_its_neighbour(tmp_path):
    model = ScriptedModel()
    tall = {"box_m": [1, 1, 7], "at": [0, 9]}
    record(flat(tall, coloured_box(tmp_path, "red", [3, 9]), mind="vlm"), 0.1, model)
    crops = [p.image.astype(int) for p in model.prompts if "remark" in p.text][:2]
    small, large = sorted(crops, key=len)
    assert len(large) > 90  # wide enough to take in the red box
    assert [(crop[..., 0] > 3 * crop[..., 1] + 20).any() for crop in (small, large)] == [
        True,
        False,
    ]
