"""What every mind that keeps a map does with it."""

from typing import Any

import numpy as np

from hinterland.agents.actions import Action, Outcome, Turn
from hinterland.agents.mind import Senses
from hinterland.agents.proposals import LEG_M, Prospect, first_leg
from hinterland.perception.mapping import BLOCKED, SEEN, SeenMap

BUMP_M = 0.5


class Explorer:
    def __init__(self) -> None:
        self.map = SeenMap()

    def state(self) -> Any:
        return self.map.state()

    def restore(self, state: Any) -> None:
        self.map.restore(state)

    def look(self, senses: Senses) -> Prospect:
        if senses.outcome == Outcome.BLOCKED:  # by something too near or too low to be seen
            self.map.mark(BLOCKED, *senses.view.pose.ahead(BUMP_M), radius_m=0.2)
        return Prospect(senses.view, self.map.look(senses.view))


def toward_frontier(prospect: Prospect, rng: np.random.Generator) -> Action:
    """Head for the newest ground within easy reach, or first turn to see it."""
    usable = prospect.open & (prospect.away_m > LEG_M / 3)
    if not usable.any():
        return Turn(rng.uniform(60, 180))
    effort_m = prospect.routes.effort_m.clip(LEG_M) + np.abs(prospect.bearing_deg) / 20
    worth = 25 * prospect.newness - effort_m + prospect.away_m.clip(0, LEG_M)
    cell = int(np.where(usable, worth, -np.inf).argmax())
    bearing_deg = float(prospect.bearing_deg.flat[cell])
    if abs(bearing_deg) > prospect.view.fov_deg / 2 and not prospect.patch.has(SEEN).flat[cell]:
        return Turn(bearing_deg)
    return first_leg(prospect.routes.to(cell))
