"""An agent's recorded poses as a smooth path through time."""

from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.agents.controller import TICKS_PER_S
from hinterland.geometry import Pose
from hinterland.store.runfile import RunFile

SMOOTHING_TICKS = (1.0, 1.0, 2.5, 2.5)  # x, y, z, heading


class Track:
    def __init__(self, poses: NDArray[np.float64], placed_ticks: list[int]) -> None:
        """`poses` is (ticks, 4). The path is cut wherever the agent was placed."""
        self.poses = poses
        self._cuts = {tick for tick in placed_ticks if tick + 1 < len(poses)}
        self.stretches = np.split(poses, [tick + 1 for tick in sorted(self._cuts)])
        self._smooth = np.concatenate([_smoothed(stretch) for stretch in self.stretches])

    @property
    def walked_m(self) -> float:
        steps = (np.diff(stretch[:, :2], axis=0) for stretch in self.stretches)
        return float(sum(np.linalg.norm(step, axis=1).sum() for step in steps))

    def at(self, time_s: float) -> Pose:
        whole, fraction = divmod(min(time_s * TICKS_PER_S, len(self.poses) - 1), 1)
        before, after = self._smooth[[int(whole), int(whole) + (fraction > 0)]]
        if int(whole) in self._cuts:
            before = after
        return Pose(*(before + (after - before) * fraction).tolist())


def _smoothed(poses: NDArray[np.float64]) -> NDArray[np.float64]:
    columns = [*poses[:, :3].T, np.unwrap(poses[:, 3], period=360)]
    return np.column_stack(
        [
            ndimage.gaussian_filter1d(column, sigma, mode="nearest")
            for column, sigma in zip(columns, SMOOTHING_TICKS, strict=True)
        ]
    )


def read_tracks(run: RunFile) -> dict[str, Track]:
    poses: dict[str, list[tuple[float, ...]]] = {}
    for _, agent, pose in run.poses():
        poses.setdefault(agent, []).append(astuple(pose))
    placed = [event for event in run.events() if event.kind == "place"]
    return {
        agent: Track(np.array(rows), [event.tick for event in placed if event.agent == agent])
        for agent, rows in poses.items()
    }
