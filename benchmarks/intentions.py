"""Whether the game master does what each intention asks, and refuses those that are impossible.

The intentions and their answers are model-written. `--tuning` reads those that it was tuned on.
A case is right if the steps that were carried out are exactly the expected ones.
"""

import argparse
import json
import math
from itertools import pairwise
from pathlib import Path

from results import FOLDER, Results

import hinterland as hl

HERE = Path(__file__).parent


def carried_out(sim: hl.Simulation, since: int) -> list[str]:
    loop, steps = sim._loop, []
    known = loop.society.noticing.known["Ada"]
    spots = known.things | known.people
    events = [e for e in loop.run.events() if e.id > since and e.agent == "Ada"]
    for event, following in pairwise(events):
        data = event.data
        if event.kind == "use":
            steps.append(f"use {data['object']} {event.text}")
        elif event.kind == "tool":
            steps.append(f"tool {event.text}")
        elif event.kind == "transfer" and data["to"] in loop.agents:
            steps.append(f"pay {data['amount']} {data['to']}")
        elif event.kind == "action" and following.data.get("as") != "refusal":
            named = {
                "approach": lambda d: (
                    "go " + min(spots, key=lambda n: math.dist(spots[n], d["point"]))
                ),
                "pick_up": lambda d: f"pick_up {d['target']}",
                "push": lambda d: f"push {d['target']}",
                "drop": lambda d: "drop lantern",
                "give": lambda d: f"give {loop.props.held_by(d['target'])} {d['target']}",
                "say": lambda d: d["volume"].replace("talk", "say"),
                "gesture": lambda d: d["kind"],
                "wait": lambda d: (
                    "wait" * (d["seconds"] > 1)
                ),  # a second is the time that a use takes
                "walk": lambda d: "walk",
            }
            steps += filter(None, [named.get(event.text, lambda d: "")(data)])
    return steps


def judge(case: dict) -> dict:
    with hl.Simulation(HERE / "market.yaml") as sim:
        if case["holding"]:
            sim.step({"Ada": hl.PickUp("lantern")})
        since = sim._loop._events
        outcome = sim.step({"Ada": hl.Intend(case["words"])})["Ada"]
        did = carried_out(sim, since)
    right = did == case["expect"] and (outcome == "refused") == (not did)
    return {"expect": case["expect"], "did": did, "outcome": outcome, "right": right}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--out", type=Path, default=FOLDER / "intentions.json")
    args = parser.parse_args()
    cases = json.loads(
        (HERE / f"intentions.{'tuning' if args.tuning else 'reported'}.json").read_text()
    )
    results = Results(args.out)
    judged = [results.case(f"{n}. {case['words']}", judge, case) for n, case in enumerate(cases, 1)]
    impossible = [each for each in judged if not each["expect"]]
    summary = {"intentions": len(judged), "right": sum(each["right"] for each in judged)}
    summary |= {"impossible": len(impossible), "applied": sum(bool(e["did"]) for e in impossible)}
    results.finish(summary, model=None)


if __name__ == "__main__":
    main()
