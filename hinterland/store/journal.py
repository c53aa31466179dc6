"""Every input from outside the simulation, in order, each committed before it is used."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hinterland.errors import ReplayError

COLUMNS = "id, tick, agent, kind, request, answer, wall_s"


@dataclass(frozen=True)
class Entry:
    id: int
    tick: int
    agent: str
    kind: str
    request: Any
    answer: Any
    wall_s: float


def _entry(row: tuple[Any, ...]) -> Entry:
    number, tick, agent, kind, request, answer, wall_s = row
    return Entry(number, tick, agent, kind, json.loads(request), json.loads(answer), wall_s)


def _seal(previous: str, row: tuple[Any, ...]) -> str:
    return hashlib.sha256(repr((previous, *row)).encode()).hexdigest()


class Journal:
    """A tape with a read head. Behind the head is what the simulation has already used."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.used = 0
        self._sealed = (0, "")  # the last entry that was appended here, and its seal

    def __iter__(self) -> Iterator[Entry]:
        return map(_entry, self._db.execute(f"SELECT {COLUMNS} FROM journal ORDER BY id"))

    def peek(self) -> Entry | None:
        """The recorded entry that is to be used next, or None at the end of the tape."""
        query = f"SELECT {COLUMNS} FROM journal WHERE id = ?"
        row = self._db.execute(query, (self.used + 1,)).fetchone()
        return _entry(row) if row else None

    def take(self) -> None:
        self.used += 1

    def append(
        self, tick: int, agent: str, kind: str, request: Any, answer: Any = None, wall_s: float = 0
    ) -> None:
        if self._sealed[0] != self.used:
            query = "SELECT id, seal FROM journal WHERE id = ?"
            self._sealed = self._db.execute(query, (self.used,)).fetchone() or (0, "")
        texts = json.dumps(request), json.dumps(answer)
        row = (self.used + 1, tick, agent, kind, *texts, float(wall_s))
        seal = _seal(self._sealed[1], row)
        self._db.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, seal))
        self._db.commit()
        self.take()
        self._sealed = self.used, seal

    def check_seals(self) -> None:
        """A seal covers its entry and all before, so an edit shows even if it moves no one."""
        expected = ""
        for *row, seal in self._db.execute(f"SELECT {COLUMNS}, seal FROM journal ORDER BY id"):
            expected = _seal(expected, tuple(row))
            if seal != expected:
                raise ReplayError(f"The journal was altered at or just before entry {row[0]}.")
