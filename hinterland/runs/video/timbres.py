"""A scene's sounds, made of sines and noise."""

from functools import cache, partial

import numpy as np

from hinterland.keyed import keyed_rng, keyed_share
from hinterland.runs.video.signals import RATE_HZ, Samples, Signal, excerpt, levelled, times_s
from hinterland.world.sounds import STRUCK_S, SoundSettings

RING_S = 8.0
LOOP_S = 16.0
BELL_HZ = 330.0
# A church bell's hum, prime, minor third, fifth and so on: pitch, strength, seconds to fall by e.
PARTIALS = (
    (0.5, 0.45, 2.4),
    (1.0, 0.7, 1.7),
    (1.19, 0.6, 1.3),
    (1.5, 0.25, 0.9),
    (2.0, 1.0, 1.0),
    (2.51, 0.25, 0.5),
    (3.01, 0.45, 0.45),
    (4.17, 0.3, 0.25),
    (5.43, 0.15, 0.15),
    (6.8, 0.08, 0.08),
)
SIREN_HZ, WAIL_HZ, WAIL_S = 650.0, 200.0, 4.0  # each fits a loop a whole number of times
CRACKLES_PER_S, BUBBLES_PER_S = 14, 110


def _noise(rng: np.random.Generator, low_hz: float, high_hz: float) -> Samples:
    """Filtered as a whole spectrum, so that its end runs into its start."""
    spectrum = np.fft.rfft(rng.standard_normal(round(LOOP_S * RATE_HZ)))
    hz = np.arange(len(spectrum)) / LOOP_S
    return levelled(np.fft.irfft(spectrum * hz**2 / (hz**2 + low_hz**2) / (hz**2 + high_hz**2)))


def _scattered(rng: np.random.Generator, grains: list[Samples]) -> Samples:
    loop = np.zeros(round(LOOP_S * RATE_HZ))
    for grain in grains:
        loop[(rng.integers(len(loop)) + np.arange(len(grain))) % len(loop)] += grain
    return loop


def _bell(rng: np.random.Generator) -> Samples:
    t = times_s(RING_S)
    ring = np.zeros_like(t)
    for pitch, strength, decay_s in PARTIALS:
        warble = 1 + 0.25 * np.cos(2 * np.pi * rng.uniform(0.7, 2.5) * t)  # no bell is quite round
        tone = np.sin(2 * np.pi * (BELL_HZ * pitch * t + rng.random()))
        ring += strength * np.exp(-t / decay_s) * warble * tone
    ring *= np.minimum(t / 0.003, 1) * np.minimum((RING_S - t) / 2, 1)
    return ring / ring[: RATE_HZ // 2].std()


def _siren(rng: np.random.Generator) -> Samples:
    t = times_s(LOOP_S)
    phase = 2 * np.pi * SIREN_HZ * t - WAIL_HZ * WAIL_S * np.sin(2 * np.pi * t / WAIL_S)
    return levelled(np.sin(phase) + 0.25 * np.sin(2 * phase) + 0.12 * np.sin(3 * phase))


def _fire(rng: np.random.Generator) -> Samples:
    def crackle() -> Samples:
        t = times_s(6 * (decay_s := rng.uniform(0.0006, 0.005)))
        return (0.1 + rng.random() ** 4) * np.exp(-t / decay_s)

    crackles = _scattered(rng, [crackle() for _ in range(round(CRACKLES_PER_S * LOOP_S))])
    roar = _noise(rng, 70, 300) * (1 + 0.25 * _noise(rng, 0.3, 2))
    hiss = _noise(rng, 1500, 3000) * (1 + 0.3 * _noise(rng, 1, 6))
    return levelled(roar + 0.12 * hiss + 5 * crackles * _noise(rng, 900, 4000))


def _stream(rng: np.random.Generator) -> Samples:
    def bubble() -> Samples:
        """A small one rings higher and dies sooner, and each rises in pitch as it surfaces."""
        hz = 400 * 7 ** rng.random()
        t = times_s(6 * (decay_s := 9 / hz))
        swell = np.exp(-t / decay_s) - np.exp(-8 * t / decay_s)
        return rng.random() ** 2 * swell * np.sin(2 * np.pi * hz * t * (1 + 0.04 * t / decay_s))

    bubbles = _scattered(rng, [bubble() for _ in range(round(BUBBLES_PER_S * LOOP_S))])
    rush = _noise(rng, 300, 2000) * (1 + 0.12 * _noise(rng, 0.3, 3))
    return levelled(levelled(bubbles) + 0.7 * rush)


@cache
def _clip(kind: str) -> Samples:
    make = {"bell": _bell, "siren": _siren, "fire": _fire, "stream": _stream}[kind]
    return make(keyed_rng(0, "timbre", kind))


def timbre(sound: SoundSettings) -> Signal:
    """What is struck rings once. The rest loop, each from its own point, to be out of step."""
    if sound.kind in STRUCK_S:
        return partial(excerpt, _clip(sound.kind))
    loop = _clip(sound.kind)
    ahead = int(keyed_share(0, "loop", sound.name) * len(loop))
    return lambda first, count: loop[(ahead + first + np.arange(count)) % len(loop)]
