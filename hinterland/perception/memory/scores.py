"""The model's odds of a goal, kept on the map. Each hangs from a place, and moves with it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hinterland.perception.memory.graph import PlaceGraph

SCORE = np.dtype(
    [
        ("place", "<i8"),
        ("offset", "<f8", 2),
        ("radius_m", "<f8"),
        ("height_m", "<f8"),  # 0 for an open way
        ("odds", "<f8"),
        ("striking", "<f8"),  # the odds that it is anything at all, from how it stood out
        ("from_m", "<f8"),  # how far off it was seen
        ("from_deg", "<f8"),  # and in which direction
        ("sides", "<i8"),  # from which it has had a good look
        ("settled", "?"),  # it has been visited or given up
    ]
)


class Scores:
    """Of one goal."""

    def __init__(self, graph: PlaceGraph, rows: np.ndarray | None = None) -> None:
        self._graph = graph
        self.rows = np.zeros(0, SCORE) if rows is None else rows.copy()

    def positions(self, part: int) -> NDArray[np.float64]:
        """(n, 2), and infinite for those in other parts of the map."""
        places, (east, north) = self._graph.rows[self.rows["place"]], self.rows["offset"].T
        x, y, _, turn_deg = places["pose"].T
        sin, cos = np.sin(np.radians(turn_deg)), np.cos(np.radians(turn_deg))
        xy = np.column_stack([x + cos * east + sin * north, y + cos * north - sin * east])
        return np.where((places["part"] == part)[:, None], xy, np.inf)

    def write(self, number: int | None, place: int, xy: NDArray[np.float64], **fields: Any) -> int:
        """Over an earlier score, or with None as a new one."""
        if number is None:
            number, self.rows = len(self.rows), np.append(self.rows, np.zeros(1, SCORE))
        offset = self._graph.pose(place).inward(xy)
        for name, value in {"place": place, "offset": offset, **fields}.items():
            self.rows[name][number] = value
        return number
