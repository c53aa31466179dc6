"""Agents that see, walk and talk in an endless world grown by a diffusion model."""

from hinterland.agents.actions import Outcome, Say, Turn, Wait, Walk
from hinterland.errors import HinterlandError
from hinterland.perception.hearing import Heard
from hinterland.runs.simulation import Labels, Observation, Simulation

__all__ = [
    "Heard",
    "HinterlandError",
    "Labels",
    "Observation",
    "Outcome",
    "Say",
    "Simulation",
    "Turn",
    "Wait",
    "Walk",
]
