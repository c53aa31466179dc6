import numpy as np
import trimesh
from PIL import Image
from support import advance, coloured_box, flat, looping


def test_his_mesh_and_map_hold_what_he_saw_and_nothing_else(hinterland, tmp_path):
    scene = flat(coloured_box(tmp_path, "red", [27, 20]), coloured_box(tmp_path, "blue", [10, 20]))
    scene["agents"][0] |= {"at": [20, 20], "heading_deg": 90, "memory": {"keep": True}}
    with looping(scene, out=tmp_path / "r") as loop:
        advance(loop, 0.1)
    assert hinterland("export r --format glb --belief ada --out m.glb")[::2] == (0, "")
    mesh = trimesh.load_mesh(tmp_path / "m.glb")
    x, z, south = mesh.vertices.T
    red, green, _ = mesh.visual.vertex_colors[:, :3].T.astype(int)
    box = (z > 0.4) & (red > 4 * green)
    assert (
        box.sum() > 20 and np.abs(x[box] - 26.4).mean() < 0.15 and np.abs(south[box] + 20).max() < 1
    )
    assert x.min() > 20 and np.median(np.abs(z[~box])) < 0.05

    assert hinterland("map r --belief ada")[0] == 0
    believed = np.array(Image.open(tmp_path / "r/map.ada.png"))[100:-100, :1200]
    believed[:, 550:650] = 255  # the word "home"
    rows, columns = (believed[:, :, :3] < 100).all(axis=2).nonzero()
    assert len(rows) and np.abs(columns - (600 + 6.4 * 1200 / 70)).max() < 20

    code, _, err = hinterland("map r --belief bo")
    assert code == 2 and "those of: ada" in err
