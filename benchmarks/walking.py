"""How fast new land comes: the first frame, and the frontier mind's walks of 1 km and 10 km.

Each case runs in a process of its own.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import FOLDER, Results

import hinterland as hl
import hinterland.models.terrain.outpaint  # the clock starts after torch and diffusers are imported
from hinterland.world.biomes import BIOMES
from hinterland.world.chunks import STAGE

MOST_S_PER_M = 4  # of simulated time, after which a walker counts as stuck


def walk(biome: str, seed: int, metres: float) -> dict:
    scene = {"seed": seed, "world": {"biome": biome}, "agents": [{"name": "a", "mind": "frontier"}]}
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, hl.Simulation(scene, out=folder) as sim:
        sim.observe("a")
        first_frame = time.perf_counter()
        loop, walked_m, farthest_m = sim._loop, 0.0, 0.0
        while walked_m < metres and sim.time_s < MOST_S_PER_M * metres:
            before = loop.bodies.poses["a"]
            loop.advance()
            after = loop.bodies.poses["a"]
            walked_m += before.distance_to(after.x, after.y)
            farthest_m = max(farthest_m, after.distance_to(0, 0))
        wall_s = time.perf_counter() - first_frame
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {
            "first_frame_s": round(first_frame - started, 2),
            "walked_m": round(walked_m),
            "farthest_m": round(farthest_m),
            "new_chunks": sum(tick > 0 for tick in loop.run.land_ticks(STAGE).values()),
            "times_real_time": round(sim.time_s / wall_s, 1),
            "ms_per_m": round(1000 * wall_s / walked_m, 1),
            "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--one", nargs=2, metavar=("BIOME", "METRES"), help="print just this case")
    parser.add_argument("--out", type=Path, default=FOLDER / "walking.json")
    args = parser.parse_args()
    if args.one:
        print(json.dumps(walk(args.one[0], args.seed, float(args.one[1]))))
        return

    def apart(biome: str, metres: int) -> dict:
        words = [sys.executable, __file__, f"--seed={args.seed}", "--one", biome, str(metres)]
        return json.loads(subprocess.check_output(words))

    results = Results(args.out)
    short = {biome: results.case(f"{biome} 1 km", apart, biome, 1000) for biome in BIOMES}
    long = results.case("mixed 10 km", apart, "mixed", 10_000)
    summary = {
        "seed": args.seed,
        "most_first_frame_s": max(case["first_frame_s"] for case in short.values()),
        "least_times_real_time": min(case["times_real_time"] for case in short.values()),
        "long_over_short": {
            k: round(long[k] / short["mixed"][k], 3) for k in ("ms_per_m", "peak_mb")
        },
    }
    results.finish(summary, model=None)


if __name__ == "__main__":
    main()
