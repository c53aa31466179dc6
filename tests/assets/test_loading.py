import numpy as np
import pytest
import trimesh
from support import flat, shared

import hinterland as hl
from hinterland.assets.library import ASSETS, build_asset
from hinterland.assets.loading import load_mesh
from hinterland.runs.replay import verify_run


@pytest.mark.parametrize(
    ("suffix", "up", "height_m"),
    [("glb", None, 2), ("obj", None, 2), ("stl", None, 3), ("PLY", None, 3), ("obj", "z", 3)],
)
def test_a_mesh_stands_upright_on_the_middle_of_its_footprint(tmp_path, suffix, up, height_m):
    path = tmp_path / f"my box.{suffix}"
    trimesh.creation.box((1, 2, 3)).apply_translation((9, 9, 9)).export(path)
    low, high = load_mesh(path, up).bounds
    assert [low[2], high[2], *(low + high)[:2]] == pytest.approx([0, height_m, 0, 0])


@pytest.mark.parametrize("name", ["empty.obj", "empty.stl", "empty.glb", "model.fbx"])
def test_a_file_with_no_mesh_in_it_is_refused_by_name(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(hl.HinterlandError, match=name):
        load_mesh(tmp_path / name)


def test_a_textured_mesh_is_drawn_in_its_colours_at_the_height_asked():
    fox = {"name": "fox", "mesh": str(shared("meshes/khronos/Fox.glb")), "height_m": 1.6}
    with hl.Simulation(flat(fox | {"at": [0, 4], "heading_deg": 90})) as sim:
        labels, seen = sim.labels("ada"), sim.observe("ada")
    (id,) = (id for id, name in labels.names.items() if name == "fox")
    red, _, blue = seen.rgb[labels.instance == id].mean(axis=0)
    assert red > 1.4 * blue
    assert np.nonzero(labels.instance == id)[0].min() == pytest.approx(128, abs=2)


def test_a_run_keeps_a_mesh_whose_file_has_gone(tmp_path):
    trimesh.creation.box((6, 1, 3)).export(path := tmp_path / "wall.stl")
    with hl.Simulation(flat({"mesh": str(path), "at": [0, 3]}), out=tmp_path / "run") as sim:
        assert sim.step({"ada": hl.Walk(5)}) == {"ada": "blocked"}
    path.unlink()
    assert verify_run(tmp_path / "run").inputs == 1


@pytest.mark.parametrize("name", ASSETS)
def test_every_asset_meets_the_ground_and_has_sound_normals(name):
    mesh = build_asset(name)
    assert -1.9 < mesh.bounds[0, 2] <= 0.01 < mesh.bounds[1, 2]
    assert np.allclose(np.linalg.norm(mesh.parts[0].normals, axis=1), 1, atol=1e-3)
