"""What a large memory, a large crowd and a long night cost."""

import argparse
import math
import time
from pathlib import Path

import numpy as np
from results import FOLDER, Results

import hinterland as hl
from hinterland.agents.resident import lines
from hinterland.models.interface import DEFAULT_TALKER

MEMORIES, WIDTH = 100_000, 384
ROOM_M2, CROWD_S, ROUNDS = 100.0, 10.0, 2
FLAT = {"terrain": "flat", "scatter": False}
SAID = ("Have you seen my goat?", "What do you make of the harvest?", "Is the bridge safe?")


def retrieval() -> dict:
    """Against the model's part of a decision: a reply to one line, with those memories."""
    rng = np.random.default_rng(1)
    with hl.Simulation({"world": FLAT, "agents": [{"name": "Ada", "mind": "resident"}]}) as sim:
        loop = sim._loop
        mind = loop.agents["Ada"].mind
        meanings = rng.standard_normal((MEMORIES, WIDTH), np.float32) / np.float32(WIDTH**0.5)
        for n, meaning in enumerate(meanings):
            mind.own.stream.add(
                hl.Recollection(-n, "seen", f"I saw sheep {n}.", rng.random()), meaning
            )
        loop.load_models()

        def timed(work) -> float:
            started = time.perf_counter()
            loop.switchboard.together(0, {"Ada": work})
            return time.perf_counter() - started

        replies_s = [
            timed(lambda t=t: lines.reply(mind.own, "Ben", [["Ben", t]], 0, rng)) for t in SAID * 3
        ]
        searches_s = [timed(lambda m=m: mind.own.stream.retrieve(m, 0, 4)) for m in meanings[:21]]
    search_s, reply_s = float(np.median(searches_s)), float(np.median(replies_s))
    return {
        "search_ms": round(1000 * search_s, 1),
        "reply_s": round(reply_s, 2),
        "share": round(search_s / reply_s, 4),
    }


def _crowd_s(mind: str, count: int) -> float:
    crowd = {"count": count, "around": [0, 0], "within_m": math.sqrt(count * ROOM_M2 / math.pi)}
    with hl.Simulation({"world": FLAT, "population": crowd | {"each": {"mind": mind}}}) as sim:
        sim.observe_all()  # figures and land are made once
        sim.run(1)
        started = time.perf_counter()
        sim.run(CROWD_S)
        return time.perf_counter() - started


def crowds(mind: str) -> dict:
    few_s, many_s = np.min([[_crowd_s(mind, n) for n in (20, 200)] for _ in range(ROUNDS)], axis=0)
    return {"20": round(few_s, 2), "200": round(many_s, 2), "ratio": round(many_s / few_s, 1)}


def night() -> dict:
    agents = [{"name": f"a{n}", "mind": "external"} for n in range(8)]
    with hl.Simulation({"world": FLAT, "agents": agents}) as sim:
        sim.step({"a0": hl.Wait(0.1)})
        started = time.perf_counter()
        sim.step({agent["name"]: hl.Wait(10 * 3600) for agent in agents})
        return {"ten_hours_s": round(time.perf_counter() - started, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER / "society_cost.json")
    results = Results(parser.parse_args().out)
    summary = {mind: results.case(mind, crowds, mind) for mind in ("random", "frontier")}
    summary |= {
        "night": results.case("night", night),
        "retrieval": results.case("retrieval", retrieval),
    }
    results.finish(summary, DEFAULT_TALKER)


if __name__ == "__main__":
    main()
