"""Choosing a renderer, and drawing in other processes."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from support import flat, wall

import hinterland as hl
from hinterland.perception import cpu, graphics

PRELUDE = """
import multiprocessing, hinterland as hl
from support import flat, wall
def depth(y, renderer):
    with hl.Simulation(flat(wall(y)), renderer=renderer) as sim:
        return round(float(sim.observe("ada").depth[100, 100]), 2)
"""
NO_OPENGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nowhere"}


def script(folder, body, **environment):
    (path := folder / "script.py").write_text(f"{PRELUDE}\nif __name__ == '__main__':\n{body}")
    paths = [str(Path(__file__).parents[n]) for n in (1, 2)]
    environment = os.environ | environment | {"PYTHONPATH": os.pathsep.join(paths)}
    return subprocess.run(
        [sys.executable, path], env=environment, capture_output=True, text=True, timeout=200
    )


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_of_a_process_that_has_drawn_get_their_own_pictures(tmp_path, start):
    body = f"""
    depth(9, "opengl")
    with multiprocessing.get_context({start!r}).Pool(2) as pool:
        print(pool.starmap(depth, [(2, "auto"), (3, "auto"), (4, "tiny")]), depth(5, "opengl"))
    """
    assert script(tmp_path, body).stdout == "[2.0, 3.0, 4.0] 5.0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it hides OpenGL from EGL")
def test_with_no_opengl_tinyrenderer_takes_over_and_says_so(tmp_path):
    body = """
    print(depth(2, "auto"))
    with hl.Simulation(flat(wall(3), sky={"time": "night"})) as sim:
        print(round(float(sim.observe("ada").depth[100, 100]), 2))
    depth(2, "opengl")
    """
    done = script(tmp_path, body, **NO_OPENGL)
    assert done.stdout == "2.0\n3.0\n"
    assert "TinyRenderer takes over" in done.stderr
    assert "apt-get install" in done.stderr.splitlines()[-1]


def test_without_the_compiled_rasteriser_opengl_draws(monkeypatch):
    monkeypatch.setattr(graphics, "rasteriser", lambda: None)
    with hl.Simulation(flat(wall(2))) as sim:
        assert sim.observe("ada").depth[100, 100] == pytest.approx(2, abs=1e-3)
    with (
        hl.Simulation(flat(), renderer="cpu") as sim,
        pytest.raises(hl.HinterlandError, match="compiler"),
    ):
        sim.observe("ada")


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"renderer": "vulkan"}, "one of auto"),
        ({"gpu": -1}, "from 0"),
        ({"gpu": 99}, "ard 99|Linux"),
    ],
)
def test_a_renderer_or_card_that_cannot_be_had_is_named(choice, cause):
    with pytest.raises(hl.HinterlandError, match=cause), hl.Simulation(flat(), **choice) as sim:
        sim.observe("ada")


def meadow_view():
    scene = flat(world={"biome": "meadow", "seed": 1}, camera={"width": 515, "height": 300})
    with hl.Simulation(scene, renderer="cpu") as sim:
        return sim.observe("ada")


def test_the_number_of_threads_changes_no_bit(monkeypatch):
    views = []
    for threads in (1, 3):
        monkeypatch.setattr(cpu, "cores", lambda threads=threads: threads)
        views.append(meadow_view())
    assert np.array_equal(views[0].rgb, views[1].rgb)
    assert np.array_equal(views[0].depth, views[1].depth)


def test_the_portable_build_draws_what_the_best_one_does(monkeypatch):
    best, find = meadow_view(), cpu.find_spec
    monkeypatch.setattr(cpu, "find_spec", lambda name: None if "avx2" in name else find(name))
    monkeypatch.setattr(cpu, "rasteriser", cpu.rasteriser.__wrapped__)
    assert cpu.rasteriser()[0] == "portable"
    assert np.abs(meadow_view().rgb.astype(int) - best.rgb).mean() < 0.1


@pytest.mark.parametrize("renderer", ["cpu", "opengl"])
def test_a_texture_is_the_right_way_round_and_its_holes_are_seen_through(tmp_path, renderer):
    pixels = np.zeros((30, 50, 4), np.uint8)
    pixels[:15, :25], pixels[15:, 25:] = (255, 0, 0, 255), (0, 0, 255, 255)
    paint = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.fromarray(pixels), alphaMode="MASK"
    )
    visual = trimesh.visual.TextureVisuals([(0, 0), (1, 0), (1, 1), (0, 1)], paint)
    corners = [(0, 0, 0), (3.2, 0, 0), (3.2, 0, 3.2), (0, 0, 3.2)]
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual).export(tmp_path / "leaf.glb")
    leaf = {"mesh": str(tmp_path / "leaf.glb"), "up": "z", "at": [0, 2]}
    with hl.Simulation(flat(leaf, wall(3)), renderer=renderer) as sim:
        seen = sim.observe("ada")
    quarters = np.ix_([90, 160], [90, 160])
    assert seen.depth[quarters].round(2).tolist() == [[2, 3], [3, 2]]
    assert seen.rgb[quarters].argmax(axis=2).diagonal().tolist() == [0, 2]
