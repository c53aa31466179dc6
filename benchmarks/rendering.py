"""Frames a second in a wood of 600 trees: Hinterland, MuJoCo and TinyRenderer, turn and turn about.

Needs the `bench` extra.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import trimesh
from results import FOLDER, Results
from rivals import MuJoCo, Tiny

import hinterland as hl
from hinterland.assets.library import build_asset

TREES, KINDS, HALF_M = 600, ("pine", "oak", "birch"), 96
POSES, WITHIN_M = 100, 40
ROUNDS = 7
TINY_EVERY = 5  # it is given only these poses, a different fifth in each round


def wood(seed: int) -> tuple[list[dict], np.ndarray]:
    """The trees, and (POSES, 3) rows of x, y and heading that jump about among them."""
    rng = np.random.default_rng(seed)
    trees = rng.uniform([-HALF_M, -HALF_M, 0], [HALF_M, HALF_M, 360], (TREES, 3))
    poses = rng.uniform([-WITHIN_M, -WITHIN_M, 0], [WITHIN_M, WITHIN_M, 360], (2 * POSES, 3))
    clear = np.linalg.norm(poses[:, None, :2] - trees[:, :2], axis=2).min(axis=1) > 1
    objects = [
        {"name": f"tree {n}", "asset": KINDS[n % len(KINDS)], "at": [x, y], "heading_deg": heading}
        for n, (x, y, heading) in enumerate(trees.tolist())
    ]
    return objects, poses[clear][:POSES]


def scene(seed: int, objects: list[dict], agents: int = 1, **camera: float) -> dict:
    return {
        "world": {"seed": seed, "biome": "forest", "scatter": False},
        "objects": objects,
        "agents": [{"name": f"a{n}", "mind": "external"} for n in range(agents)],
        "camera": camera,
    }


def look(sim: hl.Simulation, pose: np.ndarray) -> hl.Observation:
    sim.place("a0", pose[:2], pose[2])
    return sim.observe("a0")


def rates(entrants: dict[str, tuple[Callable, Sequence]]) -> dict[str, float]:
    """The median over rounds, after one that makes the land and fills the caches."""
    found: dict[str, list[float]] = {name: [] for name in entrants}
    for turn in range(ROUNDS + 1):
        for name, (draw, poses) in entrants.items():
            poses = poses[turn % TINY_EVERY :: TINY_EVERY] if name == "tiny" else poses
            started = time.perf_counter()
            for pose in poses:
                draw(pose)
            found[name].append(len(poses) / (time.perf_counter() - started))
    return {name: round(float(np.median(each[1:])), 1) for name, each in found.items()}


def as_files(objects: list[dict], folder: Path, splits: int) -> list[dict]:
    """The same trees as a user's GLB files, with each triangle split in four so many times."""
    for kind in KINDS:
        (part,) = build_asset(kind).parts
        colours = np.column_stack([part.colours[:, :3], [255] * len(part.colours)])
        mesh = trimesh.Trimesh(part.vertices, part.faces, vertex_colors=colours, process=False)
        for _ in range(splits):
            mesh = mesh.subdivide()
        mesh.export(folder / f"{kind}.glb")
    return [
        each | {"asset": None, "mesh": str(folder / f"{each['asset']}.glb"), "up": "z"}
        for each in objects
    ]


def race(seed: int, side_px: int, splits: int | None = None) -> dict:
    objects, poses = wood(seed)
    with ExitStack() as stack:
        if splits is not None:
            objects = as_files(
                objects, Path(stack.enter_context(tempfile.TemporaryDirectory())), splits
            )
        sim = stack.enter_context(
            hl.Simulation(scene(seed, objects, width=side_px, height=side_px))
        )
        seen, world = [look(sim, pose) for pose in poses], sim._loop.world
        batches = [things.batch for things in world.objects]
        batches += [
            b for i, j in np.ndindex(4, 4) for b in world.tile(i - 2, j - 2).solids.surfaces
        ]
        eyes = [each.camera_to_world for each in seen]
        entrants, agreement = {"hinterland": (lambda pose: look(sim, pose), poses)}, {}
        for name, kind in {"mujoco": MuJoCo, "tiny": Tiny}.items():
            if name == "tiny" and splits:
                continue  # it would take an hour
            rival = stack.enter_context(closing(kind(batches, side_px)))
            entrants[name] = rival.draw, eyes[:: 10 if splits else 1]
            ours = np.array([each.depth for each in seen[:5]])
            gaps_m = np.abs(np.array(list(map(rival.depth, eyes[:5]))) - ours)
            near = (ours > 0) & (ours < 10)
            agreement[name] = round(float(np.mean(gaps_m[near] < 0.05 * ours[near])), 3)
        fps = rates(entrants)
    return {
        "triangles": sum(batch.mesh.triangles for batch in batches),
        "fps": fps,
        "times": {name: round(fps["hinterland"] / fps[name], 1) for name in agreement},
        "share_of_near_depth_within_5_percent": agreement,
    }


def fidelity(seed: int, side_px: int) -> dict:
    """The default pictures against those drawn in full detail."""
    (objects, poses), views = wood(seed), []
    for camera in ({}, {"error_px": 0}):
        with hl.Simulation(scene(seed, objects, width=side_px, height=side_px, **camera)) as sim:
            seen = [look(sim, pose) for pose in poses]
        views.append((np.array([s.rgb for s in seen], np.int16), np.array([s.depth for s in seen])))
    (rgb, depth), (whole_rgb, whole) = views
    off, gaps_m = np.abs(rgb - whole_rgb), np.abs(depth - whole)
    near = ((whole > 0) & (whole <= 10)) | ((depth > 0) & (depth <= 10))
    return {
        "mean_colour_error_of_255": round(float(off.mean()), 2),
        "psnr_db": round(float(10 * np.log10(255**2 / np.mean(off.astype(float) ** 2))), 1),
        "share_with_depth_off_by_5_percent": round(float(np.mean(gaps_m > 0.05 * whole)), 4),
        "median_depth_error_beyond_25_m": round(
            float(np.median((gaps_m / whole.clip(1))[whole > 25])), 4
        ),
        "most_depth_error_within_10_m": float(gaps_m[near].max()),
    }


def hidden(seed: int) -> dict:
    """With 5,400 more trees south of the wood's middle, for one who looks north from there."""
    (objects, poses), rng = wood(seed), np.random.default_rng([seed, 1])
    poses = np.column_stack([poses[:, 0], poses[:, 1] / 8 + 5, poses[:, 2] / 12 - 15])
    more = rng.uniform([-HALF_M, -HALF_M], [HALF_M, -8], (9 * TREES, 2)).tolist()
    more = [objects[n % TREES] | {"name": f"more {n}", "at": at} for n, at in enumerate(more)]
    with (
        hl.Simulation(scene(seed, objects)) as few,
        hl.Simulation(scene(seed, objects + more)) as many,
    ):
        same = all(np.array_equal(look(few, p).depth, look(many, p).depth) for p in poses[:20])
        poses = np.tile(poses, (3, 1))
        fps = rates(
            {"600": (lambda p: look(few, p), poses), "6000": (lambda p: look(many, p), poses)}
        )
    return {"fps": fps, "cost": round(fps["600"] / fps["6000"], 3), "same_depth": same}


def together(seed: int, agents: int = 8) -> dict:
    objects, poses = wood(seed)
    with hl.Simulation(scene(seed, objects, agents)) as sim:
        for n, pose in enumerate(poses[:agents]):
            sim.place(f"a{n}", pose[:2], pose[2])
        singly = lambda _: [sim.observe(f"a{n}") for n in range(agents)]  # noqa: E731
        fps = rates(
            {"singly": (singly, range(20)), "in_one_pass": (lambda _: sim.observe_all(), range(20))}
        )
    return {name: round(agents * rate) for name, rate in fps.items()}


def country(seed: int, biome: str, renderer: str = "auto") -> dict:
    """A generated world as it comes, with its undergrowth, sites and far view."""
    whole = scene(seed, []) | {"world": {"seed": seed, "biome": biome}}
    with hl.Simulation(whole, renderer=renderer) as sim:
        return rates({renderer: (lambda pose: look(sim, pose), wood(seed)[1])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=FOLDER / "rendering.json")
    args = parser.parse_args()
    results, seed = Results(args.out), args.seed
    summary = {f"{px} px": results.case(f"{px} px", race, seed, px)["times"] for px in (256, 512)}
    results.case("256 px, from files", race, seed, 256, 0)
    results.case("256 px, from heavy files", race, seed, 256, 2)
    for px in (256, 512):
        results.case(f"fidelity at {px} px", fidelity, seed, px)
    summary["hidden_cost"] = results.case("hidden", hidden, seed)["cost"]
    results.case("8 agents", together, seed)
    for biome in ("forest", "meadow", "alpine"):
        results.case(biome, country, seed, biome)
    results.case("forest, with no OpenGL", country, seed, "forest", "tiny")
    results.finish({"seed": seed} | summary, model=None)


if __name__ == "__main__":
    main()
