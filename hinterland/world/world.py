"""The land with a scene laid over it: what stands where, and what is drawn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from hinterland.assets.drawlist import INSTANCE, SIGHT_M, Batch, DrawList, joined
from hinterland.assets.mesh import Mesh
from hinterland.geometry import Pose, rotation
from hinterland.world import farview
from hinterland.world.chunks import Chunk
from hinterland.world.grid import CHUNK_M, squares_within
from hinterland.world.ground import ground_mesh, water_mesh
from hinterland.world.settings import ObjectSettings
from hinterland.world.terrain import Terrain

FIGURE = "figure"
GROUND_ID, WATER_ID = 1, 2  # then the agents, the scene's objects, and scatter
FIRST_SCATTER_ID = 1 << 16
IDS_PER_CHUNK = 1 << 13
ID_WRAP_CHUNKS = 512  # ids repeat only between chunks that are 24 km apart
UNDERGROWTH_RANGE_M = 26.0
START_CLEARING_M = 2.0
BLOCK_M = 16.0  # an agent's surroundings are gathered again when it enters another block


@dataclass(frozen=True)
class Things:
    """Copies of one mesh."""

    name: str
    batch: Batch
    solid: bool = True


@dataclass(frozen=True, eq=False)
class Tile:
    """A chunk, ready to be drawn. It lives as long as someone's surroundings hold it."""

    chunk: Chunk
    surfaces: tuple[Batch, ...]
    solids: dict[str, np.ndarray]
    undergrowth: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Surroundings:
    tiles: list[Tile]
    things: list[Things]
    still: tuple[Batch, ...]
    backdrop: tuple[Batch, ...]
    solids: tuple[list[tuple[Mesh, np.void]], np.ndarray]  # those close by, and (3, n) x, y, radius


def _single(x: float, y: float, z: float, heading_deg: float, scale: float, id: int) -> np.ndarray:
    return np.array([((x, y, z), heading_deg, scale, id)], INSTANCE)


def _solids_about(
    middle: np.ndarray, things: list[Things]
) -> tuple[list[tuple[Mesh, np.void]], np.ndarray]:
    solids: list[tuple[Mesh, np.void]] = []
    for batch in (each.batch for each in things if each.solid):
        away_m = np.abs(batch.instances["position"][:, :2] - middle).max(axis=1)
        close = away_m < batch.mesh.radius_m * batch.instances["scale"] + 1.5 * BLOCK_M
        solids += [(batch.mesh, instance) for instance in batch.instances[close]]
    discs = [(*each["position"][:2], mesh.radius_m * each["scale"]) for mesh, each in solids]
    return solids, np.reshape(discs, (-1, 3)).T


class World:
    def __init__(
        self,
        terrain: Terrain,
        objects: Iterable[tuple[ObjectSettings, Mesh]],
        starts: Mapping[str, Sequence[float]],
    ) -> None:
        self.terrain = terrain
        self.starts = starts
        self._clearings = np.reshape(terrain.overlay.clearings, (-1, 2))
        self._atmosphere = terrain.layout.biome.atmosphere
        self._agent_ids = {name: WATER_ID + 1 + index for index, name in enumerate(starts)}
        self.objects = [
            self._stand(settings, mesh, WATER_ID + 1 + len(starts) + index)
            for index, (settings, mesh) in enumerate(objects)
        ]
        self._tiles: WeakValueDictionary[tuple[int, int], Tile] = WeakValueDictionary()
        self._far: WeakValueDictionary[tuple[int, int], Batch] = WeakValueDictionary()
        self._surroundings = lru_cache(2 * len(starts) + 1)(self._gather)

    def solids_near(self, x: float, y: float, reach_m: float) -> Iterator[tuple[Mesh, np.void]]:
        """Each solid instance whose bounding cylinder comes within reach, of up to a block."""
        solids, discs = self._around(x, y).solids
        for index in np.flatnonzero(np.hypot(discs[0] - x, discs[1] - y) < discs[2] + reach_m):
            yield solids[index]

    def draw_list(self, x: float, y: float, figures: Mapping[str, Pose]) -> DrawList:
        """All that can be seen from a point, with these agents in it."""
        around = self._around(x, y)
        rows = [
            (pose.position, pose.heading_deg, 1.0, self._agent_ids[name])
            for name, pose in figures.items()
        ]
        moving = Batch(self.terrain.mesh(FIGURE), np.array(rows, INSTANCE))
        return DrawList(self._atmosphere, around.still, (moving,), around.backdrop)

    def names(self, x: float, y: float, ids: np.ndarray) -> dict[int, str]:
        """What each id in a view from a point stands for."""
        names = {GROUND_ID: "ground", WATER_ID: "water"}
        names |= {id: name for name, id in self._agent_ids.items()}
        for things in self._around(x, y).things:
            names |= dict.fromkeys(things.batch.instances["id"].tolist(), things.name)
        return {id: names[id] for id in np.unique(ids).tolist() if id}

    def tile(self, i: int, j: int) -> Tile:
        """A chunk's things are numbered, less those in the way of objects and of starts."""
        if (tile := self._tiles.get((i, j))) is not None:
            return tile
        chunk = self.terrain.chunk(i, j)
        slot = i % ID_WRAP_CHUNKS * ID_WRAP_CHUNKS + j % ID_WRAP_CHUNKS
        next_id = FIRST_SCATTER_ID + slot * IDS_PER_CHUNK
        solids: dict[str, np.ndarray] = {}
        small: dict[str, np.ndarray] = {}
        middle = (i + 0.5) * CHUNK_M, (j + 0.5) * CHUNK_M
        crowded = self._room_m(np.array([[*middle, 0]]))[0] < CHUNK_M
        for kept, things in ((solids, chunk.built | chunk.solids), (small, chunk.undergrowth)):
            for asset, stored in things.items():
                instances = stored.copy()
                instances["id"] = next_id + np.arange(len(stored))
                next_id += len(stored)
                if crowded:
                    radius_m = self.terrain.mesh(asset).radius_m * instances["scale"]
                    instances = instances[self._room_m(instances["position"]) > radius_m]
                kept[asset] = instances
        ground = ground_mesh(chunk, self.terrain.layout.biome.leafy)
        meshes = (water_mesh(chunk), WATER_ID), (ground, GROUND_ID)
        surfaces = tuple(Batch(mesh, _single(*middle, 0, 0, 1, id)) for mesh, id in meshes if mesh)
        tile = self._tiles[i, j] = Tile(chunk, surfaces, solids, small)
        return tile

    def _around(self, x: float, y: float) -> Surroundings:
        return self._surroundings(x // BLOCK_M, y // BLOCK_M)

    def _gather(self, block_x: float, block_y: float) -> Surroundings:
        """Making every chunk within sight of a block is what grows the land ahead of a walker."""
        middle = (np.array([block_x, block_y]) + 0.5) * BLOCK_M
        far: tuple[Batch, ...] = ()
        if self._atmosphere.range_m > SIGHT_M:
            squares = squares_within(middle, self._atmosphere.range_m, farview.TILE_M, BLOCK_M)
            far = tuple(self._far_batch(a, b) for _, a, b in squares)
        squares = squares_within(middle, SIGHT_M, CHUNK_M, BLOCK_M)
        near = [(gap_m, self.tile(i, j)) for gap_m, i, j in squares]
        things = list(self.objects)
        for solid, range_m in ((True, SIGHT_M), (False, UNDERGROWTH_RANGE_M)):
            by_asset: dict[str, list[np.ndarray]] = {}
            for tile in (tile for gap_m, tile in near if gap_m < range_m):
                for asset, instances in (tile.solids if solid else tile.undergrowth).items():
                    by_asset.setdefault(asset, []).append(instances)
            for asset, arrays in by_asset.items():
                batch = Batch(self.terrain.mesh(asset), joined(arrays), range_m, solid)
                things.append(Things(asset, batch, solid))
        tiles = [tile for _, tile in near]
        surfaces = (batch for tile in tiles for batch in tile.surfaces)
        still = (*(each.batch for each in things), *surfaces)
        return Surroundings(tiles, things, still, far, _solids_about(middle, things))

    def _far_batch(self, a: int, b: int) -> Batch:
        if (batch := self._far.get((a, b))) is None:
            middle = _single((a + 0.5) * farview.TILE_M, (b + 0.5) * farview.TILE_M, 0, 0, 1, 0)
            batch = self._far[a, b] = Batch(farview.far_mesh(self.terrain.layout, a, b), middle)
        return batch

    def _stand(self, settings: ObjectSettings, mesh: Mesh, id: int) -> Things:
        """With no z given, an object stands on the lowest ground under it, so no corner floats."""
        scale = settings.scale(mesh)
        x, y, *z = settings.at
        if not z:
            corners = np.concatenate([part.vertices for part in mesh.parts]) * scale
            feet = corners[corners[:, 2] <= corners[:, 2].min() + 0.3]
            feet = feet[:: len(feet) // 256 + 1] @ rotation(settings.heading_deg).T
            z = [self.terrain.heights(x + feet[:, 0], y + feet[:, 1]).min()]
        return Things(
            settings.name, Batch(mesh, _single(x, y, z[0], settings.heading_deg, scale, id))
        )

    def _room_m(self, points: np.ndarray) -> np.ndarray:
        """How far each point is from the nearest object's footprint or agent's first clearing."""
        away_m = np.linalg.norm(points[:, None, :2] - self._clearings, axis=2)
        room_m = away_m.min(axis=1, initial=np.inf) - START_CLEARING_M
        for things in self.objects:
            (instance,) = things.batch.instances
            low, high = things.batch.mesh.bounds[:, :2] * instance["scale"]
            local = ((points - instance["position"]) @ rotation(instance["heading_deg"]))[:, :2]
            room_m = np.minimum(room_m, np.hypot(*(local - local.clip(low, high)).T))
        return room_m
