"""What scenes have changed in the base land, in the order in which they changed it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hinterland.world.chunks import Chunk
from hinterland.world.grid import CHUNK_M, Grid, chunk_nodes, nearest_on, ramp, sample

SHOULDER_M = 4.0
EARTH = (150, 128, 96)


@dataclass(frozen=True)
class Fill:
    """Ground raised out of the water along a line of (x, y, z) points."""

    line: list[list[float]]
    radius_m: float


@dataclass(frozen=True)
class Overlay:
    fills: list[Fill] = field(default_factory=list)
    clearings: list[list[float]] = field(default_factory=list)  # (x, y) where agents have started

    @classmethod
    def from_record(cls, record: dict[str, Any] | None) -> "Overlay":
        if record is None:
            return cls()
        return cls([Fill(**fill) for fill in record["fills"]], record["clearings"])

    def filled(self, chunk: Chunk, i: int, j: int) -> Chunk:
        """A chunk with the fills laid over it, less the plants that they bury."""
        xy, heights_m = chunk_nodes(i, j), chunk.heights_m
        for fill in self.fills:
            away_m, (level_m,) = nearest_on(np.array(fill.line), xy)
            weight = ramp(away_m, fill.radius_m + SHOULDER_M, fill.radius_m)
            heights_m = heights_m + (level_m - heights_m).clip(0) * weight
        if not (rise_m := heights_m - chunk.heights_m).any():
            return chunk

        def unburied(things: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            def risen_m(instances: np.ndarray) -> Grid:
                return sample(rise_m, *(instances["position"][:, :2] % CHUNK_M).T)

            return {asset: each[risen_m(each) < 0.02] for asset, each in things.items()}

        return replace(
            chunk,
            heights_m=heights_m,
            depth_m=chunk.depth_m - rise_m,
            colours=np.where(rise_m[..., None] > 0.1, EARTH, chunk.colours).astype(np.uint8),
            solids=unburied(chunk.solids),
            undergrowth=unburied(chunk.undergrowth),
        )
