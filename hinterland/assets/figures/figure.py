"""A skinned mesh with its clips, and the pose that it takes at a moment."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.mesh import Bones, Mesh, Part
from hinterland.errors import InputError

FIGURE_M = 1.8  # every figure is kept at this height, and drawn at its body's
GAITS, GESTURES = ("idle", "walk", "run"), ("talk", "point", "wave", "carry")
FULL_STRIDE_M_S = 0.4  # any slower, and the legs fade toward standing
PROBED = 400  # vertices


@dataclass(frozen=True, eq=False)
class Clip:
    bones: NDArray[np.float32]  # (frames, joints, 3, 4), evenly over a cycle
    seconds: float
    stride_m: float = 0.0  # of ground that passes under the feet in a cycle

    def at(self, cycles: float) -> Bones:
        whole, share = divmod(cycles * len(self.bones), 1)
        before = self.bones[int(whole) % len(self.bones)]
        return _toward(before, self.bones[(int(whole) + 1) % len(self.bones)], share)


@dataclass(frozen=True)
class Motion:
    """What a body is doing, in the figure's own metres."""

    gone_m: float = 0.0  # forward, in all
    pace_m_s: float = 0.0
    gesture: str | None = None
    gesture_s: float = 0.0  # since it began
    gesture_share: float = 0.0  # it fades in and out


@dataclass(frozen=True, eq=False)
class Figure:
    mesh: Mesh
    clips: dict[str, Clip]  # idle, and any of the other GAITS and GESTURES
    eye_m: float
    chest: int = -1  # a joint, if it is known
    upper: tuple[int, ...] = ()  # the joints that the chest bears, which gesture as the legs walk

    def __post_init__(self) -> None:
        """The rasteriser trusts this, and a figure may come from a stranger's run."""
        joints = np.concatenate([part.joints for part in self.mesh.parts])
        counts = {clip.bones.shape[1:] for clip in self.clips.values()}
        if joints.dtype != np.uint16 or len(counts) > 1 or joints.max() >= min(counts)[0]:
            raise InputError("A figure's skin does not fit its clips.")

    @cached_property
    def drawn(self) -> Mesh:
        """Its mesh, knowing how far it can reach."""
        middle, probe = self.mesh.bounds.mean(axis=0), probe_of(self.mesh)
        poses = (probe.posed(b).vertices for clip in self.clips.values() for b in clip.bones[::4])
        reach_m = max(float(np.linalg.norm(each - middle, axis=1).max()) for each in poses)
        return replace(self.mesh, posed_m=1.2 * reach_m)

    @cached_property
    def _from_chest(self) -> dict[str, Clip]:
        """Gestures, as (frames, upper, 4, 4) motions about the chest."""
        return {
            name: Clip(
                np.linalg.inv(square(clip.bones[:, [self.chest]]))
                @ square(clip.bones[:, self.upper]),
                clip.seconds,
            )
            for name, clip in self.clips.items()
            if name in GESTURES and self.upper
        }

    def gait(self, speed_m_s: float) -> Clip | None:
        """Whichever is nearer its own tempo at this speed."""
        moving = [clip for name, clip in self.clips.items() if name in GAITS and clip.stride_m]
        return min(
            moving, key=lambda c: abs(np.log(speed_m_s * c.seconds / c.stride_m)), default=None
        )

    def bones(self, motion: Motion, time_s: float, gait: Clip | None) -> Bones:
        """A gait goes by distance and not by time, so that feet keep pace with the ground."""
        going = min(motion.pace_m_s / FULL_STRIDE_M_S, 1.0) if gait else 0.0
        walking = gait.at(motion.gone_m / gait.stride_m) if gait and going else None
        if walking is not None and going == 1:
            bones = walking
        else:
            bones = self.clips["idle"].at(time_s / self.clips["idle"].seconds)
            bones = bones if walking is None else _toward(bones, walking, going)
        if motion.gesture and (clip := self.clips.get(motion.gesture)):
            cycles, share = motion.gesture_s / clip.seconds, motion.gesture_share
            if not self.upper:
                return _toward(bones, clip.at(cycles), share * (1 - going))
            arms = bones[self.chest] @ self._from_chest[motion.gesture].at(cycles)
            bones[list(self.upper)] = _toward(bones[list(self.upper)], arms, share)
        return bones

    def to_record(self) -> dict[str, Any]:
        clips = {name: vars(clip) for name, clip in self.clips.items()}
        return {
            "mesh": self.mesh.to_record(),
            "clips": clips,
            "rest": [self.eye_m, self.chest, self.upper],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Figure":
        clips = {name: Clip(**clip) for name, clip in record["clips"].items()}
        eye_m, chest, upper = record["rest"]
        return cls(Mesh.from_record(record["mesh"]), clips, eye_m, chest, tuple(upper))


def _toward(start: Bones, end: Bones, share: float) -> Bones:
    """Matrices blend as points do, so joints that meet in both poses meet between them."""
    return start + (end - start) * np.float32(share)


def square(bones: Bones) -> Bones:
    """(..., 4, 4)"""
    last = np.broadcast_to(np.array([0, 0, 0, 1], bones.dtype), (*bones.shape[:-2], 1, 4))
    return np.concatenate([bones, last], axis=-2)


def probe_of(mesh: Mesh, most: int = PROBED) -> Part:
    """A sample of a skinned mesh's vertices, with no faces."""
    every = sum(len(part.vertices) for part in mesh.parts) // most + 1
    keys = "vertices", "normals", "colours", "joints", "weights"
    columns = {key: np.concatenate([getattr(p, key)[::every] for p in mesh.parts]) for key in keys}
    return Part(faces=np.zeros((0, 3), np.uint32), **columns)  # type: ignore[arg-type]
