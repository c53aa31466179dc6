"""Ground to start on: found for agents with no `at`, and made for whatever has one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy import ndimage

from hinterland.world.grid import CHUNK_M, NODE_M, SPANS, Grid, slopes
from hinterland.world.overlay import Fill
from hinterland.world.terrain import Terrain

WALKABLE = 0.6
GENTLE = 0.3
LEAST_RANGE_M2 = 2500.0  # of walkable ground joined to a start
TRAIL_BONUS_M = 12.0
FREEBOARD_M = 0.3
ISLAND_M = 2.9  # takes in the nodes of the triangle under a point
CAUSEWAY_M = 2.0
FARTHEST_CHUNKS = 4


class _Survey:
    """The nodes of the square of chunks about a point."""

    def __init__(self, terrain: Terrain, x: float, y: float, reach: int) -> None:
        i, j = round(x / CHUNK_M) - reach, round(y / CHUNK_M) - reach
        rows = [[terrain.chunk(i + a, j + b) for b in range(2 * reach)] for a in range(2 * reach)]

        def joined(name: str) -> Grid:
            return np.block([[getattr(chunk, name)[1:-2, 1:-2] for chunk in row] for row in rows])

        self.heights_m, self.trodden = joined("heights_m"), joined("trodden")
        self.xy = (
            np.indices(self.heights_m.shape) + np.reshape([i, j], (2, 1, 1)) * SPANS
        ) * NODE_M
        self.away_m = np.hypot(self.xy[0] - x, self.xy[1] - y)
        self.slope = slopes(self.heights_m, NODE_M)
        depth_m = joined("depth_m")
        self.dry = ndimage.maximum_filter(depth_m, 3) < 0
        labels, _ = ndimage.label((self.slope < WALKABLE) & (depth_m < 0.5))
        area_m2 = np.bincount(labels.ravel())[labels] * NODE_M**2
        self.open = self.dry & (labels > 0) & (area_m2 > LEAST_RANGE_M2)
        self.built = [each for row in rows for chunk in row for each in chunk.built.items()]


def free_ground(terrain: Terrain) -> Iterator[tuple[float, float]]:
    """Dry, gentle spots that a walker can leave: those near the origin, and on trails, first."""
    terrain.prepare(0, 0, ahead_m=CHUNK_M / 2)  # all that the first view is likely to need
    given: set[tuple[float, float]] = set()
    for reach in count(1):
        survey = _Survey(terrain, 0, 0, reach)
        # A user's heightmap may be all cliff, and the search must end.
        usable = survey.open & (survey.slope < GENTLE) if reach < FARTHEST_CHUNKS else survey.dry
        usable &= survey.away_m < (reach - 0.2) * CHUNK_M
        for asset, instances in survey.built:
            for x, y, _ in instances["position"]:
                room_m = np.hypot(survey.xy[0] - x, survey.xy[1] - y) - terrain.mesh(asset).radius_m
                usable &= room_m > 2.5
        cost = survey.away_m - TRAIL_BONUS_M * (survey.trodden > 230)
        for x, y in survey.xy[:, usable].T[np.argsort(cost[usable], kind="stable")].tolist():
            if (x, y) not in given:
                given.add((x, y))
                yield x, y


def dry_out(terrain: Terrain, at: Sequence[float], radius_m: float, way_out: bool) -> None:
    """An island under a place that is wet, and a causeway if the way off is too deep to wade."""
    x, y = at
    angles = np.linspace(0, 2 * np.pi, 16)
    xs, ys = (np.outer([0, radius_m / 2, radius_m], f(angles)).ravel() for f in (np.sin, np.cos))
    depth_m = terrain.depths(x + xs, y + ys)
    fills = []
    if wet := depth_m.max() > 0:
        level_m = (
            float((terrain.heights(x + xs, y + ys) + depth_m)[depth_m > 0].max()) + FREEBOARD_M
        )
        fills.append(Fill([[x, y, level_m]] * 2, radius_m + ISLAND_M))
    else:
        level_m = float(terrain.heights(x, y))
    if way_out and (wet or (terrain.depths(x + 40 * xs, y + 40 * ys) > 0.5).any()):
        for reach in range(2, FARTHEST_CHUNKS + 1):
            if (survey := _Survey(terrain, x, y, reach)).open.any():
                shore = np.where(survey.open, survey.away_m, np.inf).argmin()
                end = survey.xy.reshape(2, -1)[:, shore]
                if terrain.depths(*np.linspace((x, y), end, 64).T).max() > 0.5:
                    landing_m = min(level_m, float(survey.heights_m.flat[shore]))
                    fills.append(Fill([[x, y, level_m], [*end.tolist(), landing_m]], CAUSEWAY_M))
                break
    terrain.lay(replace(terrain.overlay, fills=terrain.overlay.fills + fills))
