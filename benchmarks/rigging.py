"""Automatic rigs against their authors' own, and what is refused as no humanoid.

`--mage` is KayKit's Mage.glb. The others are built-in people, varied in build, clothes and pose.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from results import FOLDER, Results

from hinterland.assets.figures.anatomy import NoHumanoid
from hinterland.assets.figures.clips import animated
from hinterland.assets.figures.figure import Figure
from hinterland.assets.figures.importing import load_figure
from hinterland.assets.figures.looks import FigureSettings
from hinterland.assets.figures.people import Stance, person
from hinterland.assets.figures.rigging import rigged
from hinterland.assets.figures.skeleton import SIDES, Rig
from hinterland.assets.files.document import Document
from hinterland.assets.files.gltf import Surfaces
from hinterland.assets.library import ASSETS, build_asset
from hinterland.assets.loading import stood
from hinterland.assets.mesh import Mesh
from hinterland.keyed import keyed_rng

LIMBS = {"shoulder": "upperarm", "elbow": "lowerarm", "wrist": "wrist"}
LIMBS |= {"hip": "upperleg", "knee": "lowerleg", "ankle": "foot"}
MAGE = {"hips": "hips", "head": "head"} | {
    f"{side}_{ours}": f"{theirs}.{side[0]}" for side in SIDES for ours, theirs in LIMBS.items()
}


def varied(seed: int) -> Rig:
    """One in five is a wizard with a staff. Each arm is from 15 to 90 degrees out."""
    rng = keyed_rng(seed, "rigging")
    looks = FigureSettings(kind="person" if seed % 5 else "wizard").dressed(seed)
    arms_deg = (rng.uniform(15, 90) + rng.uniform(-10, 10, 2)).clip(15, 90)
    return person(
        looks,
        Stance(rng.uniform(0.75, 1.0), rng.uniform(0.46, 0.6), tuple(arms_deg), rng.uniform(0, 9)),
    )


def walking(figure: Figure) -> dict:
    """In heights: the widest crack between corners that met, and the most that any edge grows."""
    crack_m = growth_m = 0.0
    for part in figure.mesh.parts:
        first, kin = trimesh.grouping.unique_rows(part.vertices)
        edges = trimesh.geometry.faces_to_edges(part.faces)
        rest_m = np.linalg.norm(np.subtract(*part.vertices[edges.T]), axis=1)
        for bones in figure.clips["walk"].bones:
            points = part.posed(bones).vertices
            crack_m = max(crack_m, np.linalg.norm(points - points[first[kin]], axis=1).max())
            growth_m = max(
                growth_m, (np.linalg.norm(np.subtract(*points[edges.T]), axis=1) - rest_m).max()
            )
    height_m = figure.mesh.bounds[1, 2]
    return {"crack": round(crack_m / height_m, 4), "growth": round(growth_m / height_m, 4)}


def compare(mesh: Mesh, truth: dict, author: Figure) -> dict:
    bare = Mesh(tuple(replace(part, joints=None, weights=None) for part in mesh.parts))
    rig = rigged(bare)
    errors = {n: np.linalg.norm(rig.joints[n] - truth[n]) / mesh.bounds[1, 2] for n in MAGE}
    return {
        "mean_error": round(np.mean(list(errors.values())), 4),
        "worst": max((round(error, 3), name) for name, error in errors.items()),
        "ours": walking(animated(rig)),
        "authors": walking(author),
    }


def built_in(seed: int) -> dict:
    rig = varied(seed)
    return compare(rig.mesh, rig.joints, animated(rig))


def mage(path: Path) -> dict:
    mesh, move = stood(Surfaces(document := Document(path)), "y")
    places = {
        document["nodes"][n]["name"]: (move @ m[0])[:3, 3] for n, m in document.placed().items()
    }
    return compare(mesh, {ours: places[theirs] for ours, theirs in MAGE.items()}, load_figure(path))


def mistaken() -> dict:
    taken = []
    for name in ASSETS:
        try:
            rigged(stood(build_asset(name).parts, "z")[0])
        except NoHumanoid:
            continue
        taken.append(name)
    return {"assets": len(ASSETS), "taken_for_humanoids": taken}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mage", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=FOLDER / "rigging.json")
    args = parser.parse_args()
    results = Results(args.out)
    cases = [results.case(f"seed {n}", built_in, n) for n in range(args.seed, args.seed + 10)]
    summary = {"built_in": round(np.mean([case["mean_error"] for case in cases]), 4)}
    if args.mage:
        summary["mage"] = results.case("Mage.glb", mage, args.mage)["mean_error"]
    results.finish(summary | results.case("library", mistaken), model=None)


if __name__ == "__main__":
    main()
