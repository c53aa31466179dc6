"""From a file, a built-in name or a dict to a checked scene with its meshes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from hinterland.assets.library import build_asset, build_box
from hinterland.assets.loading import load_mesh
from hinterland.assets.mesh import Mesh
from hinterland.errors import InputError, first_line
from hinterland.scenes.grounds import Grounds, load_grounds, move_into
from hinterland.scenes.mistakes import Mistake, mistakes_in, report
from hinterland.scenes.scene import Scene
from hinterland.world.props import LONGEST_PROP_M
from hinterland.world.settings import WorldSettings

BUILT_IN = {path.stem: path for path in Path(__file__).with_name("builtin").glob("*.yaml")}
MAX_FILE_MB = 2
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"

SceneSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class LoadedScene:
    scene: Scene
    meshes: list[Mesh]  # one for each object
    grounds: Grounds
    inherited: frozenset[str]  # the names of the objects that come from an earlier run


def load_scene(
    source: SceneSource,
    seed: int | None = None,
    mind: str | None = None,
    model: str | None = None,
    world: Path | None = None,
    server: str | None = None,
    remember: bool = False,
) -> LoadedScene:
    """`mind`, `model` and `server` are given to every agent. The run `world` replaces that block.

    Files named in a dict are found from the working folder.
    """
    if isinstance(source, Mapping):
        label, folder, document = "scene", Path(), source
    else:
        path = BUILT_IN.get(str(source), Path(source).expanduser())
        label, folder, document = str(source), path.parent, _read(path)
    scene = _validate(label, document)
    stated = WorldSettings() if world else scene.world
    if not world and stated.from_run:
        world = folder / Path(stated.from_run).expanduser()

    changed: dict[str, Any] = scene.model_dump() | ({} if seed is None else {"seed": seed})
    for agent in changed["agents"]:
        agent |= {k: value for k, value in [("mind", mind), ("model", model)] if value is not None}
        if server is not None:
            stated_model = changed["models"].get(agent["model"], {"id": agent["model"]})
            changed["models"][agent["model"]] = stated_model | {"server": server}
    changed["world"]["remember"] |= remember
    scene = _validate("options", changed)
    if scene.world.remember and not world:
        raise InputError("To remember, agents need an earlier run: give --world or world.from_run.")

    meshes: list[Mesh] = []
    mistakes: list[Mistake] = []
    load_once, build_once = cache(load_mesh), cache(build_box)
    for index, thing in enumerate(scene.objects):
        try:
            if thing.asset:
                meshes.append(build_asset(thing.asset))
            elif thing.box_m:
                meshes.append(build_once(*thing.box_m))
            else:
                meshes.append(load_once(folder / Path(thing.mesh or "").expanduser(), thing.up))
            if thing.height_m and meshes[-1].bounds[1, 2] < 1e-9:
                raise InputError("it is flat, so height_m cannot scale it. Check `up`.")
            if (
                thing.prop
                and np.ptp(meshes[-1].bounds, axis=0).max() * thing.scale(meshes[-1])
                > LONGEST_PROP_M
            ):
                raise InputError(f"a prop can be at most {LONGEST_PROP_M:g} m long, wide or high.")
        except InputError as error:
            mistakes.append((("objects", index, *["mesh"] * bool(thing.mesh)), str(error)))
    grounds = Grounds(earlier=world) if world else load_grounds(scene.world, folder, mistakes)
    own = {thing.name for thing in scene.objects}
    if world and not mistakes:
        try:
            scene, meshes = move_into(world, scene, meshes, stated)
        except InputError as error:
            if not stated.from_run:
                raise
            mistakes.append((("world", "from_run"), str(error)))
    if mistakes:
        raise report(label, document, mistakes)
    return LoadedScene(scene, meshes, grounds, frozenset({o.name for o in scene.objects} - own))


def _validate(label: str, document: Any) -> Scene:
    try:
        return Scene.model_validate(document)
    except ValidationError as error:
        raise report(label, document, mistakes_in(error)) from None


def _read(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path} is not a file, nor a built-in scene ({', '.join(BUILT_IN)}).")
    if path.stat().st_size > MAX_FILE_MB * 1e6:
        raise InputError(f"{path} is larger than the {MAX_FILE_MB} MB that a scene may be.")
    try:
        return YAML().load(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or first_line(error)
        if NO_BREAK_SPACE.encode() in path.read_bytes():
            problem += ". The file holds no-break spaces, as pasted text can: type plain ones."
        raise InputError(f"{place}: cannot be read as YAML in UTF-8: {problem}") from None
