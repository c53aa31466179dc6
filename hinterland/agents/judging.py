"""What the model makes of the things in view, as odds that are kept on the map.

A small model ranks well, but its "yes" and "no" do not mean what they say. Its log-odds are
therefore rescaled by lines fitted on the tuning worlds, over eight kinds of thing at once.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.agents.crops import Picture, framed, portrait
from hinterland.agents.goals import ARTICLE, indefinite
from hinterland.agents.questions import fill
from hinterland.agents.sights import Thing
from hinterland.geometry import wrap_deg
from hinterland.models.interface import Model, Prompt
from hinterland.perception.camera import View
from hinterland.perception.memory.memory import Memory

GLANCE, CLOSE = (0.74, -1.3), (0.62, -1.4)  # slope and intercept
GLANCES, CLOSE_LOOKS = 3, 2  # at most, in one decision
WORTH_A_CLOSE_LOOK = -1.7
USUAL_SALIENCE, STRIKING = 0.9, 1.4  # the second is the log-odds for each factor of e
FOUND = 0.6
BORNE_OUT = 0.6  # by which that falls with each further good look
GLANCE_SHARE = 0.35  # of a glance that was more hopeful than the close look
PLAUSIBLE = -0.8
HOPELESS = -3.8  # for what was seen clearly
NEARER, ASIDE_DEG = 1.5, 55.0  # how a view must differ from the last to be scored again
CLEAR_DEG = 10.0  # across a thing, for a good look
NAME_TOKENS = 5
# The model's own name for a thing is no rival to a word for the same, or to a wider word.
HOUSES, ROCKS = {"house", "cottage", "cabin", "hut", "home", "inn"}, {"rock", "stone", "boulder"}
ALSO_CALLED = dict.fromkeys(HOUSES, HOUSES) | dict.fromkeys(ROCKS, ROCKS)
ALSO_CALLED["building"] = HOUSES | {"castle", "tower", "church", "barn", "windmill", "lighthouse"}


def with_plainer(thing: str) -> tuple[str, ...]:
    """The model is surer of a house than of a cottage, so it is asked about both."""
    return (thing, "a house") if ARTICLE.sub("", thing).lower() in HOUSES else (thing,)


@dataclass(frozen=True)
class Glimpse:
    """A thing as it is seen now."""

    thing: Thing
    view: View
    number: int | None  # of its score

    @property
    def away_m(self) -> float:
        return self.view.pose.distance_to(*self.thing.middle)

    @property
    def from_deg(self) -> float:
        return self.view.pose.bearing_to(*self.thing.middle) + self.view.pose.heading_deg

    @property
    def clear(self) -> bool:
        size_m = max(2 * self.thing.radius_m, self.thing.height_m)
        return size_m > self.away_m * math.radians(CLEAR_DEG)

    @property
    def striking(self) -> float:
        """A glance tells little of a small thing far off, so how it stands out counts as well."""
        return STRIKING * float(np.clip(np.log(self.thing.salience / USUAL_SALIENCE), -1, 1))

    @property
    def allure(self) -> float:
        """In log-odds. A look tells more of a thing that is near."""
        return self.striking + 0.5 * self.clear

    @property
    def whole(self) -> bool:
        pixels, size = self.view.project(self.thing.points), self.view.depth.shape[::-1]
        return bool(pixels.min() > 1 and pixels[:, 0].max() < size[0] - 2)

    def crop(self) -> Picture:
        return portrait(self.view, self.thing.points)

    def setting(self) -> Picture:
        """To be spoken of: nothing is faded out, or the model makes things up."""
        return framed(self.view, self.thing.points)


class Judge:
    """Of one look, for one goal."""

    def __init__(self, model: Model, memory: Memory, questions: Sequence[str]) -> None:
        self._model, self._memory, self._questions = model, memory, list(questions)
        self.scores = memory.scores("\n".join(questions))

    def odds(self, crops: Sequence[Picture], also: Sequence[str] = (), close: bool = False) -> Any:
        """(crops,) calibrated odds of the goal, and (crops, also) plain odds of yes."""
        count = len(self._questions)
        odds = self._yes(crops, [*self._questions, *also], close)
        slope, intercept = CLOSE if close else GLANCE
        return slope * odds[:, :count].max(axis=1) + intercept, odds[:, count:]

    def _yes(
        self, crops: Sequence[Picture], questions: list[str], close: bool
    ) -> NDArray[np.float64]:
        prompts = [Prompt(crop, text, close=close) for crop in crops for text in questions]
        scores = np.reshape(
            self._model.score(prompts, ["Yes", "No"]), (len(crops), len(questions), 2)
        )
        return scores[..., 0] - scores[..., 1]

    def glimpses(self, things: Sequence[Thing], view: View, lead: int | None) -> list[Glimpse]:
        """Each with the score that it already has."""
        rows, xy = self.scores.rows, self.scores.positions(self._memory.part)
        found: list[Glimpse] = []
        xy[rows["height_m"] == 0] = np.inf
        for thing in things:
            gaps = np.hypot(*(xy - thing.middle).T) / (
                0.6 * (rows["radius_m"] + thing.radius_m) + 0.8
            )
            number = int(gaps.argmin()) if gaps.min(initial=np.inf) < 1 else None
            number = lead if thing.watched else number
            if number is None or all(each.number != number for each in found):
                found.append(Glimpse(thing, view, number))
        return found

    def is_news(self, glimpse: Glimpse) -> bool:
        """Whether it is worth asking about: a view that has been scored is not scored again."""
        if glimpse.number is None:
            return True
        row = self.scores.rows[glimpse.number]
        if row["settled"] or (row["odds"] < HOPELESS and row["height_m"] > row["from_m"] / 4):
            return False
        aside = abs(wrap_deg(glimpse.from_deg - row["from_deg"])) > ASIDE_DEG
        nearer = glimpse.away_m < row["from_m"] / (1 / NEARER if aside else NEARER)
        return nearer and glimpse.whole

    def look_closely(
        self, glimpse: Glimpse, crop: Picture, sought: Sequence[str], glance: float
    ) -> float:
        """Before it is believed, the goal must do as well as the model's own name for the thing."""
        (odds,), _ = self.odds([crop], close=True)
        if odds < glance < math.inf:
            odds += GLANCE_SHARE * (glance - odds)
        if odds < PLAUSIBLE or not glimpse.clear:
            return odds
        written = self._model.write(Prompt(crop, fill("what"), close=True), NAME_TOKENS)
        name = " ".join(re.findall(r"[^\W\d]+", re.split(r"[.,\n]", written.strip())[0].lower()))
        words = " ".join(sought).lower()
        if name in words or any(name in ALSO_CALLED.get(word, ()) for word in words.split()):
            return odds
        question = fill("sought", thing=indefinite(name if name.startswith("a ") else f"a {name}"))
        rival = CLOSE[0] * (self._yes([crop], [question], True)[0, 0] - 1) + CLOSE[1]
        return odds - max(rival - odds, 0)

    def record(self, glimpse: Glimpse, odds: float, close: bool) -> int:
        """A thing is known from some sides and not from others, so a high score counts for more."""
        thing, good, sides = glimpse.thing, close and glimpse.clear, 0
        size = {"radius_m": thing.radius_m, "height_m": thing.height_m}
        size["striking"] = glimpse.striking
        if glimpse.number is not None:
            row = self.scores.rows[glimpse.number]
            before, sides = float(row["odds"]), int(row["sides"])
            weight = 0.35 if (good == bool(sides)) else 0.2 if good else 0.8  # of what was known
            weight = 1 - weight if good == bool(sides) and before > odds else weight
            odds = odds + (weight if glimpse.whole else max(weight, 0.5)) * (before - odds)
            size = {key: max(value, row[key]) for key, value in size.items()}
        return self.scores.write(
            glimpse.number,
            self._memory.here,
            thing.middle,
            odds=odds,
            from_m=glimpse.away_m * (1 if glimpse.whole else NEARER + 0.2),
            from_deg=glimpse.from_deg,
            sides=sides + good,
            **size,
        )
