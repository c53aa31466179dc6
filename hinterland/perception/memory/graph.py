"""An agent's places, and the walked routes between them.

There is no one grid. Each place keeps the map that was made from it, and any part of the whole is
put together when it is wanted. So closing a loop moves the map with the places, at no cost.
"""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hinterland.geometry import Pose
from hinterland.perception.memory.place import Keyframe, Place
from hinterland.perception.memory.relaxing import relaxed
from hinterland.perception.patches import CELL_M, Patch

PLACE_REACH_M = 36.0  # of a place's own map
UNPACKED = 48

# Places between which the way is unknown, as after being carried off, lie in different parts.
PLACE = np.dtype([("pose", "<f8", 4), ("part", "<i8"), ("last_m", "<f8")])
EDGE = np.dtype([("ends", "<i8", 2), ("step", "<f8", 4), ("doubt", "<f8", 2), ("length_m", "<f8")])


class PlaceGraph:
    def __init__(self) -> None:
        self.rows, self.edges = np.zeros(0, PLACE), np.zeros(0, EDGE)
        self.descriptions: list[str] = []
        self._packed: list[NDArray[np.uint8] | None] = []  # None for one that has changed
        self._unpacked: dict[int, Place] = {}  # the latest used is last
        self._embeddings = np.zeros((0, 0), np.float32)  # with room to grow
        self._owners = np.zeros(0, int)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: int) -> Place:
        if (place := self._unpacked.pop(number, None)) is None:
            place = Place.unpacked(self._pack(number))
        self._unpacked[number] = place
        if len(self._unpacked) > UNPACKED:
            self._pack(oldest := next(iter(self._unpacked)))
            del self._unpacked[oldest]
        return place

    def _pack(self, number: int) -> NDArray[np.uint8]:
        if (packed := self._packed[number]) is None:
            packed = self._packed[number] = self._unpacked[number].packed()
        return packed

    def state(self) -> Any:
        return [self.rows.copy(), self.edges.copy(), list(map(self._pack, range(len(self))))]

    def restore(self, state: Any) -> None:
        self.rows, self.edges, self._packed = state[0].copy(), state[1].copy(), list(state[2])
        self._unpacked, self.descriptions, self._owners = {}, [], np.zeros(0, int)
        for number, packed in enumerate(state[2]):
            packed.flags.writeable = False
            self.descriptions.append(self[number].description)
            for keyframe in self[number].keyframes:
                self._index(number, keyframe)

    def pose(self, number: int) -> Pose:
        return Pose(*self.rows["pose"][number].tolist())

    def change(self, number: int) -> Place:
        """The place, to be added to."""
        place, self._packed[number] = self[number], None
        if place.patch.cells.shape != (whole := Patch.about(Pose(), PLACE_REACH_M)).cells.shape:
            whole.paste(place.patch)
            place.patch = whole
        return place

    def lay(self, body: Pose, part: int, time_s: float) -> int:
        """On the map's grid, so that nothing is blurred until a loop is closed."""
        x, y = (round(metres / CELL_M) * CELL_M for metres in (body.x, body.y))
        self.rows = np.append(self.rows, np.array(((x, y, round(body.z), 0), part, 0), PLACE))
        self._packed.append(None)
        self._unpacked[len(self) - 1] = Place(Patch.about(Pose(), PLACE_REACH_M), time_s)
        self.descriptions.append("")
        return len(self) - 1

    def describe(self, number: int, words: str) -> None:
        self.change(number).description = self.descriptions[number] = words

    def keep(self, number: int, keyframe: Keyframe) -> None:
        self.change(number).keyframes.append(keyframe)
        self._index(number, keyframe)

    def _index(self, number: int, keyframe: Keyframe) -> None:
        if size := keyframe.embedding.size:
            if (count := len(self._owners)) == len(self._embeddings):
                self._embeddings = np.resize(self._embeddings, (2 * count + 64, size))
            self._embeddings[count], self._owners = keyframe.embedding, np.r_[self._owners, number]

    @property
    def recognisable(self) -> bool:
        return bool(len(self._owners))

    def likeness(self, embeddings: NDArray[np.float16]) -> NDArray[np.float64]:
        """(places,) how like each is to any of (n, width) views, from -1 to 1."""
        best = np.full(len(self), -1.0)
        if len(self._owners):
            # Rounded, since the last bits depend on the order of the rows, which a resume changes.
            alike = self._embeddings[: len(self._owners)] @ embeddings.astype(np.float32).T
            np.maximum.at(best, self._owners, alike.max(axis=1).astype(float).round(3))
        return best

    def away_m(self, x: float, y: float, part: int) -> NDArray[np.float64]:
        """Infinite for the places of other parts."""
        east, north = self.rows["pose"][:, :2].T
        return np.where(self.rows["part"] == part, np.hypot(east - x, north - y), np.inf)

    def paint(self, patch: Patch, numbers: Iterable[int]) -> Patch:
        """What was seen last goes on top."""
        for number in sorted(numbers, key=lambda n: (self.rows["last_m"][n], n)):
            patch.paste(self[number].patch.placed(self.pose(number)))
        return patch

    def joined(self, one: int, other: int) -> bool:
        a, b = self.edges["ends"].T
        return bool((((a == one) & (b == other)) | ((a == other) & (b == one))).any())

    def join(
        self, a: int, b: int, step: Pose, doubt: tuple[float, float], route: NDArray[np.float64]
    ) -> None:
        """`step` is the second place and `route` the way there, both as given from the first."""
        whole = np.vstack([[0, 0], route, [step.x, step.y]])
        length_m = np.hypot(*np.diff(whole, axis=0).T).sum() + CELL_M
        self.edges = np.append(self.edges, np.array(((a, b), astuple(step), doubt, length_m), EDGE))
        self.change(a).routes[b] = route

    def route(self, a: int, b: int) -> NDArray[np.float64]:
        """(n, 2) points from one place to the next, whichever way it was walked."""
        if b not in self[a].routes:
            return self.route(b, a)[::-1]
        poses = self.rows["pose"]
        return np.vstack([poses[a, :2], self.pose(a).outward(self[a].routes[b]), poses[b, :2]])

    def ways_to(self, number: int) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """For each place, how far it is by walked routes, and the next place on the way."""
        lengths = self.edges["length_m"], self.edges["ends"].T.astype(np.int32)
        graph = sparse.csr_array(lengths, (len(self),) * 2)
        return sparse.csgraph.dijkstra(graph, False, number, return_predecessors=True)

    def merge(self, a: int, b: int, step: Pose) -> None:
        """Turn and shift the later of two parts, so that `b` lies at this step from `a`."""
        parts = self.rows["part"]
        if parts[b] < parts[a]:
            a, b, step = b, a, step.seen(Pose())
        was, now, moved = self.pose(b), self.pose(a).then(step), np.flatnonzero(parts == parts[b])
        self.rows["pose"][moved] = [astuple(now.moved_as(was, self.pose(int(n)))) for n in moved]
        parts[moved] = parts[a]

    def relax(self, part: int) -> None:
        inside = self.rows["part"] == part
        edges = self.edges[inside[self.edges["ends"][:, 0]]]
        ends = (inside.cumsum() - 1)[edges["ends"]]
        poses = self.rows["pose"]
        poses[inside] = relaxed(poses[inside], ends, edges["step"], edges["doubt"])
