"""Precision and recall of place recognition, from the runs that `hinterland eval home` leaves.

A recognition is right if it puts the agent within 2 m and 10 degrees of where it truly is, as
seen from the place that it names.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from results import FOLDER, Results
from scipy.spatial import KDTree

from hinterland.geometry import Pose, wrap_deg
from hinterland.keyed import keyed_rng
from hinterland.models.backends import EMBEDDER, open_backend
from hinterland.models.calls import Embed
from hinterland.models.interface import Prompt
from hinterland.perception.camera import View
from hinterland.perception.frames import Layers
from hinterland.perception.memory.memory import PLACE_M, Memory
from hinterland.runs.loop import Loop
from hinterland.runs.tasks.hiding import NAME
from hinterland.store.runfile import RunFile

RIGHT_M, RIGHT_DEG = 2.0, 10.0
REVISITS, STRANGE = 6, 3  # for each run
OTHER_DEG = 60.0
STRANGE_M = 40.0, 60.0


def embed(rgb: np.ndarray) -> np.ndarray:
    (answer,) = open_backend(EMBEDDER).answer([call := Embed([Prompt(rgb, "")])])
    return call.read(answer.value)


class Record:
    def __init__(self, run: RunFile) -> None:
        self.poses = [pose for _, _, pose in run.poses()]
        self.turn = next(e.tick for e in run.events("action") if e.data.get("done") == 1)
        self.laid = {e.data["place"]: e.tick for e in run.events("remember")}
        # The true pose of each place's own frame, from the agent's pose within it on laying it.
        self.frames = {
            e.data["place"]: self.poses[e.tick].moved_as(Pose(*e.data["within"]), Pose())
            for e in run.events("remember")
        }

    def is_right(self, place: int, within: Pose, truly: Pose) -> bool:
        claimed = self.frames[place].then(within)
        turned_deg = abs(wrap_deg(claimed.heading_deg - truly.heading_deg))
        return claimed.distance_to(truly.x, truly.y) < RIGHT_M and turned_deg < RIGHT_DEG

    def other_heading(self, place: int, pose: Pose) -> bool:
        first = self.poses[self.laid[place]]
        return abs(wrap_deg(pose.heading_deg - first.heading_deg)) >= OTHER_DEG


def on_the_way_home(run: RunFile) -> Counter:
    """A revisit is a place of the walk out that he looks about from again, with another heading."""
    record, counts, known = Record(run), Counter(), set()
    for event in run.events("recognise"):
        place = event.data["place"]
        right = record.is_right(place, Pose(*event.data["within"]), record.poses[event.tick])
        counts.update(claims=1, right=right)
        known |= {place} if right and event.tick > record.turn else set()
    old = [n for n, tick in record.laid.items() if tick < record.turn - 300]
    tree, revisited = KDTree([record.frames[n].position[:2] for n in old]), set()
    for entry in run.journal:
        pose = record.poses[entry.tick]
        away_m, nearest = tree.query(pose.position[:2])
        if (
            entry.tick > record.turn
            and away_m < PLACE_M
            and record.other_heading(old[nearest], pose)
        ):
            revisited.add(old[nearest])
    counts.update(revisits=len(revisited), recalled=len(revisited & known))
    return counts


def set_down(run: RunFile, seed: int, by_sight: bool = True) -> dict[str, Counter]:
    """With the memory of the walk out, and no odometry: beside its route, and in strange land."""
    record, rng = Record(run), keyed_rng(seed, "revisits")
    state = run.last_checkpoint(until=record.turn)
    count = len(state["agents"][0]["memory"]["graph"][0])
    track = KDTree([pose.position[:2] for pose in record.poses[: state["tick"]]])
    counts = {"one view": Counter(), "a look round": Counter()}
    with Loop(run) as loop:
        for trial in range(REVISITS + STRANGE):
            revisit, place = trial < REVISITS, int(rng.integers(count))
            while True:
                away_m = rng.uniform(*((0, 4) if revisit else STRANGE_M))
                xy = record.frames[place].ahead(away_m, rng.uniform(0, 360))
                pose = Pose(*xy, 0, rng.uniform(0, 360))
                if record.other_heading(place, pose) and (
                    revisit or track.query(xy)[0] > STRANGE_M[0]
                ):
                    break
                place = int(rng.integers(count))
            memory, right = Memory(loop.scene.noise), None
            memory.inherit(state["agents"][0]["memory"])
            if not by_sight:
                memory.graph.likeness = lambda _, graph=memory.graph: rng.random(len(graph))
            for turn_deg in (0, 90, 180, 270):
                loop.bodies.place(NAME, *xy, pose.heading_deg + turn_deg)
                ((shot, frame),) = loop.sight.frames([NAME], loop.moment, Layers.DEPTH)
                view = View(frame.rgb, frame.depth, shot.camera, Pose().turned(turn_deg))
                if right is None and (look := memory.look(view, 0, embed)).recognised is not None:
                    within = memory.graph.pose(look.recognised).seen(look.view.pose)
                    right = record.is_right(look.recognised, within, loop.bodies.poses[NAME])
                if name := {0: "one view", 270: "a look round"}.get(turn_deg):
                    counts[name].update(
                        claims=right is not None, right=bool(right), strange=not revisit
                    )
                    counts[name].update(revisits=revisit, recalled=revisit and bool(right))
    return counts


def measure(folder: Path, probed: bool) -> dict:
    with RunFile.snapshot(folder) as run:
        found = {"on the way home": on_the_way_home(run)}
        if probed:
            found |= set_down(run, int(folder.name))
            blind = set_down(run, int(folder.name), by_sight=False)
            found |= {f"{name}, trying places at random": each for name, each in blind.items()}
    return {name: {key: int(n) for key, n in each.items()} for name, each in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="such as runs/eval/home/frontier")
    parser.add_argument("--probed", type=int, default=12, help="runs in which he is also set down")
    parser.add_argument("--out", type=Path, default=FOLDER / "recognition.json")
    args = parser.parse_args()
    results, totals = Results(args.out), {}
    for n, folder in enumerate(sorted(args.runs.iterdir(), key=lambda path: int(path.name))):
        for name, counts in results.case(folder.name, measure, folder, n < args.probed).items():
            totals.setdefault(name, Counter()).update(counts)
    for each in totals.values():
        each["precision"] = round(each["right"] / max(each["claims"], 1), 3)
        each["recall"] = round(each["recalled"] / each["revisits"], 3)
    results.finish(totals, model=None)


if __name__ == "__main__":
    main()
