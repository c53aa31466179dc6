"""Laying down a new run, and raising its scene and world again from the file alone."""

import logging
import platform
from importlib.metadata import version
from pathlib import Path

from hinterland.assets.library import build_asset
from hinterland.assets.mesh import Mesh
from hinterland.models.terrain import SHIPPED_WEIGHTS
from hinterland.scenes.loading import LoadedScene
from hinterland.scenes.scene import Scene
from hinterland.store.runfile import RunFile
from hinterland.world.biomes import BIOMES
from hinterland.world.terrain import Terrain
from hinterland.world.world import FIGURE, Meshes, World

PACKAGES = ("hinterland", "numpy", "scipy", "torch", "diffusers", "transformers", "pybullet")

log = logging.getLogger("hinterland")


def create_run(loaded: LoadedScene, folder: Path | None, planned_ticks: int = 0) -> RunFile:
    """The run keeps its meshes and terrain weights, so it outlives both."""
    scene = loaded.scene
    assets = [*BIOMES[scene.world.biome].assets, FIGURE]
    distinct = list(dict.fromkeys(loaded.meshes))
    run = RunFile.create(folder)
    run.set_meta("scene", scene.model_dump())
    run.set_meta("planned_ticks", planned_ticks)
    run.set_meta("assets", [[name, build_asset(name).to_record()] for name in assets])
    run.set_meta("meshes", [mesh.to_record() for mesh in distinct])
    run.set_meta("object_meshes", [distinct.index(mesh) for mesh in loaded.meshes])
    if scene.world.terrain == "diffusion":
        run.set_meta("terrain_weights", run.blobs.put(SHIPPED_WEIGHTS.read_bytes()))
    run.commit()
    return run


def stored_scene(run: RunFile) -> Scene:
    return Scene.model_validate(run.meta("scene"))


def stored_world(run: RunFile, scene: Scene) -> World:
    distinct = [Mesh.from_record(record) for record in run.meta("meshes")]
    meshes = Meshes(
        assets={name: Mesh.from_record(record) for name, record in run.meta("assets")},
        objects=[distinct[index] for index in run.meta("object_meshes")],
    )
    terrain = Terrain(scene.world, scene.world_seed, run)
    return World(terrain, BIOMES[scene.world.biome], meshes, scene.objects, scene.starts)


def note_environment(run: RunFile, facts: dict[str, str]) -> None:
    """Record what the run's exactness rests on, and announce any change in it."""
    recorded = run.meta("environment") or {}
    for name, fact in facts.items():
        if recorded.setdefault(name, fact) != fact:
            log.warning(
                "This run was recorded with %s %s, and this is %s. Results may differ.",
                *(name, recorded[name], fact),
            )
    run.set_meta("environment", recorded)


def software() -> dict[str, str]:
    return {"processor": platform.machine()} | {name: version(name) for name in PACKAGES}
