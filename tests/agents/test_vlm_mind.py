import numpy as np
import pytest
from support import ScriptedModel, coloured_box, flat, record, track, woods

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


def test_he_moves_on_from_what_he_has_found(tmp_path):
    poses, _ = record(two_boxes(tmp_path, "Find the red box."), 40)
    assert np.linalg.norm(track(poses)[-1] - PLACES["red"]) > 15


def test_renaming_every_object_changes_no_decision(tmp_path):
    scene = two_boxes(tmp_path, "Find the red box.")
    named = record(scene, 8)
    scene["objects"][0]["name"], scene["objects"][1]["name"] = "blue box", "red box"
    assert record(scene, 8) == named


def test_with_nothing_to_choose_between_he_prefers_new_ground():
    path = track(record(woods("vlm"), 60)[0])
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


def test_a_close_look_settles_what_a_glance_cannot(tmp_path):
    class Shortsighted(ScriptedModel):
        def _yes(self, prompt):
            return prompt.close and super()._yes(prompt)

    for wanted, at in PLACES.items():
        poses, _ = record(two_boxes(tmp_path, f"Find the {wanted} box."), 6, Shortsighted())
        assert np.linalg.norm(track(poses) - at, axis=1).min() < 3


def test_a_glance_that_leaves_no_doubt_is_enough(tmp_path):
    model = ScriptedModel()
    record(two_boxes(tmp_path, "Find the red box."), 1, model)
    assert model.prompts and not any(prompt.close for prompt in model.prompts)


def test_a_crowd_of_plain_noes_gets_no_close_look():
    model = ScriptedModel()
    posts = [{"box_m": [1, 1, 2], "at": [east, 10]} for east in (-7.5, -2.5, 2.5, 7.5)]
    _, events = record(flat(*posts, mind="vlm", goal="Find the red box."), 0.1, model)
    (action,) = (event for event in events if event.kind == "action")
    assert [each["kind"] for each in action.data["proposals"]].count("thing") == 2
    assert not any(prompt.close for prompt in model.prompts)


def test_each_things_crop_shows_it_without_its_neighbour(tmp_path):
    model = ScriptedModel()
    tall = {"box_m": [1, 1, 7], "at": [0, 9]}
    record(flat(tall, coloured_box(tmp_path, "red", [3.5, 9]), mind="vlm"), 0.1, model)
    crops = [p.image.astype(int) for p in model.prompts if "remark" in p.text][:2]
    small, large = sorted(crops, key=len)
    assert len(large) > 120  # wide enough to take in the red box
    assert [(crop[..., 0] > 3 * crop[..., 1] + 20).any() for crop in (small, large)] == [
        True,
        False,
    ]


def test_a_lone_thing_comes_before_bare_ground_that_scores_a_little_higher(tmp_path):
    model = ScriptedModel()
    model.score = lambda prompts, options: [
        [-3.0 if (p.image[..., 0] > 3.0 * p.image[..., 1]).any() else -2.0, 0.0] for p in prompts
    ]
    poses, _ = record(flat(coloured_box(tmp_path, "red", [4, 7]), mind="vlm"), 6, model)
    assert np.linalg.norm(track(poses) - [4, 7], axis=1).min() < 3
