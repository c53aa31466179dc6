"""Mesh files as exporters really write them, and as they should not be."""

import base64
import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from support import flat, shared

import hinterland as hl
from hinterland.assets.loading import load_mesh
from hinterland.errors import InputError
from hinterland.runs.replay import verify_run
from hinterland.scenes.loading import load_scene

QUAD = np.array([[-1, 0, 0], [1, 0, 0], [1, 2, 0], [-1, 2, 0]], "f4")
UV = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], "f4")
OBJ = (
    "v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "mtllib my quad.mtl\nusemtl red paint\nf 1/1 2/2 3/3 4/4\n"
)
DATA = QUAD.tobytes() + UV.tobytes() + np.array([0, 1, 2, 0, 2, 3], "u2").tobytes()


def leaf(path):
    """Red above, and clear below."""
    pixels = np.full((16, 16, 4), (230, 20, 20, 255), np.uint8)
    pixels[8:, :, 3] = 0
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)


def gltf(folder, material=None, mode=None, **changes):
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive | ({"mode": mode} if mode else {"indices": 2})]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}} | (material or {})
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": "my%20leaf.png"}],
        "buffers": [
            {"uri": f"data:application/octet-stream;base64,{base64.b64encode(DATA).decode()}"}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(DATA)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC2", "count": 4},
            {
                "bufferView": 0,
                "byteOffset": 80,
                "componentType": 5123,
                "type": "SCALAR",
                "count": 6,
            },
        ],
    }
    (path := folder / "quad.gltf").write_text(json.dumps(document | changes))
    return path


def shown(path, **keys):
    """The rows and the mean colour of its pixels."""
    with hl.Simulation(
        flat({"mesh": str(path), "at": [0, 4], **keys}, sky={"time": "noon"})
    ) as sim:
        labels, rgb = sim.labels("ada"), sim.observe("ada").rgb
    its = np.isin(labels.instance, [id for id, name in labels.names.items() if name == "thing0"])
    return np.ptp(its.nonzero()[0]) + 1, rgb[its].mean(axis=0)


def is_grey(colour):
    return colour.min() > 90 and np.ptp(colour) < 40


@pytest.mark.parametrize(("alpha", "rows"), [("OPAQUE", 64), ("MASK", 32), ("BLEND", 32)])
@pytest.mark.parametrize("heading_deg", [0, 180])
def test_leaves_have_holes_only_if_the_material_says_so_and_two_sides(
    tmp_path, alpha, rows, heading_deg
):
    leaf(tmp_path / "my leaf.png")
    tall, (red, green, _) = shown(gltf(tmp_path, {"alphaMode": alpha}), heading_deg=heading_deg)
    assert tall == pytest.approx(rows, abs=2) and red > 3 * green


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# see the mtllib below\n" + text.replace(" 0\n", "\t0  \n"),
    ],
)
@pytest.mark.parametrize("name", ["Textures/leaf.png", r"-s 1 1 1 C:\Users\me\textures\LEAF.PNG"])
def test_an_obj_finds_its_texture_however_it_was_saved(tmp_path, saved, name, caplog):
    leaf(tmp_path / "Textures/leaf.png")
    (tmp_path / "my quad.mtl").write_bytes(
        saved(f"newmtl red paint\nKd 0 0 0\nmap_Kd {name}\n").encode()
    )
    (tmp_path / "quad.obj").write_bytes(saved(OBJ).encode())
    (part,) = load_mesh(tmp_path / "quad.obj").parts
    assert len(part.faces) == 2 and part.cutout and part.colours[:, :3].min() == 255
    assert (part.uv[part.vertices[:, 2] > 1, 1] == 0).all() and not caplog.text


@pytest.mark.parametrize("suffix", ["ply", "obj", "glb"])
def test_vertex_colours_are_drawn(tmp_path, suffix):
    box = trimesh.creation.box()
    box.visual.vertex_colors = (10, 20, 240)
    box.export(path := tmp_path / f"box.{suffix}")
    _, (red, _, blue) = shown(path)
    assert blue > 2 * red


@pytest.mark.parametrize(
    ("mtl", "named"),
    [
        (None, "my quad.mtl"),
        ("newmtl red paint\nKd 0 0 0\nmap_Kd gone.png", "gone.png"),
        ("newmtl x", "red paint"),
    ],
)
def test_what_an_obj_lacks_is_named_and_drawn_grey(tmp_path, mtl, named, caplog):
    (tmp_path / "quad.obj").write_text(OBJ)
    if mtl:
        (tmp_path / "my quad.mtl").write_text(mtl)
    assert is_grey(shown(tmp_path / "quad.obj")[1])
    assert "quad.obj" in caplog.text and named in caplog.text


@pytest.mark.parametrize(
    "uri",
    ["../secret.png", "link.png", "{outside}", "file://{outside}", "{server}/a.png", "notes.txt"],
)
def test_a_texture_comes_only_from_the_meshs_folder(tmp_path, uri, server, caplog):
    leaf(outside := tmp_path / "secret.png")
    (folder := tmp_path / "model").mkdir()
    (folder / "link.png").symlink_to(outside)
    (folder / "notes.txt").write_text("private")
    (part,) = load_mesh(
        gltf(folder, images=[{"uri": uri.format(outside=outside, server=server.url)}])
    ).parts
    assert part.texture is None and "drawn grey" in caplog.text and not server.requests


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buffers": [{"uri": "../secret.bin"}]}, "secret.bin' is not in the mesh's folder"),
        ({"buffers": [{"uri": "key.pem"}]}, "not a .bin file"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "compressed with KHR_draco"),
        ({"nodes": [{"children": [1]}, {"children": [1], "mesh": 0}]}, "inside itself"),
        (
            {"accessors": [{"componentType": 5126, "type": "VEC3", "count": 10**12}] * 3},
            "5,000,000 triangles",
        ),
        ({"bufferViews": [{"buffer": 0, "byteLength": 8}]}, "damaged"),
        ({"nodes": [{}]}, "no triangles"),
    ],
)
def test_a_gltf_that_cannot_be_used_is_refused_with_the_cause(tmp_path, changes, message):
    (folder := tmp_path / "model").mkdir()
    for private in (tmp_path / "secret.bin", folder / "key.pem"):
        private.write_bytes(DATA)
    with pytest.raises(InputError, match=f"quad.gltf.*{message}"):
        load_mesh(gltf(folder, **changes))


def test_nested_nodes_fans_and_sparse_arrays_are_honoured(tmp_path):
    nodes = [
        {"children": [1, 2], "scale": [1, 3, 1]},
        {"mesh": 0},
        {"mesh": 0, "translation": [5, 2, 0]},
    ]
    mesh = load_mesh(gltf(tmp_path, mode=6, nodes=nodes))
    assert mesh.triangles == 4 and np.ptp(mesh.bounds, axis=0) == pytest.approx([7, 0, 12])

    document = json.loads(gltf(tmp_path).read_text())
    values = document["accessors"][0].pop("bufferView")
    indices = {"bufferView": 0, "byteOffset": 80, "componentType": 5123}
    document["accessors"][0]["sparse"] = {
        "count": 3,
        "indices": indices,
        "values": {"bufferView": values},
    }
    assert load_mesh(gltf(tmp_path, **document)).bounds[1, 2] == 2


def test_an_unlikely_size_gets_a_warning_with_its_cure(tmp_path, caplog):
    trimesh.creation.box((50, 50, 180)).export(path := tmp_path / "post.stl")
    assert shown(path, scale=0.01)[0] == pytest.approx(61, abs=2) and not caplog.text
    load_scene(flat({"mesh": str(path), "at": [0, 0]}))
    assert "post.stl: it is 180 m across" in caplog.text and "scale: 0.01" in caplog.text


@pytest.mark.parametrize("name", ["kenney/building-small-a.glb", "kaykit/building_well_red.gltf"])
def test_a_texture_in_a_separate_file_is_found(name, caplog):
    (part,) = load_mesh(shared(f"meshes/{name}")).parts
    assert part.texture is not None and not caplog.text


def test_agents_walk_on_the_storeys_of_a_building(tmp_path):
    slabs = [((10, 10, 0.2), (0, 0, z)) for z in (0.1, 3.1)] + [((10, 0.2, 6), (0, 4.9, 3))]
    sum(trimesh.creation.box(size).apply_translation(at) for size, at in slabs).export(
        tmp_path / "b.stl"
    )
    scene = flat({"mesh": str(tmp_path / "b.stl"), "at": [0, 0]})
    scene["agents"][0]["at"] = [0, 0]
    scene["agents"].append({"name": "bo", "mind": "external", "at": [0, 0, 4]})
    with hl.Simulation(scene) as sim:
        assert set(sim.step({"ada": hl.Walk(9), "bo": hl.Walk(9)}).values()) == {"blocked"}
        ada, bo = (sim.observe(name).position for name in ("ada", "bo"))
    assert [*ada, *bo] == pytest.approx([0, 4.5, 0.2, 0, 4.5, 3.2], abs=0.03)


def test_a_folder_is_scatter_and_a_pool_and_the_run_outlives_it(tmp_path):
    (folder := tmp_path / "my things").mkdir()
    trimesh.creation.cone(0.5, 3).export(folder / "Spike.stl")
    world = {"terrain": "flat", "scatter": {"folder": str(folder), "height_m": 5}}
    scene = flat({"asset": "spike", "at": [0, 4]}, world=world, assets=str(folder))
    with hl.Simulation(scene, out=tmp_path / "run") as sim:
        names = list(sim.labels("ada").names.values())
        sim.step({"ada": hl.Walk(2)})
    assert names.count("Spike.stl") > 5 and "thing0" in names and "pine" not in names
    (folder / "Spike.stl").unlink()
    assert verify_run(tmp_path / "run").inputs == 1
    with hl.Simulation(flat(world={"from_run": str(tmp_path / "run")})) as sim:
        sim.place("ada", (900, 0))
        assert "Spike.stl" in sim.labels("ada").names.values()
