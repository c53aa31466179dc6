"""One chunk of base land, as it is stored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hinterland.world.grid import Grid

STAGE = "chunk"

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
