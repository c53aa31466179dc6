"""How like real country the land is: generated, beside held-out real land and noise.

python benchmarks/land.py ELEVATION_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import relief
from PIL import Image, ImageDraw, ImageFont
from results import FOLDER, Results

import hinterland as hl
from hinterland.models.terrain.elevation import read_elevation
from hinterland.models.terrain.examples import FILE_CELLS, resampled, views
from hinterland.models.terrain.levels import COARSE, COARSE_FACTOR, FINE, WINDOW, Level, enlarge
from hinterland.world.grid import CELL_M
from hinterland.world.lattice import Lattice

HELD_OUT = ("california_napa", "montana_missoula", "idaho_big_butte")
TRAINED_ON = (
    *("idaho_mackay", "oregon_mount_hood", "vermont_worcester", "california_santa_ana"),
    *("california_san_diego", "california_santa_lucia", "california_santa_ynez"),
)
HILLY = 0.15  # the least mean slope of a real patch, since the model makes no plains
SIDE, FIRST = 256, -136  # fine cells; eleven windows cover them
COARSE_SIDE, COARSE_FIRST = 80, -40
WINDOWS = 48  # of each kind, in the search for copies


def generate(seed: int, terrain: object) -> dict[str, np.ndarray]:
    """In fine cells: the coarse level, the fine level on it with nothing else, and the world."""
    with hl.Simulation({"seed": seed, "world": {"biome": "alpine", "terrain": terrain}}) as sim:
        world, coarse = sim.world, sim.world.layout.coarse

        def brief(i: int, j: int) -> tuple[np.ndarray, np.ndarray]:
            nodes = coarse.cells(i // COARSE_FACTOR - 1, j // COARSE_FACTOR - 1, 7)
            return enlarge(nodes, COARSE_FACTOR)[:WINDOW, :WINDOW], np.full((WINDOW,) * 2, np.nan)

        world.prepare(0, 0)
        with hl.Simulation({"world": {"terrain": "flat"}}) as empty:
            raw = Lattice(FINE, world._sampler, seed, empty._loop.run, brief=brief)
            raw.prepare(FIRST, FIRST, SIDE)
            made = {"raw": raw.cells(FIRST, FIRST, SIDE)}
        world.land.fine.prepare(FIRST, FIRST, SIDE)
        xy = np.mgrid[FIRST : FIRST + SIDE, FIRST : FIRST + SIDE] * CELL_M
        made |= {"alpine": world.heights(*xy), "water": world.depths(*xy)}
        made["coarse"] = coarse.cells(COARSE_FIRST, COARSE_FIRST, COARSE_SIDE)
    return {name: grid / CELL_M for name, grid in made.items()}


def hilly(patches: list[np.ndarray]) -> list[np.ndarray]:
    return [patch for patch in patches if relief.slope(patch).mean() >= HILLY]


def copies(level: Level, made: list[np.ndarray], held: list, trained: list) -> dict:
    rng = np.random.default_rng(0)
    sources = [relief.detail(view) for view in views(trained, level, rng)]
    least_slope = HILLY * (COARSE_FACTOR**0.8 if level is COARSE else 1)  # smoothing flattens it
    real = []
    for view in views(held, level, rng):
        detail = relief.detail(view)
        tiles = relief.tiles(np.where(np.isnan(detail), np.nan, view), WINDOW)
        pairs = zip(tiles, relief.tiles(detail, WINDOW), strict=True)
        real += [each for tile, each in pairs if relief.slope(tile).mean() >= least_slope]
    ours = [tile for grid in made for tile in relief.tiles(relief.detail(grid), WINDOW)]
    chosen = [rng.permutation(each)[:WINDOWS] for each in (ours, real)]
    planted = next(tile for source in sources for tile in relief.tiles(source, WINDOW))
    found = relief.nearest_distances([*chosen[0], *chosen[1], planted[::-1]], sources)
    groups = {"generated": found[: len(chosen[0])], "held_out": found[len(chosen[0]) : -1]}
    return {"planted_copy": round(found[-1], 3)} | {
        name: {"windows": len(each), "mean": round(each.mean(), 3), "least": round(each.min(), 3)}
        | {"standard_error": round(each.std() / len(each) ** 0.5, 3)}
        for name, each in groups.items()
    }


def draw(panels: list[tuple[str, np.ndarray, np.ndarray | None]], path: Path) -> None:
    side = 1.5 * SIDE
    sheet = Image.new("RGB", (int(len(panels) * (side + 6)), int(side + 30)), "white")
    for index, (title, grid, water) in enumerate(panels):
        east, north = np.gradient(grid)
        light = 0.68 + 0.32 * np.tanh(2 * (east - north))[..., None]
        height = ((grid - grid.min()) / np.ptp(grid))[..., None]
        colours = ((140, 180, 128) + height * (115, 62, 96)) * light
        if water is not None:
            colours[water > 0] = (70, 130, 205)
        picture = Image.fromarray(np.rot90(colours).astype(np.uint8))
        left = int(index * (side + 6))
        sheet.paste(picture.resize((int(side),) * 2, Image.Resampling.BICUBIC), (left, 30))
        ImageDraw.Draw(sheet).text((left + 2, 5), title, "black", ImageFont.load_default(17))
    sheet.save(path, quality=85)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds each region as NAME.npz")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6])
    parser.add_argument("--model", help="terrain weights other than the shipped ones")
    parser.add_argument("--no-copies", action="store_true", help="skip the search for copies")
    parser.add_argument("--work", type=Path, default=Path("runs/land"), help="resumes from here")
    parser.add_argument("--out", type=Path, default=FOLDER / "land.json")
    parser.add_argument("--picture", type=Path, default=Path("docs/land.webp"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for seed in args.seeds:
        if not (path := args.work / f"{seed}.npz").exists():
            np.savez(path, **generate(seed, {"model": args.model}))
    worlds = [dict(np.load(args.work / f"{seed}.npz")) for seed in args.seeds]
    made = {name: [world[name] for world in worlds] for name in worlds[0]}

    held, trained = (
        [read_elevation(args.folder / f"{name}.npz") for name in names]
        for names in (HELD_OUT, TRAINED_ON)
    )
    grids = [resampled(each)[1:-1, 1:-1] / (each.cell_m * FILE_CELLS) for each in held]
    real = hilly([patch for grid in grids for patch in relief.tiles(grid)])
    rng = np.random.default_rng(0)
    figures = {"seeds": args.seeds, "real": relief.describe(real)}
    figures["noise"] = relief.describe([relief.noise_like(patch, rng) for patch in real])
    for name in ("raw", "alpine"):
        figures[name] = relief.describe([p for grid in made[name] for p in relief.tiles(grid)])
        figures[name]["seams"] = relief.seam_ratio(made[name], FIRST)
    figures["coarse_seams"] = relief.seam_ratio(made["coarse"], COARSE_FIRST)
    figures["wet_share"] = round(float(np.mean(np.array(made["water"]) > 0)), 4)
    if not args.no_copies:
        figures["copies_fine"] = copies(FINE, made["raw"], held, trained)
        figures["copies_coarse"] = copies(COARSE, made["coarse"], held, trained)
    Results(args.out).finish(figures, model=None)

    napa = grids[0][:SIDE, :SIDE]
    panels = [("Real, held out (Napa)", napa, None)]
    panels += [("Noise of the same spectrum", relief.noise_like(napa, rng), None)]
    panels += [("The model's raw output", made["raw"][0], None)]
    draw([*panels, ("The alpine world", made["alpine"][0], made["water"][0])], args.picture)


if __name__ == "__main__":
    main()
