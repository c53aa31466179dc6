"""Where an agent believes that it is, and what each look adds to what it knows."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.geometry import Pose
from hinterland.perception.camera import View
from hinterland.perception.mapping import REACH_M, Scan, scan, steadied
from hinterland.perception.memory.graph import PLACE_REACH_M, PlaceGraph
from hinterland.perception.memory.matching import Matcher, Shape
from hinterland.perception.memory.place import Keyframe
from hinterland.perception.memory.recognition import RECENT_M, Match, Recogniser
from hinterland.perception.memory.scores import Scores
from hinterland.perception.noise import Noise
from hinterland.perception.patches import CELL_M, SEEN, WALKED, Patch

HOME = 0
PLACE_M = 9.0  # farther than this from any place, it lays a new one
TRAIL_M = 0.25
MOST_TRAIL = 2000  # points
SURE_M = 0.5  # with less drift than this, being at a place's position is being at the place
MATCH_DOUBT = 0.2, 0.7  # metres and degrees
PAINTED = 10  # places, for a patch of the usual size

Embedder = Callable[[NDArray[np.uint8]], NDArray[np.float16]]


@dataclass(frozen=True)
class Look:
    view: View  # from where the agent now believes that it is
    scan: Scan
    laid: bool = False  # this is a new place
    lost: bool = False  # the land is not as it was a moment ago
    recognised: int | None = None


class Memory:
    """Its coordinates are those of the odometry at home, where the first look is taken."""

    def __init__(self, noise: Noise) -> None:
        self._noise = noise
        self.graph = PlaceGraph()
        self.here = -1  # the place, or -1 before the first look of a run
        self.walked_m = 0.0
        self.looks_lost = 0
        self._fix: tuple[Pose, Pose] | None = None  # odometry, and where that truly was
        self._trail: list[list[float]] = []  # in odometry, since it came to this place
        self._marked = 0  # points of the trail that are on the map
        self._scores: dict[str, Scores] = {}

    def state(self) -> Any:
        return {
            "graph": self.graph.state(),
            "scores": {goal: scores.rows.copy() for goal, scores in self._scores.items()},
            "fix": self._fix and list(map(astuple, self._fix)),
            "now": [self.here, self.walked_m, self.looks_lost, list(self._trail), self._marked],
        }

    def restore(self, state: Any) -> None:
        self.graph.restore(state["graph"])
        self._scores = {goal: Scores(self.graph, rows) for goal, rows in state["scores"].items()}
        self._fix = state["fix"] and (Pose(*state["fix"][0]), Pose(*state["fix"][1]))
        self.here, self.walked_m, self.looks_lost, self._trail, self._marked = state["now"]

    def inherit(self, state: Any) -> None:
        """From an earlier run. The agent wakes not knowing where it is."""
        self.restore(state | {"fix": None, "now": [-1, state["now"][1], 0, [], 0]})

    @property
    def part(self) -> int:
        return int(self.graph.rows["part"][self.here]) if self.here >= 0 else -1

    @property
    def lost(self) -> bool:
        """It knows no way from here to home."""
        return self.part != HOME

    def doubt_m(self, place: int) -> float:
        """How far from where it believes that a place may truly be."""
        return float(self._noise.doubt(self.graph.ways_to(place)[0][self.here])[0])

    def scores(self, goal: str) -> Scores:
        return self._scores.setdefault(goal, Scores(self.graph))

    @property
    def goals(self) -> list[str]:
        return list(self._scores)

    def believed(self, odometry: Pose) -> Pose:
        return self._fix[1].moved_as(self._fix[0], odometry) if self._fix else odometry

    def stepped(self, before: Pose, after: Pose) -> None:
        self.walked_m += before.distance_to(after.x, after.y)
        if self.here >= 0 and (not self._trail or after.distance_to(*self._trail[-1]) > TRAIL_M):
            self._trail.append([after.x, after.y])
            if len(self._trail) > MOST_TRAIL:
                self._trail, self._marked = self._trail[::2], self._marked // 2

    def patch(self, middle: Pose, reach_m: float = REACH_M, cell_m: float = CELL_M) -> Patch:
        away_m = self.graph.away_m(middle.x, middle.y, self.part)
        near = np.flatnonzero(away_m < reach_m + REACH_M + PLACE_M)
        most = round(PAINTED * reach_m / REACH_M)
        numbers = {self.here, *near[np.argsort(away_m[near], kind="stable")[:most]].tolist()}
        return self.graph.paint(Patch.about(middle, reach_m, cell_m), numbers)

    def mark(self, bits: int, x: float, y: float, radius_m: float) -> None:
        self._open().mark(bits, np.array([[x, y]]), radius_m)

    def look(self, seen: View, time_s: float, embed: Embedder | None) -> Look:
        """`seen` is posed by odometry. With no embedder, nothing is recognised."""
        odometry, graph = seen.pose, self.graph
        view = steadied(replace(seen, pose=self.believed(odometry)), self._noise.depth)
        embedding = embed(view.rgb) if embed else np.zeros(0, np.float16)
        found, count = scan(view), len(graph)
        shape = Shape.of(found.patch, view.pose) if embed else None
        lost = self.here >= 0 and shape is not None and self._contradicts(shape, view.pose)
        if not count and self.walked_m:  # home is where it began, though it has only now looked
            self.here = graph.lay(Pose(), HOME, 0.0)
        if lost or self.here < 0:
            self.looks_lost, self._trail, self._marked = 0, [], 0
            self.here = graph.lay(view.pose, len(graph), time_s)
        self._mark_trail(odometry)

        match = shape and self._recognise(shape, found, view.pose, embedding)
        if match:
            self._close_loop(match, odometry)
            found = scan(view := replace(view, pose=self.believed(odometry)))
        self._arrive(odometry, time_s)
        self._open().paste(found.patch)
        if graph[self.here].wants(body := graph.pose(self.here).seen(view.pose)):
            graph.keep(self.here, Keyframe.of(view, body, embedding))
        graph.rows["last_m"][self.here] = self.walked_m
        self.looks_lost = (self.looks_lost + 1) * self.lost
        return Look(view, found, self.here >= count, lost, match.place if match else None)

    def _open(self) -> Patch:
        return self.graph.change(self.here).patch.placed(self.graph.pose(self.here))

    def _contradicts(self, shape: Shape, body: Pose) -> bool:
        known = Matcher(self.graph.paint(Patch.about(body, REACH_M + 2), [self.here]))
        if not known.settle(shape, body, rounds=0).contradicts:
            return False
        since_m = len(self._trail) * TRAIL_M * 2
        fit = known.settle(shape, body)  # a little drift may be all that is wrong
        slipped_m = body.distance_to(fit.pose.x, fit.pose.y)
        return fit.contradicts or slipped_m > 1.5 + 3 * self._noise.doubt(since_m)[0]

    def _recognise(
        self, shape: Shape, found: Scan, body: Pose, embedding: NDArray[np.float16]
    ) -> Match | None:
        graph = self.graph
        recogniser = Recogniser(graph, self._noise, self.part, self.walked_m)
        if self.lost or self.here == len(graph) - 1:  # all that has been seen from here counts
            around = graph.paint(Patch.about(body, PLACE_REACH_M), [self.here])
            around.paste(found.patch)
            shape = Shape.of(around, body)
        if self.lost:
            views = [
                embedding,
                *(k.embedding for k in graph[self.here].keyframes if k.embedding.size),
            ]
            if match := recogniser.anywhere(shape, graph.likeness(np.array(views))):
                return match
        return recogniser.nearby(shape, body, graph.likeness(embedding[None]))

    def _close_loop(self, match: Match, odometry: Pose) -> None:
        graph, here = self.graph, self.here
        if not graph.joined(here, match.place):
            step = graph.pose(here).seen(self.believed(odometry)).then(match.within.seen(Pose()))
            apart = graph.rows["part"][match.place] != self.part
            self._join(match.place, step, odometry, MATCH_DOUBT)
            if apart:
                graph.merge(here, match.place, step)
            else:
                graph.relax(self.part)
        self._fix = odometry, graph.pose(match.place).then(match.within)
        self.here, self._trail, self._marked = match.place, [], 0
        graph.rows["last_m"][self.here] = self.walked_m

    def _arrive(self, odometry: Pose, time_s: float) -> None:
        """Stay at this place, go over to a nearer one that is sure, or lay a new one."""
        graph, body = self.graph, self.believed(odometry)
        since_m = self.walked_m - graph.rows["last_m"]
        sure = (since_m <= RECENT_M) | (self._noise.doubt(since_m)[0] < SURE_M)
        sure[self.here] = True
        away_m = np.where(sure, graph.away_m(body.x, body.y, self.part), np.inf)
        if away_m[nearest := int(away_m.argmin())] > PLACE_M:
            nearest = graph.lay(body, self.part, time_s)
        if nearest != self.here:
            if not graph.joined(self.here, nearest):
                step = graph.pose(self.here).seen(graph.pose(nearest))
                self._join(nearest, step, odometry, (0.01, 0.02))
            self._mark_trail(odometry, nearest)
            self.here, self._trail, self._marked = nearest, [], 0

    def _believed_trail(self, odometry: Pose) -> NDArray[np.float64]:
        return self.believed(odometry).outward(odometry.inward(np.reshape(self._trail, (-1, 2))))

    def _mark_trail(self, odometry: Pose, place: int | None = None) -> None:
        """What is new of it on this place's map, or all of it on the next one's."""
        first, place = (self._marked, self.here) if place is None else (0, place)
        trail, frame = self._believed_trail(odometry)[first:], self.graph.pose(place)
        trail = trail[np.abs(frame.inward(trail)).max(axis=1, initial=0) < PLACE_REACH_M - 1]
        self.graph.change(place).patch.placed(frame).mark(WALKED | SEEN, trail, CELL_M)
        self._marked = len(self._trail)

    def _join(self, other: int, step: Pose, odometry: Pose, least: tuple[float, float]) -> None:
        trail = self._believed_trail(odometry)
        doubt = np.hypot(self._noise.doubt(np.hypot(*np.diff(trail, axis=0).T).sum()), least)
        route = self.graph.pose(self.here).inward(trail[::-4][::-1])
        self.graph.join(self.here, other, step, (doubt[0], doubt[1]), route)
