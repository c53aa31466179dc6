import csv
import json

import numpy as np
import pytest
from support import flat, looping

from hinterland.agents.proposals import length_m
from hinterland.runs.tasks.evaluation import interval
from hinterland.runs.tasks.survey import Survey

CHEATS = """
import json, pathlib
import hinterland as hl
from hinterland.agents.actions import Follow
from hinterland.geometry import Pose

class Idler(hl.Mind):
    def decide(self, senses, rng):
        return hl.Wait(60)

class Told(hl.Mind):
    thing = 0
    def decide(self, senses, rng):
        layout = json.loads(pathlib.Path("e/layouts/902/hiding.json").read_text())
        start = Pose(*layout["start"], 0, layout["heading_deg"])
        at = start.seen(Pose(*layout["objects"][self.thing]["at"]))
        route = senses.prospect.toward(at.x, at.y)
        return Follow(route.tolist()) if len(route) > 3 else hl.Wait(60)

class Misled(Told):
    thing = 1
"""


def rows(path):
    return list(csv.DictReader(path.open()))


def test_only_stopping_at_the_right_thing_is_success(hinterland, tmp_path, monkeypatch):
    (tmp_path / "cheats.py").write_text(CHEATS)
    monkeypatch.syspath_prepend(tmp_path)
    minds = "--mind cheats:Told --mind cheats:Misled --mind cheats:Idler"
    line = f"eval find {minds} --episodes 1 --first-seed 902 --out e"
    assert hinterland(line)[0] == 0
    told, misled, idler = rows(tmp_path / "e/episodes.csv")
    assert told["success"] == "True" and 0.7 < float(told["spl"]) <= 1
    assert [(each["stopped"], each["success"], each["spl"]) for each in (misled, idler)] == [
        ("True", "False", "0.0")
    ] * 2
    layout = json.loads((tmp_path / "e/layouts/902/hiding.json").read_text())
    assert 15 <= np.linalg.norm(np.subtract(layout["objects"][0]["at"], layout["start"])) <= 40

    monkeypatch.setattr("hinterland.runs.tasks.evaluation.TASKS", {})
    assert hinterland(line)[0] == 0  # with nothing run again
    assert "another model" in hinterland(f"{line} --model other")[2]


def test_a_mind_with_a_map_points_true_and_covers_more_than_one_without(hinterland, tmp_path):
    assert (
        hinterland(
            "eval point explore --mind frontier --mind random --episodes 1 --first-seed 902 --out e"
        )[0]
        == 0
    )
    means = {
        (row["mind"], row["measure"]): float(row["mean"])
        for row in rows(tmp_path / "e/summary.csv")
    }
    assert means["frontier", "error_deg"] < 15 and means["random", "success"] == 0
    assert 1 >= means["frontier", "coverage"] > 1.5 * means["random", "coverage"]


@pytest.mark.parametrize(
    ("line", "message"), [("eval fnid", "There are: find"), ("eval --mind wise", "module:Class")]
)
def test_a_wrong_task_or_mind_is_refused_at_once(hinterland, line, message):
    code, _, err = hinterland(line)
    assert code == 2 and message in err


def test_the_shortest_way_goes_round_a_wall():
    with looping(flat({"box_m": [20, 0.1, 3], "at": [0, 10]})) as loop:
        survey = Survey(loop.world, np.zeros((1, 2)), 25)
    way = survey.shortest(0, 0, survey.near(np.array([[0, 20]]), 0.1))
    assert length_m(way) == pytest.approx(2 * np.hypot(10.3, 10), rel=0.04)


def test_intervals_are_wilsons_for_rates_and_cover_a_mean():
    assert interval([True] * 21 + [False] * 9) == pytest.approx((0.521, 0.833), abs=0.001)
    samples = np.random.default_rng(0).random((100, 30))
    assert 88 <= sum(low < 0.5 < high for low, high in map(interval, samples.tolist())) <= 99
