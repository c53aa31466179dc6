import numpy as np
import pytest
import trimesh

from hinterland.assets.library import ASSETS, build_asset
from hinterland.world.settings import BodySettings

HOUSES = ["house", "cabin", "stone_house", "barn", "adobe", "domed_house"]
BRIDGES = ["bridge", "stone_bridge"]
UNDERGROWTH = ["meadow_grass", "poppies", "daisies", "dry_grass", "pebbles", "barrel_cactus"]
UNDERGROWTH += ["heather", "gentians", "reeds"]
SCATTERED = ["poplar", "blossom", "hawthorn", "saguaro", "prickly_pear", "joshua_tree", "dead_tree"]
SCATTERED += [
    "sagebrush",
    "red_rock",
    "hoodoo",
    "spruce",
    "snowy_spruce",
    "larch",
    "boulder",
    "crag",
]


def triangles(name):
    (part,) = build_asset(name).parts
    return part.vertices[part.faces].astype(float)


def clearance_m(name, point):
    corners = triangles(name)
    nearest = trimesh.triangles.closest_point(corners, np.tile(point, (len(corners), 1)))
    return np.linalg.norm(nearest - point, axis=1).min()


def floor_m(name, x, y, below_m):
    """The highest surface that faces up, under a point."""
    corners = triangles(name)
    a = corners[..., :2] - (x, y)
    b, c = np.roll(a, -1, axis=1), np.roll(a, -2, axis=1)
    weights = b[..., 0] * c[..., 1] - b[..., 1] * c[..., 0]
    over = (weights >= -1e-9).all(1) & (weights.sum(1) > 1e-9)
    heights = (weights * corners[..., 2])[over].sum(1) / weights[over].sum(1)
    return heights[heights < below_m].max(initial=-np.inf)


def body_fits(name, x, y, z):
    body = BodySettings()
    spine = np.linspace(z + body.step_m + body.radius_m, z + body.height_m - body.radius_m, 4)
    return all(clearance_m(name, (x, y, height)) > body.radius_m for height in spine)


@pytest.mark.parametrize("name", ASSETS)
def test_nothing_floats(name):
    assert build_asset(name).bounds[0, 2] <= 0


@pytest.mark.parametrize("name", HOUSES)
def test_a_body_walks_through_the_door_to_the_middle_of_a_house(name):
    assert build_asset(name).radius_m <= 4.3
    for y in np.arange(0, 4.3, 0.3):
        assert body_fits(name, -0.35, y, 0.05) and body_fits(name, 0.35, y, 0.05)
        assert clearance_m(name, (0, y, 2.0)) > 0.25
    assert floor_m(name, 0.1, 2.0, 1) == pytest.approx(0.05)


@pytest.mark.parametrize("name", HOUSES)
def test_a_house_has_walls_and_a_ceiling_when_seen_from_inside(name):
    corners, eye = triangles(name), np.array([0.1, 0.2, 1.6])
    a = corners - eye
    for ray in [(1, 0.4, 0.1), (-1, 0.4, 0.1), (0.8, -1, 0.1), (0.8, 1, 0), (0.1, 0.2, 1)]:
        sides = np.cross(a, np.roll(a, -1, axis=1)) @ ray
        hit = (sides < 0).all(1) & (np.linalg.det(a) < 0)
        assert hit.any()


def test_a_body_walks_under_the_ruined_arch():
    assert all(body_fits("ruined_arch", 0, y, 0) for y in np.arange(-2.6, 2.6, 0.3))


@pytest.mark.parametrize("name", BRIDGES)
def test_a_bridge_has_an_unbroken_deck_that_meets_the_ground_at_both_ends(name):
    along = np.linspace(-5, 5, 201)
    deck = np.array([floor_m(name, 0.3, y, 0.7) for y in along])
    assert deck[[0, 100, -1]] == pytest.approx([0, 0.45, 0], abs=0.01)
    assert np.abs(np.diff(deck)).max() < 0.012
    for y, z in zip(along[::10], deck[::10], strict=True):
        assert body_fits(name, -0.88, y, z) and body_fits(name, 0.88, y, z)


@pytest.mark.parametrize("name", UNDERGROWTH)
def test_undergrowth_is_lower_than_a_step_and_cheap_to_draw(name):
    assert build_asset(name).bounds[1, 2] < 0.28
    assert len(triangles(name)) <= 40


@pytest.mark.parametrize("name", SCATTERED)
def test_what_is_scattered_is_rooted_for_slopes_and_narrow_at_a_body_s_height(name):
    corners = triangles(name).reshape(-1, 3)
    assert corners[:, 2].min() < -0.75
    assert np.hypot(*corners[corners[:, 2] < 2, :2].T).max() <= 1.3
    assert len(triangles(name)) <= 135
