"""Knowing a place again. Sight says which places to try, and their shape says yes or no."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hinterland.geometry import Pose
from hinterland.perception.memory.graph import PLACE_REACH_M, PlaceGraph
from hinterland.perception.memory.matching import Matcher, Shape
from hinterland.perception.noise import Noise
from hinterland.perception.patches import Patch

RECENT_M = 25.0  # of walking; a place left no longer ago than this needs no recognising
AT_PLACE_M = 12.0
TRIED_NEAR, TRIED_FAR = 2, 6
NEIGHBOURS, NEIGHBOUR_M = 7, 32.0
DEVIATIONS = 3.0


@dataclass(frozen=True)
class Match:
    place: int
    within: Pose  # the body, as given from the place


@dataclass(frozen=True)
class Recogniser:
    graph: PlaceGraph
    noise: Noise
    part: int  # in which the agent is
    walked_m: float

    def nearby(self, shape: Shape, body: Pose, likeness: NDArray[np.float64]) -> Match | None:
        """Among the places that drift could have brought it to."""
        since_m = self.walked_m - self.graph.rows["last_m"]
        doubt_m, doubt_deg = (DEVIATIONS * each for each in self.noise.doubt(since_m))
        away_m = self.graph.away_m(body.x, body.y, self.part)
        old = since_m > RECENT_M
        # Of two that look alike, the nearer is the likelier.
        worth = likeness - 0.1 * (away_m / (AT_PLACE_M + doubt_m)) ** 2
        for number in self._best(worth, old & (away_m < AT_PLACE_M + doubt_m), TRIED_NEAR):
            guess, within_m = body, 2 + doubt_m[number]
            if within_m > AT_PLACE_M:
                guess, within_m = self._at(number, body), AT_PLACE_M
            if match := self._confirm(shape, number, old, guess, within_m, 3 + doubt_deg[number]):
                return match
        return None

    def anywhere(self, shape: Shape, likeness: NDArray[np.float64]) -> Match | None:
        """Among the places to which it knows no way."""
        others = self.graph.rows["part"] != self.part
        for number in self._best(likeness, others, TRIED_FAR):
            if match := self._confirm(
                shape, number, others, self._at(number, Pose()), AT_PLACE_M, 180
            ):
                return match
        return None

    def _at(self, number: int, body: Pose) -> Pose:
        place = self.graph.pose(number)
        return Pose(place.x, place.y, place.z, body.heading_deg)

    def _best(self, worth: NDArray[np.float64], allowed: np.ndarray, most: int) -> Iterator[int]:
        numbers = np.flatnonzero(allowed)
        return iter(numbers[np.argsort(-worth[numbers], kind="stable")[:most]].tolist())

    def _confirm(
        self,
        shape: Shape,
        number: int,
        usable: np.ndarray,
        guess: Pose,
        metres: float,
        degrees: float,
    ) -> Match | None:
        graph, part = self.graph, self.graph.rows["part"][number]
        away_m = graph.away_m(graph.pose(number).x, graph.pose(number).y, part)
        numbers = list(self._best(-away_m, usable & (away_m < NEIGHBOUR_M), NEIGHBOURS))
        known = graph.paint(Patch.about(guess, min(PLACE_REACH_M, 26 + math.ceil(metres))), numbers)
        if not (fit := Matcher(known).find(shape, guess, metres, degrees)):
            return None
        away_m = graph.away_m(fit.pose.x, fit.pose.y, part)
        nearest = min(numbers, key=away_m.__getitem__)
        if away_m[nearest] > AT_PLACE_M:
            return None
        return Match(nearest, graph.pose(nearest).seen(fit.pose))
