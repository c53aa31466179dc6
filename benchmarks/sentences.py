"""How many scene sentences give the right biome, time, number of agents and kinds of landmark.

The sentences and their answers are model-written. `--tuning` reads those that it was tuned on.
"""

import argparse
import json
from pathlib import Path

from results import FOLDER, Results
from ruamel.yaml import YAML

from hinterland.scenes.drafting import draft
from hinterland.scenes.loading import load_scene
from hinterland.scenes.sentence import read_sentence

# The answers name kinds, of which the library has these variants.
KINDS = {"stone_bridge": "bridge", "stone_house": "house"}
KINDS |= {f"{colour}_tent": "tent" for colour in ("red", "blue", "yellow")}


def judge(case: dict) -> dict:
    reading = read_sentence(case["sentence"])
    scene = load_scene(YAML().load(draft(case["sentence"], reading, 1)), generate=False).scene
    kinds = sorted({KINDS.get(thing.kind, thing.kind) for thing in reading.things})
    found = {
        "biome": reading.biome,
        "time": reading.time,
        "agents": len(scene.agents),
        "landmarks": kinds,
    }
    wanted = case | {"landmarks": sorted(case["landmarks"])}
    return {
        "wrong": {key: value for key, value in found.items() if value != wanted[key]},
        "unused": reading.unused,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--out", type=Path, default=FOLDER / "sentences.json")
    args = parser.parse_args()
    cases = json.loads(
        Path(__file__)
        .with_name(f"sentences.{'tuning' if args.tuning else 'reported'}.json")
        .read_text()
    )
    results = Results(args.out)
    right = sum(not results.case(case["sentence"], judge, case)["wrong"] for case in cases)
    results.finish({"sentences": len(cases), "right": right}, model=None)


if __name__ == "__main__":
    main()
