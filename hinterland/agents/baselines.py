"""Minds that use no vision-language model."""

import numpy as np

from hinterland.agents.actions import Follow
from hinterland.agents.errands import Errands
from hinterland.agents.goals import Find, Roam
from hinterland.agents.mind import Decision, Mind, Senses
from hinterland.agents.wandering import toward_frontier

LONGEST_LEG_M = 14.0  # with no goal to miss, it need not look as often as the model does


class FrontierMind(Errands):
    """Walks toward the ground that it knows least. It can come home, but finds nothing."""

    def explore(self, step: Find | Roam, senses: Senses, rng: np.random.Generator) -> Decision:
        return Decision(toward_frontier(senses.prospect, rng, LONGEST_LEG_M))


class RandomMind(Mind):
    """Walks a few metres in any direction, blind."""

    sociable, blind = False, True

    def decide(self, senses: Senses, rng: np.random.Generator) -> Decision:
        target = senses.view.pose.ahead(rng.uniform(2, 6), rng.uniform(-180, 180))
        return Decision(Follow([list(target)]))
