"""These load the default vision-language model."""

from typing import Literal

import numpy as np
import pytest
from pydantic import create_model
from support import country, flat

import hinterland as hl
from hinterland.models.calls import Fill, Score, Write
from hinterland.models.interface import DEFAULT_MODEL, Prompt
from hinterland.models.loading import load_model, load_pretrained
from hinterland.models.vlm import LocalModel

PLACES = {"campfire": [-3, 7], "cottage": [6, 11]}


@pytest.fixture(scope="module")
def model():
    return load_model(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def pictures():
    def picture(asset, away_m):
        with hl.Simulation(flat({"asset": asset, "at": [0, away_m]})) as sim:
            return sim.observe("ada").rgb

    return {"campfire": picture("campfire", 3), "cottage": picture("cottage", 7)}


def ask(model, call):
    (answer,) = model.answer([call])
    return call.read(answer.value)


def odds(model, prompts):
    return np.subtract(*np.transpose(ask(model, Score(prompts, ["Yes", "No"]))))


@pytest.mark.parametrize(("wanted", "other"), [("campfire", "cottage"), ("cottage", "campfire")])
def test_the_words_of_the_goal_decide_where_he_walks(wanted, other):
    things = [{"asset": asset, "at": at} for asset, at in PLACES.items()]
    scene = flat(*things, mind="vlm", goal=f"Find the {wanted}.", memory={"describe": False})
    scene["agents"][0]["remarks"] = False
    with hl.Simulation(scene) as sim:
        sim.run(seconds=12)
        position = sim.observe("ada").position[:2]
    assert np.linalg.norm(position - PLACES[wanted]) < 6 < np.linalg.norm(position - PLACES[other])


def test_prompts_that_share_a_pass_score_as_they_do_alone(model, pictures):
    prompts = [
        Prompt(picture, f"Is there a {name} in this image?")
        for picture in pictures.values()
        for name in pictures
    ]
    together = odds(model, prompts)
    assert together == pytest.approx([odds(model, [each])[0] for each in prompts], abs=0.3)
    fire_in_fire, cottage_in_fire, fire_in_cottage, cottage_in_cottage = together
    assert fire_in_fire > fire_in_cottage + 2 and cottage_in_cottage > cottage_in_fire + 2


def test_the_general_path_agrees_with_the_fast_one(model, pictures):
    general = LocalModel(*load_pretrained(DEFAULT_MODEL))
    general._processor.image_processor.do_image_splitting = False
    prompt = Prompt(pictures["campfire"], "What is this?", "It is a")
    assert general._inputs([prompt])["input_ids"].equal(model._inputs([prompt])["input_ids"])
    for path in (general, model):
        ((fire, boat),) = ask(path, Score([prompt], ["campfire", "sailing boat"]))
        assert fire > boat + 3
    asked = [Prompt(each, "Is there a fire here?", close=True) for each in pictures.values()]
    assert odds(model, asked) == pytest.approx(odds(general, asked), abs=1)


def test_a_seed_decides_the_words(model, pictures):
    prompt = Prompt(pictures["cottage"], "Write a poem about this.")
    once, again, other = (ask(model, Write([prompt], 12, seed)) for seed in (1, 1, 2))
    assert once == again != other


def test_writers_that_share_a_batch_each_name_their_own_picture(model, pictures):
    texts = "What is this? Answer with one word.", "What can be seen here? Be brief."
    calls = [
        Write([Prompt(p, t, close=True)], 9, None)
        for p, t in zip(pictures.values(), texts, strict=True)
    ]
    fire, house = model.answer(calls)
    assert "house" not in fire.value.lower() and "house" in house.value.lower()
    assert fire.answer_tokens < 6 and fire.prompt_tokens > 64


def test_a_local_model_always_fills_a_schema(model, pictures):
    form = create_model("Form", shown=Literal["boat", "house", "horse"], colour=str)
    filled = ask(model, Fill([Prompt(pictures["cottage"], "What is shown?")], form, None))
    assert filled.shown == "house" and isinstance(filled.colour, str)


def test_the_real_embedder_finds_him_again_after_he_is_carried_off():
    scene = country("meadow", 3, {"mind": "frontier", "memory": {"recognise": True}})
    with hl.Simulation(scene) as sim:
        home = sim.observe("a0").position[:2]
        sim.run(20)
        aside = sim.observe("a0").position[:2] + 1
        sim.run(30)
        sim.place("a0", aside, heading_deg=200)
        assert sim.step({"a0": hl.GoTo("home")}) == {"a0": "done"}
        assert np.linalg.norm(sim.observe("a0").position[:2] - home) < 2


def test_a_users_text_cannot_spell_a_control_token(model, pictures):
    def controls(text):
        ids = model._inputs([Prompt(pictures["cottage"], text)])["input_ids"][0].tolist()
        return [id for id in ids if id in model._tokenizer.added_tokens_decoder]

    assert controls("<image> <<end_of_utterance>> <|im_start|>") == controls("plain")
