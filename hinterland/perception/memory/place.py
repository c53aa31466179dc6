"""What is kept of one place. It is all in the place's own coordinates, so it moves as one."""

import io
import json
import zlib
from dataclasses import astuple, dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load, save

from hinterland.geometry import Pose, wrap_deg
from hinterland.perception.camera import View
from hinterland.perception.patches import Patch

KEYFRAME_COLUMNS = 128
KEYFRAME_M = 30.0
MOST_KEYFRAMES = 10
NEW_M, NEW_DEG = 5.0, 35.0  # how a view must differ from the others to be kept


@dataclass(frozen=True)
class Keyframe:
    jpeg: NDArray[np.uint8]
    depth_mm: NDArray[np.uint16]
    intrinsics: NDArray[np.float64]
    camera_to_place: NDArray[np.float64]
    embedding: NDArray[np.float16]  # empty where recognition is off

    @classmethod
    def of(cls, view: View, body: Pose, embedding: NDArray[np.float16]) -> "Keyframe":
        every = max(1, view.depth.shape[1] // KEYFRAME_COLUMNS)
        Image.fromarray(view.rgb[::every, ::every]).save(jpeg := io.BytesIO(), "JPEG", quality=85)
        depth = view.depth[::every, ::every]
        return cls(
            np.frombuffer(jpeg.getvalue(), np.uint8),
            # In whole centimetres, which pack far smaller.
            np.rint(depth * (depth < KEYFRAME_M) * 100).astype(np.uint16) * np.uint16(10),
            view.camera.intrinsics / [[every], [every], [1]],
            view.camera.transform(body),
            embedding,
        )

    @property
    def rgb(self) -> NDArray[np.uint8]:
        return np.array(Image.open(io.BytesIO(self.jpeg.tobytes())))

    def resembles(self, body: Pose) -> bool:
        (east, x), (north, y) = self.camera_to_place[:2, [0, 3]]
        heading_deg = np.degrees(np.arctan2(-north, east))
        return (
            body.distance_to(x, y) < NEW_M
            and abs(wrap_deg(heading_deg - body.heading_deg)) < NEW_DEG
        )


@dataclass
class Place:
    patch: Patch
    time_s: float  # when the agent first stood here
    description: str = ""
    keyframes: list[Keyframe] = field(default_factory=list)
    routes: dict[int, NDArray[np.float64]] = field(default_factory=dict)  # walked, to other places

    def wants(self, body: Pose) -> bool:
        return len(self.keyframes) < MOST_KEYFRAMES and not any(
            each.resembles(body) for each in self.keyframes
        )

    def packed(self) -> NDArray[np.uint8]:
        """Read-only, so that a checkpoint need not read it again."""
        patch = self.patch.trimmed()
        about = [astuple(patch.corner), self.time_s, self.description, len(self.keyframes)]
        arrays = {
            "about": np.frombuffer(json.dumps([*about, list(self.routes)]).encode(), np.uint8),
            "cells": patch.cells,
            "heights_cm": patch.heights_cm,
            **{f"route {to}": route for to, route in self.routes.items()},
            **{
                f"{k} {n}": v
                for n, each in enumerate(self.keyframes)
                for k, v in vars(each).items()
            },
        }
        whole = save({key: np.ascontiguousarray(each) for key, each in arrays.items()})
        packed = np.frombuffer(zlib.compress(whole, 1), np.uint8).copy()
        packed.flags.writeable = False
        return packed

    @classmethod
    def unpacked(cls, packed: NDArray[np.uint8]) -> "Place":
        arrays = load(zlib.decompress(packed.tobytes()))
        corner, time_s, description, count, ends = json.loads(arrays["about"].tobytes())
        keyframes = [
            Keyframe(*(arrays[f"{key} {n}"] for key in Keyframe.__annotations__))
            for n in range(count)
        ]
        patch = Patch(arrays["cells"], arrays["heights_cm"], Pose(*corner))
        return cls(
            patch, time_s, description, keyframes, {to: arrays[f"route {to}"] for to in ends}
        )
