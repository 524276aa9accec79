"""The store: every evaluation ever made, in one SQLite file."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from focus.errors import FocusError
from focus.recipe import Evaluation, Outcome, Recipe
from focus.store.records import History, Subject
from focus.store.schema import migrate

BUSY_SECONDS = 60
_SUBJECT_COLUMNS = [column.name for column in fields(Subject)]
_JSON_COLUMNS = ("baseline", "features")
_EVALUATION_COLUMNS = "recipe, outcome, measurements, binary, cause"
_NO_HORIZON = 2**63 - 1


class StoreError(FocusError):
    """The store can't be read or written. It is no fault of the program being searched."""


def default_path() -> Path:
    return Path(
        os.environ.get("FOCUS_STORE") or platformdirs.user_data_path("focus") / "store.sqlite"
    )


class Store:
    """Threads take turns. Any number of processes may share the file."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()
        self._turn = threading.RLock()
        with self._errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self.path.is_file() and self.path.stat().st_size == 1:
                # SQLite would take it for an empty file, and write over it.
                raise sqlite3.DatabaseError("file is not a database")
            # The default rollback journal stays: WAL fails on network file systems.
            self._connection = sqlite3.connect(
                self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            with self.writing() as connection:
                migrate(connection, str(self.path))
            # A trial write, so that a store that can't take one fails before any work is done.
            with self.writing() as connection:
                connection.execute("PRAGMA user_version = 0")
                connection.rollback()
        except FocusError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def begin(self, subject: Subject, settings: Mapping[str, object]) -> "Journal":
        """Start the search with these settings, or go on with it if it was cut short."""
        row = {**asdict(subject), **{n: json.dumps(getattr(subject, n)) for n in _JSON_COLUMNS}}
        with self.writing() as connection:
            (subject_id,) = connection.execute(
                f"INSERT INTO subjects ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
                "ON CONFLICT (key) DO UPDATE SET program = excluded.program, "
                "family = excluded.family, features = excluded.features RETURNING id",
                [*row.values()],
            ).fetchone()
            search, horizon = connection.execute(
                "INSERT INTO searches (subject, settings, horizon) "
                "VALUES (?, ?, (SELECT coalesce(max(id), 0) FROM evaluations)) "
                "ON CONFLICT (subject, settings) DO UPDATE "
                "SET horizon = coalesce(horizon, excluded.horizon) RETURNING id, horizon",
                (subject_id, json.dumps(settings, sort_keys=True)),
            ).fetchone()
        return Journal(self, subject_id, search, horizon)

    def histories(self, horizon: int = _NO_HORIZON, without: int | None = None) -> list[History]:
        """Of the evaluations up to number `horizon`, less those that the search `without` made."""
        visible = "FROM evaluations e WHERE e.id <= ? AND e.search IS NOT ? AND e.subject ="
        bounds = (horizon, without or 0)

        def evaluations(subject_id: int) -> list[Evaluation]:
            query = f"SELECT {_EVALUATION_COLUMNS} {visible} ? ORDER BY e.id"
            return [_evaluation(*row) for row in self.read(query, (*bounds, subject_id))]

        rows = self.read(
            f"SELECT id, {', '.join(_SUBJECT_COLUMNS)} FROM subjects s "
            f"WHERE EXISTS (SELECT 1 {visible} s.id) ORDER BY id",
            bounds,
        )
        return [History(_subject(row[1:]), partial(evaluations, row[0])) for row in rows]

    def read(self, query: str, parameters: tuple[object, ...] = ()) -> list[Any]:
        with self._turn, self._errors():
            return self._connection.execute(query, parameters).fetchall()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One short transaction."""
        with self._turn, self._errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            raise StoreError(
                f"Can't use {self.path} as a store: {error}. Give --store another file."
            ) from error


@dataclass(frozen=True)
class Journal:
    """One search's view of the store.

    A search is a function of its seed and its model. So it resumes by starting over and recalling
    what is stored, provided that the model learns from the same evaluations as before: those up to
    the `horizon`, which stays fixed until the search ends, and never the search's own.
    """

    store: Store
    subject: int
    search: int
    horizon: int

    def histories(self) -> list[History]:
        return self.store.histories(self.horizon, without=self.search)

    def recall(self, recipe: Recipe) -> Evaluation | None:
        rows = self.store.read(
            f"SELECT {_EVALUATION_COLUMNS} FROM evaluations WHERE subject = ? AND recipe = ?",
            (self.subject, " ".join(recipe)),
        )
        return _evaluation(*rows[0]) if rows else None

    def record(self, evaluations: Iterable[Evaluation]) -> None:
        rows = [(self.subject, self.search, *_row(evaluation)) for evaluation in evaluations]
        with self.store.writing() as connection:
            connection.executemany(
                f"INSERT OR IGNORE INTO evaluations (subject, search, {_EVALUATION_COLUMNS}) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                rows,
            )

    def end(self, summary: Mapping[str, object], *, complete: bool) -> None:
        with self.store.writing() as connection:
            connection.execute(
                "UPDATE searches SET horizon = ?, summary = ?, "
                "ended = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = ?",
                (None if complete else self.horizon, json.dumps(summary), self.search),
            )


def _subject(row: tuple[Any, ...]) -> Subject:
    columns = dict(zip(_SUBJECT_COLUMNS, row, strict=True))
    return Subject(**columns | {name: json.loads(columns[name]) for name in _JSON_COLUMNS})


def _row(evaluation: Evaluation) -> tuple[str, ...]:
    return (
        " ".join(evaluation.recipe),
        evaluation.outcome.value,
        json.dumps(evaluation.measurements, separators=(",", ":")),
        evaluation.binary,
        # A cause may quote a file name that is not UTF-8.
        evaluation.cause.encode(errors="replace").decode(),
    )


def _evaluation(recipe: str, outcome: str, measured: str, binary: str, cause: str) -> Evaluation:
    return Evaluation(tuple(recipe.split()), Outcome(outcome), json.loads(measured), binary, cause)
