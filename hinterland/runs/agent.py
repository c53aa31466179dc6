"""What the loop keeps for each agent, apart from its body."""

from dataclasses import asdict, astuple, dataclass, field
from typing import Any

from hinterland.agents.actions import Outcome, from_record, to_record
from hinterland.agents.baselines import FrontierMind, RandomMind
from hinterland.agents.controller import Task
from hinterland.agents.mind import Mind
from hinterland.agents.settings import AgentSettings
from hinterland.agents.vlm_mind import VlmMind
from hinterland.geometry import Pose
from hinterland.models.interface import Model
from hinterland.perception.hearing import Heard
from hinterland.scenes.scene import SceneAgent


def make_mind(settings: AgentSettings, model: Model) -> Mind | None:
    match settings.mind:
        case "vlm":
            return VlmMind(model, settings.persona, settings.goal)
        case "frontier":
            return FrontierMind()
        case "random":
            return RandomMind()
        case "external":
            return None


@dataclass
class Agent:
    settings: SceneAgent
    mind: Mind | None
    odometry: Pose = field(default_factory=Pose)
    task: Task | None = None
    outcome: Outcome | None = None
    heard: list[Heard] = field(default_factory=list)  # not yet given to the mind

    def state(self) -> dict[str, Any]:
        return {
            "mind": self.mind and self.mind.state(),
            "odometry": astuple(self.odometry),
            "task": self.task and vars(self.task) | {"action": to_record(self.task.action)},
            "outcome": self.outcome,
            "heard": [asdict(heard) for heard in self.heard],
        }

    def restore(self, state: dict[str, Any]) -> None:
        if self.mind:
            self.mind.restore(state["mind"])
        self.odometry = Pose(*state["odometry"])
        task = state["task"]
        self.task = task and Task(**task | {"action": from_record(task["action"])})
        if self.task and self.task.verdict:
            self.task.verdict = Outcome(self.task.verdict)
        self.outcome = state["outcome"] and Outcome(state["outcome"])
        self.heard = [Heard(**heard) for heard in state["heard"]]
