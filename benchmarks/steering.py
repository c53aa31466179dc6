"""Does the model steer? Two objects are in view, and only the words of the goal are swapped.

A layout counts as swapped if, under each goal, the first object he walks up to is the one named.
That is counted twice: by where he stops, and by what he first comes near, if only in passing.
The control is the same model and mind, with every picture replaced by plain grey.
"""

import argparse
from itertools import combinations
from pathlib import Path
from typing import Any

from results import FOLDER, Results

import hinterland as hl
from hinterland.assets.library import build_asset
from hinterland.geometry import Pose
from hinterland.keyed import keyed_rng
from hinterland.models.interface import DEFAULT_MODEL
from hinterland.runs.loop import Loop
from hinterland.runs.record import create_run
from hinterland.scenes.loading import load_scene

PAIRS = list(combinations(["well", "tower", "cottage", "campfire", "tree", "rock"], 2))
GROUNDS = {"open": {"terrain": "flat", "scatter": False}, "forest": {"terrain": "diffusion"}}
WILD = {"tree", "rock"}  # a forest has many, so there "the tree" names no one thing
TRUNK_M = 0.5
REACH_M = 2.5  # from the object's edge
LIMIT_S = 20
LEAST_PIXELS = 100

Layout = dict[str, Any]


def radius_m(asset: str) -> float:
    return TRUNK_M if asset == "tree" else build_asset(asset).radius_m


def scene(layout: Layout, **agent: Any) -> dict[str, Any]:
    return {
        "seed": layout["seed"],
        "world": GROUNDS[layout["ground"]],
        "objects": layout["objects"],
        "agents": [{"name": "walker", "heading_deg": layout["heading_deg"], **agent}],
    }


def is_fair(layout: Layout) -> bool:
    """Both objects show, and nothing else in view is of their kind."""
    with hl.Simulation(scene(layout, mind="external")) as sim:
        labels = sim.labels("walker")
    pixels = {name: (labels.instance == id).sum() for id, name in labels.names.items()}
    return all(
        pixels.get(thing["name"], 0) >= LEAST_PIXELS and thing["asset"] not in pixels
        for thing in layout["objects"]
    )


def make_layout(seed: int, ground: str) -> Layout:
    """One object on each side, 15 to 35 degrees off his heading, with its edge 6 to 11 m away."""
    pairs = [pair for pair in PAIRS if ground == "open" or not WILD & set(pair)]
    rng = keyed_rng(seed, "layout")
    while True:
        start = Pose(heading_deg=float(rng.integers(360)))
        assets = rng.permutation(pairs[seed % len(pairs)]).tolist()
        objects = [
            {
                "name": name,
                "asset": asset,
                "at": start.ahead(rng.uniform(6, 11) + radius_m(asset), side * rng.uniform(15, 35)),
                "heading_deg": float(rng.integers(360)),
            }
            for name, side, asset in zip(("left", "right"), (-1, 1), assets, strict=True)
        ]
        layout = {
            "seed": seed,
            "ground": ground,
            "heading_deg": start.heading_deg,
            "objects": objects,
        }
        if is_fair(layout):
            return layout


def walk(layout: Layout, goal: str, model: dict) -> dict[str, str | None]:
    """The first object that he comes within reach of, and the first at which he stops."""
    passed, quiet = None, {"recognise": False, "describe": False}
    whole = scene(layout, goal=goal, model="it", remarks=False) | {
        "models": {"it": model},
        "memory": quiet,
    }
    with (
        create_run(load_scene(whole), None) as run,
        Loop(run) as loop,
    ):
        while loop.time_s < LIMIT_S:
            stopped = loop.advance()
            pose = loop.bodies.poses["walker"]
            gap_m, nearest = min(
                (pose.distance_to(*thing["at"]) - radius_m(thing["asset"]), thing["asset"])
                for thing in layout["objects"]
            )
            if gap_m < REACH_M:
                passed = passed or nearest
                if stopped:
                    return {"first_near": passed, "stopped_at": nearest}
    return {"first_near": passed, "stopped_at": None}


def both_goals(seed: int, ground: str, model: dict) -> dict[str, dict[str, str | None]]:
    """A walk for each object, with the goal naming it."""
    layout = make_layout(seed, ground)
    assets = [thing["asset"] for thing in layout["objects"]]
    return {asset: walk(layout, f"Find the {asset}.", model) for asset in assets}


def tally(layouts: list[dict[str, Any]], measure: str) -> dict[str, int]:
    reached = [{named: walk[measure] for named, walk in each.items()} for each in layouts]
    walks = [walk for layout in reached for walk in layout.items()]
    return {
        "layouts_swapped": sum(list(each) == list(each.values()) for each in reached),
        "walks_to_named": sum(named == found for named, found in walks),
        "walks_to_other": sum(found not in (named, None) for named, found in walks),
        "walks_to_neither": sum(found is None for _, found in walks),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ground", choices=GROUNDS, default="open")
    parser.add_argument("--first-seed", type=int, default=1, help="tune on 900 and up only")
    parser.add_argument("--layouts", type=int, default=20)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    results = Results(args.out or FOLDER / f"steering_{args.ground}.json")
    summary = {"model": args.model, "layouts": args.layouts}
    for eyes, wrapped in {
        name: {"id": args.model, "blank": name == "blank"} for name in ("seeing", "blank")
    }.items():
        layouts = [
            results.case(f"{eyes} {seed}", both_goals, seed, args.ground, wrapped)
            for seed in range(args.first_seed, args.first_seed + args.layouts)
        ]
        summary[eyes] = {each: tally(layouts, each) for each in ("stopped_at", "first_near")}
    results.finish(summary)


if __name__ == "__main__":
    main()
