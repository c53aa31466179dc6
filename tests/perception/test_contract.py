"""What every renderer must do."""

from functools import partial

import numpy as np
import pytest
import trimesh
from support import flat, points, wall

import hinterland as hl
from hinterland.perception import frames


@pytest.fixture(params=["cpu", "opengl", "tiny"])
def simulation(request):
    return partial(hl.Simulation, renderer=request.param)


@pytest.mark.parametrize(
    ("width", "height", "fov_deg", "heading_deg", "pitch_deg"),
    [
        (256, 256, 90, 0, 0),
        (321, 97, 110, 37.3, 0),
        (61, 200, 25, 214, 10),
        (16, 16, 90, 300, -20),
        (160, 90, 150, 90, 0),
    ],
)
def test_a_wall_2m_away_unprojects_to_within_3mm_in_every_pixel(
    simulation, width, height, fov_deg, heading_deg, pitch_deg
):
    ahead = np.array([np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))])
    thing = {"box_m": [60, 0.2, 60], "at": [*2.1 * ahead, 0], "heading_deg": heading_deg}
    camera = {"width": width, "height": height, "fov_deg": fov_deg, "pitch_deg": pitch_deg}
    with simulation(flat(thing, camera=camera | {"eye_height_m": 30})) as sim:
        sim.place("ada", (0, 0), heading_deg)
        seen = sim.observe("ada")
    assert (seen.rgb.shape, seen.rgb.dtype, seen.depth.dtype) == ((height, width, 3), "u1", "f4")
    assert np.abs(points(seen)[..., :2] @ ahead - 2).max() < 0.003


@pytest.mark.parametrize("origin", [(0, 0), (5e6, -5e6)])
def test_depth_unprojects_onto_the_ground_however_far_from_the_origin(simulation, origin):
    with simulation(flat(camera={"width": 161, "height": 90, "fov_deg": 70})) as sim:
        sim.place("ada", origin, heading_deg=37)
        seen = sim.observe("ada")
    assert np.abs(points(seen)[seen.depth > 0, 2]).max() < 0.01
    assert seen.depth[48:].all() and not seen.depth[:45].any()


@pytest.mark.parametrize("size", [(64, 64), (65, 47)])
def test_edges_fall_on_the_pixels_that_the_intrinsics_say(simulation, size):
    camera = {"width": size[0], "height": size[1]}
    with simulation(flat({"box_m": [1, 0.001, 1], "at": [0.4, 2.0005, 1.3]}, camera=camera)) as sim:
        for shift_m in np.linspace(0.001, 0.06, 5):
            sim.place("ada", (shift_m, -shift_m))
            seen = sim.observe("ada")
            corners = np.array([[-0.1, 2, 2.3, 1], [0.9, 2, 1.3, 1]])
            x, y, z = seen.intrinsics @ (np.linalg.inv(seen.camera_to_world) @ corners.T)[:3]
            rows, columns = np.nonzero(np.abs(seen.depth - 2 - shift_m) < 1e-3)
            rows, columns = rows[rows < size[1] * 0.7], columns[rows < size[1] * 0.7]
            for found, (first, last) in ((columns, x / z), (rows, y / z)):
                assert (found.min(), found.max()) == (np.ceil(first), np.floor(last))


def test_drawn_ground_is_the_ground_that_is_walked_on_and_has_no_cracks(simulation):
    with simulation(flat(world={"scatter": False}, camera={"pitch_deg": -5})) as sim:
        for heading_deg in (0, 100, 230):
            sim.place("ada", (1, 2), heading_deg)
            seen = sim.observe("ada")
            x, y, z = points(seen)[(seen.depth > 0) & (seen.depth < 10)].T
            assert np.abs(sim.world.heights(x, y) - z).max() < 0.005
            near = (seen.depth > 0) & (seen.depth < 60)
            assert not (near[:-2] & (seen.depth[1:-1] == 0) & near[2:]).any()


def test_depth_is_never_blended_across_an_edge(simulation):
    with simulation(flat({"box_m": [1, 0.01, 9], "at": [0.013, 2.005]}, wall(6))) as sim:
        assert set(sim.observe("ada").depth[:120].round(1).ravel().tolist()) == {2, 6}


def test_normals_are_unit_vectors_in_the_cameras_axes(simulation):
    with simulation(flat({"box_m": [4, 0.2, 3], "at": [0, 5]})) as sim:
        sim.place("ada", (0, 0), heading_deg=20)
        seen, labels = sim.observe("ada", normals=True), sim.labels("ada")
        assert sim.observe("ada").normals is None
    in_world = seen.normals @ seen.camera_to_world[:3, :3].T
    for name, normal in {"thing0": (0, -1, 0), "ground": (0, 0, 1)}.items():
        (id,) = (id for id in labels.names if labels.names[id] == name)
        assert np.abs(in_world[labels.instance == id] - normal).max() < 0.01
    assert not seen.normals[seen.depth == 0].any()


def test_labels_name_and_class_what_is_left_and_right_and_omit_the_seer(simulation):
    inn = {"name": "inn", "asset": "cottage", "at": [-5, 10]}
    signs = [{"box_m": [0.5, 0.5, 1], "at": [x, 9], "label": "sign"} for x in (1, 7)]
    scene = flat(inn, *signs)
    scene["agents"].append({"name": "bo", "mind": "external", "at": [2, 4]})
    with simulation(scene) as sim:
        labels, depth = sim.labels("ada"), sim.observe("ada").depth
    masks = {name: labels.instance == id for id, name in labels.names.items()}
    classes = {
        name: labels.class_names[np.unique(labels.classes[mask]).item()]
        for name, mask in masks.items()
    }
    expected = {"ground": "ground", "inn": "cottage", "bo": "agent"}
    assert classes == expected | {"thing1": "sign", "thing2": "sign"}
    assert np.nonzero(masks["inn"])[1].max() < 128 < np.nonzero(masks["bo"])[1].min()
    assert np.array_equal(labels.instance > 0, depth > 0)
    assert np.array_equal(labels.classes > 0, depth > 0)


def test_a_panorama_has_radial_depth_all_round_with_the_heading_in_the_middle(simulation):
    sides = [([8, 0.2, 6], [0, 2.1]), ([8, 0.2, 6], [0, -3.1]), ([0.2, 8, 6], [2.6, 0])]
    sides += [([0.2, 8, 6], [-3.6, 0]), ([8, 8, 0.2], [0, 0, 4])]
    with simulation(flat(*({"box_m": size, "at": at} for size, at in sides))) as sim:
        sim.place("ada", (0, 0), heading_deg=90)
        view = sim.panorama("ada", width=512)
    assert (view.rgb.shape, view.depth.shape) == ((256, 512, 3), (256, 512))
    assert view.depth[128, [256, 384, 0, 128]] == pytest.approx([2.5, 3, 3.5, 2], abs=0.003)
    at = (view.directions * view.depth[..., None]) @ view.camera_to_world[:3, :3].T + (0, 0, 1.6)
    off_m = np.minimum(np.abs(at - (2.5, 2, 4)), np.abs(at - (-3.5, -3, 0))).min(axis=2)
    assert np.quantile(off_m, 0.97) < 0.001 and off_m.max() < 0.04  # the rest are in corners


def test_each_agent_has_its_own_camera_and_one_pass_gives_the_same_views(simulation):
    scene = flat(wall(4), camera={"fov_deg": 60})
    own = {"width": 100, "height": 50, "eye_height_m": 0.5, "pitch_deg": -90}
    scene["agents"] += [
        {"name": "bo", "mind": "external", "camera": own},
        {"name": "cy", "mind": "external"},
    ]
    with simulation(scene) as sim:
        together = sim.observe_all()
        for name, seen in together.items():
            assert np.array_equal(seen.rgb, sim.observe(name).rgb)
            assert not np.shares_memory(seen.depth, sim.observe(name).depth)
    assert together["bo"].depth == pytest.approx(np.full((50, 100), 0.5), abs=1e-4)
    assert together["bo"].intrinsics[0, 0] == pytest.approx(50 / np.tan(np.radians(30)))


def test_two_simulations_never_see_each_others_pictures(simulation):
    with simulation(flat(wall(2))) as near, simulation(flat(wall(4))) as far:
        depths = [sim.observe("ada").depth[100, 100] for sim in (near, far, near, far)]
        near.close()
        depths.append(far.observe("ada").depth[100, 100])
    assert depths == pytest.approx([2, 4, 2, 4, 4], abs=1e-3)


def test_culling_drops_nothing_that_can_be_seen(simulation, monkeypatch):
    with simulation(flat(world={"terrain": "flat"})) as sim:
        culled, lens = sim.observe("ada"), frames.Shot.lens
        monkeypatch.setattr(frames.Shot, "lens", lambda shot: lens(shot)._replace(wider_m=1e6))
        assert np.abs(sim.observe("ada").depth - culled.depth).max() < 1e-3


def test_a_heavy_mesh_is_simplified_far_off_and_exact_within_10m(simulation, tmp_path):
    trimesh.creation.icosphere(5, 3).export(tmp_path / "ball.stl")
    views = []
    for error_px in (1.5, 0):
        ball = {"mesh": str(tmp_path / "ball.stl"), "at": [0, 0]}
        with simulation(flat(ball, camera={"error_px": error_px})) as sim:
            for away_m in (12, 30):
                sim.place("ada", (0, -away_m))
                views.append(sim.observe("ada").depth[:128])
    near, far, whole_near, whole_far = views
    assert np.array_equal(near, whole_near)
    assert 0 < np.median(np.abs(far - whole_far)[whole_far > 0]) < 0.1
    assert ((far > 0) != (whole_far > 0)).sum() < 0.05 * (whole_far > 0).sum()


def test_fog_ends_sight_and_a_fire_lights_the_night(simulation):
    with simulation(flat(wall(30), sky={"fog_m": 20})) as sim:
        assert 10 < sim.observe("ada").depth.max() < 20
    with simulation(flat({"asset": "campfire", "at": [0, 5]}, sky={"time": "night"})) as sim:
        lit = sim.observe("ada").rgb[190:200].mean(axis=(0, 1))
        sim.place("ada", (0, -30), heading_deg=180)
        dark = sim.observe("ada").rgb[190:200].mean(axis=(0, 1))
    assert dark.max() < 60 and lit[0] > 2 * dark[0]


@pytest.mark.parametrize("biome", ["forest", "meadow"])
def test_the_renderers_agree_on_generated_country(biome):
    scene, views = flat(world={"biome": biome, "seed": 1}), []
    for renderer in ("opengl", "cpu", "tiny"):
        with hl.Simulation(scene, renderer=renderer) as sim:
            views.append(sim.observe("ada"))
    gl, cpu, tiny = views
    assert np.abs(cpu.rgb.astype(int) - gl.rgb).mean() < 1.5
    assert np.abs(tiny.rgb.astype(int) - gl.rgb)[(gl.depth > 0) & (gl.depth < 15)].mean() < 8
    for other in (cpu, tiny):
        assert np.mean(np.abs(other.depth - gl.depth) < 0.01 * gl.depth + 1e-6) > 0.99
