"""What every mind with a map does: backing off, getting its bearings, and making for new ground."""

import numpy as np

from hinterland.agents.actions import Action, Follow, Turn
from hinterland.agents.proposals import LEG_M, Prospect
from hinterland.geometry import Pose
from hinterland.perception.camera import View
from hinterland.perception.memory.memory import Memory
from hinterland.perception.patches import BUMPED, SHUNNED

BUMP_M = 0.5
SHUNNED_M = 6.0


def note_bump(memory: Memory, body: Pose, rng: np.random.Generator) -> Action | None:
    """Stopped twice in one spot by what looks like ground, such as deep water: give it up."""
    if memory.patch(body, 2 * BUMP_M).has(BUMPED).any():
        memory.mark(SHUNNED, *body.ahead(SHUNNED_M + BUMP_M), SHUNNED_M)
        return Follow([list(body.ahead(LEG_M / 2, rng.uniform(120, 240)))])
    memory.mark(BUMPED, body.x, body.y, BUMP_M)
    memory.mark(SHUNNED, *body.ahead(BUMP_M + 0.1), 0.3)  # by what is too near or low to be seen
    return None


def find_bearings(memory: Memory, view: View) -> Turn | None:
    """One who is lost looks all round before walking on."""
    return Turn(view.fov_deg) if 0 < memory.looks_lost * view.fov_deg < 360 else None


def toward_frontier(
    prospect: Prospect, rng: np.random.Generator, longest_m: float = LEG_M
) -> Action:
    """Head for the newest ground within easy reach, or first turn to see it."""
    usable = prospect.open & (prospect.away_m > LEG_M / 3)
    if not usable.any():
        return Turn(rng.uniform(60, 180))
    effort_m = prospect.routes.effort_m.clip(LEG_M) + np.abs(prospect.bearing_deg) / 20
    worth = 25 * prospect.newness - effort_m + prospect.away_m.clip(0, LEG_M)
    cell = int(np.where(usable, worth, -np.inf).argmax())
    return prospect.along(prospect.routes.to(cell), longest_m)
