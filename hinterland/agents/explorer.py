"""What every mind that keeps a map does with it."""

from typing import Any

import numpy as np

from hinterland.agents.actions import Action, Follow, Outcome, Turn
from hinterland.agents.mind import Senses
from hinterland.agents.proposals import LEG_M, Prospect, first_leg, length_m
from hinterland.perception.mapping import BLOCKED, BUMPED, SEEN, SeenMap

BUMP_M = 0.5
SHUNNED_M = 8.0


class Explorer:
    def __init__(self) -> None:
        self.map = SeenMap()

    def state(self) -> Any:
        return self.map.state()

    def restore(self, state: Any) -> None:
        self.map.restore(state)

    def retreat(self, senses: Senses, rng: np.random.Generator) -> Action | None:
        """Stopped twice in one spot by what looks like ground, such as deep water: give it up."""
        pose = senses.view.pose
        if senses.outcome != Outcome.BLOCKED:
            return None
        if not self.map.near(BUMPED, pose.x, pose.y, 2 * BUMP_M):
            self.map.mark(BUMPED, pose.x, pose.y, BUMP_M)
            return None
        self.map.mark(BLOCKED, *pose.ahead(SHUNNED_M + BUMP_M), SHUNNED_M)
        return Follow([list(pose.ahead(LEG_M / 2, rng.uniform(120, 240)))])

    def look(self, senses: Senses) -> Prospect:
        if senses.outcome == Outcome.BLOCKED:  # by something too near or too low to be seen
            self.map.mark(BLOCKED, *senses.view.pose.ahead(BUMP_M), radius_m=0.2)
        return Prospect(senses.view, self.map.look(senses.view))


def toward_frontier(
    prospect: Prospect, rng: np.random.Generator, longest_m: float = LEG_M
) -> Action:
    """Head for the newest ground within easy reach, or first turn to see it.

    The walk may be longer than a leg, as far as the ground has been seen.
    """
    usable = prospect.open & (prospect.away_m > LEG_M / 3)
    if not usable.any():
        return Turn(rng.uniform(60, 180))
    effort_m = prospect.routes.effort_m.clip(LEG_M) + np.abs(prospect.bearing_deg) / 20
    worth = 25 * prospect.newness - effort_m + prospect.away_m.clip(0, LEG_M)
    cell = int(np.where(usable, worth, -np.inf).argmax())
    bearing_deg = float(prospect.bearing_deg.flat[cell])
    if abs(bearing_deg) > prospect.view.fov_deg / 2 and not prospect.patch.has(SEEN).flat[cell]:
        return Turn(bearing_deg)
    route = prospect.routes.to(cell)
    seen = np.logical_and.accumulate(prospect.patch.has(SEEN)[prospect.patch.index(route)])
    return first_leg(route, float(np.clip(length_m(route[: seen.sum() + 1]), LEG_M, longest_m)))
