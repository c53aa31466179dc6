import math
from itertools import combinations

import pytest

from hinterland.scenes.loading import load_scene
from hinterland.scenes.sentence import read_sentence


def test_new_writes_a_valid_scene_and_lists_what_it_could_not_use(hinterland, tmp_path):
    sentence = "Two scouts and a dragon near a ruined tower\nand 3 tents in the desert at dusk: #1"
    code, out, _ = hinterland(["new", sentence, "--out", "s.yaml"])
    assert code == 0 and "Not used:  dragon\n" in out
    scene = load_scene(tmp_path / "s.yaml").scene
    assert (scene.world.biome, scene.sky.time) == ("desert", 17.6)
    assert [agent.name for agent in scene.agents] == ["scout 1", "scout 2"]
    assert [thing.asset for thing in scene.objects] == ["ruined_tower", "tent", "tent", "tent"]
    assert min(math.dist(a.at, b.at) for a, b in combinations(scene.objects, 2)) > 5

    written = (tmp_path / "s.yaml").read_text()
    assert "there already" in hinterland("new wizard --out s.yaml")[2]
    assert (tmp_path / "s.yaml").read_text() == written


@pytest.mark.parametrize(
    ("sentence", "people", "things"),
    [
        ("a wizard in a dark forest", 1, []),
        ("A guard guards the bell tower", 1, ["tower"]),
        ("two sisters and their older brother in a pine forest", 3, []),
        ("a lighthouse keeper and 2 cartographers by the river", 3, []),
        ("twenty-five pilgrims at the ruins of an old tower", 25, ["ruined_tower"]),
        ("a family of four beside a witch's cottage", 4, ["cottage"]),
    ],
)
def test_nouns_are_told_from_verbs_and_from_words_that_describe(sentence, people, things):
    reading = read_sentence(sentence)
    assert sum(each.count for each in reading.people) == people
    assert [each.kind for each in reading.things] == things


@pytest.mark.parametrize(
    ("sentence", "message"), [(" ", "1 to 1,000"), ("9000 knights", "at most 50")]
)
def test_too_little_or_too_much_is_refused(hinterland, sentence, message):
    code, _, err = hinterland(["new", sentence, "--out", "s.yaml"])
    assert code == 2 and message in err
