"""Finding what the goal names, asking the way to it, and giving the way to others.

Agents share no compass, so a way is given from the one line that both know: that between them.
"""

import math
import re

import numpy as np

from hinterland.agents.actions import Action, Approach, Intend, Outcome, Say, Turn, Wait
from hinterland.agents.goals import ARTICLE, Find, steps_of
from hinterland.agents.mind import Decision, Senses
from hinterland.agents.resident.part import Part, Self
from hinterland.agents.resident.words import fill
from hinterland.agents.wandering import toward_frontier
from hinterland.geometry import Pose

WHERE = re.compile(r"\bwhere(?: is|'s) (?:the |an? )?([^?]{1,60})\?", re.IGNORECASE)
WAY = re.compile(
    r"face me, and (.{1,70}) is at your (\d\d?) o'clock, about (\d{1,5}) metres", re.IGNORECASE
)
SPEAK_M, LEG_M = 3.5, 8.0
ANSWER_S, ASK_MET_S, ASK_AGAIN_S, GUIDE_S = 50.0, 20.0, 90.0, 120.0
LOOKS, FACING_DEG = 4, 10.0


class Errand(Part):
    def __init__(self, own: Self) -> None:
        super().__init__(own)
        finds = (step for step in steps_of(own.settings.goal) if isinstance(step, Find))
        self._sought = [ARTICLE.sub("", step.things[0]) for step in finds]
        self.notes = {"found": {}, "done": 0, "looks": 0, "asked_s": None, "tried": None}
        self.notes |= {"lead": None, "asker": None, "misses": 0}

    def notice(self, senses: Senses, rng: np.random.Generator) -> None:
        notes, body = self.notes, senses.view.pose
        if notes["tried"] == "now":
            notes["tried"] = senses.outcome if senses.outcome != Outcome.INTERRUPTED else None
        known = {each.words.casefold(): each.position for each in senses.landmarks} | notes["found"]
        for heard in senses.heard:
            if (asked := WHERE.search(heard.text)) and (
                at := known.get(asked[1].strip().casefold())
            ):
                notes["misses"], notes["asker"] = (
                    0,
                    [
                        heard.id,
                        heard.source,
                        list(heard.toward),
                        asked[1],
                        list(at),
                        heard.time_s,
                    ],
                )
                self.own.taken.add(heard.id)
            way = WAY.search(heard.text) if heard.to_me and self._seeking else None
            if way and self._seeking.casefold() in way[1].casefold():
                facing = body.turned(body.bearing_to(*heard.toward))
                notes["lead"] = [heard.id, list(facing.ahead(int(way[3]), 30 * int(way[2])))]
                self.own.taken.add(heard.id)

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision | Action | None:
        return self._guide(senses) or (
            self._seek(self._seeking, senses, rng) if self._seeking else None
        )

    @property
    def _seeking(self) -> str:
        return self._sought[self.notes["done"]] if self.notes["done"] < len(self._sought) else ""

    def _guide(self, senses: Senses) -> Decision | None:
        if not self.notes["asker"] or senses.time_s > self.notes["asker"][-1] + GUIDE_S:
            return None
        (cause_id, name, spot, thing, at, _), body = self.notes["asker"], senses.view.pose
        spot[:] = next((each.position for each in senses.people if each.name == name), spot)
        if body.distance_to(*spot) > SPEAK_M:
            route = senses.prospect.toward(spot[0], spot[1], SPEAK_M - 1)
            return Decision(senses.prospect.along(route, LEG_M, spot), cause_id=cause_id)
        if all(each.name != name for each in senses.people):
            self.notes["misses"] += 1
            if self.notes["misses"] > LOOKS:
                self.notes["asker"] = None
            return Decision(Turn(360 / LOOKS), cause_id=cause_id)
        if abs(askew_deg := body.bearing_to(*spot)) > FACING_DEG:
            return Decision(Turn(askew_deg), cause_id=cause_id)
        theirs = Pose(spot[0], spot[1], 0, Pose(*spot).bearing_to(body.x, body.y))
        hour, metres = round(theirs.bearing_to(*at) / 30) % 12 or 12, round(theirs.distance_to(*at))
        self.notes["asker"] = None
        return Decision(
            Say(fill("directions", thing=f"the {thing}", hour=hour, metres=metres)),
            cause_id=cause_id,
        )

    def _seek(self, thing: str, senses: Senses, rng: np.random.Generator) -> Decision | Action:
        """The game master says whether it has been seen, by refusing to walk to it or not."""
        notes, body, now_s = self.notes, senses.view.pose, senses.time_s
        tried, notes["tried"] = notes["tried"], None
        if not tried:
            notes["tried"] = "now"
            return Intend(f"walk to the {thing}")
        if tried == Outcome.DONE:
            notes["found"][thing.casefold()] = list(body.ahead(2))
            notes |= {"done": notes["done"] + 1, "looks": 0, "lead": None, "asked_s": None}
            return Decision(
                Say(fill("found", thing=f"the {thing}")), reasons={"done": notes["done"]}
            )
        if notes["lead"]:
            (cause_id, point), notes["lead"], notes["looks"] = notes["lead"], None, 0
            return Decision(Approach(point, LEG_M), cause_id=cause_id)
        if notes["looks"] < LOOKS:
            notes["looks"] += 1
            return Turn(360 / LOOKS)
        since_s = math.inf if notes["asked_s"] is None else now_s - notes["asked_s"]
        met = any(body.distance_to(*each.position) < LEG_M for each in senses.people)
        if since_s > (ASK_MET_S if met else ASK_AGAIN_S):
            notes["asked_s"] = now_s
            return Say(fill("where", thing=f"the {thing}"), "talk" if met else "shout")
        if since_s < ANSWER_S:
            return Wait(2) if senses.people else Turn(360 / LOOKS / 2)
        return toward_frontier(senses.prospect, rng, LEG_M)
