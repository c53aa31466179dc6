"""Sound in one channel, which can be read from any point, so that blocks join with no seam."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

RATE_HZ = 48_000

Samples = NDArray[np.float64]
Signal = Callable[[int, int], Samples]  # from the first sample's index and a count


def times_s(length_s: float) -> Samples:
    return np.arange(round(length_s * RATE_HZ)) / RATE_HZ


def levelled(samples: Samples) -> Samples:
    """With a root mean square of one, unless it is silent."""
    return samples / np.sqrt(np.mean(samples**2)) if samples.any() else samples


def excerpt(clip: Samples, first: int, count: int) -> Samples:
    """There is silence before a clip and after it."""
    samples, before = np.zeros(count), min(max(-first, 0), count)
    within = clip[max(first, 0) :][: count - before]
    samples[before : before + len(within)] = within
    return samples
