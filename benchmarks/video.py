"""The time and memory that `hinterland video` takes over a minute of 720p, with shadows."""

import argparse
import json
import tempfile
from pathlib import Path

from results import FOLDER, Results, timed

SECONDS = 60
CASES = {
    "forest": ("forest", {}, []),
    "meadow": ("meadow", {}, []),
    "alpine, over the shoulder, with a minimap": ("alpine", {}, ["--view=shoulder", "--minimap"]),
    "forest, from dusk into night": ("forest", {"time": 17, "day_length_s": 480}, []),
}


def walk(run: Path, seed: int, biome: str, sky: dict, seconds: float) -> None:
    """In another process, since a child's peak memory is never less than its parent's."""
    agents = [{"name": "walker", "mind": "frontier"}]
    scene = {"seed": seed, "world": {"biome": biome}, "sky": sky, "agents": agents}
    (file := run.with_name("scene.yaml")).write_text(json.dumps(scene))
    timed("run", file, "--out", run, "--seconds", seconds, "--no-video")


def minute(seed: int, biome: str, sky: dict, options: list[str]) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        walk(run := Path(folder, "run"), seed, biome, sky, SECONDS)
        return {"wall_s": round(timed("video", run, "--size=1280x720", *options)[0], 1)}


def lengths(seed: int) -> dict:
    """Small and without shadows, so that ten minutes of it are soon made."""
    with tempfile.TemporaryDirectory() as folder:
        walk(run := Path(folder, "run"), seed, "meadow", {}, 10 * SECONDS)
        options = "--size=480x270", "--quality=draft", "--minimap"
        peaks = {n: timed("video", run, *options, f"--end={n * SECONDS}")[1] for n in (1, 5, 10)}
    return {f"peak_gb in {n} min": round(gb, 3) for n, gb in peaks.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=FOLDER / "video.json")
    args = parser.parse_args()
    results = Results(args.out)
    cases = [results.case(name, minute, args.seed, *case) for name, case in CASES.items()]
    results.case("memory by length", lengths, args.seed)
    results.finish({"seed": args.seed, "most_s": max(c["wall_s"] for c in cases)}, model=None)


if __name__ == "__main__":
    main()
