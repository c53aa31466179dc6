"""Textures made of smooth noise. Each repeats without a seam."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from hinterland.keyed import keyed_rng

Field = NDArray[np.float64]


def _noise(rng: np.random.Generator, side_px: int, size_px: float | tuple[float, float]) -> Field:
    """(side, side, 1), with a deviation of 1."""
    spectrum = fft.rfft2(rng.normal(size=(side_px, side_px)).astype(np.float32))
    field = fft.irfft2(ndimage.fourier_gaussian(spectrum, size_px, side_px))
    return field[..., None] / field.std()


def _texture(rgb: Field) -> NDArray[np.uint8]:
    return (np.dstack([rgb.clip(0, 1), np.ones(rgb.shape[:2])]) * 255).astype(np.uint8)


@cache
def litter(leafy: bool) -> NDArray[np.uint8]:
    """Grain, and perhaps moss and fallen leaves. It only darkens the ground's colour."""
    rng = keyed_rng(0, "litter")
    broad, middling, grain, drifts, flecks = (_noise(rng, 512, n) for n in (24, 5, 1.2, 14, 2.5))
    shade = 0.86 + 0.025 * broad + 0.022 * middling + 0.028 * grain
    warmth = np.array([0.05, -0.015, -0.01]) * (1 if leafy else 0.2)
    return _texture(shade + np.tanh(2 * drifts + flecks) * warmth)


@cache
def ripples() -> NDArray[np.uint8]:
    crests = (1 - np.abs(_noise(keyed_rng(0, "ripples"), 256, (4, 9))) / 0.22).clip(0)
    return _texture((0.84, 0.88, 0.91) + crests * np.array([0.16, 0.11, 0.08]))


@cache
def blotches() -> NDArray[np.uint8]:
    """Red and green tilt the water's surface, and blue is cloud. Each varies about a half."""
    rng = keyed_rng(0, "blotches")
    cloud = sum(_noise(rng, 256, n) * n**0.9 for n in (1, 2.2, 5, 9))
    waves = [_noise(rng, 256, 3) for _ in range(2)]
    return _texture(0.5 + 0.15 * np.dstack([*waves, cloud / np.std(cloud)]))
