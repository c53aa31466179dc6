"""Going to a point of an agent's own map, a leg at a time, with a fresh plan at every look."""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from hinterland.agents.actions import Action, Outcome, Turn
from hinterland.agents.proposals import BEYOND_COST, Prospect, Route, length_m
from hinterland.agents.wandering import find_bearings, toward_frontier
from hinterland.geometry import Pose
from hinterland.perception.memory.memory import Memory

LEG_M = 9.0
THERE_M = 0.7
NEAR_ENOUGH_M = 2.5  # of a point that cannot itself be stood on
PATIENCE = 20  # legs that bring it no nearer
MOST_LOOKS_LOST = 60
DIRECT_M = 12.0  # nearer than this, the remembered routes are no help
UNSURE_M = 1.5
SPOTS, LOOKS = 6, 4  # where it casts about: the place as reckoned, then a ring round it


@dataclass
class Journey:
    place: int
    offset: tuple[float, float] = (0.0, 0.0)  # from the place, in its own axes
    by_routes: bool = True
    least_m: float | None = None  # that has been left to go
    stalls: int = 0
    casts: int = 0  # looks taken about a place that it should have known by now
    radius_m: float = 0.0  # of the thing at the point

    @classmethod
    def to_point(cls, memory: Memory, xy: np.ndarray, radius_m: float = 0.0) -> "Journey":
        x, y = memory.graph.pose(memory.here).inward(xy).tolist()
        return cls(memory.here, (x, y), by_routes=False, radius_m=radius_m)

    @classmethod
    def of(cls, state: Any) -> "Journey | None":
        return state and cls(**state)

    def next(
        self, memory: Memory, prospect: Prospect, rng: np.random.Generator
    ) -> Action | Outcome:
        if memory.graph.rows["part"][self.place] != memory.part:
            self.least_m, self.stalls = None, self.stalls + 1
            if self.stalls > MOST_LOOKS_LOST:
                return Outcome.BLOCKED
            return find_bearings(memory, prospect.view) or toward_frontier(prospect, rng, LEG_M)
        x, y = memory.graph.pose(self.place).outward(np.array(self.offset)).tolist()
        doubt_m = memory.doubt_m(self.place) if self.by_routes and memory.graph.recognisable else 0
        if casting := doubt_m > UNSURE_M and self.casts < SPOTS * LOOKS:
            spot = self.casts // LOOKS
            x, y = Pose(x, y).ahead(bool(spot) * min(8 + doubt_m / 2, 20), spot * 360 / (SPOTS - 1))
        away_m = prospect.view.pose.distance_to(x, y)
        route = prospect.toward(x, y)
        left_m = length_m(route) + float(np.hypot(*(route[-1] - (x, y))))
        if self.by_routes and away_m > DIRECT_M and not (casting and self.casts):
            route, left_m = _by_routes(memory, prospect, self.place) or (route, left_m)
        elif casting and (length_m(route) < NEAR_ENOUGH_M or self.stalls > PATIENCE / 3):
            self.casts, self.least_m, self.stalls = self.casts + 1, None, 0
            return Turn(360 / LOOKS)
        elif length_m(route) < THERE_M:
            return Outcome.DONE if away_m < NEAR_ENOUGH_M + self.radius_m else Outcome.BLOCKED
        self.stalls += 1
        if self.least_m is None or left_m < self.least_m - 1:
            self.least_m, self.stalls = left_m, 0
        return Outcome.BLOCKED if self.stalls > PATIENCE else prospect.along(route, LEG_M)


def _by_routes(memory: Memory, prospect: Prospect, place: int) -> tuple[Route, float] | None:
    """To the best point at which to join a route that leads there, and how far it is in all."""
    graph, body = memory.graph, prospect.view.pose
    metres, onward = graph.ways_to(place)
    joined = np.flatnonzero(metres < inf)
    step_m = metres[joined] - metres[onward[joined].clip(0)]  # long, if it walked without looking
    near = joined[graph.away_m(body.x, body.y, memory.part)[joined] < step_m.clip(40)]
    rows = [np.array([[*graph.rows["pose"][place, :2], 0.0]])]
    for number in near[np.argsort(metres[near], kind="stable")[:12]].tolist():
        if number != place:
            route = _filled(graph.route(number, int(onward[number])))
            steps_m = np.hypot(*np.diff(route, axis=0, append=route[-1:]).T)
            rows.append(
                np.column_stack([route, steps_m[::-1].cumsum()[::-1] + metres[onward[number]]])
            )
    points = np.vstack(rows)
    points = points[prospect.holds(points[:, :2]) & (_away_m(body, points) > LEG_M)]
    if not len(points):
        return None
    cells = np.ravel_multi_index(prospect.patch.index(points), prospect.open.shape)
    effort_m = prospect.routes.effort_m.flat[cells]
    best = int((effort_m + BEYOND_COST * points[:, 2]).argmin())
    route = prospect.routes.to(int(cells[best]))
    return route, length_m(route) + float(points[best, 2])


def _filled(route: Route) -> Route:
    """With a point every metre or so, even where none was kept."""
    along_m = np.hypot(*np.diff(route, axis=0, prepend=route[:1]).T).cumsum()
    at_m = np.linspace(0, along_m[-1], int(along_m[-1]) + 2)
    return np.column_stack([np.interp(at_m, along_m, axis) for axis in route.T])


def _away_m(body: Pose, points: np.ndarray) -> np.ndarray:
    return np.hypot(points[:, 0] - body.x, points[:, 1] - body.y)
