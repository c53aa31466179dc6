"""What one decision costs, against the same model's stock `processor` and `generate` call.

The wizard runs in the forest with a stopwatch on `decide`: mapping, proposals, scoring, close looks
and any speech are all counted. The stock call is then given one of the frames that he saw.
"""

import argparse
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import torch
from PIL import Image
from results import FOLDER, Results

from hinterland.agents.mind import Decision, Senses
from hinterland.models.interface import DEFAULT_MODEL
from hinterland.models.loading import load_pretrained
from hinterland.runs.loop import Loop
from hinterland.runs.record import create_run
from hinterland.scenes.loading import load_scene

QUESTION = "Find a building or a campfire. Which way do you walk: left, ahead or right?"
STOCK_TOKENS = 8  # a short answer, which favours the stock call
STOCK_REPEATS = 3


def time_decisions(model: str, seed: int, seconds: float) -> tuple[list[Any], Image.Image]:
    """Those that ask the model, as the others cost next to nothing; and the last frame seen."""
    timed, frames = [], []
    with create_run(load_scene("forest", seed, model=model), None) as run, Loop(run) as loop:
        loop.load_models()
        mind = loop.agents["wizard"].mind
        untimed = mind.decide

        def decide(senses: Senses, rng: np.random.Generator) -> Decision:
            calls, started = run.journal.used, time.perf_counter()
            decision = untimed(senses, rng)
            wall_s = time.perf_counter() - started
            if asked := list(run.journal)[calls:]:
                writing_s = sum(entry.wall_s for entry in asked if entry.kind == "write")
                timed.append({"wall_s": round(wall_s, 3), "writing_s": round(writing_s, 3)})
                frames.append(senses.view.rgb)
            return decision

        mind.decide = decide
        while loop.time_s < seconds:
            loop.advance()
    return timed, Image.fromarray(frames[-1])


@torch.inference_mode()
def time_stock(network: Any, processor: Any, frame: Image.Image, split: bool) -> dict[str, Any]:
    content = [{"type": "image"}, {"type": "text", "text": QUESTION}]
    chat = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    started = time.perf_counter()
    inputs = processor(text=chat, images=[frame], do_image_splitting=split, return_tensors="pt")
    inputs = inputs.to(network.device, network.dtype)
    tokens = network.generate(**inputs, max_new_tokens=STOCK_TOKENS, do_sample=False).cpu()
    return {
        "wall_s": round(time.perf_counter() - started, 3),
        "tiles": inputs["pixel_values"].shape[1],
        "new_tokens": tokens.shape[1] - inputs["input_ids"].shape[1],
    }


def measure(model: str, seed: int, seconds: float) -> dict[str, Any]:
    decisions, frame = time_decisions(model, seed, seconds)
    stock = load_pretrained(model)
    time_stock(*stock, frame, split=False)  # warms it up
    return {"decisions": decisions} | {
        name: [time_stock(*stock, frame, split) for _ in range(STOCK_REPEATS)]
        for name, split in {"splitting_on": True, "splitting_off": False}.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--out", type=Path, default=FOLDER / "decision_cost.json")
    args = parser.parse_args()
    results = Results(args.out)
    times = results.case("one run", measure, args.model, args.seed, args.seconds)
    ours = {
        "decision": mean(each["wall_s"] for each in times["decisions"]),
        "without_words": mean(each["wall_s"] - each["writing_s"] for each in times["decisions"]),
    }
    stock = {
        name: median(each["wall_s"] for each in times[name])
        for name in ("splitting_on", "splitting_off")
    }
    results.finish(
        {
            "model": args.model,
            "seconds": {name: round(wall_s, 2) for name, wall_s in (ours | stock).items()},
            "ratios": {f"{a} / {b}": round(ours[a] / stock[b], 3) for a in ours for b in stock},
        }
    )


if __name__ == "__main__":
    main()
