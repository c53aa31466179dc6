"""The base land with a scene laid over it: what stands where, and what is drawn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from hinterland.assets.drawlist import INSTANCE, Batch, DrawList
from hinterland.assets.mesh import Mesh
from hinterland.geometry import Pose, rotation
from hinterland.world.biomes import Biome
from hinterland.world.grid import CHUNK_M
from hinterland.world.ground import ground_mesh
from hinterland.world.settings import ObjectSettings
from hinterland.world.terrain import Terrain

FIGURE = "figure"
GROUND_ID = 1  # then the agents, the scene's objects, and scatter
FIRST_SCATTER_ID = 1 << 16
IDS_PER_CHUNK = 1 << 12
ID_WRAP_CHUNKS = 512  # ids repeat only between chunks that are 24 km apart
UNDERGROWTH_RANGE_M = 26.0
START_CLEARING_M = 2.0
BLOCK_M = 16.0  # an agent's surroundings are gathered again when it enters another block


@dataclass(frozen=True)
class Meshes:
    assets: Mapping[str, Mesh]
    objects: Sequence[Mesh]  # in the order of the scene's objects


@dataclass(frozen=True)
class Things:
    """Copies of one mesh."""

    name: str
    batch: Batch
    solid: bool = True


def _single(x: float, y: float, z: float, heading_deg: float, scale: float, id: int) -> np.ndarray:
    return np.array([((x, y, z), heading_deg, scale, id)], INSTANCE)


class World:
    def __init__(
        self,
        terrain: Terrain,
        biome: Biome,
        meshes: Meshes,
        objects: Sequence[ObjectSettings],
        starts: Mapping[str, tuple[float, float]],
    ) -> None:
        self.terrain = terrain
        self.biome = biome
        self.assets = meshes.assets
        self._starts = starts
        self._agent_ids = {name: GROUND_ID + 1 + index for index, name in enumerate(starts)}
        self.objects = [
            self._stand(settings, mesh, GROUND_ID + 1 + len(starts) + index)
            for index, (settings, mesh) in enumerate(zip(objects, meshes.objects, strict=True))
        ]
        self.scatter = lru_cache(256)(self._scatter)
        self._ground = lru_cache(256)(self._ground_batch)
        self._surroundings = lru_cache(64)(self._gather)

    def ground_m(self, x: float, y: float) -> float:
        return float(self.terrain.heights(x, y))

    def solids_near(self, x: float, y: float, reach_m: float) -> Iterator[tuple[Mesh, np.void]]:
        """Each solid instance whose bounding cylinder comes within reach of a point."""
        for things in self._things_around(x, y):
            if things.solid:
                mesh, instances = things.batch.mesh, things.batch.instances
                away_m = np.hypot(*(instances["position"][:, :2] - (x, y)).T)
                for instance in instances[away_m < mesh.radius_m * instances["scale"] + reach_m]:
                    yield mesh, instance

    def draw_list(self, x: float, y: float, figures: Mapping[str, Pose]) -> DrawList:
        """All that can be seen from a point, with these agents in it."""
        _, still = self._surroundings(x // BLOCK_M, y // BLOCK_M)
        rows = [
            (pose.position, pose.heading_deg, 1.0, self._agent_ids[name])
            for name, pose in figures.items()
        ]
        moving = Batch(self.assets[FIGURE], np.array(rows, INSTANCE))
        return DrawList(self.biome.atmosphere, still, (moving,))

    def names(self, x: float, y: float, ids: np.ndarray) -> dict[int, str]:
        """What each id in a view from a point stands for."""
        names = {GROUND_ID: "ground"} | {id: name for name, id in self._agent_ids.items()}
        for things in self._things_around(x, y):
            names |= dict.fromkeys(things.batch.instances["id"].tolist(), things.name)
        return {id: names[id] for id in np.unique(ids).tolist() if id}

    def _things_around(self, x: float, y: float) -> list[Things]:
        return self._surroundings(x // BLOCK_M, y // BLOCK_M)[0]

    def _gather(self, block_x: float, block_y: float) -> tuple[list[Things], tuple[Batch, ...]]:
        """Making every chunk within sight of a block is what grows the land ahead of a walker."""
        middle = (np.array([block_x, block_y]) + 0.5) * BLOCK_M
        range_m = self.biome.atmosphere.range_m
        low, high = ((middle + sign * (range_m + BLOCK_M)) // CHUNK_M for sign in (-1, 1))
        chunks = []
        for i, j in product(*(range(int(a), int(b) + 1) for a, b in zip(low, high, strict=True))):
            gap = np.abs((np.array([i, j]) + 0.5) * CHUNK_M - middle) - (CHUNK_M + BLOCK_M) / 2
            if (gap_m := np.hypot(*gap.clip(0))) < range_m:
                chunks.append((gap_m, i, j))
        chunks.sort()

        by_asset: dict[str, list[np.ndarray]] = {}
        small = {species.asset for species in self.biome.undergrowth}
        for gap_m, i, j in chunks:
            for asset, instances in self.scatter(i, j).items():
                if asset not in small or gap_m < UNDERGROWTH_RANGE_M:
                    by_asset.setdefault(asset, []).append(instances)
        things = list(self.objects)
        for asset, arrays in by_asset.items():
            seen_m = UNDERGROWTH_RANGE_M if asset in small else np.inf
            batch = Batch(self.assets[asset], np.concatenate(arrays), seen_m)
            things.append(Things(asset, batch, solid=asset not in small))
        ground = [self._ground(i, j) for _, i, j in chunks]
        return things, (*(each.batch for each in things), *ground)

    def _ground_batch(self, i: int, j: int) -> Batch:
        middle = _single((i + 0.5) * CHUNK_M, (j + 0.5) * CHUNK_M, 0, 0, 1, GROUND_ID)
        return Batch(ground_mesh(self.terrain.chunk(i, j), self.biome), middle)

    def _stand(self, settings: ObjectSettings, mesh: Mesh, id: int) -> Things:
        """With no z given, an object stands on the lowest ground under it, so no corner floats."""
        scale = settings.height_m / mesh.bounds[1, 2] if settings.height_m else 1.0
        x, y, *z = settings.at
        if not z:
            corners = np.concatenate([part.vertices for part in mesh.parts]) * scale
            feet = corners[corners[:, 2] <= corners[:, 2].min() + 0.3]
            feet = feet[:: len(feet) // 256 + 1] @ rotation(settings.heading_deg).T
            z = [self.terrain.heights(x + feet[:, 0], y + feet[:, 1]).min()]
        return Things(
            settings.name, Batch(mesh, _single(x, y, z[0], settings.heading_deg, scale, id))
        )

    def _scatter(self, i: int, j: int) -> dict[str, np.ndarray]:
        """A chunk's own things, numbered, less those in the way of objects and agents."""
        slot = i % ID_WRAP_CHUNKS * ID_WRAP_CHUNKS + j % ID_WRAP_CHUNKS
        next_id = FIRST_SCATTER_ID + slot * IDS_PER_CHUNK
        kept = {}
        for asset, stored in self.terrain.chunk(i, j).things.items():
            instances = stored.copy()
            instances["id"] = next_id + np.arange(len(stored))
            next_id += len(stored)
            room_m = self._room_m(instances["position"])
            kept[asset] = instances[room_m > self.assets[asset].radius_m * instances["scale"]]
        return kept

    def _room_m(self, points: np.ndarray) -> np.ndarray:
        """How far each point is from the nearest object's footprint or agent's first clearing."""
        room_m = np.full(len(points), np.inf)
        for start in self._starts.values():
            room_m = np.minimum(room_m, np.hypot(*(points[:, :2] - start).T) - START_CLEARING_M)
        for things in self.objects:
            (instance,) = things.batch.instances
            low, high = things.batch.mesh.bounds[:, :2] * instance["scale"]
            local = ((points - instance["position"]) @ rotation(instance["heading_deg"]))[:, :2]
            room_m = np.minimum(room_m, np.hypot(*(local - local.clip(low, high)).T))
        return room_m
