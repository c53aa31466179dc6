"""What a renderer is given: placed meshes and the light. It need not describe a real world."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hinterland.assets.mesh import Mesh

Colour = tuple[float, float, float]

SIGHT_M = 100.0  # depth and labels end here, and beyond it there is only a backdrop

# One placed copy of a mesh. `id` is what the instance image shows, and 0 is left for the sky.
INSTANCE = np.dtype(
    [("position", "<f8", 3), ("heading_deg", "<f8"), ("scale", "<f8"), ("id", "<u4")]
)


def joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """INSTANCE arrays as one. Joining their bytes is several times quicker than `concatenate`."""
    return np.frombuffer(b"".join(array.tobytes() for array in arrays), INSTANCE)


@dataclass(frozen=True)
class Atmosphere:
    """Colours are linear light."""

    sun_bearing_deg: float
    sun_elevation_deg: float
    sunlight: Colour
    skylight: Colour
    zenith: Colour
    fog: Colour
    range_m: float  # where the fog closes


@dataclass(frozen=True, eq=False)
class Batch:
    mesh: Mesh
    instances: np.ndarray  # (n,) of INSTANCE
    range_m: float = np.inf  # things shrink from view as they near this
    casts_shadow: bool = True


@dataclass(frozen=True)
class DrawList:
    atmosphere: Atmosphere
    still: tuple[Batch, ...]
    moving: tuple[Batch, ...] = ()
    backdrop: tuple[Batch, ...] = ()  # rough and far off; it sinks away as it nears SIGHT_M
