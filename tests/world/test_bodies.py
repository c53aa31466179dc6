import numpy as np
import pytest
import trimesh
from support import flat

import hinterland as hl


def walk(scene, metres):
    with hl.Simulation(scene) as sim:
        return sim.step({"ada": hl.Walk(metres)})["ada"], sim.observe("ada").position


@pytest.mark.parametrize("metres", [2, 0.05, -3, 0])
def test_a_walk_goes_as_far_as_asked(metres):
    outcome, position = walk(flat(), metres)
    assert outcome == "done"
    assert position == pytest.approx([0, metres, 0], abs=1e-6)


def test_turns_are_clockwise_and_walking_takes_its_time():
    with hl.Simulation(flat()) as sim:
        sim.step({"ada": hl.Turn(90)})
        turned_s = sim.time_s
        sim.step({"ada": hl.Walk(7)})
        assert sim.observe("ada").position == pytest.approx([7, 0, 0], abs=1e-6)
        assert sim.time_s - turned_s == pytest.approx(5)


@pytest.mark.parametrize(
    "thing",
    [
        {"box_m": [10, 0.02, 3]},
        *({"asset": a} for a in ("pine", "well", "tower", "cottage", "rock")),
    ],
    ids=lambda thing: thing.get("asset", "thin wall"),
)
def test_an_obstacle_is_never_entered(thing, capfd):
    with hl.Simulation(flat({**thing, "at": [0, 5]})) as sim:
        for _ in range(40):
            sim.step({"ada": hl.Walk(0.25)})
            x, y, _ = sim.observe("ada").position
            assert np.hypot(x, y - 5) > 0.3
            assert y < 5 or "asset" in thing  # a body may slide round what is round
    assert capfd.readouterr() == ("", "")


def test_a_wall_ends_a_walk_as_blocked():
    outcome, position = walk(flat({"box_m": [10, 0.1, 3], "at": [0, 5]}), 50)
    assert outcome == "blocked"
    assert position[1] == pytest.approx(4.65, abs=0.02)


def test_a_doorway_in_a_mesh_stays_open(tmp_path):
    posts = [trimesh.creation.box((2, 0.3, 3)).apply_translation((x, 0, 0)) for x in (-1.6, 1.6)]
    trimesh.util.concatenate(posts).export(tmp_path / "gate.stl")
    assert walk(flat({"mesh": str(tmp_path / "gate.stl"), "at": [0, 3]}), 6)[0] == "done"


def test_a_body_steps_onto_a_low_platform():
    outcome, position = walk(flat({"box_m": [4, 4, 0.2], "at": [0, 4]}), 4)
    assert (outcome, position[2]) == ("done", pytest.approx(0.2, abs=0.01))


def test_agents_block_one_another():
    scene = flat()
    scene["agents"].append({"name": "bo", "mind": "external", "at": [0, 3]})
    outcome, position = walk(scene, 6)
    assert outcome == "blocked"
    assert 2.2 < position[1] < 2.45


def test_feet_stay_on_generated_ground():
    with hl.Simulation(flat(world={"scatter": False})) as sim:
        heights = []
        for _ in range(5):
            sim.step({"ada": hl.Walk(6)})
            x, y, z = sim.observe("ada").position
            assert z == pytest.approx(sim.world.heights(x, y), abs=1e-9)
            heights.append(z)
    assert np.ptp(heights) > 0.05


def stairs(riser_m, steps=6):
    """They rise northward from y = 2, to a landing that ends at y = 8."""
    fronts = [2 + 0.3 * n for n in range(steps)]
    return [
        {"box_m": [3, 8 - y, riser_m * (n + 1)], "at": [0, (8 + y) / 2]}
        for n, y in enumerate(fronts)
    ]


def ramp(folder, slope_deg):
    top = 4 * np.tan(np.radians(slope_deg))
    corners = [(x, y, z) for x in (-2, 2) for y, z in ((0, 0), (4, 0), (4, top))]
    trimesh.convex.convex_hull(corners).export(folder / "ramp.stl")
    return {"mesh": str(folder / "ramp.stl"), "at": [0, 4]}


def test_a_body_slides_along_a_wall_that_it_grazes():
    outcome, (x, y, _) = walk(flat({"box_m": [0.1, 20, 3], "at": [0, 3], "heading_deg": 25}), 8)
    assert (outcome, y) == ("done", pytest.approx(8)) and x > 2


def test_a_body_climbs_stairs_stops_at_the_drop_and_comes_down_again():
    with hl.Simulation(flat(*stairs(0.2))) as sim:
        assert sim.step({"ada": hl.Walk(20)})["ada"] == "blocked"
        assert sim.observe("ada").position == pytest.approx([0, 8, 1.2], abs=0.12)
        assert sim.step({"ada": hl.Walk(-8)})["ada"] == "done"
        assert sim.observe("ada").position[2] == 0


@pytest.mark.parametrize(("slope_deg", "expected"), [(15, "done"), (40, "done"), (52, "blocked")])
def test_only_gentle_slopes_are_climbed(tmp_path, slope_deg, expected):
    assert walk(flat(ramp(tmp_path, slope_deg)), 5.5)[0] == expected


@pytest.mark.parametrize("heading_deg", [90, 270])
def test_a_cliff_in_the_land_stops_a_body_from_above_and_below(tmp_path, heading_deg):
    np.save(tmp_path / "cliff.npy", np.tile(np.arange(40) >= 20, (40, 1)) * 15.0)
    terrain = {"heightmap": str(tmp_path / "cliff.npy"), "cell_m": 4}
    with hl.Simulation(flat(world={"terrain": terrain, "scatter": False})) as sim:
        sim.place("ada", (-20 if heading_deg == 90 else 20, 0), heading_deg)
        before = sim.observe("ada").position
        assert sim.step({"ada": hl.Walk(40)})["ada"] == "blocked"
        assert abs(sim.observe("ada").position[2] - before[2]) < 2.5


@pytest.mark.parametrize("height_m", [0.32, 3])
@pytest.mark.parametrize("body", [{}, {"speed_m_s": 30}, {"speed_m_s": 30, "radius_m": 0.05}])
def test_no_length_of_step_passes_through_a_2cm_wall(body, height_m):
    rng = np.random.default_rng(0)
    with hl.Simulation(flat({"box_m": [400, 0.02, height_m], "at": [0, 1]}, body=body)) as sim:
        for metres in (*rng.uniform(0, 4, 12), 1e-4, 100):
            sim.place("ada", (0, rng.uniform(0, 0.6)), rng.uniform(-60, 60))
            sim.step({"ada": hl.Walk(metres)})
            assert sim._loop.bodies.poses["ada"].y < 1


def test_size_speed_and_step_are_settings_of_the_scene_or_the_agent():
    gap = [{"box_m": [4, 0.2, 3], "at": [x, 3]} for x in (-2.25, 2.25)]
    beam = {"box_m": [4, 0.2, 1], "at": [0, 3, 1.4]}
    assert [walk(flat(*gap, body=b), 5)[0] for b in ({}, {"radius_m": 0.2})] == ["blocked", "done"]
    assert [walk(flat(beam, body=b), 5)[0] for b in ({}, {"height_m": 1.2})] == ["blocked", "done"]
    step = {"box_m": [4, 4, 0.45], "at": [0, 4]}
    assert [walk(flat(step, body=b), 4)[0] for b in ({}, {"step_m": 0.5})] == ["blocked", "done"]
    scene = flat(body={"speed_m_s": 1, "height_m": 0.9})
    scene["agents"][0]["body"] = {"speed_m_s": 4}
    with hl.Simulation(scene) as sim:
        sim.step({"ada": hl.Walk(8)})
        assert (sim.time_s, sim.observe("ada").camera_to_world[2, 3]) == pytest.approx((2, 0.8))


def test_a_body_that_cannot_stand_upright_is_refused():
    with pytest.raises(hl.HinterlandError, match="ada's body needs a height_m of at least 2"):
        hl.Simulation(flat(body={"radius_m": 1}))


def test_agents_can_be_let_through_one_another():
    scene = flat(body={"blocks_others": False})
    scene["agents"].append({"name": "bo", "mind": "external", "at": [0, 3]})
    assert walk(scene, 6)[0] == "done"


def test_one_placed_on_a_floor_stands_on_it_and_one_placed_in_a_trunk_gets_out():
    floors = {"box_m": [4, 4, 0.8], "at": [10, 0]}, {"box_m": [4, 4, 0.2], "at": [20, 0, 3]}
    with hl.Simulation(flat({"asset": "oak", "at": [0, 9]}, *floors)) as sim:
        for at, z in {(10, 0): 0.8, (20, 0): 0, (20, 0, 5): 3.2}.items():
            sim.place("ada", at)
            assert sim.observe("ada").position[2] == pytest.approx(z, abs=0.01)
        sim.place("ada", (0.1, 9.1))
        sim.step({"ada": hl.Walk(0.1)})
        assert sim.step({"ada": hl.Walk(3)})["ada"] == "done"
