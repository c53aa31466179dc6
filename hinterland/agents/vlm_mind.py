"""Geometry proposes, the model chooses, a controller walks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.agents.actions import Outcome, Wait
from hinterland.agents.explorer import Explorer, toward_frontier
from hinterland.agents.mind import Decision, Senses
from hinterland.agents.proposals import Proposal
from hinterland.agents.questions import fill, goal_questions
from hinterland.agents.voice import Voice
from hinterland.models.interface import Model, Prompt
from hinterland.perception.mapping import MET

NEWNESS_WEIGHT = 3.0  # the log-odds of the goal that unseen ground is worth, over trodden
STALE = 0.3  # with no proposal newer than this, the view has nothing left to offer
FOUND = 1.5  # log-odds from which a thing is worth stopping at
THING_FIRST = 2.0  # log-odds by which a likely or lone thing comes before an open way
LINGER_S = 2.5
DOUBT = 3.0  # two things whose log-odds are nearer than this are not told apart by a glance
CLOSE_LOOK_EVERY_S = 20.0  # each costs as much as four glances


class VlmMind(Explorer):
    def __init__(self, model: Model, persona: str, goal: str) -> None:
        super().__init__()
        self._model = model
        self._questions = goal_questions(goal)
        self._voice = Voice(model, persona)
        self._arriving: dict[str, Any] | None = None  # the thing that this leg ends at
        self._next_close_look_s = 0.0

    def state(self) -> Any:
        return [super().state(), self._voice.state(), self._arriving, self._next_close_look_s]

    def restore(self, state: Any) -> None:
        seen, voice, self._arriving, self._next_close_look_s = state
        super().restore(seen)
        self._voice.restore(voice)

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        arrived, self._arriving = self._arriving, None
        if arrived and senses.outcome == Outcome.DONE:
            self.map.mark(MET, *arrived["circle"])
            if arrived["found"]:
                return Decision(Wait(LINGER_S))
        if back := self.retreat(senses, rng):
            return Decision(back)

        prospect = self.look(senses)
        proposals = prospect.proposals()
        if not proposals:
            return Decision(toward_frontier(prospect, rng))
        may_speak = self._voice.is_free(senses.time_s)
        glanced = self._ask(proposals, self._questions + [fill("speak")] * may_speak)
        goal = glanced[:, : len(self._questions)].max(axis=1)
        if senses.time_s >= self._next_close_look_s and (rivals := _rivals(proposals, goal)):
            self._next_close_look_s = senses.time_s + CLOSE_LOOK_EVERY_S
            closely = self._ask([proposals[n] for n in rivals], self._questions, close=True)
            goal[rivals] = (goal[rivals] + closely.max(axis=1)) / 2  # they err in different ways
        worth = goal + NEWNESS_WEIGHT * np.array([each.newness for each in proposals])
        worth += THING_FIRST * np.array(list(map(_draws, proposals, goal)))
        best = int(worth.argmax())
        chosen = proposals[best]
        reasons: dict[str, Any] = {
            "proposals": [each.summary(odds) for each, odds in zip(proposals, goal, strict=True)]
        }

        say = ""
        if may_speak:
            wish = glanced[best, -1] + max(goal[best], 0) + self._voice.urge(senses.time_s)
            if wish > rng.logistic():
                say = self._voice.remark(chosen.setting, senses.time_s, rng)
        if goal[best] < 0 and all(each.newness < STALE for each in proposals):
            return Decision(toward_frontier(prospect, rng), say, reasons)
        found = bool(goal[best] > FOUND)
        if chosen.thing is not None and chosen.arrives:
            self._arriving = {
                "circle": [*chosen.thing.tolist(), chosen.radius_m + 1],
                "found": found,
            }
        return Decision(chosen.leg(face=found), say, reasons | {"chosen": best})

    def _ask(
        self, proposals: list[Proposal], questions: list[str], close: bool = False
    ) -> NDArray[np.float64]:
        """(proposals, questions) log-odds of yes."""
        prompts = [Prompt(each.crop, text, close=close) for each in proposals for text in questions]
        yes, no = np.transpose(self._model.score(prompts, ["Yes", "No"]))
        return (yes - no).reshape(len(proposals), -1)


def _draws(proposal: Proposal, odds: float) -> bool:
    """Whether it is a thing that comes before an open way.

    A way's crop may show the same goal as a thing's, but only the thing's route ends there. And
    bare ground gets a fainter no than a lone thing that the model does not quite know.
    """
    return proposal.thing is not None and (odds > 0 or proposal.lone)


def _rivals(proposals: list[Proposal], goal: NDArray[np.float64]) -> list[int]:
    """The two things likeliest to be the goal, if one draws him and there is doubt which."""
    two = [int(n) for n in np.argsort(-goal, kind="stable") if proposals[n].thing is not None][:2]
    if len(two) < 2 or not _draws(proposals[two[0]], goal[two[0]]):
        return []
    return two if goal[two[0]] - goal[two[1]] < DOUBT else []
