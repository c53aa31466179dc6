"""The minimap, and the directions that a mind considered."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.special import expit

from hinterland.agents.controller import TICKS_PER_S
from hinterland.geometry import Pose
from hinterland.runs.mapmaking import INK, PAPER, ROUTE_COLOURS, Sheet, draw_land
from hinterland.runs.tracks import Track
from hinterland.runs.video.captions import plate, stamp
from hinterland.store.runfile import Event
from hinterland.world.grid import CHUNK_M
from hinterland.world.terrain import Terrain
from hinterland.world.world import World

MAP_M = 80.0
TAIL_TICKS = 120 * TICKS_PER_S
ARROW_M = np.linspace(2.0, 9.0, 15)
CHOSEN, PASSED = (255, 206, 64, 230), (255, 255, 255, 150)

Projection = Callable[[NDArray[np.float64]], NDArray[np.float64]]


class Minimap:
    """North is up, and the agent is in the middle."""

    def __init__(self, world: World, tracks: Mapping[str, Track], agent: str, side_px: int) -> None:
        self._world, self._tracks, self._agent, self._side_px = world, tracks, agent, side_px
        self._sheet: Sheet | None = None
        self._mask = Image.new("L", (side_px, side_px))
        ImageDraw.Draw(self._mask).rounded_rectangle((0, 0, side_px, side_px), side_px // 12, 235)

    def draw(self, picture: Image.Image, poses: Mapping[str, Pose], time_s: float) -> None:
        pose, side = poses[self._agent], self._side_px
        land = self._land(int(pose.x // CHUNK_M), int(pose.y // CHUNK_M))
        left, top = np.rint(land.px(pose.position) - side / 2).astype(int).tolist()
        piece = land.image.crop((left, top, left + side, top + side))
        sheet, unit = Sheet(piece, pose.position[:2], land.px_per_m), side / 60
        tick = round(time_s * TICKS_PER_S)
        for n, (name, other) in enumerate(poses.items()):
            colour = ROUTE_COLOURS[n % len(ROUTE_COLOURS)]
            tail = self._tracks[name].since_placed(tick)[-TAIL_TICKS:]
            sheet.pen.line(sheet.px(tail).ravel().tolist(), colour, max(round(unit * 0.7), 1))
            dart = [
                other.ahead(m * unit / land.px_per_m, deg)
                for m, deg in ((4, 0), (3, 140), (1, 180), (3, 220))
            ]
            sheet.pen.polygon(
                sheet.px(dart).ravel().tolist(), colour, INK if name == self._agent else PAPER
            )
        margin = side // 12
        picture.paste(piece, (picture.width - side - margin, margin), self._mask)

    def _land(self, i: int, j: int) -> Sheet:
        middle, px_per_m = (np.array([i, j]) + 0.5) * CHUNK_M, self._side_px / MAP_M
        if self._sheet is None or (self._sheet.middle_m != middle).any():
            paper = Image.new("RGB", (math.ceil(3 * CHUNK_M * px_per_m),) * 2, PAPER)
            self._sheet = Sheet(paper, middle, px_per_m)
            chunks = list(product(range(i - 1, i + 2), range(j - 1, j + 2)))
            draw_land(self._sheet, self._world, chunks, named=False)
        return self._sheet


class Choices:
    """Arrows on the ground from where a decision was made, until the next one."""

    def __init__(self, terrain: Terrain, track: Track, actions: Iterable[Event]) -> None:
        self._terrain, self._track, self._actions = terrain, track, iter(actions)
        self._next = next(self._actions, None)
        self._arrows: list[tuple[NDArray[np.float64], str, bool]] = []

    def draw(self, picture: Image.Image, project: Projection, time_s: float) -> None:
        latest = None
        while self._next and self._next.tick <= time_s * TICKS_PER_S:
            latest, self._next = self._next, next(self._actions, None)
        if latest:
            self._lay(latest)
        pen, size_px = ImageDraw.Draw(picture, "RGBA"), max(picture.height // 30, 10)
        taken: list[tuple[float, float]] = []
        for outline, text, chosen in self._arrows:
            pixels = project(outline)
            tip, pixels = pixels[len(pixels) // 2], pixels[np.isfinite(pixels[:, 0])]
            # In a 360 degree picture, one that lies across the join is left out.
            if (
                np.isfinite(tip).all()
                and len(pixels) > 2
                and np.ptp(pixels[:, 0]) < 0.9 * picture.width
            ):
                pen.polygon(pixels.ravel().tolist(), CHOSEN if chosen else PASSED)
                label = plate(text, size_px, INK, CHOSEN) if chosen else plate(text, size_px)
                x, y = tip[0], tip[1] - size_px / 2
                for other_x, other_y in sorted(taken, key=lambda spot: -spot[1]):
                    if abs(x - other_x) < label.width and abs(y - other_y) < label.height:
                        y = other_y - label.height
                taken.append((x, y))
                stamp(picture, label, x, y)

    def _lay(self, action: Event) -> None:
        pose, self._arrows = Pose(*self._track.poses[action.tick]), []
        along = [*ARROW_M[:-2], ARROW_M[-3], ARROW_M[-1]]
        wide = [0.07] * (len(ARROW_M) - 2) + [0.32, 0.0]
        for n, each in enumerate(action.data.get("proposals", ())):
            way = pose.turned(each["bearing_deg"])
            spine = [Pose(*way.ahead(m), 0, way.heading_deg) for m in along]
            left, right = (
                [p.ahead(w, deg) for p, w in zip(spine, wide, strict=True)] for deg in (-90, 90)
            )
            xy = np.array(left + right[-2::-1])
            z = self._terrain.heights(*xy.T) + self._terrain.depths(*xy.T)
            goal = [f"goal {expit(each['goal']):.0%}"] if "goal" in each else []
            text = "\n".join(goal + [f"new {each.get('newness', 0):.0%}"] * ("newness" in each))
            self._arrows.append((np.column_stack([xy, z]), text, n == action.data.get("chosen")))
        self._arrows.sort(key=lambda arrow: arrow[2])  # the chosen one goes on top
