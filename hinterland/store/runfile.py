"""RUN/run.sqlite: creating it, opening it, and its rows as values."""

import json
import math
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from hinterland.errors import InputError
from hinterland.geometry import Placement, Pose
from hinterland.store.blobs import Blobs
from hinterland.store.journal import Journal
from hinterland.store.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

FILE_NAME = "run.sqlite"
LAND_META = ("own_scatter", "terrain_weights", "heightmap", "overlay")
TEMPORARY = ""  # SQLite's name for a private database that spills to disk and vanishes on close

_readable = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Event:
    id: int
    cause_id: int | None
    tick: int
    agent: str
    kind: str
    text: str
    data: dict[str, Any]


def _connect(folder: Path, mode: str) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(f"{folder} is not a run: it has no {FILE_NAME}.")
    db = sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)
    try:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        db.close()
        raise InputError(f"{path} cannot be read as a run: {error}.") from None
    if application == APPLICATION_ID and version == FORMAT_VERSION:
        return db
    db.close()
    if application != APPLICATION_ID:
        raise InputError(f"{path} is not a Hinterland run.")
    if version < FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from before any release. Run it again.")
    raise InputError(
        f"{path} has format {version}, and this Hinterland reads up to {FORMAT_VERSION}. "
        "Upgrade Hinterland to open it."
    )


def _copy(db: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(TEMPORARY)
    db.backup(copy)
    return copy


class RunFile:
    def __init__(self, db: sqlite3.Connection) -> None:
        # With a write-ahead log, readers never block the writer and a kill loses no commit.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        self._db = db
        self.blobs = Blobs(db)
        self.journal = Journal(db)

    @classmethod
    def create(cls, folder: Path | None) -> Self:
        """A new run in `folder`, or with None a temporary one."""
        if folder is not None:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / FILE_NAME).touch(exist_ok=False)
            except OSError as error:
                if (folder / FILE_NAME).exists():
                    raise InputError(
                        f"{folder} already holds a run, which was left as it is. "
                        "Choose another folder."
                    ) from None
                raise InputError(f"Cannot make a run in {folder}: {error.strerror}.") from None
        db = sqlite3.connect(TEMPORARY if folder is None else folder / FILE_NAME)
        db.executescript(SCHEMA)
        return cls(db)

    @classmethod
    def reopen(cls, folder: Path) -> Self:
        """The run itself, to be continued."""
        return cls(_connect(folder, "rw"))

    @classmethod
    def snapshot(cls, folder: Path) -> Self:
        """A private copy of the run as it is now. Nothing done to it reaches the original."""
        with closing(_connect(folder, "ro")) as original:
            return cls(_copy(original))

    def copy(self) -> Self:
        return type(self)(_copy(self._db))

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.commit()
        # Out of log mode the run is one file, readable anywhere. An open reader prevents that.
        with closing(self._db), suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA journal_mode = DELETE")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _value(self, query: str, *key: object) -> Any:
        row = self._db.execute(query, key).fetchone()
        return self.blobs.unpack(row[0]) if row else None

    def meta(self, key: str) -> Any:
        return self._value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: Any) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, self.blobs.pack(value)))

    def land(self, stage: str, i: int, j: int) -> Any:
        return self._value("SELECT value FROM land WHERE (stage, i, j) = (?, ?, ?)", stage, i, j)

    def has_land(self, stage: str, i: int, j: int) -> bool:
        query = "SELECT 1 FROM land WHERE (stage, i, j) = (?, ?, ?)"
        return self._db.execute(query, (stage, i, j)).fetchone() is not None

    def inherit_land(self, earlier: "RunFile") -> None:
        """Take over another run's land, with all that it was made from and has had laid on it."""
        for *key, value in earlier._db.execute("SELECT stage, i, j, value FROM land"):
            self._db.execute("INSERT INTO land VALUES (?, ?, ?, 0, ?)", (*key, value))
            self.blobs.adopt(earlier.blobs, value)
        for key, value in earlier._db.execute("SELECT key, value FROM meta"):
            if key in LAND_META or key.startswith("asset "):
                self._db.execute("INSERT INTO meta VALUES (?, ?)", (key, value))
                self.blobs.adopt(earlier.blobs, value)

    def add_land(self, stage: str, i: int, j: int, value: Any) -> None:
        row = (stage, i, j, self.last_tick, self.blobs.pack(value))
        self._db.execute("INSERT INTO land VALUES (?, ?, ?, ?, ?)", row)

    def land_ticks(self, stage: str) -> dict[tuple[int, int], int]:
        """The tick at which each stored tile of a stage was made."""
        rows = self._db.execute("SELECT i, j, tick FROM land WHERE stage = ?", (stage,))
        return {(i, j): tick for i, j, tick in rows}

    @property
    def last_tick(self) -> int:
        return self._db.execute("SELECT coalesce(max(tick), 0) FROM poses").fetchone()[0]

    def add_poses(self, tick: int, poses: Mapping[str, Pose]) -> None:
        rows = [(tick, agent, *vars(pose).values()) for agent, pose in poses.items()]
        self._db.executemany("INSERT OR IGNORE INTO poses VALUES (?, ?, ?, ?, ?, ?)", rows)

    def poses(self, first: int = 0, last: float = math.inf) -> Iterator[tuple[int, str, Pose]]:
        """At every tick. Over those that were skipped, all stand where they were."""
        query = "SELECT coalesce(max(tick), 0) FROM poses WHERE tick <= ?"
        (start,) = self._db.execute(query, (first,)).fetchone()
        held: list[tuple[int, str, Pose]] = []
        for tick, rows in groupby(self.written_poses(start), lambda row: row[0]):
            for skipped in (
                range(max(held[0][0] + 1, first), int(min(tick, last + 1))) if held else ()
            ):
                yield from ((skipped, agent, pose) for _, agent, pose in held)
            if tick > last:
                return
            held = list(rows)
            yield from held if tick >= first else ()

    def written_poses(self, first: int = 0) -> Iterator[tuple[int, str, Pose]]:
        query = "SELECT * FROM poses WHERE tick >= ? ORDER BY tick, agent"
        for tick, agent, *pose in self._db.execute(query, (first,)):
            yield tick, agent, Pose(*pose)

    def add_props(self, tick: int, moved: Mapping[str, Placement]) -> None:
        rows = [
            (tick, name, *at.position, *at.orientation, at.holder) for name, at in moved.items()
        ]
        self._db.executemany(f"INSERT OR IGNORE INTO props VALUES (?{', ?' * 9})", rows)

    def props(self) -> Iterator[tuple[int, str, Placement]]:
        """Each prop at tick 0, and at each tick at which it has moved or changed hands."""
        for tick, name, *row in self._db.execute("SELECT * FROM props ORDER BY tick, name"):
            yield tick, name, Placement.of((row[:3], row[3:7], row[7]))

    def add_event(self, event: Event) -> None:
        row = (*list(vars(event).values())[:-1], _readable(event.data))
        self._db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def events(self, only: str | None = None) -> Iterator[Event]:
        """In order: all, or those of one kind."""
        query = "SELECT * FROM events WHERE kind = coalesce(?, kind) ORDER BY id"
        for *row, data in self._db.execute(query, (only,)):
            number, cause_id, tick, agent, kind, text = row
            yield Event(number, cause_id, tick, agent, kind, text, json.loads(data))

    def add_checkpoint(self, tick: int, state: Any) -> None:
        self._db.execute("REPLACE INTO checkpoints VALUES (?, ?)", (tick, self.blobs.pack(state)))
        self.commit()

    def last_checkpoint(self, until: float = math.inf) -> Any:
        query = "SELECT state FROM checkpoints WHERE tick <= ? ORDER BY tick DESC LIMIT 1"
        return self._value(query, until)

    def cut(self, tick: int) -> None:
        """Make a snapshot the run as it was on reaching a tick."""
        self.add_poses(tick, {agent: pose for _, agent, pose in self.poses(tick, tick)})
        for table in ("poses", "props", "checkpoints"):
            self._db.execute(f"DELETE FROM {table} WHERE tick > ?", (tick,))
        state = self.last_checkpoint()
        self._db.execute("DELETE FROM journal WHERE tick >= ? AND id > ?", (tick, state["journal"]))
        self._db.execute("DELETE FROM events WHERE id > ?", (state["events"],))

    def rewind(self) -> None:
        """Forget all that follows from the journal, so that a snapshot can derive it afresh."""
        for table in ("poses", "props", "events", "checkpoints"):
            self._db.execute(f"DELETE FROM {table}")
        self.commit()
