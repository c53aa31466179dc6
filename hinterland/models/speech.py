"""English text as speech, by Piper, which is an extra."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.errors import ModelError, first_line

REPOSITORY = "rhasspy/piper-voices"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
HUSH = 0.01  # of the peak
MARGIN_S = 0.04  # of hush that is kept at each end of a sentence
PAUSE_S = 0.15


def has_piper() -> bool:
    return find_spec("piper") is not None


@cache
def _loaded(voice: str) -> Any:
    locale, speaker, quality = voice.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{voice}.onnx"
    try:
        from huggingface_hub import hf_hub_download
        from piper import PiperVoice

        return PiperVoice.load(*(hf_hub_download(REPOSITORY, path + end) for end in ("", ".json")))
    except Exception as error:  # the hub, the disk and ONNX Runtime raise their own kinds
        raise ModelError(
            f"Cannot load the voice {voice} from {REPOSITORY}: {first_line(error)}\n"
            "Check the connection, or make a silent video with: hinterland video RUN --no-sound"
        ) from error


def speak(text: str, voice: str, stretch: float, rate_hz: float) -> NDArray[np.float64]:
    """(samples,), drawn out to about `stretch` times the voice's usual length."""
    piper = _loaded(voice)
    from piper import SynthesisConfig

    # Piper's noise cannot be seeded, and without it a line sounds the same in every video.
    config = SynthesisConfig(length_scale=stretch, noise_scale=0.0, noise_w_scale=0.0)
    # It would read what lies between double brackets as phonemes.
    plain = "".join(char if char.isprintable() and char not in "[]" else " " for char in text)
    own_hz, parts = piper.config.sample_rate, []
    for sentence in piper.synthesize(plain, config):
        samples, margin = sentence.audio_float_array, round(MARGIN_S * own_hz)
        if len(loud := np.flatnonzero(np.abs(samples) > HUSH)):
            parts.append(np.zeros(round(PAUSE_S * own_hz)))
            parts.append(samples[max(loud[0] - margin, 0) : loud[-1] + margin])
    if not parts:
        return np.zeros(0)
    whole, ratio = np.concatenate(parts[1:]).astype(float), rate_hz / own_hz
    return np.fft.irfft(np.fft.rfft(whole), round(len(whole) * ratio)) * ratio
