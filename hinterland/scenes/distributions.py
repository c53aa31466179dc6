"""The entries of a population's `draw` block."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

LARGEST = 1e12
PARAMETERS = ("mean", "sd", "min", "max")
FORMS = "a list, values with weights, {mean, sd} or {min, max}"

Value = str | int | float


@dataclass(frozen=True)
class Choice:
    values: tuple[Value, ...]
    running_weights: np.ndarray

    def draw(self, rng: np.random.Generator) -> Value:
        point = rng.random() * self.running_weights[-1]
        return self.values[np.searchsorted(self.running_weights, point, side="right")]


@dataclass(frozen=True)
class Spread:
    """Even between its bounds, or the part of a bell curve that lies between them."""

    least: float
    most: float
    bell: NormalDist | None
    whole: bool

    def draw(self, rng: np.random.Generator) -> Value:
        margin = 0.5 if self.whole else 0  # or rounding would halve the share of each bound
        low, high = self.least - margin, self.most + margin
        if self.bell:
            share = rng.uniform(self.bell.cdf(low), self.bell.cdf(high))
            value, width = self.bell.inv_cdf(min(max(share, 1e-15), 1 - 1e-15)), self.bell.stdev
        else:
            value, width = rng.uniform(low, high), high - low
        digits = max(2 - math.floor(math.log10(width or 1)), 1)  # few enough to read in a persona
        return min(max(round(value, None if self.whole else digits), self.least), self.most)


def distribution(stated: Any) -> Choice | Spread:
    if not isinstance(stated, list | tuple | Mapping) or not stated:
        raise ValueError(f"expected {FORMS}")
    if not isinstance(stated, Mapping):
        return _choice(stated, [1] * len(stated))
    if any(str(key).lower() in PARAMETERS for key in stated):
        return _spread({str(key).lower(): value for key, value in stated.items()})
    return _choice(list(stated), list(stated.values()))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= LARGEST


def _choice(values: Sequence[Any], weights: Sequence[Any]) -> Choice:
    for value, weight in zip(values, weights, strict=True):
        if not isinstance(value, Value):
            raise ValueError("each choice should be one text or number. Put it in quotes.")
        if not _is_number(weight) or weight < 0:
            raise ValueError(f"the weight of {value!r} should be a number from 0 to {LARGEST:g}")
    if not any(weights):
        raise ValueError("at least one weight should be above 0")
    return Choice(tuple(values), np.cumsum(np.array(weights, float) / max(weights)))


def _spread(given: dict[str, Any]) -> Spread:
    for key, value in given.items():
        if key not in PARAMETERS:
            raise ValueError(
                f"{key!r} is not one of {', '.join(PARAMETERS)}. "
                "To choose among words that include one of those, write a list."
            )
        if not _is_number(value):
            raise ValueError(f"{key} should be a number no larger than {LARGEST:g}")
    normal = "mean" in given or "sd" in given
    first, second = PARAMETERS[:2] if normal else PARAMETERS[2:]
    if first not in given or second not in given:
        raise ValueError(f"give both {first} and {second}")
    least, most = given.get("min", -math.inf), given.get("max", math.inf)
    if least > most:
        raise ValueError("min is above max")
    if normal and given["sd"] <= 0:
        raise ValueError("sd should be above 0")
    if normal and not least <= given["mean"] <= most:
        raise ValueError("mean should lie between min and max")
    bell = NormalDist(given["mean"], given["sd"]) if normal else None
    return Spread(least, most, bell, all(isinstance(value, int) for value in given.values()))
