"""The geometry and units that training and sampling share.

Heights are measured in fine cells, so a landscape keeps its slopes at any size.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

WINDOW = 32
OVERLAP = 8
STRIDE = WINDOW - OVERLAP
COARSE_FACTOR = 8  # fine cells to a coarse cell
GUIDE_UNIT = 2.0

LevelName = Literal["coarse", "fine"]


@dataclass(frozen=True)
class Level:
    """One of the two networks. It sees heights less a baseline, divided by `unit`."""

    name: LevelName
    widths: tuple[int, ...]
    in_channels: int
    unit: float
    steps: int
    heat: float  # of the first noise. So few steps would otherwise smooth the land.


COARSE = Level("coarse", widths=(32, 48, 64, 64), in_channels=3, unit=3.5, steps=8, heat=1.08)
FINE = Level("fine", widths=(32, 48, 64), in_channels=4, unit=0.5, steps=6, heat=1.08)


def enlarge(nodes: NDArray[np.floating], factor: int) -> NDArray[np.float64]:
    """Catmull-Rom enlargement of (n + 3, m + 3) nodes to (n * factor + 1, m * factor + 1).

    The result runs from the second node to the last but one. Each value is summed from four
    nodes a side in a fixed order, so overlapping calls agree to the last bit.
    """
    out = np.asarray(nodes, np.float64)
    for _ in range(2):
        spans = len(out) - 3
        at = np.arange(spans * factor + 1)
        first = np.minimum(at // factor, spans - 1)
        t = (at / factor - first)[:, None]
        out = (
            out[first] * (t * ((2 - t) * t - 1) / 2)
            + out[first + 1] * ((t * t * (3 * t - 5) + 2) / 2)
            + out[first + 2] * (t * ((4 - 3 * t) * t + 1) / 2)
            + out[first + 3] * (t * t * (t - 1) / 2)
        ).T
    return out


def baseline(
    heights: NDArray[np.floating], known: NDArray[np.bool_], guide: NDArray[np.floating] | None
) -> NDArray[np.floating] | float:
    """What a window is measured from: its coarse guide, or else the mean of its known cells."""
    if guide is not None:
        return guide
    return float(heights[known].mean()) if known.any() else 0.0


def conditioning(
    level: Level,
    heights: NDArray[np.floating],
    known: NDArray[np.bool_],
    guide: NDArray[np.floating] | None,
) -> NDArray[np.float32]:
    """The (channels, WINDOW, WINDOW) inputs beside the noisy window: known cells, mask, guide."""
    given = np.where(known, heights - baseline(heights, known, guide), 0.0) / level.unit
    channels = [given, known]
    if guide is not None:
        channels.append((guide - guide.mean()) / GUIDE_UNIT)
    return np.stack(channels).astype(np.float32)
