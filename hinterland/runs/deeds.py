"""Actions on props, which the world decides at the tick when they begin."""

from collections.abc import Callable, Mapping

import numpy as np

from hinterland.agents.actions import Deed, Drop, Give, Outcome, PickUp, Push, Target
from hinterland.agents.controller import Task
from hinterland.world.hands import Aim, Hands, Refusal

LEAST_TICKS = 5


def decide(
    tasks: Mapping[str, Task],
    hands: Hands,
    seen_at: Callable[[str, int, int], int],
    rng: np.random.Generator,
) -> None:
    """In an order drawn by lot, so that no name always wins a prop that two have claimed."""

    def named(agent: str, target: Target) -> Aim:
        return seen_at(agent, *target) if isinstance(target, tuple) else target

    deeds = {name: task.action for name, task in tasks.items() if isinstance(task.action, Deed)}
    # Pixels are looked up first, since they are of the picture from before any of these deeds.
    targets = {name: named(name, getattr(deed, "target", None)) for name, deed in deeds.items()}
    for index in rng.permutation(len(deeds)):
        name = list(deeds)[index]
        task, ticks, whole = tasks[name], 0, True
        try:
            match deeds[name]:
                case PickUp():
                    ticks = hands.pick_up(name, targets[name])
                case Drop():
                    ticks = hands.drop(name)
                case Push(_, metres):
                    ticks, whole = hands.push(name, targets[name], metres)
                case Give():
                    ticks = hands.give(name, targets[name])
        except Refusal as refusal:
            task.verdict, task.why = Outcome.REFUSED, str(refusal)
        else:
            task.verdict = Outcome.DONE if whole else Outcome.BLOCKED
            task.lasts_ticks = max(ticks, LEAST_TICKS)
