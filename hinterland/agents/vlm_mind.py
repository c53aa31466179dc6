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
LINGER_S = 2.5


class VlmMind(Explorer):
    def __init__(self, model: Model, persona: str, goal: str) -> None:
        super().__init__()
        self._model = model
        self._questions = [*goal_questions(goal), fill("speak")]
        self._voice = Voice(model, persona)
        self._arriving: dict[str, Any] | None = None  # the thing that this leg ends at

    def state(self) -> Any:
        return [super().state(), self._voice.state(), self._arriving]

    def restore(self, state: Any) -> None:
        seen, voice, self._arriving = state
        super().restore(seen)
        self._voice.restore(voice)

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        arrived, self._arriving = self._arriving, None
        if arrived and senses.outcome == Outcome.DONE:
            self.map.mark(MET, *arrived["circle"])
            if arrived["found"]:
                return Decision(Wait(LINGER_S))

        prospect = self.look(senses)
        proposals = prospect.proposals()
        if not proposals:
            return Decision(toward_frontier(prospect, rng))
        goal, speak = self._ask(proposals)
        worth = goal + NEWNESS_WEIGHT * np.array([each.newness for each in proposals])
        # A way's crop may show the same goal as a thing's, but only the thing's route ends there.
        worth += [
            FOUND * (p.thing is not None and odds > 0)
            for p, odds in zip(proposals, goal, strict=True)
        ]
        best = int(worth.argmax())
        chosen = proposals[best]
        reasons: dict[str, Any] = {
            "proposals": [each.summary(odds) for each, odds in zip(proposals, goal, strict=True)]
        }

        say = ""
        if self._voice.is_free(senses.time_s):
            wish = speak[best] + max(goal[best], 0) + self._voice.urge(senses.time_s)
            if wish > rng.logistic():
                say = self._voice.remark(chosen.crop, senses.time_s, rng)
        if goal[best] < 0 and all(each.newness < STALE for each in proposals):
            return Decision(toward_frontier(prospect, rng), say, reasons)
        found = bool(goal[best] > FOUND)
        if chosen.thing is not None and chosen.arrives:
            self._arriving = {
                "circle": [*chosen.thing.tolist(), chosen.radius_m + 1],
                "found": found,
            }
        return Decision(chosen.leg(face=found), say, reasons | {"chosen": best})

    def _ask(self, proposals: list[Proposal]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each crop, the log-odds that it shows the goal, and that it is worth a remark."""
        prompts = [Prompt(each.crop, text) for each in proposals for text in self._questions]
        yes, no = np.transpose(self._model.score(prompts, ["Yes", "No"]))
        odds = (yes - no).reshape(len(proposals), -1)
        return odds[:, :-1].max(axis=1), odds[:, -1]
