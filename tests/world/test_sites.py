from itertools import product

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import country, looping

from hinterland.geometry import rotation

CHUNKS = list(product(range(-3, 3), repeat=2))
DISTRICTS = list(product(range(-2, 2), repeat=2))


@pytest.fixture(scope="module", params=[("mixed", 3), ("alpine", 4)], ids=lambda p: p[0])
def loop(request):
    with looping(country(*request.param, {})) as loop:
        yield loop


def things(loop, layer):
    for key in CHUNKS:
        for asset, instances in getattr(loop.world.terrain.chunk(*key), layer).items():
            yield from ((asset, loop.world.terrain.mesh(asset), each) for each in instances)


def follows(loop, points):
    """Whether a body gets to each point in turn by walking straight at it."""
    loop.bodies.place("a0", *points[0], 0)
    for x, y in points[1:]:
        pose = loop.bodies.poses["a0"]
        loop.bodies.move("a0", pose.bearing_to(x, y), pose.distance_to(x, y))
        if loop.bodies.poses["a0"].distance_to(x, y) > 0.01:
            return False
    return True


def test_there_is_something_to_find_every_50_to_100_m(loop):
    sites = [site for key in CHUNKS for site in loop.world.terrain.chunk(*key).sites]
    assert 50 < 288 / np.sqrt(len(sites)) < 100
    assert len({kind for kind, _, _ in sites}) >= 3


def test_every_trail_can_be_walked_from_end_to_end(loop):
    land = loop.world.terrain.land
    trails = [t for key in DISTRICTS for t in land.trails.leaving(*key).values()]
    trails = [trail for trail in trails if np.abs(trail.points).max() < 110]
    assert len(trails) >= 4
    assert all(follows(loop, trail.points) for trail in trails)


def test_every_house_can_be_entered_from_its_hub(loop):
    places = filter(None, (loop.world.terrain.land.place(*key) for key in DISTRICTS))
    lanes = [lane for place in places for lane in place.lanes]
    assert lanes and all(follows(loop, lane) for lane in lanes)


def test_bridges_span_water_and_meet_the_ground(loop):
    terrain = loop.world.terrain
    bridges = [each for asset, _, each in things(loop, "built") if "bridge" in asset]
    for bridge in bridges:
        ends = bridge["position"] + np.outer([-5, 5], rotation(bridge["heading_deg"])[:, 1])
        assert terrain.depths(*bridge["position"][:2]) > 0.1
        assert terrain.heights(*ends[:, :2].T) == pytest.approx(ends[:, 2], abs=0.15)
    assert bridges


def test_nothing_floats_sinks_or_stands_in_water(loop):
    terrain, ring = loop.world.terrain, np.exp(2j * np.pi * np.arange(8) / 8)
    for asset, mesh, each in things(loop, "built"):
        x, y, z = each["position"]
        if "bridge" not in asset and max(abs(x), abs(y)) < 138:
            around = x + mesh.footprint_m * ring.real, y + mesh.footprint_m * ring.imag
            assert terrain.heights(*around) == pytest.approx(z, abs=0.03)
            assert not terrain.depths(*around).any()
    for layer, deepest_m in (("solids", 1.2), ("undergrowth", 1e-9)):
        x, y, z = np.transpose([each["position"] for _, _, each in things(loop, layer)])
        sunk_m = terrain.heights(x, y) - z
        assert sunk_m.min() > -1e-9 and sunk_m.max() < deepest_m
        assert not terrain.depths(x, y).any()


def test_no_two_footprints_overlap(loop):
    solid = [t for t in (*things(loop, "built"), *things(loop, "solids")) if "bridge" not in t[0]]
    at = np.array([each["position"][:2] for _, _, each in solid])
    radii = np.array([mesh.footprint_m * each["scale"] for _, mesh, each in solid])
    a, b = KDTree(at).query_pairs(10, output_type="ndarray").T
    assert (np.hypot(*(at[a] - at[b]).T) >= radii[a] + radii[b] - 1e-9).all()


def test_no_two_sites_hold_the_same_things(loop):
    places = filter(None, (loop.world.terrain.land.place(*key) for key in DISTRICTS))
    lists = [tuple(sorted(piece.asset for piece in place.pieces)) for place in places]
    assert len(set(lists)) == len(lists) and min(map(len, lists)) >= 2
