"""How far the news of Ada's candidacy spreads in `village`, with and without hearing and tools.

Someone is reached by words that name the mayoralty and either name Ada or are hers, if their chain
of `cause_id` leads back to her first memory. Afterwards each is asked who is standing.
"""

import argparse
from pathlib import Path

from results import FOLDER, Results
from ruamel.yaml import YAML

from hinterland.agents.controller import ticks_in
from hinterland.models.interface import DEFAULT_TALKER
from hinterland.runs.interview import as_of, interview
from hinterland.runs.loop import Loop
from hinterland.runs.record import create_run
from hinterland.runs.spending import Spending
from hinterland.scenes.loading import BUILT_IN, load_scene
from hinterland.store.runfile import Event, RunFile

SOURCE, WORD, QUESTION = "Ada", "mayor", "Who is standing for mayor?"
CONDITIONS = {"as it is": {}, "cut off": {"hearing": {"range_m": 0}, "tools": []}}


def play(folder: Path, changes: dict, seed: int, seconds: float) -> None:
    loaded = load_scene(YAML(typ="safe").load(BUILT_IN["village"]) | changes, seed)
    run = RunFile.reopen(folder) if folder.exists() else create_run(loaded, folder)
    with run, Loop(run) as loop:
        while loop.tick < ticks_in(seconds):
            loop.advance(ticks_in(seconds))


def trace(events: dict[int, Event]) -> tuple[dict[str, dict], list[str]]:
    """How each first came by the news, and who had such words only from some other root."""
    reached, untraced = {}, set()
    for event in events.values():
        if (
            event.kind not in ("hear", "tell")
            or WORD not in event.text.lower()
            or event.agent == SOURCE
        ):
            continue
        chain = [event]
        while chain[-1].cause_id:
            chain.append(events[chain[-1].cause_id])
        if SOURCE not in event.text and chain[min(1, len(chain) - 1)].agent != SOURCE:
            continue
        if (chain[-1].agent, chain[-1].data.get("as")) == (SOURCE, "known"):
            links = [f"{e.agent} ({e.kind})" for e in reversed(chain) if e.kind in ("say", "tool")]
            reached.setdefault(
                event.agent, {"time_s": event.tick / 10, "words": event.text, "through": links}
            )
        else:
            untraced.add(event.agent)
    return reached, sorted(untraced - reached.keys())


def measure(folder: Path, changes: dict, seed: int, seconds: float) -> dict:
    play(folder, changes, seed, seconds)
    with as_of(folder) as loop:
        reached, untraced = trace({event.id: event for event in loop.run.events()})
        spent, lines = Spending.of(loop.run.journal), len(list(loop.run.events("say")))
        models_s = sum(entry.wall_s for entry in loop.run.journal)
        answers = {n: interview(loop, n, QUESTION).text for n in loop.agents if n != SOURCE}
    claim = {name for name, text in answers.items() if SOURCE in text}
    return {
        "others_reached": len(reached),
        "untraced": untraced,
        "reached_and_name_her": len(claim & reached.keys()),
        "name_her_unreached": len(claim - reached.keys()),
        "lines": lines,
        "calls": spent.calls,
        "unusable": spent.unusable,
        "models_s": round(models_s),
        "reached": reached,
        "answers": answers,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[4, 5, 6], help="tune on 900 and up"
    )
    parser.add_argument("--seconds", type=float, default=360)
    parser.add_argument("--runs", type=Path, default=Path("runs/village"), help="kept to read")
    parser.add_argument("--out", type=Path, default=FOLDER / "village.json")
    args = parser.parse_args()
    results, summary = Results(args.out), {}
    for condition, changes in CONDITIONS.items():
        folders = {seed: args.runs / f"{condition} {seed}".replace(" ", "-") for seed in args.seeds}
        summary[condition] = [
            results.case(folder.name, measure, folder, changes, seed, args.seconds)[
                "others_reached"
            ]
            for seed, folder in folders.items()
        ]
    results.finish(summary, DEFAULT_TALKER)


if __name__ == "__main__":
    main()
