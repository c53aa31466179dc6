"""Which copies of a mesh can appear in a view, nearest first."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.drawlist import Batch, joined
from hinterland.perception.context import PLACEMENT


def side_planes(to_clip: NDArray[np.float64]) -> NDArray[np.float64]:
    """(4, 4): the left, right, top and bottom planes of a view, with unit normals facing in."""
    planes = to_clip[3] + np.concatenate([to_clip[:2], -to_clip[:2]])
    return planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)


class Culler:
    """The bounding spheres of all copies in some batches, to be tested against a view at once."""

    def __init__(self, batches: tuple[Batch, ...]) -> None:
        self.batches = batches
        instances = joined(batch.instances for batch in batches)
        self._batch = np.arange(len(batches)).repeat([len(b.instances) for b in batches])
        sizes = [(*b.mesh.bounds[:, 2], b.mesh.radius_m, b.range_m) for b in batches]
        low, high, radius_m, self._range_m = np.reshape(sizes, (-1, 4))[self._batch].T
        self._position, scale = instances["position"].T.copy(), instances["scale"]
        self._middle_m = scale * (low + high) / 2
        self._radius_m = scale * np.hypot(radius_m, (high - low) / 2)
        self._instances = instances

    def visible(
        self, eye: NDArray[np.float64], planes: NDArray[np.float64], range_m: float
    ) -> Iterator[tuple[Batch, np.ndarray]]:
        """Each batch that meets the view, with PLACEMENT rows of the copies that do."""
        offset = self._position - eye[:, None]
        away_m = np.sqrt(offset[0] ** 2 + offset[1] ** 2)
        (kept,) = np.nonzero(away_m < np.minimum(range_m + self._radius_m, self._range_m))
        centre = offset[:, kept]
        centre[2] += self._middle_m[kept]
        kept = kept[(planes[:, :3] @ centre + planes[:, 3:] > -self._radius_m[kept]).all(axis=0)]
        kept = kept[np.lexsort([away_m[kept], self._batch[kept]])]

        instances, rows = self._instances[kept], np.empty(len(kept), PLACEMENT)
        rows["offset_scale"] = np.column_stack([offset[:, kept].T, instances["scale"]])
        heading = np.radians(instances["heading_deg"])
        rows["sin_cos"] = np.column_stack([np.sin(heading), np.cos(heading)])
        rows["id"] = instances["id"]
        indices, firsts = np.unique(self._batch[kept], return_index=True)
        for index, some in zip(indices, np.split(rows, firsts)[1:], strict=True):
            yield self.batches[index], some
