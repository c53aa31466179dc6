from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import trimesh
from support import flat, khronos_issues, looping, shared

import hinterland as hl
from hinterland.assets.figures.clips import animated
from hinterland.assets.figures.figure import Motion
from hinterland.assets.figures.importing import load_figure
from hinterland.assets.figures.looks import FigureSettings
from hinterland.assets.figures.people import Stance, built_in, person
from hinterland.assets.figures.rigging import rigged
from hinterland.assets.files.writing import mesh_glb
from hinterland.assets.library import build_asset
from hinterland.assets.mesh import Mesh
from hinterland.errors import InputError
from hinterland.perception.cpu import rasteriser
from hinterland.runs.tracks import Playback
from hinterland.scenes.loading import load_scene


def facing(figure=None, **blocks):
    """bo stands 3 m north of ada, looking west."""
    scene = flat(**blocks)
    scene["agents"].append(
        {"name": "bo", "mind": "external", "at": [0, 3], "heading_deg": 270, "figure": figure}
    )
    return scene


def outline(sim, name="bo"):
    labels = sim.labels("ada")
    return np.isin(labels.instance, [id for id, each in labels.names.items() if each == name])


def bare(number=0, stance=None):
    rig = person(FigureSettings().dressed(number), stance or Stance(arms_deg=(80, 80)))
    return rig, Mesh(tuple(replace(part, joints=None, weights=None) for part in rig.mesh.parts))


def slip(figure, speed_m_s):
    """How fast what is on the ground moves over it, as a share of the body's speed."""
    (part,), gone_m = figure.mesh.parts, np.arange(0, 6, 0.02)
    poses = (figure.bones(Motion(each, speed_m_s), 0, figure.gait(speed_m_s)) for each in gone_m)
    points = np.array([part.posed(bones).vertices for bones in poses])
    low = points[..., 2] < np.quantile(points[..., 2].min(axis=1), 0.25) + 0.01
    return np.median(np.abs(np.diff(points[..., 1], axis=0) + 0.02)[low[1:] & low[:-1]]) / 0.02


def test_every_renderer_skins_alike():
    outlines = []
    for renderer in ["opengl", "tiny"] + ["cpu"] * bool(rasteriser()):
        with hl.Simulation(facing("wizard"), renderer=renderer) as sim:
            standing = outline(sim)
            sim.step({"bo": hl.Gesture("point"), "ada": hl.Wait(1)})
            sim.step({"bo": hl.Walk(0.7)})
            outlines.append(outline(sim))
            assert sim.observe("ada").depth[outlines[-1]].mean() == pytest.approx(2.9, abs=0.15)
        assert (np.roll(standing, -30, axis=1) ^ outlines[-1]).sum() > 0.15 * standing.sum()
    assert all((a ^ b).sum() < 0.03 * a.sum() for a, b in combinations(outlines, 2))


@pytest.mark.parametrize(
    ("action", "reaches"),
    [
        (hl.Gesture("point"), 0.6),
        (hl.Say("Good morning to you, stranger."), 0.3),
        (hl.PickUp(), 0.3),
    ],
)
def test_an_action_moves_the_arms_in_the_run_and_in_its_playback(action, reaches):
    scene = facing(objects=[{"name": "cup", "box_m": [0.1] * 3, "at": [-0.7, 3], "prop": True}])
    with looping(scene) as loop:

        def ahead_m(moment):
            (batch, *_) = loop.world.movers.groups(moment.poses["ada"], moment, "ada")[0].batches
            _, y, z = batch.mesh.parts[0].posed(batch.bones).vertices.T
            return y[(z > 0.9) & (z < 1.5)].max()

        assert ahead_m(loop.moment) < 0.25
        loop.command("bo", "act", hl.agents.actions.to_record(action))
        for _ in range(12):
            loop.advance()
        assert ahead_m(loop.moment) > reaches
        assert ahead_m(Playback(loop.run).at(1.2)) == pytest.approx(ahead_m(loop.moment), abs=0.01)


@pytest.mark.parametrize(("speed_m_s", "clip"), [(0.6, "walk"), (1.4, "walk"), (4, "run")])
def test_feet_keep_pace_with_the_ground(speed_m_s, clip):
    figure = built_in(FigureSettings(), 0)
    assert figure.gait(speed_m_s) is figure.clips[clip] and slip(figure, speed_m_s) < 0.05


def test_the_first_agents_differ_in_colour_and_a_scene_can_dress_them():
    scene = flat(sky={"time": "noon"})
    scene["agents"] += [{"name": f"n{n}", "mind": "external", "at": [n - 4, 6]} for n in range(8)]
    scene["agents"][-1]["figure"] = {"colour": "Green", "outfit": "ROBE"}
    with hl.Simulation(scene) as sim:
        rgb = sim.observe("ada").rgb[135:146]
        colours = [np.median(rgb[outline(sim, f"n{n}")[135:146]], axis=0) for n in range(8)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 25
    assert colours[-1][1] > 1.5 * colours[-1][0]


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ("witch", "'person' or 'wizard'"),
        ({"colour": "blu"}, "not a colour"),
        ({"mesh": "a.glb", "hat": "cap"}, "hat applies only"),
        ("a.glb", "does not exist"),
    ],
)
def test_a_wrong_figure_is_named(figure, message):
    with pytest.raises(InputError, match=rf"agents\[1\].figure.*{message}"):
        load_scene(facing(figure))


@pytest.mark.parametrize(
    ("number", "stance"), [(0, Stance(0.8, 0.5, (25, 35), 6)), (2, Stance(arms_deg=(90, 90)))]
)
def test_a_stripped_figure_gets_its_joints_back(number, stance):
    author, mesh = bare(number, stance)
    rig = rigged(mesh)
    assert (
        np.mean([np.linalg.norm(rig.joints[j] - at) for j, at in author.joints.items()])
        < 0.04 * 1.8
    )
    assert rig.eyes[2] == pytest.approx(1.6, abs=0.06) and slip(animated(rig), 1.4) < 0.1


def test_rig_writes_a_figure_that_walks_and_sees_from_its_eyes(hinterland, tmp_path):
    (tmp_path / "a.glb").write_bytes(mesh_glb(bare()[1].scaled(100), "a"))
    assert hinterland("rig a.glb --out b.glb")[0] == 0
    figure = load_figure(tmp_path / "b.glb")
    assert len(figure.clips) == 7 and slip(figure, 1.4) < 0.1
    for name in ("a.glb", "b.glb"):  # the first is rigged as it is loaded
        with hl.Simulation(facing(name, body={"height_m": 0.9}), out=tmp_path / name[0]) as sim:
            assert sim.observe("bo").camera_to_world[2, 3] == pytest.approx(0.8, abs=0.03)
            assert np.ptp(outline(sim).nonzero()[0]) == pytest.approx(39, abs=3)
        (tmp_path / name).rename(tmp_path / "moved.glb")
    assert hinterland("video b --size 64x64 --quality draft")[0] == 0
    assert khronos_issues(tmp_path / "moved.glb") == []


@pytest.mark.parametrize(
    ("asset", "reason"),
    [("cow", "front to back|arms"), ("pine", "arms"), ("crate", "arms"), ("boat", "humanoid")],
)
def test_what_is_no_humanoid_is_refused_with_the_reason(hinterland, tmp_path, asset, reason):
    (tmp_path / "a.glb").write_bytes(mesh_glb(build_asset(asset), asset))
    code, _, err = hinterland("rig a.glb --out b.glb")
    assert code == 2 and "a.glb" in err and any(each in err for each in reason.split("|"))
    assert not (tmp_path / "b.glb").exists()


def test_a_heavy_figure_is_thinned_and_stays_whole():
    _, mesh = bare()
    (part,) = mesh.parts
    dense = trimesh.Trimesh(part.vertices, part.faces, process=False).subdivide().subdivide()
    heavy = replace(
        part.taking(np.zeros(len(dense.vertices), int), dense.faces),
        vertices=np.array(dense.vertices, "f4"),
    )
    figure = animated(rigged(Mesh((heavy,))))
    (coarse,) = hl.assets.detail.levels(figure.drawn)[0].mesh.parts
    first, kin = trimesh.grouping.unique_rows(coarse.vertices)
    posed = coarse.posed(figure.clips["walk"].bones[0]).vertices
    assert (
        len(coarse.faces) < len(heavy.faces) / 3 and np.abs(posed - posed[first[kin]]).max() < 1e-6
    )


@pytest.mark.parametrize("name", ["kaykit/Mage.glb", "khronos/Fox.glb"])
def test_a_rigged_gltf_plays_its_own_clips(name):
    figure = load_figure(path := shared(f"meshes/{name}"))
    assert {"idle", "walk", "run"} <= figure.clips.keys() and slip(
        figure, 0.6
    ) < 0.5  # 1 is gliding
    with pytest.raises(InputError, match=r"no clip named 'Skip'.*Walk"):
        load_figure(path, named={"walk": "Skip"})
