"""Agents that see, walk and talk in an endless world grown by a diffusion model."""

from hinterland.agents.actions import Drop, Give, Outcome, PickUp, Push, Say, Turn, Wait, Walk
from hinterland.errors import HinterlandError
from hinterland.perception.hearing import Heard
from hinterland.runs.simulation import Labels, Observation, Panorama, PropState, Simulation

__all__ = [
    "Drop",
    "Give",
    "Heard",
    "HinterlandError",
    "Labels",
    "Observation",
    "Outcome",
    "Panorama",
    "PickUp",
    "PropState",
    "Push",
    "Say",
    "Simulation",
    "Turn",
    "Wait",
    "Walk",
]
