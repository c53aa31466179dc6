"""Random actions in every biome, and a search for bodies that end up where they should not.

The search uses trimesh on the drawn triangles, so it shares nothing with pybullet's answers.
"""

import argparse
from collections import Counter, deque
from pathlib import Path

import numpy as np
import trimesh
from results import FOLDER, Results

import hinterland as hl
from hinterland.geometry import matrix
from hinterland.runs.loop import Loop
from hinterland.world.biomes import BIOMES

AGENTS, PROPS = 10, 12
ROUNDS_PER_VISIT = 100
DISTRICTS = [(a, b) for a in range(-2, 2) for b in range(-2, 2)]
SUNK_M = 0.01
FREE_M = 1.0
FAULTS = ("inside", "under_ground", "cornered", "stuck")


def action(rng: np.random.Generator) -> object:
    draw = rng.random()
    if draw < 0.58:
        return hl.Walk(rng.choice([rng.uniform(-2, 5), rng.normal(0, 0.1)], p=[0.9, 0.1]))
    if draw < 0.94:
        return hl.Turn(rng.uniform(-150, 150))
    return [hl.PickUp(), hl.Drop(), hl.Push(), hl.Give()][rng.integers(4)]


def is_inside(loop: Loop, name: str) -> bool:
    """A triangle enters the body, or the body is within a closed piece of a mesh."""
    pose, build = loop.bodies.poses[name], loop.bodies.builds[name]
    heights_m = np.linspace(build.step_m + build.radius_m, build.height_m - build.radius_m, 7)
    spine = pose.position + heights_m[:, None] * (0, 0, 1)
    for solid in (*loop.world.solids_near(pose, 1, 99, 99), *loop.props.solids_near(pose, 1)):
        corners = solid.mesh.corners * solid.scale @ matrix(solid.orientation).T + solid.position
        near = corners[
            ((corners.min(1) < spine[-1] + 0.5) & (corners.max(1) > spine[0] - 0.5)).all(1)
        ]
        if len(near):
            points = spine.repeat(len(near), axis=0)
            closest = trimesh.triangles.closest_point(np.tile(near, (len(spine), 1, 1)), points)
            if np.linalg.norm(closest - points, axis=1).min() < build.radius_m - SUNK_M:
                return True
        if _winding(corners - spine[0]) > 0.9:
            return True
    return False


def _winding(corners: np.ndarray) -> float:
    """How many times triangles wrap about the origin: 1 within a solid, and 0 in a room."""
    a, b, c = np.moveaxis(corners / np.linalg.norm(corners, axis=2, keepdims=True), 1, 0)
    angles = np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1))
    return float(angles.sum() / (2 * np.pi))


def can_leave(loop: Loop, name: str, legs: int = 3, every_deg: int = 30) -> bool:
    """Whether so many straight legs take it FREE_M away. Others are asked to stand aside."""
    bodies = loop.bodies
    everyone, start = bodies.poses, bodies.poses[name]
    waiting, reached, free = deque([(start, legs)]), set(), False
    while waiting and not free:
        pose, left = waiting.popleft()
        for turn_deg in (180, *range(0, 360, every_deg)):
            bodies.poses = {name: pose}
            bodies.move(name, turn_deg, 1.1 * FREE_M)
            end = bodies.poses[name]
            if free := start.distance_to(end.x, end.y) >= FREE_M:
                break
            if left > 1 and (spot := (round(end.x, 2), round(end.y, 2))) not in reached:
                reached.add(spot)
                waiting.append((end, left - 1))
    bodies.poses = everyone
    return free


def soak(biome: str, seed: int, actions: int) -> dict:
    """Agents are set down together by a site or a bridge, where there is most to run into."""
    rng, names = np.random.default_rng(seed), [f"a{n}" for n in range(AGENTS)]
    scene: dict = {"seed": seed, "world": {"biome": biome}}
    with hl.Simulation(scene) as sim:
        land = sim.world.land
        hubs = [place.site.hub for key in DISTRICTS if (place := land.place(*key))]
        trails = [trail for key in DISTRICTS for trail in land.trails.leaving(*key).values()]
        hubs += [np.array([each.x, each.y]) for trail in trails for each in trail.bridges]
    hubs = rng.choice(hubs, -(-actions // (AGENTS * ROUNDS_PER_VISIT)))
    spots = [hub + rng.normal(0, 4, 2) for hub in np.unique(hubs, axis=0) for _ in range(PROPS)]
    scene["agents"] = [{"name": name, "mind": "external"} for name in names]
    scene["objects"] = [
        {
            "name": f"p{n}",
            "box_m": rng.uniform(0.1, 0.7, 3).tolist(),
            "at": at.tolist(),
            "prop": True,
        }
        for n, at in enumerate(spots)
    ]
    counts: Counter[str] = Counter(dict.fromkeys(FAULTS, 0))
    faults = []
    with hl.Simulation(scene) as sim:
        loop = sim._loop
        for hub in hubs:
            for name in names:
                while True:
                    sim.place(name, hub + rng.normal(0, 8, 2), rng.uniform(0, 360))
                    if not is_inside(loop, name) and can_leave(loop, name):
                        break
            for _ in range(ROUNDS_PER_VISIT):
                given = {name: action(rng) for name in names}
                for name, outcome in sim.step(given).items():
                    pose = loop.bodies.poses[name]
                    found = {
                        "inside": is_inside(loop, name),
                        "under_ground": pose.z < sim.world.heights(pose.x, pose.y) - 1e-6,
                        "cornered": (cornered := not can_leave(loop, name)),
                        "stuck": cornered and not can_leave(loop, name, legs=8, every_deg=10),
                    }
                    counts.update(["actions", f"{type(given[name]).__name__} {outcome}"])
                    counts.update(fault for fault in found if found[fault])
                    faults += [
                        [fault, name, *pose.position.tolist()] for fault in found if found[fault]
                    ]
    return dict(sorted(counts.items())) | {"first_faults": faults[:5]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first biome; the next add one")
    parser.add_argument("--actions", type=int, default=100_000)
    parser.add_argument("--out", type=Path, default=FOLDER / "bodies.json")
    args = parser.parse_args()
    results, total = Results(args.out), Counter()
    for n, biome in enumerate(BIOMES):
        counts = results.case(biome, soak, biome, args.seed + n, args.actions // len(BIOMES))
        total.update({key: count for key, count in counts.items() if key != "first_faults"})
    results.finish(dict(sorted(total.items())), model=None)


if __name__ == "__main__":
    main()
