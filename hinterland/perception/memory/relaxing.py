"""Spreading a loop's error over the places on it."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hinterland.geometry import wrap_deg

ROUNDS = 3
STIFF = 1e9

Array = NDArray[np.float64]


def relaxed(poses: Array, ends: NDArray[np.int64], steps: Array, doubts: Array) -> Array:
    """(n, 4) poses that best fit (m, 4) measured steps between (m, 2) pairs. The first stays put.

    `doubts` is (m, 2): each step's deviation in metres and in degrees.
    """
    poses, (a, b), count = poses.copy(), ends.T, len(ends)
    weights = sparse.diags_array(1 / doubts[:, [0, 0, 0, 1]].T.ravel())
    first, second = (
        sparse.csr_array((np.ones(count), (np.arange(count), end)), (count, len(poses)))
        for end in (a, b)
    )
    change = second - first
    held = sparse.diags_array(np.tile(np.r_[STIFF, np.full(len(poses) - 1, 1e-9)], 4))
    for _ in range(ROUNDS):
        sin, cos = (f(np.radians(poses[a, 3])) for f in (np.sin, np.cos))
        east, north = cos * steps[:, 0] + sin * steps[:, 1], cos * steps[:, 1] - sin * steps[:, 0]
        errors = poses[b] - poses[a] - np.column_stack([east, north, steps[:, 2:]])
        errors[:, 3] = wrap_deg(errors[:, 3])
        swing = [sparse.diags_array(np.radians(arm)) @ first for arm in (-north, east)]
        rows = weights @ sparse.block_array(
            [
                [change, None, None, swing[0]],
                [None, change, None, swing[1]],
                [None, None, change, None],
                [None, None, None, change],
            ]
        )
        pull = rows.T @ (weights @ errors.T.ravel())
        shift = sparse.linalg.spsolve((rows.T @ rows + held).tocsc(), pull).reshape(4, -1).T
        poses[1:] -= shift[1:]
    return poses
