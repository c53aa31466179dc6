"""One chunk of base land, as it is stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.drawlist import joined
from hinterland.world.grid import Grid

STAGE = "chunk"
LAYERS = ("solids", "undergrowth", "built")

Things = dict[str, np.ndarray]  # INSTANCE arrays, by asset


@dataclass(frozen=True, eq=False)
class Chunk:
    """Grids are on its nodes. Things are in world coordinates."""

    heights_m: Grid
    depth_m: Grid  # of water; negative where dry
    colours: NDArray[np.uint8]  # (n, n, 3)
    trodden: NDArray[np.uint8]  # 255 on a trail
    solids: Things  # plants and rocks
    undergrowth: Things
    built: Things  # the pieces of sites, and bridges
    sites: list[tuple[str, float, float]]  # kind, x, y

    def to_record(self) -> dict[str, Any]:
        """All things share one array, since each array is stored at a cost."""
        layers = {name: getattr(self, name) for name in LAYERS}
        arrays = [each for things in layers.values() for each in things.values()]
        counts = {name: {k: len(v) for k, v in things.items()} for name, things in layers.items()}
        return vars(self) | counts | {"instances": joined(arrays)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Chunk":
        fields = dict(record)
        rest = fields.pop("instances")
        for name in LAYERS:
            fields[name] = {}
            for asset, count in record[name].items():
                fields[name][asset], rest = rest[:count], rest[count:]
        return cls(**fields)
