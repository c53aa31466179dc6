from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from support import advance, country, flat, looping

from hinterland.world.drainage import HALO_NODES, Drainage
from hinterland.world.grid import COARSE_M, SPANS, triangles

NODES = list(product(range(-14, 14), repeat=2))


class Hills:
    """Stands in for the coarse level, and is full of hollows."""

    def __init__(self, other_beyond=None):
        noise = np.random.default_rng(0).normal(size=(256, 256))
        self.heights = 40 * ndimage.gaussian_filter(noise, 2)
        if other_beyond:
            self.heights[np.abs(np.indices(noise.shape) - 128).max(axis=0) > other_beyond] *= -1

    def cells(self, i, j, size):
        return self.heights[128 + i : 128 + i + size, 128 + j : 128 + j + size].copy()


def test_every_stream_runs_downhill_to_a_lake():
    drainage, ends = Drainage(Hills(), None, 14), set()
    for node in filter(drainage.carries_stream, NODES):
        while below := drainage.receiver(node):
            assert drainage.carries_stream(below)
            assert drainage.water_m(below) <= drainage.water_m(node)
            node = below
        assert drainage.lakes([node])
        ends.add(node)
    assert len(ends) > 1


def test_outlets_are_cut_through_hollows():
    raw, drainage = Hills().cells(-31, -31, 62), Drainage(Hills(), None, 14)
    pits = (raw == ndimage.minimum_filter(raw, 3))[1:-1, 1:-1].sum()
    left = sum(drainage.receiver(node) is None for node in product(range(-30, 30), repeat=2))
    assert 0 < left < pits / 2


def test_water_reads_nothing_beyond_its_halo():
    def water(hills):
        drainage = Drainage(hills, None, 14)
        return [(drainage.catchment(node), drainage.water_m(node)) for node in NODES]

    assert water(Hills()) == water(Hills(14 + HALO_NODES)) != water(Hills(14))


@pytest.fixture(scope="module")
def loop():
    with looping(country("alpine", 4, {})) as loop:
        yield loop


def test_a_stream_is_wet_and_shallow_all_along(loop):
    terrain = loop.world.terrain
    curves = [
        c for node in product(range(-6, 7), repeat=2) for c in terrain.layout.water._curves(node)
    ]
    points = np.concatenate([curve[curve[:, 3] > 1.6] for curve in curves])
    depths = terrain.depths(*points[:, :2].T)
    assert len(points) > 30 and depths.min() > 0 and np.median(depths) < 0.5


def test_a_lake_is_level_and_stops_a_walker(loop):
    terrain = loop.world.terrain
    lake = max(terrain.layout.drainage.lakes(NODES), key=lambda lake: len(lake.nodes))
    xs, ys = np.transpose(lake.nodes) * COARSE_M
    surface = terrain.heights(xs, ys) + terrain.depths(xs, ys)
    assert (
        np.median(np.abs(surface - np.median(surface))) < 1e-6 and terrain.depths(xs, ys).max() > 1
    )

    deepest = terrain.depths(xs, ys).argmax()
    x, y = xs[deepest], ys[deepest]
    chunk = terrain.chunk(int(x // 48), int(y // 48))
    depth, top = (g[1:-1, 1:-1].ravel() for g in (chunk.depth_m, chunk.heights_m + chunk.depth_m))
    drawn = triangles(SPANS)[(depth[triangles(SPANS)] > 0).any(axis=1)]
    assert np.quantile(np.ptp(top[drawn], axis=1), 0.9) < 0.05

    shore = next(x - d for d in range(200) if terrain.depths(x - d, y) == 0)
    loop.bodies.place("a0", shore, y, 90)
    loop.bodies.move("a0", 0, x - shore)
    pose = loop.bodies.poses["a0"]
    assert 0.3 < terrain.depths(pose.x, pose.y) <= 0.7
    loop.bodies.move("a0", 180, 2)
    assert loop.bodies.poses["a0"].x < pose.x - 1.9


def test_the_frontier_mind_gives_up_on_deep_water_and_walks_on():
    with looping(flat(mind="frontier")) as loop:
        # A lake that looks just like the ground lies to the south, where he goes first.
        loop.world.terrain.underfoot = lambda x, y: (0.0, float(y < -3))
        advance(loop, 50)
        assert 2 <= [event.text for event in loop.run.events()].count("blocked") < 30
        assert loop.bodies.poses["ada"].distance_to(0, -3) > 20
