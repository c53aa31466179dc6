import shutil
import subprocess
import sys

import pytest
from support import ScriptedModel, advance, edit, flat, looping, record, woods

import hinterland as hl
from hinterland.errors import ModelError, ReplayError
from hinterland.runs.loop import Loop
from hinterland.runs.replay import verify_run
from hinterland.store.journal import Journal
from hinterland.store.runfile import RunFile

SECONDS = 35  # past a checkpoint


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return folder, record(woods("vlm"), SECONDS, out=folder)


@pytest.fixture
def copy(unbroken, tmp_path):
    return shutil.copytree(unbroken[0], tmp_path / "copy")


def test_replay_reproduces_every_pose_without_importing_a_model(unbroken):
    program = (
        "import sys, pathlib; from hinterland.runs.replay import verify_run;"
        "print(verify_run(pathlib.Path(sys.argv[1])).poses, 'transformers' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, unbroken[0]], text=True)
    assert printed.split() == [str(10 * SECONDS + 1), "False"]


@pytest.mark.parametrize(
    ("tampering", "message"),
    [
        (
            "UPDATE journal SET answer = replace(answer, '-9.0', '-8.9') WHERE kind = 'score'",
            "altered",
        ),
        ("DELETE FROM journal WHERE id = 2", "altered"),
        ("DELETE FROM journal WHERE id = (SELECT max(id) FROM journal)", "journal ends"),
        ("UPDATE poses SET x = x + 1e-9 WHERE tick = 50", "At 5.0 s"),
        ("UPDATE events SET text = 'Boo' WHERE kind = 'say'", "event"),
    ],
)
def test_a_tampered_run_fails(copy, tampering, message):
    edit(copy, tampering)
    with pytest.raises(ReplayError, match=message):
        verify_run(copy)


def test_a_forged_answer_fails_even_with_its_seals_made_good(copy, monkeypatch):
    edit(copy, "UPDATE journal SET answer = replace(answer, 'stone', 'troll')")
    monkeypatch.setattr(Journal, "check_seals", lambda self: None)
    with pytest.raises(ReplayError, match=r"asks the model something other|event"):
        verify_run(copy)


def test_outside_commands_replay(tmp_path):
    with hl.Simulation(flat(mind="random"), out=tmp_path) as sim:
        sim.run(seconds=1)
        sim.step({"ada": hl.Say("Here")})
        sim.place("ada", at=(40, 3))
        sim.run(seconds=2)
        sim.place("ada", at=(0, 0))
    assert verify_run(tmp_path).inputs == 3


def test_a_run_whose_model_failed_resumes_as_if_it_had_not(unbroken, tmp_path):
    failing = ScriptedModel()
    with looping(woods("vlm"), failing, tmp_path) as loop:
        advance(loop, 10)
        failing.write = None
        with pytest.raises(ModelError):
            advance(loop, 25)
    assert verify_run(tmp_path).poses > 100

    mended = ScriptedModel()
    with RunFile.reopen(tmp_path) as run, Loop(run, lambda settings: mended) as loop:
        advance(loop, SECONDS - loop.time_s)
        assert (list(run.poses()), list(run.events())) == unbroken[1]
    assert mended.batches[0][0].kind == "write"  # that tick's earlier calls were not made again
