"""What a renderer is given: placed meshes and the light. It need not describe a real world."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.mesh import Bones, Mesh
from hinterland.geometry import Vector, rotation

Colour = tuple[float, float, float]

SIGHT_M = 100.0  # depth and labels end here, and beyond it there is only a backdrop

# One placed copy of a mesh. `id` is what the instance image shows, and 0 is left for the sky.
INSTANCE = np.dtype(
    [("position", "<f8", 3), ("heading_deg", "<f8"), ("scale", "<f8"), ("id", "<u4")]
)


def joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """INSTANCE arrays as one. Joining their bytes is several times quicker than `concatenate`."""
    return np.frombuffer(b"".join(array.tobytes() for array in arrays), INSTANCE)


def single(position: Iterable[float], heading_deg: float, scale: float, id: int) -> np.ndarray:
    return np.array([(tuple(position), heading_deg, scale, id)], INSTANCE)


@dataclass(frozen=True)
class Atmosphere:
    """Colours are linear light. At night, the sun is the moon."""

    sun_bearing_deg: float
    sun_elevation_deg: float
    sunlight: Colour
    skylight: Colour
    zenith: Colour
    fog: Colour
    range_m: float  # where the fog closes
    steady: bool = True  # it will be the same in the next picture
    night: float = 0.0  # toward 1, stars come out and fires light what is near them

    @property
    def sun_axes(self) -> NDArray[np.float64]:
        """Rows: across the sun's view, up it, and toward the sun."""
        elevation = np.radians(self.sun_elevation_deg)
        sin, cos = np.sin(elevation), np.cos(elevation)
        axes = np.array([[-1, 0, 0], [0, -sin, cos], [0, cos, sin]])
        return axes @ rotation(self.sun_bearing_deg).T


@dataclass(frozen=True, eq=False)
class Batch:
    mesh: Mesh
    instances: np.ndarray  # (n,) of INSTANCE
    range_m: float = np.inf  # things shrink from view as they near this
    casts_shadow: bool = True
    orientations: NDArray[np.float64] | None = None  # (n, 4) quaternions, in place of headings
    bones: Bones | None = None  # float32, for a figure


@dataclass(frozen=True, eq=False)
class Group:
    """Batches that lie together, so that a renderer can pass over them all at once."""

    batches: tuple[Batch, ...]


@dataclass(frozen=True)
class DrawList:
    atmosphere: Atmosphere
    centre: Vector  # on the ground; shadows are drawn about it
    still: tuple[Group, ...]
    moving: tuple[Group, ...] = ()
    backdrop: tuple[Group, ...] = ()  # rough and far off; it sinks away as it nears SIGHT_M
    time_s: float = 0.0  # for ripples, flames and clouds
