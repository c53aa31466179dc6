"""Which copies of which meshes can appear in a view, and in how much detail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from hinterland.assets.detail import MOST_LEVELS, levels
from hinterland.assets.drawlist import Batch, Group, joined
from hinterland.assets.mesh import Mesh
from hinterland.geometry import turned
from hinterland.perception import impostors

SHRINKING_M = 6.5  # over which a thing dwindles away, up to its range
MOST_FIRES = 6
FIRE_FADE_M = 8.0
IMPOSTOR = MOST_LEVELS + 1

# The rows of a group's table, which has a column for each copy.
POSITION, SCALE, TURN, ID, PLACED = slice(0, 3), 3, slice(4, 8), 8, slice(0, 9)
CENTRE, RADIUS, RANGE, MESH, CASTS, FLAT_ERROR = slice(9, 12), 12, 13, 14, 15, 16
ERRORS = slice(17, 17 + MOST_LEVELS)

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Lens:
    eye: Array
    planes: Array  # (4, 4), about the eye, with unit normals facing in
    range_m: float
    exact_m: float = 0.0  # what comes nearer than this is drawn whole
    error_per_m: float = 0.0  # that is allowed in a thing, for each metre that it is away
    error_m: float = 0.0  # that is allowed at any distance
    impostors: bool = False
    casters_only: bool = False


class Draw(NamedTuple):
    mesh: Mesh
    as_impostor: bool
    rows: NDArray[np.float32]  # (n, 9): offset from the eye, scale, quaternion, the bits of the id


def side_planes(to_clip: Array) -> Array:
    """(4, 4): the left, right, top and bottom planes of a view, with unit normals facing in."""
    planes = to_clip[3] + np.concatenate([to_clip[:2], -to_clip[:2]])
    return planes / np.sqrt((planes[:, :3] ** 2).sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class _Table:
    copies: Array
    box: Array  # (7,): its middle, its half sides, and how far off anything in it is drawn
    fires: Array  # (n, 4): position and strength


def _traits(batch: Batch) -> list[float]:
    mesh = batch.mesh
    errors = [level.error_m for level in levels(mesh)] + [np.inf] * MOST_LEVELS
    flat_m = np.inf if batch.orientations is not None else impostors.error_m(mesh)
    sizes = [*mesh.bounds.mean(axis=0), mesh.sphere_m, batch.range_m]
    return [*sizes, id(mesh), batch.casts_shadow, flat_m, *errors[:MOST_LEVELS], *mesh.fire]


def _tabulate(group: Group) -> _Table:
    instances, counts = joined(b.instances for b in group.batches), []
    half_turn = -np.radians(instances["heading_deg"]) / 2
    turn = np.array([0 * half_turn, 0 * half_turn, np.sin(half_turn), np.cos(half_turn)])
    for batch in group.batches:
        if batch.orientations is not None:
            turn[:, sum(counts) : sum(counts) + len(batch.instances)] = batch.orientations.T
        counts.append(len(batch.instances))
    traits = np.array([_traits(batch) for batch in group.batches]).repeat(counts, axis=0).T
    position, scale = instances["position"].T, instances["scale"]
    copies = np.vstack([position, scale, turn, instances["id"], traits[:-4]])
    copies[CENTRE] = position + turned(turn, copies[CENTRE]) * scale
    copies[[RADIUS, FLAT_ERROR, *range(ERRORS.start, ERRORS.stop)]] *= scale
    low = (copies[CENTRE] - copies[RADIUS]).min(axis=1, initial=1e9)
    high = (copies[CENTRE] + copies[RADIUS]).max(axis=1, initial=-1e9)
    box = np.array([*(low + high) / 2, *(high - low) / 2, copies[RANGE].max(initial=0)])
    lit = traits[-1] > 0
    flames = position[:, lit] + turned(turn[:, lit], traits[-4:-1, lit]) * scale[lit]
    return _Table(copies, box, np.vstack([flames, traits[-1, lit]]).T)


class Culler:
    """Keeps a table of each group for as long as the group lives."""

    def __init__(self) -> None:
        self._tables: WeakKeyDictionary[Group, _Table] = WeakKeyDictionary()
        self._meshes: WeakValueDictionary[int, Mesh] = WeakValueDictionary()

    def _table(self, group: Group) -> _Table:
        if (table := self._tables.get(group)) is None:
            table = self._tables[group] = _tabulate(group)
            self._meshes.update({id(batch.mesh): batch.mesh for batch in group.batches})
        return table

    def visible(self, groups: Sequence[Group], lens: Lens) -> list[Draw]:
        """Nearest first, so that the depth test spares the shading of what is behind."""
        copies = self._in_view([self._table(group) for group in groups], lens)
        if not copies.size:
            return []
        copies[POSITION] -= lens.eye[:, None]
        east, north, up = copies[CENTRE] - lens.eye[:, None]
        level_m = np.hypot(east, north)
        near_m = np.hypot(level_m, up) - copies[RADIUS]
        allowed_m = (near_m > lens.exact_m) * near_m * lens.error_per_m + lens.error_m
        detail = (copies[ERRORS] < allowed_m).sum(axis=0)
        if lens.impostors:
            side_on = np.abs(up) < level_m * impostors.STEEPEST
            detail[(copies[FLAT_ERROR] < allowed_m) & side_on] = IMPOSTOR
        left_m = copies[RANGE] - np.hypot(copies[0], copies[1])
        copies[SCALE] *= (left_m / SHRINKING_M).clip(0, 1)

        kinds = copies[MESH] * 8 + detail
        order = np.lexsort([near_m, kinds])
        rows, kinds = np.ascontiguousarray(copies[PLACED, order].T, np.float32), kinds[order]
        rows.view(np.uint32)[:, ID] = copies[ID, order]
        ends = [*(np.flatnonzero(kinds[1:] != kinds[:-1]) + 1).tolist(), len(kinds)]
        starts = [0, *ends[:-1]]
        # Ties go by place in the list, never by address, or a replay could draw in another order.
        ranks = zip(near_m[order[starts]].tolist(), order[starts].tolist(), strict=True)
        draws = []
        for _, start, end in sorted(zip(ranks, starts, ends, strict=True)):
            address, level = divmod(int(kinds[start]), 8)
            mesh = self._meshes[address]
            if 0 < level < IMPOSTOR:
                mesh = levels(mesh)[level - 1].mesh
            draws.append(Draw(mesh, level == IMPOSTOR, rows[start:end]))
        return draws

    def _in_view(self, tables: list[_Table], lens: Lens) -> Array:
        if not tables:
            return np.empty((0, 0))
        normals, offsets = lens.planes[:, :3], lens.planes[:, 3:]
        boxes = np.array([table.box for table in tables]).T
        middle, half = boxes[:3] - lens.eye[:, None], boxes[3:6]
        met = (normals @ middle + np.abs(normals) @ half + offsets).min(axis=0) > 0
        met &= (np.abs(middle[:2]) - half[:2]).max(axis=0) < np.minimum(boxes[6], lens.range_m)
        if not (kept := [tables[index].copies for index in np.flatnonzero(met).tolist()]):
            return np.empty((0, 0))
        copies = np.concatenate(kept, axis=1)
        centre, radius_m = copies[CENTRE] - lens.eye[:, None], copies[RADIUS]
        met = (normals @ centre + offsets).min(axis=0) > -radius_m
        met &= (
            centre[0] ** 2 + centre[1] ** 2
            < (np.minimum(copies[RANGE], lens.range_m) + radius_m) ** 2
        )
        return copies.compress(met & (copies[CASTS] >= lens.casters_only), axis=1)

    def fires(self, groups: Sequence[Group], eye: Array, range_m: float) -> Array:
        """(MOST_FIRES, 4) offsets and strengths. One fades out before the next takes its place."""
        fires = np.concatenate([np.zeros((0, 4)), *(self._table(group).fires for group in groups)])
        fires[:, :3] -= eye
        away_m = np.linalg.norm(fires[:, :3], axis=1)
        order = np.argsort(away_m, kind="stable")
        last_m = away_m[order[MOST_FIRES:]].min(initial=range_m)
        fires[:, 3] *= ((last_m - away_m) / FIRE_FADE_M).clip(0, 1)
        return np.pad(fires[order[:MOST_FIRES]], [(0, max(MOST_FIRES - len(fires), 0)), (0, 0)])
