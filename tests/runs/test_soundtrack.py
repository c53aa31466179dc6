import sys

import av
import numpy as np
import pytest
from support import flat, record, wall

import hinterland as hl
from hinterland.models import speech
from hinterland.runs.video.filming import write_video
from hinterland.runs.video.settings import Film, Quality, Viewpoint
from hinterland.runs.video.signals import RATE_HZ
from hinterland.runs.video.voices import Line, Voice
from hinterland.store.runfile import RunFile

TINY = {"size": (128, 72), "quality": Quality.DRAFT}
WORDS = "The well is by the oak."


@pytest.fixture
def no_piper(monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)


def sounding(kind, at, *objects, playing=True, **blocks):
    sounds = [{"name": "it", "kind": kind, "at": at, "playing": playing}]
    return flat(*objects, sounds=sounds, **blocks)


def with_bo(at, *objects):
    scene = flat(*objects)
    scene["agents"].append({"name": "bo", "mind": "external", "at": at})
    return scene


def act(folder, scene, *actions, by="ada"):
    with hl.Simulation(scene, out=folder) as sim:
        for action in actions:
            sim.step({by: action})
    return folder


def filmed(folder, agents=("ada",), **options):
    with RunFile.snapshot(folder) as run:
        write_video(run, agents, path := folder / "a.mp4", Film(**TINY | options))
    return av.open(path)


def heard(folder, agents=("ada",), **options):
    """(2, samples), left and right."""
    with filmed(folder, agents, **options) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])


def between(track, start_s, end_s):
    return track[..., round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def level_db(track):
    return 20 * np.log10(track.std(axis=-1) + 1e-9)


def spectrum(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    return np.fft.rfftfreq(len(samples), 1 / RATE_HZ), power / power.sum()


def pitch_hz(samples):
    """The median, over the loud twentieths of a second."""
    pieces = samples[: len(samples) // 2400 * 2400].reshape(-1, 2400)
    loud = pieces[pieces.std(axis=1) > samples.std()]
    likeness = np.fft.irfft(np.abs(np.fft.rfft(loud, 4800)) ** 2)
    return RATE_HZ / np.median(120 + likeness[:, 120:700].argmax(axis=1))


def test_a_sound_on_the_right_is_heard_there_and_on_the_left_after_turning_round(tmp_path):
    track = heard(act(tmp_path, sounding("stream", [5, 0]), hl.Wait(1), hl.Turn(180), hl.Wait(1)))
    (left, right), (left_after, right_after) = map(
        level_db, (between(track, 0.2, 0.7), track[:, -RATE_HZ // 2 :])
    )
    assert right > left + 10 and left_after > right_after + 10


def test_a_wall_makes_a_sound_quieter_and_duller(tmp_path):
    clear, walled = (
        heard(act(tmp_path / str(len(walls)), sounding("stream", [0, 4], *walls), hl.Wait(1)))[0]
        for walls in ([], [wall(2)])
    )
    assert -70 < level_db(walled) < level_db(clear) - 10
    treble, treble_walled = (power[hz > 1500].sum() for hz, power in map(spectrum, (clear, walled)))
    assert treble_walled < treble / 10


def test_a_fire_is_audible_and_sirens_at_the_ear_do_not_clip(tmp_path):
    fire = heard(act(tmp_path / "fire", sounding("fire", [0, 4]), hl.Wait(1)))
    sirens = [{"name": f"s{n}", "kind": "siren", "at": [0.5, 0, 1.6]} for n in range(8)]
    din = heard(act(tmp_path / "din", flat(sounds=sirens), hl.Wait(1)))
    assert level_db(fire).min() > -45 and 0.5 < np.abs(din).max() < 1


def test_a_sound_is_heard_only_while_it_plays_and_within_its_range(tmp_path):
    events = [{"name": "on", "at_s": 0.5, "play": "it"}, {"name": "off", "at_s": 1, "stop": "it"}]
    scene = sounding("siren", [0, 9], playing=False, events=events)
    scene["sounds"].append({"name": "far", "kind": "fire", "at": [20, 0]})
    record(scene, 2, out=tmp_path)
    track = heard(tmp_path)[0]
    assert not between(track, 0, 0.4).any() and not between(track, 1.7, 2).any()
    assert level_db(between(track, 0.7, 1)) > -30


def test_the_deaf_hear_nothing(tmp_path):
    record(sounding("siren", [0, 9], hearing={"range_m": 0}), 0.5, out=tmp_path)
    assert not heard(tmp_path).any()


def test_a_steady_sound_has_no_clicks_while_the_listener_turns(tmp_path):
    track = heard(act(tmp_path, sounding("siren", [0, 9]), hl.Turn(120)))[0]
    hz, power = spectrum(track * np.hanning(len(track)))
    assert power[hz > 4000].sum() < 1e-6


def test_the_track_is_as_long_as_the_picture_and_in_step_with_it_in_a_clip(tmp_path):
    events = [{"name": "strike", "at_s": 1, "play": "it"}]
    record(sounding("bell", [0, 9], playing=False, events=events), 6, out=tmp_path)
    with RunFile.snapshot(tmp_path) as run:
        struck_s = next(run.events("sound")).tick / 10
    with filmed(tmp_path, start_s=0.33, end_s=1.83) as container:
        picture, sound = container.streams
        assert (sound.name, sound.layout.name) == ("aac", "stereo")
        assert [each.duration * each.time_base for each in (picture, sound)] == [1.5, 1.5]
    track = heard(tmp_path, start_s=0.33, end_s=1.83)[0]
    assert np.argmax(np.abs(track) > 0.02) / RATE_HZ == pytest.approx(struck_s - 0.33, abs=0.005)
    assert -50 < level_db(heard(tmp_path, start_s=5.5)[0]) < level_db(track) - 10  # it rings out


def test_ones_own_voice_is_central_and_a_grid_has_its_first_agents_ears(tmp_path, no_piper):
    act(tmp_path, with_bo([-4, 0]), hl.Say("Over here."), by="bo")
    (left, right), own = (
        level_db(heard(tmp_path, cast, view=Viewpoint.GRID))
        for cast in (["ada", "bo"], ["bo", "ada"])
    )
    assert own[0] == pytest.approx(own[1], abs=0.1) and own[0] > left > right + 10


@pytest.mark.parametrize(
    ("walls", "volume", "shown"),
    [([], "talk", True), ([], "whisper", False), ([wall(4)], "talk", False)],
)
def test_captions_show_only_the_words_that_were_made_out(tmp_path, walls, volume, shown):
    act(tmp_path, with_bo([0, 9], *walls), hl.Say(WORDS, volume), by="bo")
    pictures = []
    for captions in (True, False):
        with filmed(tmp_path, start_s=1, end_s=1.04, captions=captions, sound=False) as container:
            pictures.append(next(container.decode(video=0)).to_ndarray())
    assert np.array_equal(*pictures) != shown


def test_without_piper_speech_is_a_murmur_and_the_command_says_so_once(
    hinterland, tmp_path, no_piper
):
    act(tmp_path / "r", with_bo([3, 0]), hl.Say("Hello."))
    command = "video r --size 64x64 --quality draft"
    code, out, _ = hinterland(command)
    assert code == 0 and out.count("hinterland[voices]") == 1
    assert "voices" not in hinterland(f"{command} --no-sound")[1]
    with av.open(tmp_path / "r/videos/ada.mp4") as container:
        assert not container.streams.audio


def test_murmurs_differ_between_agents_and_last_as_long_as_the_line(no_piper):
    murmurs = [Voice(number).say(WORDS) for number in range(6)]
    assert {len(murmur) for murmur in murmurs} == {len(WORDS) * RATE_HZ // 15}
    assert np.diff(np.log(sorted(map(pitch_hz, murmurs)))).min() > 0.03


@pytest.mark.parametrize("text", ["word " * 90, "x" * 450, "森の中に古い井戸があります。" * 30])
def test_a_long_line_is_voiced_to_its_end(text, no_piper):
    line = Line(text, Voice(0))
    assert all(line(n * RATE_HZ, RATE_HZ).std() > 0.5 for n in range(len(text) // 15))


def test_a_voice_that_cannot_be_fetched_matters_only_once_someone_speaks(tmp_path, monkeypatch):
    def unreachable(*names):
        raise OSError("No connection")

    pytest.importorskip("piper")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    speech._loaded.cache_clear()
    act(tmp_path, flat(), hl.Wait(1), hl.Say("Hello."))
    assert not heard(tmp_path, end_s=0.5).any()
    with pytest.raises(hl.HinterlandError, match=r"(?s)No connection.*--no-sound"):
        heard(tmp_path)


def test_piper_gives_each_agent_a_stable_voice_of_its_own_that_fits_the_line():
    pytest.importorskip("piper")
    first, second, fourth, again = (Voice(number).say(WORDS) for number in (0, 1, 3, 0))
    for samples in (first, second, fourth):
        assert len(samples) / RATE_HZ == pytest.approx(len(WORDS) / 15, rel=0.2)
    assert pitch_hz(first) > 1.05 * pitch_hz(fourth) > 1.2 * pitch_hz(second)
    assert np.allclose(first, again, atol=0.01)
