"""The pieces of a view that a model is shown."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.perception.camera import View

SMALLEST_PX = 32
FRAME = 1.5  # a portrait's side, over its subject's longer one
MARGIN_M = 0.8  # kept around a thing's points
CROWN_M = 3.0  # the same overhead, where roofs and branches spread

Picture = NDArray[np.uint8]


def _window(rgb: Picture, centre: NDArray[np.float64], side_px: float) -> tuple[slice, slice]:
    height, width, _ = rgb.shape
    side = int(min(max(side_px, SMALLEST_PX), width, height))
    left, top = np.clip(centre - side / 2, 0, (width - side, height - side)).astype(int)
    return slice(top, top + side), slice(left, left + side)


def square(rgb: Picture, centre: NDArray[np.float64], side_px: float) -> Picture:
    return rgb[_window(rgb, centre, side_px)]


def _frame(view: View, points: NDArray[np.float64]) -> tuple[slice, slice]:
    pixels = view.project(points)
    first, last = pixels.min(0), pixels.max(0)
    return _window(view.rgb, (first + last) / 2, FRAME * (last - first).max())


def framed(view: View, points: NDArray[np.float64]) -> Picture:
    """A square about the thing that has these (n, 3) points."""
    return view.rgb[_frame(view, points)]


def portrait(view: View, points: NDArray[np.float64]) -> Picture:
    """The same square, with the thing's neighbours faded out.

    The square about a tall thing is wide too, and a model says yes to whatever is in it.
    """
    low, high = points.min(0), points.max(0)
    window = _frame(view, points)
    seen = view.points()[window]
    beside_m = np.linalg.norm(seen[..., :2] - seen[..., :2].clip(low[:2], high[:2]), axis=2)
    spread_m = np.interp(seen[..., 2] - low[2], (1.5, 3), (MARGIN_M, CROWN_M))
    kept = np.nan_to_num(3 - 2 * beside_m / spread_m).clip(0, 1)[..., None]
    rows = np.median(view.rgb[:, ::8], axis=1, keepdims=True)
    backdrop = ndimage.gaussian_filter1d(rows, len(rows) / 24, axis=0)[window[0]]
    return (view.rgb[window] * kept + backdrop * (1 - kept)).astype(np.uint8)
