"""Agents' poses, indexed so that finding neighbours costs no more in a larger crowd."""

from collections import defaultdict
from itertools import product

from hinterland.geometry import Pose

CELL_M = 8.0


class Crowd(dict[str, Pose]):
    def __init__(self) -> None:
        super().__init__()
        self._cells: defaultdict[tuple[float, float], set[str]] = defaultdict(set)
        self._order: dict[str, int] = {}

    def __setitem__(self, name: str, pose: Pose) -> None:
        before, cell = self.get(name), (pose.x // CELL_M, pose.y // CELL_M)
        if before and (left := (before.x // CELL_M, before.y // CELL_M)) != cell:
            self._cells[left].remove(name)
            if not self._cells[left]:
                del self._cells[left]
        self._cells[cell].add(name)
        self._order.setdefault(name, len(self._order))
        super().__setitem__(name, pose)

    def near(self, x: float, y: float, reach_m: float) -> list[str]:
        """In the scene's order."""
        names = (
            list(self) if (reach_m / CELL_M) ** 2 * 4 > len(self) else self._about(x, y, reach_m)
        )
        return [name for name in names if self[name].distance_to(x, y) <= reach_m]

    def _about(self, x: float, y: float, reach_m: float) -> list[str]:
        spans = (
            range(int((at - reach_m) // CELL_M), int((at + reach_m) // CELL_M) + 1) for at in (x, y)
        )
        names = (name for i, j in product(*spans) for name in self._cells.get((i, j), ()))
        return sorted(names, key=self._order.__getitem__)
