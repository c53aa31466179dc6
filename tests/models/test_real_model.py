"""These load the default vision-language model."""

import numpy as np
import pytest
from support import flat

import hinterland as hl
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


def odds(model, prompts):
    return np.subtract(*np.transpose(model.score(prompts, ["Yes", "No"])))


@pytest.mark.parametrize(("wanted", "other"), [("campfire", "cottage"), ("cottage", "campfire")])
def test_the_words_of_the_goal_decide_where_he_walks(wanted, other):
    things = [{"asset": asset, "at": at} for asset, at in PLACES.items()]
    with hl.Simulation(flat(*things, mind="vlm", goal=f"Find the {wanted}.")) as sim:
        sim.run(seconds=7)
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
    assert general._inputs(prompt)["input_ids"].equal(model._inputs(prompt)["input_ids"])
    for path in (general, model):
        ((fire, boat),) = path.score([prompt], ["campfire", "sailing boat"])
        assert fire > boat + 3
    asked = [Prompt(each, "Is there a fire here?", close=True) for each in pictures.values()]
    assert odds(model, asked) == pytest.approx(odds(general, asked), abs=1)


def test_a_seed_decides_the_words(model, pictures):
    prompt = Prompt(pictures["cottage"], "Write a poem about this.")
    once, again, other = (model.write(prompt, 12, seed) for seed in (1, 1, 2))
    assert once == again != other


def test_a_users_text_cannot_spell_a_control_token(model, pictures):
    def controls(text):
        ids = model._inputs(Prompt(pictures["cottage"], text))["input_ids"][0].tolist()
        return [id for id in ids if id in model._tokenizer.added_tokens_decoder]

    assert controls("<image> <<end_of_utterance>> <|im_start|>") == controls("plain")
