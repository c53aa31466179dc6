"""Each agent's voice, and its lines fitted to the time that they take in the run."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hinterland.agents.controller import CHARS_PER_S
from hinterland.models.speech import VOICES, has_piper, speak
from hinterland.runs.video.signals import RATE_HZ, Samples, excerpt, levelled, times_s

MURMURS_HZ = (205.0, 115.0, 165.0)  # for each of VOICES
PITCHES_OCTAVES = 0.5  # from the lowest of those who share a voice to the highest
GOLDEN = (math.sqrt(5) - 1) / 2  # steps of it never repeat, and keep far apart
LEAST_STRETCH, MOST_STRETCH = 0.6, 1.25  # beyond them, speech is gabbled or drawled
NEAR_ENOUGH = 0.08
OVERRUN_S = 2.0  # "No" and "1984" cannot be said in the time that their letters are given
CUT_S = 0.05
# Piper's memory grows with what it is given, so a long line is cut, at a stop if there is one.
PHRASE = re.compile(r".{1,200}\Z|.{60,200}[.!?;]\s|.{60,200}\s|.{200}", re.DOTALL)


def _is_latin(text: str) -> bool:
    latin = ["LATIN" in unicodedata.name(char, "") for char in text if char.isalpha()]
    return 2 * sum(latin) >= len(latin)


@dataclass(frozen=True)
class Voice:
    number: int  # the agent's, in the scene

    @property
    def _pitch(self) -> float:
        turn = self.number // len(VOICES)
        return 2 ** (PITCHES_OCTAVES * ((turn * GOLDEN + 0.5) % 1 - 0.5))

    def say(self, text: str) -> Samples:
        if not any(map(str.isalnum, text)):
            return np.zeros(0)
        # The voices are English, and would only name the letters of another script.
        return levelled(
            self._words(text) if has_piper() and _is_latin(text) else self._murmur(text)
        )

    def _words(self, text: str) -> Samples:
        def spoken(stretch: float) -> Samples:
            # Spoken slowly and played fast, it is higher and no shorter.
            name = VOICES[self.number % len(VOICES)]
            return speak(text, name, stretch * self._pitch, RATE_HZ / self._pitch)

        samples, wanted = spoken(1), len(text) / CHARS_PER_S * RATE_HZ
        if len(samples) and abs((stretch := wanted / len(samples)) - 1) > NEAR_ENOUGH:
            samples = spoken(min(max(stretch, LEAST_STRETCH), MOST_STRETCH))
        samples = samples[: round(wanted + OVERRUN_S * RATE_HZ)]
        return samples * np.minimum(np.arange(len(samples))[::-1] / (CUT_S * RATE_HZ), 1)

    def _murmur(self, text: str) -> Samples:
        """A hum that opens on vowels and rests between words."""
        t = times_s(length_s := len(text) / CHARS_PER_S)
        marks_s = [0, *(np.arange(len(text)) + 0.5) / CHARS_PER_S, length_s]
        mouth = [1.0 if char in "aeiouy" else 0.4 * char.isalnum() for char in text.lower()]
        opening = np.interp(t, marks_s, [0, *mouth[: len(text)], 0])
        lilt = np.interp(t, marks_s[::3], [ord(char) % 7 / 6 for char in f" {text} "[::3]])
        ending = (0.1 if text.rstrip().endswith("?") else -0.1) * t / length_s
        hz = MURMURS_HZ[self.number % len(VOICES)] * self._pitch * (0.97 + 0.1 * lilt + ending)
        phase = 2 * np.pi * np.cumsum(hz) / RATE_HZ
        return opening * np.sum(
            [(0.6 * opening) ** n * np.sin((n + 1) * phase) for n in range(6)], 0
        )


class Line:
    """A signal, of which each phrase is made only when it is first heard."""

    def __init__(self, text: str, voice: Voice) -> None:
        self.longest_s = len(text) / CHARS_PER_S + OVERRUN_S
        self._text, self._said = text, lru_cache(2)(voice.say)

    def __call__(self, first: int, count: int) -> Samples:
        samples = np.zeros(count)
        for phrase in PHRASE.finditer(self._text):
            start, end = (index * RATE_HZ // CHARS_PER_S for index in phrase.span())
            if start - count < first < end + OVERRUN_S * RATE_HZ:
                samples += excerpt(self._said(phrase[0]), first - start, count)
        return samples
