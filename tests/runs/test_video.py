import av
import numpy as np
import pytest
from PIL import Image
from support import flat, record

import hinterland as hl
from hinterland.assets.lettering import font, wrap
from hinterland.runs.video.captions import Captions
from hinterland.runs.video.filming import write_video
from hinterland.runs.video.settings import Film, Quality, Viewpoint
from hinterland.store.runfile import RunFile

SMALL = {"size": (320, 180), "quality": Quality.DRAFT}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("run"), flat({"asset": "well", "at": [1, 7]})
    scene["agents"].append({"name": "bo", "mind": "external", "at": [40, 0]})
    with hl.Simulation(scene, out=folder) as sim:
        sim.step({"ada": hl.Walk(1.4)})
        sim.step({"ada": hl.Wait(1)})
        sim.step({"ada": hl.Say("Here is the well.")})
    with RunFile.snapshot(folder) as run:
        yield run


def filmed(run, path, agents=("ada",), **options):
    write_video(run, agents, path, Film(**options))
    with av.open(path) as container:
        return np.array([f.to_ndarray(format="rgb24") for f in container.decode(video=0)], int)


def test_video_is_h264_for_browsers_with_smooth_motion_and_captions(run, tmp_path):
    frames = filmed(run, path := tmp_path / "ada.mp4", size=(480, 270))
    with av.open(path) as container:
        stream = container.streams.video[0]
        assert (stream.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 24)
    assert len(frames) == round(run.last_tick * 2.4)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    changes = np.abs(np.diff(frames[6:18], axis=0)).mean(axis=(1, 2, 3))
    assert changes.min() > changes.max() / 2  # though bodies move only ten times a second
    silent, speaking = (frames[index, 220:].min(axis=2) > 170 for index in (44, 52))
    assert not silent.any() and speaking.sum() > 50


def test_a_time_range_an_odd_size_and_a_gif(run, tmp_path):
    options = {"size": (161, 91), "start_s": 0.5, "end_s": 2.5, "quality": Quality.DRAFT}
    mp4, gif = (filmed(run, tmp_path / name, **options) for name in ("a.mp4", "a.GIF"))
    assert (mp4.shape, gif.shape) == ((48, 92, 162, 3), (25, 91, 161, 3))
    assert np.abs(mp4[0, :91, :161] - gif[0]).mean() < 5
    assert Image.open(tmp_path / "a.GIF").info["duration"] == 80


@pytest.mark.parametrize("view", list(Viewpoint)[:4])
def test_the_figure_is_seen_only_from_outside(run, tmp_path, view):
    (frame,) = filmed(run, tmp_path / "a.mp4", view=view, end_s=0.04, size=(960, 480))
    red, green, blue = np.moveaxis(frame[220:400, 380:520], 2, 0)
    shirt = (red > 2 * green) & (red > 2 * blue)
    assert (shirt.sum() > 8) == (view in ("shoulder", "overhead"))


def test_a_grid_shows_each_agents_own_view_and_words(run, tmp_path):
    options = {"start_s": 2.5, "end_s": 2.54, "quality": Quality.DRAFT}
    (grid,) = filmed(
        run, tmp_path / "a.mp4", ["ada", "bo"], view=Viewpoint.GRID, size=(640, 180), **options
    )
    for half, name in zip(np.split(grid, 2, axis=1), ("ada", "bo"), strict=True):
        (alone,) = filmed(run, tmp_path / "b.mp4", [name], size=(320, 180), **options)
        assert np.abs(half - alone)[40:-2, 2:-2].mean() < 2


def test_the_minimap_and_the_choices_are_drawn_only_when_asked_for(tmp_path):
    record(flat(mind="vlm"), 0.1, out=tmp_path)
    with RunFile.snapshot(tmp_path) as run:
        plain, mapped, scored = (
            filmed(run, tmp_path / "a.mp4", captions=False, **SMALL, **option)[0]
            for option in ({}, {"minimap": True}, {"choices": True})
        )
    rows, columns = np.nonzero(np.abs(mapped - plain).max(axis=2) > 40)
    assert rows.max() < 70 and columns.min() > 250
    assert (
        ((scored[..., 0] > 200) & (scored[..., 2] < 110)).sum() > 100 > (plain[..., 0] > 200).sum()
    )


@pytest.mark.parametrize(
    "letters", ["Żó", "Жя", "λω", "森井", "あア", "한글", "بص", "אש", "कह", "กข"]
)
def test_captions_have_real_letters_for_other_scripts(letters):
    shapes = [bytes(font(30).getmask(char)) for char in (*letters, "\U0010fffd")]
    assert len(set(shapes)) == 3


@pytest.mark.parametrize("text", ["word " * 90, "x" * 400, "森の中に古い井戸があります。" * 20])
def test_captions_wrap_within_the_picture_and_lose_nothing(text):
    assert "".join(wrap(text, 20, 300)).replace(" ", "") == text.replace(" ", "")
    picture = Image.new("RGB", (300, 500))
    Captions([(0.0, "ada", text)], picture.size).draw(picture, 0)
    left, top, right, _ = picture.getbbox()
    assert 0 < left < right < 300 and top > 350


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("notes.txt", {}, r"\.mp4 or \.gif"),
        ("a.mp4", {"start_s": 50}, "ends at 3.2 s"),
        ("a.mp4", {"start_s": 2, "end_s": 1}, "ends after"),
        ("a.mp4", {"size": (9000, 90)}, "4096"),
    ],
)
def test_a_video_that_cannot_be_made_names_the_cause_and_spoils_nothing(
    run, tmp_path, name, options, cause
):
    (path := tmp_path / name).write_text("mine")
    with pytest.raises(hl.HinterlandError, match=cause):
        write_video(run, ["ada"], path, Film(**options))
    assert path.read_text() == "mine"
