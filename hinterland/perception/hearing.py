"""What reaches a listener."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heard:
    id: int  # of the `say` event
    time_s: float
    text: str
    bearing_deg: float  # clockwise from the listener's heading, within [-180, 180)
    speaker: str
