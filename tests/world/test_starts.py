from itertools import product

import numpy as np
import pytest
from support import country, looping

import hinterland as hl
from hinterland.world.grid import COARSE_M


def test_agents_with_no_place_start_apart_on_dry_gentle_ground():
    with hl.Simulation(country("alpine", 4, *[{}] * 6)) as sim:
        x, y, _ = np.transpose([sim.observe(f"a{n}").position for n in range(6)])
        assert len(set(zip(x, y, strict=True))) == 6 and not sim.world.depths(x, y).any()
        assert np.abs(sim.world.heights(x + 1, y + 1) - sim.world.heights(x, y)).max() < 0.7


def test_a_start_in_a_lake_is_kept_dried_and_joined_to_the_shore():
    with looping(country("alpine", 4)) as loop:
        terrain = loop.world.terrain
        lakes = terrain.layout.drainage.lakes(list(product(range(-14, 14), repeat=2)))
        nodes = np.multiply(max(lakes, key=lambda lake: len(lake.nodes)).nodes, COARSE_M)
        x, y = nodes[terrain.depths(*nodes.T).argmax()].tolist()
        assert terrain.depths(x, y) > 1
    with looping(country("alpine", 4, {"at": [x, y]})) as loop:
        pose = loop.bodies.poses["a0"]
        assert (pose.x, pose.y) == (x, y) and loop.world.terrain.depths(x, y) == 0
        *shore, _ = loop.world.terrain.overlay.fills[-1].line[-1]
        loop.bodies.move("a0", pose.bearing_to(*shore), pose.distance_to(*shore))
        assert loop.bodies.poses["a0"].distance_to(*shore) < 2 < pose.distance_to(*shore)


def test_a_later_run_has_the_earlier_ones_land_objects_and_changes(tmp_path):
    with hl.Simulation(country("mixed", 3)) as sim:
        xs, ys = np.mgrid[-140:140:2, -140:140:2].reshape(2, -1)
        wet = [float(axis[sim.world.depths(xs, ys).argmax()]) for axis in (xs, ys)]
        assert sim.world.depths(*wet) > 0
    first = country("mixed", 3, {"at": wet}) | {"objects": [box("old", 3), box("moved", 9)]}
    with hl.Simulation(first, out=tmp_path / "one") as sim:
        heights, standing = sim.world.heights(xs, ys), names(sim)
    (tmp_path / "next.yaml").write_text(
        "seed: 8\nworld: {from_run: one}\nagents: [{name: bo, mind: external}]\n"
        f"objects: [{box('moved', -6)}]"
    )
    with hl.Simulation(tmp_path / "next.yaml") as sim:
        assert sim.world.depths(*wet) == 0
        assert sim.world.heights(xs, ys).tolist() == heights.tolist()
        assert names(sim) == standing | {"moved": -6}
    with pytest.raises(hl.HinterlandError, match=r"from_run: .* has biome: mixed"):
        hl.Simulation({"world": {"from_run": str(tmp_path / "one"), "biome": "desert"}})
    with pytest.raises(hl.HinterlandError, match="is not a run"):
        hl.Simulation({"world": {"from_run": str(tmp_path)}})


def box(name, x):
    return {"name": name, "box_m": [1, 1, 1], "at": [x, 20, 5]}


def names(sim):
    return {t.name: t.batch.instances["position"][0, 0] for t in sim._loop.world.objects}
