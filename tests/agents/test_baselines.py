import numpy as np
import pytest
from support import flat, record, track, woods


@pytest.mark.parametrize("seed", [1, 2])
def test_frontier_gets_farther_through_woods_than_random(seed):
    frontier, random = (track(record(woods(mind, seed), 40)[0]) for mind in ("frontier", "random"))
    assert np.linalg.norm(frontier[-1]) > max(25, np.linalg.norm(random[-1]))
    assert np.linalg.norm(np.diff(random, axis=0), axis=1).sum() > 15


@pytest.mark.parametrize("mind", ["frontier", "vlm"])
def test_a_mind_finds_its_way_out_of_a_dead_end(mind):
    sides = [{"box_m": [0.2, 10, 3], "at": [x, 1]} for x in (-2.5, 2.5)]
    path = track(record(flat(*sides, {"box_m": [5, 0.2, 3], "at": [0, 6]}, mind=mind), 45)[0])
    assert np.linalg.norm(path[-1]) > 12


def test_the_seed_decides_a_random_walk():
    once, again, other = (record(flat(mind="random", seed=seed), 5) for seed in (1, 1, 2))
    assert once == again != other
