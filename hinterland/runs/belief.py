"""The world as one agent knows it: as a map beside the true one, and as a mesh."""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageColor
from scipy import ndimage
from scipy.special import expit

from hinterland.errors import InputError
from hinterland.geometry import Pose
from hinterland.perception.memory.fusion import fused
from hinterland.perception.memory.memory import HOME, Memory
from hinterland.perception.noise import Noise
from hinterland.perception.patches import CELL_M, SEEN, WET, Patch
from hinterland.runs.gltf import Z_UP_TO_Y_UP, linear
from hinterland.runs.mapmaking import (
    INK,
    OVERSAMPLE,
    PAPER,
    ROUTE_COLOURS,
    SHALLOWS,
    Sheet,
    draw_key,
    true_map,
)
from hinterland.runs.outputs import replacing
from hinterland.runs.record import last_memories
from hinterland.store.runfile import RunFile

MARGIN_M = 35.0
GROUND, FRONTIER, OBSTACLE, GOLD = (196, 210, 170), (240, 150, 40), (60, 56, 48), (255, 200, 0)
MOST_NUMBERED = 60
LEGEND = "Dark: obstacles. Orange: frontiers. Numbered: places. Gold: the odds of the goal."


def _recalled(run: RunFile, agent: str) -> tuple[Memory, Pose]:
    """With the true pose of its map's zero."""
    if agent not in (kept := last_memories(run)):
        there = ", ".join(kept) or "no one"
        raise InputError(f"This run has no memories of {agent!r}. It has those of: {there}.")
    memory = Memory(Noise())
    memory.restore(kept[agent]["memory"])
    return memory, Pose(*kept[agent]["home"])


def write_belief_mesh(run: RunFile, agent: str, path: Path) -> None:
    """In the world's coordinates, as far as the agent is right about them."""
    with replacing(path, ".glb") as partial:
        memory, home = _recalled(run, agent)
        mesh = fused(memory.graph, HOME)
        if not len(mesh.faces):
            raise InputError(f"{agent} has seen no surface from near enough to make a mesh of it.")
        mesh.vertices = home.outward(np.asarray(mesh.vertices)) @ Z_UP_TO_Y_UP[:3, :3].T
        mesh.visual.vertex_colors = linear(mesh.visual.vertex_colors)
        partial.write_bytes(
            trimesh.exchange.gltf.export_glb(trimesh.Scene(mesh), include_normals=True)
        )


def write_belief_map(run: RunFile, agent: str, path: Path) -> None:
    """The two share a scale and the position of home. What it cannot place is left out."""
    memory, home = _recalled(run, agent)
    graph = memory.graph
    numbers = np.flatnonzero(graph.rows["part"] == HOME)
    places = home.outward(graph.rows["pose"][:, :2])
    truth = true_map(run, places[numbers], MARGIN_M)
    sheet = Sheet(Image.new("RGB", truth.image.size, PAPER), truth.middle_m, truth.px_per_m)

    half_m = sheet.image.width / sheet.px_per_m / 2
    whole = Patch.about(
        Pose(sheet.middle_m[0], sheet.middle_m[1], home.z), half_m, max(CELL_M, half_m / 600)
    )
    for number in numbers[np.argsort(graph.rows["last_m"][numbers], kind="stable")].tolist():
        whole.paste(graph[number].patch.placed(home.then(graph.pose(number))))
    picture = Image.fromarray(_coloured(whole).transpose(1, 0, 2)[::-1])
    sheet.image.paste(picture.resize(sheet.image.size, Image.Resampling.BILINEAR))

    pen, colour = sheet.pen, ROUTE_COLOURS[0]
    for scores in map(memory.scores, memory.goals):
        for xy, odds in zip(scores.positions(HOME), scores.rows["odds"], strict=True):
            if np.isfinite(xy).all():
                pen.circle(
                    sheet.px(home.outward(xy)).tolist(), 4 + 26 * expit(odds), (*GOLD, 190), INK
                )
    for a, b in graph.edges["ends"][np.isin(graph.edges["ends"][:, 0], numbers)].tolist():
        pen.line(
            sheet.px(home.outward(graph.route(a, b))).ravel().tolist(), colour, 6, joint="curve"
        )
    for number in numbers.tolist():
        pen.circle((spot := sheet.px(places[number])).tolist(), 9, PAPER, colour, 4)
        if number % (len(numbers) // MOST_NUMBERED + 1) == 0:
            sheet.write(spot + np.array([0, 12]), str(number or "home"))
    draw_key(sheet, LEGEND)
    both = Image.new("RGB", (2 * sheet.image.width + 16, sheet.image.height), INK)
    for n, (each, title) in enumerate([(sheet, f"What {agent} believes"), (truth, "The truth")]):
        each.write((each.image.width / 2, 40), title)
        both.paste(each.image, (n * (each.image.width + 16), 0))
    with replacing(path, ".png") as partial:
        both.reduce(OVERSAMPLE).save(partial)


def _coloured(patch: Patch) -> np.ndarray:
    heights_m = patch.heights_m
    nearest = ndimage.distance_transform_edt(
        np.isnan(heights_m), return_distances=False, return_indices=True
    )
    smooth_m = ndimage.gaussian_filter(np.nan_to_num(heights_m[tuple(nearest)]), 0.7 / patch.cell_m)
    east, north = np.gradient(smooth_m, patch.cell_m)
    colours = np.multiply.outer(1 + 0.2 * np.tanh(2.2 * (east - north)), GROUND)
    colours[~patch.has(SEEN)] = ImageColor.getrgb(PAPER)
    for mask, colour in [
        (patch.has(WET), SHALLOWS),
        (patch.frontiers, FRONTIER),
        (patch.obstacles, OBSTACLE),
    ]:
        colours[mask] = colour
    return colours.clip(0, 255).astype(np.uint8)
