"""Which copies of a mesh can appear in a view, nearest first."""

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.drawlist import Batch
from hinterland.perception.context import PLACEMENT


def side_planes(to_clip: NDArray[np.float64]) -> NDArray[np.float64]:
    """(4, 4): the left, right, top and bottom planes of a view, with unit normals facing in."""
    planes = to_clip[3] + np.concatenate([to_clip[:2], -to_clip[:2]])
    return planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)


def visible(
    batch: Batch, eye: NDArray[np.float64], planes: NDArray[np.float64], range_m: float
) -> np.ndarray:
    """PLACEMENT rows of the copies whose bounding spheres meet the view."""
    instances, mesh = batch.instances, batch.mesh
    offset, scale = instances["position"] - eye, instances["scale"]
    low, high = mesh.bounds[:, 2]
    centre = offset + scale[:, None] * (0, 0, (low + high) / 2)
    radius_m = scale * np.hypot(mesh.radius_m, (high - low) / 2)
    away_m = np.hypot(offset[:, 0], offset[:, 1])
    inside = (planes[:, :3] @ centre.T + planes[:, 3:] > -radius_m).all(axis=0)
    (kept,) = np.nonzero(inside & (away_m < np.minimum(range_m + radius_m, batch.range_m)))
    kept = kept[np.argsort(away_m[kept], kind="stable")]

    rows = np.empty(len(kept), PLACEMENT)
    rows["offset_scale"] = np.column_stack([offset[kept], scale[kept]])
    heading = np.radians(instances["heading_deg"][kept])
    rows["sin_cos"] = np.column_stack([np.sin(heading), np.cos(heading)])
    rows["id"] = instances["id"][kept]
    return rows
