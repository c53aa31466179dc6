import numpy as np
import pytest
from support import flat

import hinterland as hl
from hinterland.world.biomes import BIOMES
from hinterland.world.sky import SkySettings

DOWN = {"eye_height_m": 20, "pitch_deg": -90, "fov_deg": 60}


def shade(scene):
    """Where shadows darken a view from above, in metres east and north."""
    views = []
    for shadows in (False, True):
        with hl.Simulation(scene | {"camera": DOWN | {"shadows": shadows}}) as sim:
            views.append(sim.observe("ada").rgb.mean(axis=2))
    rows, columns = np.nonzero(views[1] < 0.93 * views[0])
    return np.array([columns.mean() - 127.5, 127.5 - rows.mean()]) * 20 / 221.7


@pytest.mark.parametrize(("time", "east"), [("morning", -1), ("15:00", 1)])
def test_shadows_fall_away_from_the_sun(time, east):
    x, y = shade(flat({"box_m": [1, 1, 4], "at": [2, 0]}, sky={"time": time}))
    assert east * (x - 2) > 1.5 and y > 1


def test_figures_cast_shadows_beside_those_of_still_things():
    scene = flat({"box_m": [0.6, 0.6, 2], "at": [-6, 0]}, sky={"time": "noon"})
    scene["agents"].append({"name": "bo", "mind": "external", "at": [6, 0]})
    assert abs(shade(scene)[0]) < 4


def test_a_day_passes_and_its_light_never_jumps():
    sky = SkySettings(time="noon", day_length_s=1440)
    airs = [sky.atmosphere(BIOMES["meadow"], minute) for minute in range(1441)]
    on_ground = [np.add(a.skylight, np.multiply(a.sunlight, a.sun_axes[2, 2])) for a in airs]
    assert np.abs(np.diff(on_ground, axis=0)).max() < 0.02
    assert (airs[0].night, airs[720].night, airs[0].sun_bearing_deg) == (0, 1, pytest.approx(180))
    with hl.Simulation(flat(sky={"time": 12, "day_length_s": 4})) as sim:
        noon = sim.observe("ada").rgb.mean()
        sim.run(2)
        assert sim.observe("ada").rgb.mean() < noon / 3


@pytest.mark.parametrize(("typed", "hour"), [("21:30", 21.5), (" Dusk ", 17.6), (7, 7), ("7", 7)])
def test_a_time_is_read_as_typed(typed, hour):
    assert SkySettings(time=typed).time == hour


def test_noise_is_seeded_and_of_the_size_asked_for():
    def depths(seed, noise):
        with hl.Simulation(flat(seed=seed, noise=noise)) as sim:
            first = sim.observe("ada").depth
            assert np.array_equal(first, sim.observe("ada").depth)
            sim.run(0.1)
            return np.array([first, sim.observe("ada").depth])

    true, noisy = depths(1, {}), depths(1, {"depth": 0.02})
    assert np.array_equal(noisy, depths(1, {"depth": 0.02}))
    assert not np.array_equal(noisy, depths(2, {"depth": 0.02}))
    assert not np.array_equal(*noisy) and np.array_equal(true > 0, noisy > 0)
    assert np.std(noisy[true > 0] / true[true > 0]) == pytest.approx(0.02, rel=0.05)


def test_odometry_drifts_as_a_random_walk_while_the_body_goes_where_it_is_told():
    scene = flat(noise={"position_m": 0.05})
    scene["agents"] = [{"name": f"a{n}", "mind": "external"} for n in range(40)]
    with hl.Simulation(scene | {"camera": {"width": 16, "height": 16}}) as sim:
        assert set(sim.step({f"a{n}": hl.Walk(16) for n in range(40)}).values()) == {"done"}
        seen = sim.observe_all().values()
    assert [each.position[1] for each in seen] == pytest.approx([16] * 40)
    errors_m = [(each.odometry.x, each.odometry.y - 16) for each in seen]
    assert np.std(errors_m) == pytest.approx(0.05 * 4, rel=0.25)
