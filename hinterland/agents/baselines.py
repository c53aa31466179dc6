"""Minds that use no model."""

from typing import Any

import numpy as np

from hinterland.agents.actions import Follow
from hinterland.agents.explorer import Explorer, toward_frontier
from hinterland.agents.mind import Decision, Senses

LONGEST_LEG_M = 14.0  # with no goal to miss, it need not look as often as the model does


class FrontierMind(Explorer):
    """Walks toward the ground that it knows least."""

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        if back := self.retreat(senses, rng):
            return Decision(back)
        return Decision(toward_frontier(self.look(senses), rng, LONGEST_LEG_M))


class RandomMind:
    """Walks a few metres in any direction, blind."""

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        target = senses.view.pose.ahead(rng.uniform(2, 6), rng.uniform(-180, 180))
        return Decision(Follow([list(target)]))

    def state(self) -> Any:
        return None

    def restore(self, state: Any) -> None:
        pass
