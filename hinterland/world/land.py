"""Base land, in stages: layout, sites, fine heights, trails, earthworks, then scatter.

Each stage is a function of the seed and the place, and reads only earlier stages near that place.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import ndimage

from hinterland.assets.drawlist import SIGHT_M
from hinterland.assets.mesh import Mesh
from hinterland.keyed import keyed_rng
from hinterland.models.terrain.levels import FINE, WINDOW, enlarge
from hinterland.store.runfile import RunFile
from hinterland.world import water
from hinterland.world.chunks import Chunk, Things
from hinterland.world.earthworks import REACH_M, Works
from hinterland.world.furnishing import Place, furnish
from hinterland.world.grid import (
    CELL_M,
    CHUNK_M,
    NODE_M,
    Grid,
    cell_places,
    chunk_nodes,
    ramp,
    slopes,
    squares_near,
    squares_within,
)
from hinterland.world.lattice import Lattice
from hinterland.world.layout import Layout
from hinterland.world.palette import ground_colours
from hinterland.world.sampler import Sampler
from hinterland.world.scatter import Soil, strew_solids, strew_undergrowth
from hinterland.world.sites import DISTRICT_M, Sites
from hinterland.world.trails import Trails

HALO_CELLS = 3
CHUNK_CELLS = int(CHUNK_M / CELL_M)
PINNED_M = 0.6 * CELL_M  # cells this near the middle of a stream are its bed


def _block(i: int, j: int) -> tuple[int, int, int]:
    """The first cell and the size of the fine block that a chunk reads."""
    first_i, first_j = i * CHUNK_CELLS - HALO_CELLS, j * CHUNK_CELLS - HALO_CELLS
    return first_i, first_j, CHUNK_CELLS + 1 + 2 * HALO_CELLS


class Land:
    def __init__(
        self,
        layout: Layout,
        run: RunFile,
        sampler: Sampler | None,
        mesh: Callable[[str], Mesh],
    ) -> None:
        self._layout = layout
        self._mesh = mesh
        self._sites = Sites(layout)
        self.trails = Trails(layout, self._sites)
        self.place = lru_cache(64)(self._furnish)
        self.fine = sampler and Lattice(
            FINE, sampler, layout.seed, run, layout.heightmap, self._brief
        )

    def prepare(self, middle: Grid, reach_m: float) -> None:
        if self.fine:
            for _, i, j in squares_within(middle, reach_m, CHUNK_M):
                self.fine.prepare(*_block(i, j))
            # Sites and trails need no fine window, so they are laid out while those are sampled.
            for _, a, b in squares_within(middle, SIGHT_M, DISTRICT_M):
                self.place(a, b)

    def chunk(self, i: int, j: int) -> Chunk:
        layout, xy = self._layout, chunk_nodes(i, j)
        model_m, smooth_m, guide_m, model_slope = self._surfaces(i, j)
        shore, works = layout.water.shore(xy, far_m=12), self._works(xy)

        heights_m = layout.relief(model_m + (smooth_m - model_m) * ramp(works.way_m, 6, 1.5))
        heights_m = works.pads(water.raise_rims(heights_m, shore, layout.relief))
        heights_m = water.cut_streams(heights_m, shore, layout.relief)
        heights_m = works.abutments(heights_m, shore.stream_m)
        depth_m = water.depths(heights_m, shore, layout.relief)

        ridge = 0.5 + 0.5 * np.tanh((model_m - guide_m) / 1.5)
        water_m = np.minimum(shore.stream_m, np.where(depth_m > -1.5, -8 * depth_m, np.inf))
        climate = layout.climate(xy, model_m, model_slope, ridge, water_m)
        trodden = works.trodden * (depth_m < 0)
        slope = slopes(heights_m, NODE_M)
        colours = ground_colours(layout.biome, climate, slope, trodden)

        solids: Things = {}
        undergrowth: Things = {}
        if layout.peopled:
            soil = Soil(heights_m, slope, depth_m, works.room_m, works.headroom_m, trodden, climate)
            rng = keyed_rng(layout.seed, "scatter", i, j)
            solids = strew_solids(soil, layout.biome, self._mesh, rng)
            undergrowth = strew_undergrowth(soil, layout.biome, rng)
        for instances in (*solids.values(), *undergrowth.values()):
            instances["position"] += (i * CHUNK_M, j * CHUNK_M, 0)
        return Chunk(
            heights_m,
            depth_m,
            colours.clip(0, 255).astype(np.uint8),
            (trodden * 255).astype(np.uint8),
            solids,
            undergrowth,
            works.built_in(i, j),
            works.sites_in(i, j),
        )

    def _works(self, xy: Grid) -> Works:
        districts = squares_near(xy, REACH_M, DISTRICT_M) if self._layout.peopled else []
        places = [place for key in districts if (place := self.place(*key))]
        trails = dict.fromkeys(trail for key in districts for trail in self.trails.through(*key))
        return Works(places, list(trails), xy)

    def _surfaces(self, i: int, j: int) -> list[Grid]:
        """On a chunk's nodes: the model's heights, those smoothed, their guide and their slope."""
        guide = self._layout.guide(*_block(i, j))
        cells = self.fine.cells(*_block(i, j)) if self.fine else guide
        smooth = ndimage.correlate(cells, np.full((3, 3), 1 / 9))
        grids = cells, (smooth + guide) / 2, guide, slopes(cells, CELL_M)
        return [enlarge(grid[1:-1, 1:-1], int(CELL_M / NODE_M))[1:-1, 1:-1] for grid in grids]

    def _brief(self, i: int, j: int) -> tuple[Grid, Grid]:
        """The model is given stream beds and hubs, so that it grows the land around them."""
        xy = cell_places(i, j, WINDOW)
        shore = self._layout.water.shore(xy, far_m=CELL_M)
        bed = shore.stream_m < PINNED_M - 2
        for away_m, _ in shore.lakes:
            bed &= away_m > water.RIM_M - 8
        kept = np.where(bed, shore.stream_level_m, np.nan)
        for key in squares_near(xy, 0, DISTRICT_M) if self._layout.peopled else []:
            if site := self._sites.district(*key).site:
                kept[(np.abs(xy - site.hub[:, None, None] - 1) < CELL_M).all(axis=0)] = site.model_m
        return self._layout.guide(i, j, WINDOW), kept

    def _furnish(self, a: int, b: int) -> Place | None:
        if not self._layout.peopled or (site := self._sites.district(a, b).site) is None:
            return None
        biome, zero = self._layout.biome, np.zeros(1)
        climate = self._layout.climate(
            site.hub[:, None], zero + site.model_m, zero, zero, zero + 99
        )
        houses = biome.covers[biome.shares(climate).argmax()].houses
        trails = [trail.points for trail in self.trails.through(a, b)]
        rng = keyed_rng(self._layout.seed, "furnishing", a, b)
        return furnish(site, (a, b), trails, houses, self._mesh, rng)
