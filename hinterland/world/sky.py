"""The `sky` block of a scene, and the light that it gives at each moment."""

import math
import re
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hinterland.assets.drawlist import Atmosphere
from hinterland.settings import Settings
from hinterland.world.biomes import Biome

HOURS = {
    **{"midnight": 0, "dawn": 6.4, "morning": 9, "noon": 12},
    **{"afternoon": 15, "dusk": 17.6, "evening": 18.3, "night": 22},
}
LATITUDE = math.radians(42)  # at an equinox, so the sun rises at 6 and sets at 18
LOWEST_DEG = 3.0  # of the light, which would otherwise come from under the ground
MOONRISE_DEG = -4.0  # of the sun, whose light is then gone
# By the sun's elevation in degrees: sunlight, skylight, zenith, fog, night.
LIGHTS = {
    -13.0: (
        (0.12, 0.16, 0.28),
        (0.055, 0.075, 0.15),
        (0.002, 0.004, 0.014),
        (0.01, 0.016, 0.036),
        1,
    ),
    MOONRISE_DEG: ((0, 0, 0), (0.17, 0.18, 0.3), (0.02, 0.035, 0.12), (0.19, 0.12, 0.17), 0.75),
    4.0: ((1.5, 0.68, 0.28), (0.32, 0.33, 0.46), (0.06, 0.12, 0.34), (0.6, 0.38, 0.3), 0.3),
    14.0: ((1.3, 0.92, 0.55), (0.38, 0.45, 0.6), (0.08, 0.2, 0.56), (0.62, 0.6, 0.62), 0),
}
FULL_DAY_DEG = 30.0
USUAL_HOUR, DAY_S = 9.0, 86_400.0


def hour_of(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if clock := re.fullmatch(r"([01]?\d|2[0-4])(?::([0-5]\d))?", text := value.strip().lower()):
        return int(clock[1]) + int(clock[2] or 0) / 60
    if text not in HOURS:
        raise ValueError(f"{value!r} is not an hour, a time such as 21:30, or {', '.join(HOURS)}")
    return HOURS[text]


class SkySettings(Settings):
    time: Annotated[Annotated[float, Field(ge=0, le=24)] | None, BeforeValidator(hour_of)] = None
    day_length_s: Annotated[float, Field(ge=1)] | None = None
    fog_m: Annotated[float, Field(ge=5, le=800)] | None = None

    @model_validator(mode="after")
    def _day_has_a_start(self) -> Self:
        if self.day_length_s and self.time is None:
            raise ValueError("day_length_s needs the time at which the run starts, such as time: 9")
        return self

    @property
    def hour_s(self) -> float:
        return (self.day_length_s or DAY_S) / 24

    def hours(self, time_s: float) -> float:
        """By the clock, since the midnight before the run. It goes on if the sun stands still."""
        first = USUAL_HOUR if self.time is None else self.time
        return first + time_s / self.hour_s

    def time_s(self, hours: float) -> float:
        return (hours - self.hours(0)) * self.hour_s

    def atmosphere(self, biome: Biome, time_s: float) -> Atmosphere:
        air = biome.atmosphere
        if self.time is not None:
            hour = self.time + (24 * time_s / self.day_length_s if self.day_length_s else 0)
            air = replace(_at_hour(biome.noon or air, hour), steady=not self.day_length_s)
        return replace(air, range_m=self.fog_m) if self.fog_m else air


def _at_hour(day: Atmosphere, hour: float) -> Atmosphere:
    angle = (hour - 12) / 24 * math.tau
    elevation_deg = math.degrees(math.asin(math.cos(LATITUDE) * math.cos(angle)))
    bearing_deg = math.degrees(math.atan2(-math.sin(angle), -math.sin(LATITUDE) * math.cos(angle)))
    stages = LIGHTS | {FULL_DAY_DEG: (day.sunlight, day.skylight, day.zenith, day.fog, 0)}
    table = np.array([np.hstack(stage) for stage in stages.values()])
    now = [float(np.interp(elevation_deg, list(stages), column)) for column in table.T]
    sunlight, skylight, zenith, fog = ((now[n], now[n + 1], now[n + 2]) for n in (0, 3, 6, 9))
    if elevation_deg < MOONRISE_DEG:  # the moon is full
        bearing_deg, elevation_deg = bearing_deg + 180, -elevation_deg
    place = bearing_deg % 360, max(elevation_deg, LOWEST_DEG)
    return Atmosphere(*place, sunlight, skylight, zenith, fog, day.range_m, night=now[12])
