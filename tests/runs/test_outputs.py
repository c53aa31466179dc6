import csv
import json

import numpy as np
import pytest
from PIL import Image
from support import flat, record

import hinterland as hl
from hinterland.runs.mapmaking import write_map
from hinterland.runs.tables import write_tables
from hinterland.store.runfile import RunFile

WORDS = '=SUM(A1), "Zoë"\nsaid'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with hl.Simulation(flat({"asset": "well", "at": [1, 7]}), out=folder) as sim:
        sim.step({"ada": hl.Walk(1.4)})
        sim.step({"ada": hl.Wait(1)})
        sim.step({"ada": hl.Say(WORDS)})
    with RunFile.snapshot(folder) as run:
        yield run


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_map_shows_the_route_at_its_middle(run, tmp_path):
    write_map(run, tmp_path / "map.png")
    red, green, _ = np.moveaxis(np.asarray(Image.open(tmp_path / "map.png")).astype(int), 2, 0)
    assert np.argwhere(red > green + 120).mean(axis=0) == pytest.approx([600, 600], abs=20)


def test_tables_have_their_columns_and_speech_is_no_formula(run, tmp_path):
    write_tables(run, tmp_path)
    poses, events = rows(tmp_path / "poses.csv"), rows(tmp_path / "events.csv")
    assert list(poses[0]) == ["time_s", "agent", "x", "y", "z", "heading_deg"]
    assert float(poses[-1]["y"]) == pytest.approx(1.4)
    assert list(events[0]) == ["id", "cause_id", "time_s", "agent", "kind", "text", "data"]
    assert [event["text"] for event in events if event["kind"] == "say"] == [f"'{WORDS}"]


def test_every_model_call_is_exported_with_its_prompts(tmp_path):
    well = {"asset": "well", "at": [0, 8]}
    record(flat(well, mind="vlm", goal="Find the well."), 0.1, out=tmp_path)
    with RunFile.snapshot(tmp_path) as run:
        write_tables(run, tmp_path)
    calls = rows(tmp_path / "model_calls.csv")
    assert [call["kind"] for call in calls][:3] == ["embed", "write", "score"]
    assert "a well" in json.loads(calls[2]["request"])["prompts"][0]["text"]
