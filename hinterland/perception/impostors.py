"""Pictures of a mesh from all round, to stand in for it where it is small on the screen.

A texel holds colour, normal and depth, so an impostor is lit and hidden as its mesh would be.
"""

import math
from dataclasses import dataclass

import numpy as np

from hinterland.assets.mesh import Mesh

BEARINGS = 32
TILTS = 7  # as far apart as the bearings, about level
STEP = 2 * math.pi / BEARINGS
STEEPEST = math.tan(STEP * TILTS / 2)
ACROSS_PX = 32
MOST_UP_PX = 96
FEWEST_TRIANGLES = 40  # of a mesh that is worth it


@dataclass(frozen=True)
class Sheet:
    """How a mesh is framed in each of its pictures."""

    centre: tuple[float, float, float]
    half_m: tuple[float, float, float]  # across, up and deep
    tile_px: tuple[int, int]

    @classmethod
    def of(cls, mesh: Mesh) -> "Sheet":
        middle, tall_m = mesh.bounds.mean(axis=0), np.ptp(mesh.bounds[:, 2]) / 2
        wide_m = max(mesh.girth_m, 1e-3)
        up_m = min(mesh.sphere_m, tall_m + wide_m * math.sin(STEP * (TILTS // 2)))
        up_px = int(np.clip(ACROSS_PX * up_m / wide_m, 1, MOST_UP_PX))
        return cls(tuple(middle), (wide_m, up_m, mesh.sphere_m), (ACROSS_PX, up_px))


def error_m(mesh: Mesh) -> float:
    """How far a point can seem to move when the nearest picture is shown for the true view."""
    if mesh.triangles < FEWEST_TRIANGLES or mesh.coarser or mesh.parts[0].water:
        return math.inf
    return max(mesh.girth_m * STEP / 2, 2 * mesh.sphere_m / MOST_UP_PX)
