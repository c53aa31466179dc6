"""Geometry proposes: the few places worth heading for, found from depth and the map alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hinterland.agents.actions import Follow
from hinterland.agents.crops import Picture, framed, portrait, square
from hinterland.perception.camera import View
from hinterland.perception.mapping import BLOCKED, CELL_M, HEAD_ROOM_M, MET, SEEN, TRODDEN, Sighting
from hinterland.perception.routes import CLEARANCE_M, Routes

WAYS = 3
THING_NEWNESS = 0.7  # as much as ground that has been seen but not trodden
LEAST_SALIENCE = 0.1  # of all that is in view
COLOUR_STEP = 48
LEG_M = 6.0  # walked between one look and the next
SHORTEST_WAY_M = 2.0
STAND_OFF_M = 1.9
NEWNESS_M = 9.0  # the side of the square over which newness is averaged


@dataclass(frozen=True)
class Proposal:
    """An open way, or a thing to walk up to."""

    bearing_deg: float
    route: NDArray[np.float64]  # (n, 2)
    crop: Picture  # to be judged by
    setting: Picture  # to be spoken of: nothing is faded out, or the model makes things up
    newness: float  # 0 for ground already trodden, 1 for ground never seen
    thing: NDArray[np.float64] | None = None  # (2,) its middle
    radius_m: float = 0.0
    met: bool = False  # it is a thing, or looks toward one, that the agent has stood beside
    lone: bool = False  # it is a thing with few others in view

    @property
    def arrives(self) -> bool:
        return self.thing is not None and length_m(self.route) < 2 * LEG_M

    def leg(self, face: bool) -> Follow:
        if self.thing is not None and self.arrives:
            return Follow(self.route.tolist(), self.thing.tolist() if face else None)
        return first_leg(self.route)

    def summary(self, goal_odds: float) -> dict[str, Any]:
        return {
            "kind": "way" if self.thing is None else "thing",
            "bearing_deg": round(self.bearing_deg, 1),
            "goal": round(float(goal_odds), 2),
            "newness": round(self.newness, 2),
        }


def _along_m(route: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.cumsum(np.linalg.norm(np.diff(route, axis=0, prepend=route[:1]), axis=1))


def length_m(route: NDArray[np.float64]) -> float:
    return float(_along_m(route)[-1])


def first_leg(route: NDArray[np.float64], leg_m: float = LEG_M) -> Follow:
    return Follow(route[_along_m(route) <= leg_m].tolist())


class Prospect:
    """One look, with the routes that the map then allows."""

    def __init__(self, view: View, sighting: Sighting) -> None:
        self.view = view
        self.patch = sighting.patch
        self.routes = Routes(self.patch)
        self._standing, self._above_m = sighting.standing, sighting.above_m
        x, y = self.patch.axes()
        east, north = x - view.pose.x, y - view.pose.y
        self.away_m = np.sqrt(east**2 + north**2)
        turned_deg = np.degrees(np.arctan2(east, north)) - view.pose.heading_deg
        self.bearing_deg = turned_deg - 360 * np.floor((turned_deg + 180) / 360)
        fresh = np.select([self.patch.has(TRODDEN), self.patch.has(SEEN)], [0.0, 0.7], 1.0)
        self.newness = ndimage.uniform_filter(fresh, int(NEWNESS_M / CELL_M))
        self.detour_m = self.routes.effort_m - self.away_m
        self.open = (self.routes.room_m > 2 * CLEARANCE_M) & (self.detour_m < 2 + self.away_m)

    def proposals(self) -> list[Proposal]:
        """At most WAYS: things not yet met, then the ways that lie farthest from any of them."""
        things = [thing for thing in self.things() if not thing.met]
        ways = [way for way in self.ways() if not way.met]
        bearings = np.array([thing.bearing_deg for thing in things])
        ways.sort(key=lambda way: -np.abs(bearings - way.bearing_deg).min(initial=180))
        return (things + ways)[:WAYS]

    def ways(self) -> list[Proposal]:
        """The best seen ground to make for, in each slice of the view that has any."""
        worth = self.away_m.clip(0, 1.5 * LEG_M) - self.detour_m + 4 * self.newness
        usable = self.open & self.patch.has(SEEN)
        usable &= (self.away_m > SHORTEST_WAY_M) & (self.away_m < 2 * LEG_M)
        slice_deg = self.view.fov_deg / WAYS
        met = self.patch.has(MET) & self.patch.has(BLOCKED)
        ways = []
        for middle_deg in (np.arange(WAYS) - (WAYS - 1) / 2) * slice_deg:
            off = np.abs(self.bearing_deg - middle_deg) / slice_deg
            if (allowed := usable & (off < 0.5)).any():
                cell = int(np.where(allowed, worth - 2 * off, -np.inf).argmax())
                eye_m = self.view.pose.z + self.view.camera.eye_height_m
                horizon = [*self.view.pose.ahead(10, middle_deg), eye_m]
                (centre,) = self.view.project(np.array([horizon]))
                crop = square(self.view.rgb, centre, 1.1 * self.view.rgb.shape[1] / WAYS)
                ways.append(
                    Proposal(
                        float(self.bearing_deg.flat[cell]),
                        self.routes.to(cell),
                        crop,
                        crop,
                        float(self.newness.flat[cell]),
                        met=bool((met & (off < 0.75)).any()),
                    )
                )
        return ways

    def things(self) -> list[Proposal]:
        """The few things in view that stand out most, each framed whole.

        A thing stands out by holding colours that little else in view has: one hut among a
        hundred trees. Far pixels count for more, since a far thing has fewer.
        """
        blocked = self.patch.has(BLOCKED)
        labels, _ = ndimage.label(ndimage.binary_dilation(blocked, np.ones((5, 5))))
        cells = self.patch.index(self._standing[:, :2])
        owner = labels[cells]
        low = blocked[cells] & (self._above_m < HEAD_ROOM_M)
        columns, rows = np.rint(self.view.project(self._standing)).astype(int).T
        colours = (self.view.rgb[rows, columns] // COLOUR_STEP) @ np.array([1, 8, 64])
        weights = self.away_m[cells] / (np.bincount(colours)[colours] + 3)
        salience = np.bincount(owner[low], weights[low])
        found = [n for n in np.argsort(-salience, kind="stable") if (owner[low] == n).sum() >= 6]
        if crowd := len(found) > WAYS:  # keep a place for a way through it
            found = [n for n in found[: WAYS - 1] if salience[n] > LEAST_SALIENCE * salience.sum()]
        things = (
            self._thing(self._standing[(owner == n) & low], self._standing[owner == n])
            for n in found
        )
        return [replace(thing, lone=not crowd) for thing in things if thing]

    def _thing(self, body: NDArray[np.float64], whole: NDArray[np.float64]) -> Proposal | None:
        footprint = np.zeros_like(self.open)
        footprint[self.patch.index(body[:, :2])] = True
        gap_m = ndimage.distance_transform_edt(~footprint) * CELL_M
        beside = self.open & (gap_m < STAND_OFF_M)
        if not beside.any():
            return None
        middle = (body[:, :2].min(0) + body[:, :2].max(0)) / 2
        to_middle_m = np.linalg.norm(self.routes.centres - middle, axis=2)
        cell = int(np.where(beside, self.routes.effort_m + to_middle_m / 2, np.inf).argmin())
        return Proposal(
            self.view.pose.bearing_to(*middle),
            self.routes.to(cell),
            portrait(self.view, whole),
            framed(self.view, whole),
            THING_NEWNESS,
            thing=middle,
            radius_m=float(to_middle_m[footprint].max()),
            met=bool(self.patch.has(MET)[footprint].mean() > 0.3),
        )
