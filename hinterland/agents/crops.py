"""The pieces of a view that a model is shown."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.perception.camera import View

SMALLEST = 0.18  # of the picture's width
FRAME = 1.35  # a portrait's side, over its subject's longer one
MARGIN_M = 0.8  # kept around a thing's points
CROWN_M = 3.0  # the same overhead, where roofs and branches spread

Picture = NDArray[np.uint8]


def square(rgb: Picture, centre: NDArray[np.float64], side_px: float) -> Picture:
    height, width, _ = rgb.shape
    side = int(min(max(side_px, SMALLEST * width), width, height))
    left, top = np.clip(centre - side / 2, 0, (width - side, height - side)).astype(int)
    return rgb[top : top + side, left : left + side]


def framed(view: View, points: NDArray[np.float64]) -> Picture:
    """A square about the thing that has these (n, 3) points."""
    pixels = view.project(points)
    first, last = pixels.min(0), pixels.max(0)
    return square(view.rgb, (first + last) / 2, FRAME * (last - first).max())


def portrait(view: View, points: NDArray[np.float64]) -> Picture:
    """The same square, with the thing's neighbours faded out.

    The square about a tall thing is wide too, and a model says yes to whatever is in it.
    """
    low, high = points.min(0), points.max(0)
    seen = view.points()
    beside_m = np.linalg.norm(seen[..., :2] - seen[..., :2].clip(low[:2], high[:2]), axis=2)
    spread_m = np.interp(seen[..., 2] - low[2], (1.5, 3), (MARGIN_M, CROWN_M))
    kept = np.nan_to_num(3 - 2 * beside_m / spread_m).clip(0, 1)[..., None]
    rows = np.median(view.rgb, axis=1, keepdims=True)
    backdrop = ndimage.gaussian_filter1d(rows, len(rows) / 24, axis=0)
    alone = (view.rgb * kept + backdrop * (1 - kept)).astype(np.uint8)
    return framed(replace(view, rgb=alone), points)
