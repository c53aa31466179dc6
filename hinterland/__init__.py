"""Agents that see, walk and talk in an endless world grown by a diffusion model."""

from hinterland.agents.actions import (
    Drop,
    Gesture,
    Give,
    GoTo,
    Outcome,
    PickUp,
    Push,
    Say,
    Turn,
    Wait,
    Walk,
)
from hinterland.agents.mind import Decision, Mind, Remembered, Senses
from hinterland.errors import HinterlandError
from hinterland.models.interface import Prompt
from hinterland.perception.hearing import Heard
from hinterland.runs.simulation import Labels, Observation, Panorama, PropState, Simulation

__all__ = [
    "Decision",
    "Drop",
    "Gesture",
    "Give",
    "GoTo",
    "Heard",
    "HinterlandError",
    "Labels",
    "Mind",
    "Observation",
    "Outcome",
    "Panorama",
    "PickUp",
    "Prompt",
    "PropState",
    "Push",
    "Remembered",
    "Say",
    "Senses",
    "Simulation",
    "Turn",
    "Wait",
    "Walk",
]
