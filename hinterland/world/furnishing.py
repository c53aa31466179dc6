"""What stands at a site. Pieces face its hub, and keep clear of trails, lanes and one another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from hinterland.assets.mesh import Mesh
from hinterland.world.grid import Grid, points_along
from hinterland.world.sites import Site

WAY_M = 1.3  # kept free to either side of a trail or lane
TRIES = 96
GAP_M = 1.0  # between two pieces, so that a body fits
# By the parity of a district, so that no two neighbours fly the same colour.
BANNERS = (("red_banner", "blue_banner"), ("yellow_banner", "white_banner"))
TENTS = ("red_tent", "blue_tent", "yellow_tent")


@dataclass(frozen=True, eq=False)
class Piece:
    asset: str
    at: Grid  # (2,)
    footprint_m: float
    radius_m: float  # with its eaves or crown
    heading_deg: float


@dataclass(frozen=True, eq=False)
class Place:
    site: Site
    pieces: list[Piece]
    lanes: list[Grid]  # (2, 2) each, from the hub to a door


def _wish_list(kind: str, houses: Sequence[str], rng: np.random.Generator) -> list[str]:
    """In the order in which they are given room."""

    def some(names: Sequence[str], least: int, most: int) -> list[str]:
        return rng.choice(names, rng.integers(least, most + 1)).tolist()

    match kind:
        case "hamlet":
            mark = some(["windmill", "tower", "great_tree", "statue"], 0, 1)
            yard = some(["cart", "haystack", "woodpile", "barrels", "lantern"], 2, 4)
            return ["well", *some(houses, 3, 5), *mark, *yard]
        case "ruin":
            mark = some(["ruined_arch", "statue", "obelisk", "tower"], 1, 1)
            rubble = some(["column", "column", "fallen_column", "ruined_wall"], 3, 6)
            return [*mark, "ruined_wall", *rubble]
        case "camp":
            gear = some(["cart", "barrels", "woodpile", "log_bench", "lantern"], 2, 4)
            return ["campfire", *some(TENTS, 1, 1) * int(rng.integers(2, 4)), *gear]
    mark = some(["well", "tower", "cottage", "great_tree", "obelisk", "statue", "windmill"], 1, 1)
    return mark + some(["standing_stone", "cairn", "log_bench"], 1, 1) * int(rng.integers(1, 7))


def furnish(
    site: Site,
    district: tuple[int, int],
    trails: Sequence[Grid],
    houses: Sequence[str],
    mesh: Callable[[str], Mesh],
    rng: np.random.Generator,
) -> Place:
    place = Place(site, [], [])
    ways = points_along([*trails, np.array([site.hub, site.hub])])
    ways = ways[np.hypot(*(ways - site.hub).T) < site.kind.radius_m + WAY_M]
    wishes = _wish_list(site.kind.name, houses, rng)
    wishes.insert(1, BANNERS[district[0] % 2][district[1] % 2])
    for asset in wishes:
        footprint_m, radius_m = mesh(asset).footprint_m, mesh(asset).radius_m
        nearest_m = footprint_m + WAY_M + (0 if asset in ("well", "campfire") else 2.5)
        farthest_m = site.kind.radius_m - radius_m
        bearing = rng.uniform(0, 2 * np.pi, TRIES)
        away_m = np.linspace(min(nearest_m, farthest_m), farthest_m, TRIES)
        spots = site.hub + (away_m * np.array([np.sin(bearing), np.cos(bearing)])).T
        others = np.reshape([(*p.at, p.footprint_m, p.radius_m) for p in place.pieces], (-1, 4))
        free = cdist(spots, ways).min(axis=1) > footprint_m + WAY_M
        free &= (cdist(spots, others[:, :2]) > radius_m + others[:, 3] + GAP_M).all(axis=1)
        for index in np.flatnonzero(free):
            at, heading_deg = spots[index], np.degrees(bearing[index] + np.pi) % 360
            if asset in houses:
                points = points_along([lane := np.array([site.hub, at])])
                if (cdist(points, others[:, :2]) < others[:, 2] + WAY_M).any():
                    continue
                place.lanes.append(lane)
                ways = np.concatenate([ways, points])
            place.pieces.append(Piece(asset, at, footprint_m, radius_m, heading_deg))
            break
    return place
