"""Whether the default model can pick each asset's name from five, on seeing it from 5 m.

The agent stands 5 m from the asset's edge on a lawn, and its view is aimed and zoomed to hold it.
The four other names are drawn from the whole library. The model scores each name as its answer to
"What is this?", less its score for an empty lawn, since common words would win otherwise. It is
also asked outright, with the five names in the question.
"""

import argparse
import math
from functools import cache
from pathlib import Path

import numpy as np
from results import FOLDER, Results

import hinterland as hl
from hinterland.assets.library import ASSETS, build_asset
from hinterland.assets.making.wording import library_names
from hinterland.keyed import keyed_rng
from hinterland.models.calls import Score
from hinterland.models.interface import DEFAULT_MODEL
from hinterland.models.loading import load_model

AWAY_M, EYES_M = 5.0, 1.6


def plain_name(asset: str) -> str:
    """A species is called a tree or a cactus too, where the library has that name for it."""
    fuller = (
        f"{asset.replace('_', ' ')}{kind}" for kind in (" tree", " cactus", " house", " bush", "")
    )
    return next(name for name in fuller if library_names().get(name) == asset)


def picture(asset: str, there: bool = True) -> np.ndarray:
    mesh = build_asset(asset)
    away_m = AWAY_M + mesh.footprint_m
    low, high = (
        math.atan2(z - EYES_M, away_m - mesh.footprint_m / 2) for z in (0, mesh.bounds[1, 2])
    )
    fov_deg = 1.25 * math.degrees(max(high - low, 2 * math.atan(mesh.radius_m / away_m)))
    camera = {
        "width": 512,
        "height": 512,
        "fov_deg": max(fov_deg, 10),
        "pitch_deg": math.degrees(low + high) / 2,
    }
    scene = {
        "world": {"biome": "meadow", "terrain": "flat", "scatter": False},
        "objects": [{"name": "it", "asset": asset, "at": [0, away_m], "heading_deg": 210}][:there],
        "agents": [{"name": "a", "mind": "external", "camera": camera}],
    }
    with hl.Simulation(scene) as sim:
        return sim.observe("a").rgb


def scores(prompt: hl.Prompt, options: list[str]) -> np.ndarray:
    (answer,) = load_model(DEFAULT_MODEL).answer([Score([prompt], options)])
    return np.array(answer.value[0])


def naming(image: np.ndarray, assets: list[str]) -> np.ndarray:
    prompt = hl.Prompt(image, "What is this?", "It is a", close=True)
    return scores(prompt, [plain_name(asset) for asset in assets])


@cache
def on_empty_lawn() -> dict[str, float]:
    return dict(zip(ASSETS, naming(picture("well", there=False), list(ASSETS)), strict=True))


def ask(asset: str, seed: int) -> dict:
    rng, image = keyed_rng(seed, "naming", asset), picture(asset)
    others = rng.choice([name for name in ASSETS if name != asset], 4, replace=False)
    names = rng.permutation([asset, *others]).tolist()
    gains = naming(image, names) - [on_empty_lawn()[name] for name in names]
    words = [plain_name(name) for name in names]
    question = f"Which is in the picture: {', '.join(words[:-1])} or {words[-1]}?"
    outright = scores(hl.Prompt(image, question, close=True), [f"{w.capitalize()}." for w in words])
    return {"among": names, "picked": names[gains.argmax()], "outright": names[outright.argmax()]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=FOLDER / "naming.json")
    args = parser.parse_args()
    results = Results(args.out)
    cases = {asset: results.case(asset, ask, asset, args.seed) for asset in ASSETS}
    wrong = [asset for asset, case in cases.items() if case["picked"] != asset]
    outright = sum(case["outright"] == asset for asset, case in cases.items())
    right = {"right": len(cases) - len(wrong), "right_outright": outright}
    results.finish({"assets": len(cases), **right, "wrong": wrong})


if __name__ == "__main__":
    main()
