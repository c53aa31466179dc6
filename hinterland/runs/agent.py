"""An agent apart from its body: what it is doing, what it remembers, and how it comes to decide."""

from dataclasses import asdict, astuple
from typing import Any

import numpy as np

from hinterland.agents.actions import Action, GoTo, Outcome, Wait, Walk
from hinterland.agents.controller import Task
from hinterland.agents.journey import Journey
from hinterland.agents.kinds import mind_class
from hinterland.agents.mind import Decision, Remembered, Senses
from hinterland.agents.voice import describe
from hinterland.agents.wandering import note_bump
from hinterland.errors import InputError
from hinterland.geometry import Pose
from hinterland.models.interface import UnusableAnswer
from hinterland.perception.camera import View
from hinterland.perception.hearing import Heard
from hinterland.perception.memory.memory import HOME, Memory
from hinterland.runs.switchboard import Line
from hinterland.scenes.scene import SceneAgent

LOOK_EVERY_M = 8.0  # on a long Walk
MOST_UNTOLD = 32  # recognitions that wait for a mind

News = list[tuple[str, str, dict[str, Any]]]  # the kind, text and data of events


class Agent:
    def __init__(self, settings: SceneAgent, line: Line) -> None:
        self.settings, self._line = settings, line
        kind = mind_class(settings.mind)
        self.mind = kind(line, settings.persona, settings.goal) if kind else None
        if self.mind:
            self.mind.remarks = settings.remarks
        self.memory, self.odometry = Memory(settings.noise), Pose()
        self.home: Pose | None = None  # the true pose at the zero of its map, for drawing that
        self.task: Task | None = None
        self.outcome: Outcome | None = None
        self.heard: list[Heard] = []  # not yet given to the mind
        self._recognised: list[int] = []  # likewise
        self._journey: Journey | None = None
        self._leg: Task | None = None  # of a GoTo
        self._bumped = False
        self._looked_m: float | None = None  # of walking; None once an action has ended

    def state(self) -> dict[str, Any]:
        return {
            "mind": self.mind and self.mind.state(),
            "memory": self.memory.state(),
            "odometry": astuple(self.odometry),
            "home": self.home and astuple(self.home),
            "tasks": [task and task.state() for task in (self.task, self._leg)],
            "outcome": self.outcome,
            "heard": [asdict(heard) for heard in self.heard],
            "journey": self._journey and asdict(self._journey),
            "lately": [list(self._recognised), self._bumped, self._looked_m],
        }

    def restore(self, state: dict[str, Any]) -> None:
        if self.mind:
            self.mind.restore(state["mind"])
        self.memory.restore(state["memory"])
        self.odometry, self.home = Pose(*state["odometry"]), state["home"] and Pose(*state["home"])
        self.task, self._leg = (task and Task.of(task) for task in state["tasks"])
        self.outcome = state["outcome"] and Outcome(state["outcome"])
        self.heard = [Heard(**heard) for heard in state["heard"]]
        self._journey = Journey.of(state["journey"])
        self._recognised, self._bumped, self._looked_m = state["lately"]

    @property
    def due(self) -> bool:
        """Whether it needs a view at this tick."""
        if self.task is None and self.mind:
            return True
        action = self.task and self.task.action
        if isinstance(action, GoTo):
            return self._leg is None
        if not self.settings.remembers:
            return False
        if self._looked_m is None:
            return True
        return isinstance(action, Walk) and self.memory.walked_m > self._looked_m + LOOK_EVERY_M

    @property
    def moving(self) -> Task | None:
        """What its legs are doing."""
        return self._leg or self.task

    def think(
        self, view: View, time_s: float, rng: np.random.Generator
    ) -> tuple[Decision | None, News]:
        """Look, decide if there is nothing to do, and plan the next leg of any GoTo."""
        news: News = []
        looked = self.settings.remembers or self.task is not None
        view = self._look(view, time_s, news) if looked else view
        recognised = tuple(Remembered.of(self.memory, number) for number in self._recognised)
        senses = Senses(time_s, view, tuple(self.heard), self.outcome, recognised, self.memory)
        decision = None
        if self.mind and not self.task:
            self.heard, self._recognised = [], []
            try:
                decision = self._checked(self.mind.decide(senses, rng))
            except UnusableAnswer as error:
                decision = Decision(Wait(1))
                news.append(("invalid", str(error), {}))
            self.begin(decision.action, 0)
        if self.task and isinstance(self.task.action, GoTo):
            self._plan(self.task, self.task.action, senses, rng)
        return decision, news

    def begin(self, action: Action, cause_id: int) -> None:
        self.task, self._journey, self._leg, self._bumped = (
            Task(action, cause_id),
            None,
            None,
            False,
        )

    def moved(self, outcome: Outcome | None) -> Outcome | None:
        """From how its legs fared, how its action did."""
        if self._leg is None:
            return outcome
        if outcome:
            self._leg, self._bumped = None, outcome == Outcome.BLOCKED
        return None

    def end(self, outcome: Outcome) -> None:
        self.task, self._leg, self.outcome, self._looked_m = None, None, outcome, None

    def _checked(self, decided: Any) -> Decision:
        decision = decided if isinstance(decided, Decision) else Decision(decided)
        if not isinstance(decision.action, Action) or not isinstance(decision.say, str):
            raise InputError(
                f"{self.settings.mind}.decide gave {decided!r}, "
                "and not an action or a Decision with one and its words."
            )
        return decision

    def _look(self, view: View, time_s: float, news: News) -> View:
        memory, own = self.memory, self.settings
        look = memory.look(view, time_s, self._line.embed if own.recognises else None)
        self._looked_m = memory.walked_m

        def at(place: int) -> dict[str, Any]:
            return {
                "place": place,
                "within": astuple(memory.graph.pose(place).seen(look.view.pose)),
            }

        if look.lost:
            news.append(("lost", "", {}))
        if look.recognised is not None:
            self._recognised = (
                [*self._recognised, look.recognised][-MOST_UNTOLD:] if self.mind else []
            )
            news.append(
                ("recognise", memory.graph.descriptions[look.recognised], at(look.recognised))
            )
        if look.laid:
            words = ""
            try:
                words = describe(self._line, view.rgb) if own.describes else ""
            except UnusableAnswer as error:
                news.append(("invalid", str(error), {}))
            memory.graph.describe(memory.here, words)
            news.append(("remember", words, at(memory.here)))
        return look.view

    def _plan(self, task: Task, going: GoTo, senses: Senses, rng: np.random.Generator) -> None:
        memory, view = self.memory, senses.view
        if self._journey is None and going.pixel:
            (column, row), (height, width) = going.pixel, view.depth.shape
            if not (0 <= column < width and 0 <= row < height and view.depth[row, column]):
                task.verdict, task.why = (
                    Outcome.REFUSED,
                    "that pixel shows nothing within reach of sight",
                )
                return
            self._journey = Journey.to_point(memory, view.points()[row, column, :2])
        elif self._journey is None:
            number = going.place if isinstance(going.place, int) else HOME
            if number >= len(memory.graph):
                task.verdict, task.why = Outcome.REFUSED, "no such place is remembered"
                return
            self._journey = Journey(number)
        back = self._bumped and note_bump(memory, view.pose, rng)
        leg = back or self._journey.next(memory, senses.prospect, rng)
        if isinstance(leg, Outcome):
            task.verdict = leg
        else:
            self._leg = Task(leg, task.cause_id)
