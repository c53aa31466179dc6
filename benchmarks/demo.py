"""The demo as a user runs it, over several seeds: its time and memory, and what the wizard did."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from results import FOLDER, Results, timed

from hinterland.agents.controller import TICKS_PER_S
from hinterland.runs.tracks import read_tracks
from hinterland.store.runfile import RunFile
from hinterland.world.chunks import STAGE

CONFINED_M = 2.0
STUCK_S = 10.0


def longest_confined_s(xy: NDArray[np.float64]) -> float:
    """The longest that a track takes to get CONFINED_M from where it was. Pacing counts too."""
    longest = 0
    for tick, here in enumerate(xy):
        left = np.linalg.norm(xy[tick:] - here, axis=1) > CONFINED_M
        longest = max(longest, int(left.argmax()) if left.any() else len(left))
    return longest / TICKS_PER_S


def measure(seed: int, runs: Path) -> dict[str, Any]:
    folder = Path(tempfile.mkdtemp(prefix=f"seed-{seed}-", dir=runs))
    wall_s, peak_gb = timed("run", "forest", "--seed", seed, "--out", folder)
    verify_s, _ = timed("replay", folder, "--verify")
    with RunFile.snapshot(folder) as run:
        track, events = read_tracks(run)["wizard"], list(run.events())
        return {
            "wall_s": round(wall_s, 1),
            "peak_gb": round(peak_gb, 2),
            "verify_s": round(verify_s, 1),
            "walked_m": round(track.walked_m, 1),
            "new_chunks": sum(tick > 0 for tick in run.land_ticks(STAGE).values()),
            "longest_confined_s": longest_confined_s(track.poses[:, :2]),
            "blocked": sum((e.kind, e.text) == ("outcome", "blocked") for e in events),
            "invalid_answers": sum(event.kind == "invalid" for event in events),
            "said": [event.text for event in events if event.kind == "say"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--runs", type=Path, default=Path("runs/benchmark"), help="kept to look at")
    parser.add_argument("--out", type=Path, default=FOLDER / "demo.json")
    args = parser.parse_args()
    args.runs.mkdir(parents=True, exist_ok=True)
    results = Results(args.out)
    runs = [results.case(f"seed {seed}", measure, seed, args.runs) for seed in args.seeds]
    results.finish(
        {
            "most_wall_s": max(run["wall_s"] for run in runs),
            "most_peak_gb": max(run["peak_gb"] for run in runs),
            "least_walked_m": min(run["walked_m"] for run in runs),
            "fewest_lines": min(len(run["said"]) for run in runs),
            "fewest_new_chunks": min(run["new_chunks"] for run in runs),
            "seeds_stuck": sum(run["longest_confined_s"] >= STUCK_S for run in runs),
        }
    )


if __name__ == "__main__":
    main()
