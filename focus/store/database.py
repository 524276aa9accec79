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
from typing import Any, Self

import platformdirs

from focus.errors import FocusError
from focus.recipe import Evaluation, Recipe
from focus.store.records import OUTCOMES, History, Subject, compact_json
from focus.store.schema import migrate

BUSY_SECONDS = 60
_SUBJECT_COLUMNS = [column.name for column in fields(Subject)]
_JSON_COLUMNS = ("baseline", "features", "dormant")
_EVALUATION_COLUMNS = "recipe, outcome, measurements, binary, cause"
_NO_HORIZON = 2**63 - 1
_REMEDIES = {
    "SQLITE_FULL": "Make room on its disk, and the same command goes on from what is stored.",
    "SQLITE_BUSY": f"Another process has held it for {BUSY_SECONDS} s. Try again once that ends.",
    "SQLITE_READONLY_ROLLBACK": (
        "A write to it was cut short. Its owner can mend that with `focus store list`."
    ),
}
NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"


class StoreError(FocusError):
    """The store can't be read or written. It is no fault of the program being searched."""


def default_path() -> Path:
    return Path(
        os.environ.get("FOCUS_STORE") or platformdirs.user_data_path("focus") / "store.sqlite"
    )


class Store:
    """Threads take turns. Any number of processes may share the file."""

    _remedy = "Give --store another file."

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()
        self._turn = threading.RLock()
        with self._errors():
            if self.path.is_file() and self.path.stat().st_size == 1:
                # SQLite would take it for an empty file, and write over it.
                raise sqlite3.DatabaseError("file is not a database")
            # The default rollback journal stays: WAL fails on network file systems.
            self._connection = sqlite3.connect(
                f"{self.path.absolute().as_uri()}?mode={self._mode()}",
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        try:
            with self._errors():
                self._prepare()
        except BaseException:
            self.close()
            raise

    def _mode(self) -> str:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return "rwc"

    def _prepare(self) -> None:
        with self.writing() as connection:
            migrate(connection, str(self.path), self._remedy)
        # A trial write, so that a store that can't take one fails before any work is done.
        with self.writing() as connection:
            connection.execute("PRAGMA user_version = 0")
            connection.rollback()

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def begin(self, subject: Subject, settings: Mapping[str, object]) -> Journal:
        """Start the search with these settings, or go on with it if it was cut short."""
        with self.writing() as connection:
            subject_id = insert_subject(connection, subject)
            search, horizon = connection.execute(
                "INSERT INTO searches (subject, settings, horizon) "
                "VALUES (?, ?, (SELECT coalesce(max(id), 0) FROM evaluations)) "
                "ON CONFLICT (subject, settings) DO UPDATE "
                "SET horizon = coalesce(horizon, excluded.horizon) RETURNING id, horizon",
                (subject_id, json.dumps(settings, sort_keys=True)),
            ).fetchone()
        return Journal(self, subject_id, search, horizon)

    def histories(self, horizon: int = _NO_HORIZON, without: int | None = None) -> list[History]:
        """Of the evaluations up to number `horizon`, less those that the search `without` made.

        The imported ones come first, so that what was measured here has the last word.
        """
        visible = "FROM evaluations e WHERE e.id <= ? AND e.search IS NOT ? AND e.subject ="
        bounds = (horizon, without or 0)

        def evaluations(subject_id: int) -> list[Evaluation]:
            query = f"SELECT {_EVALUATION_COLUMNS} {visible} ? ORDER BY e.id"
            return self.select_evaluations(query, (*bounds, subject_id))

        rows = self.read(
            f"SELECT id, {', '.join(_SUBJECT_COLUMNS)} FROM subjects s "
            f"WHERE EXISTS (SELECT 1 {visible} s.id) ORDER BY id",
            bounds,
        )
        with self._decoding():
            found = [History(_subject(row[1:]), partial(evaluations, row[0])) for row in rows]
            return sorted(found, key=lambda history: not history.subject.imported)

    def select_evaluations(self, query: str, parameters: tuple[object, ...]) -> list[Evaluation]:
        rows = self.read(query, parameters)
        with self._decoding():
            # One call for all the rows takes half the time of one for each.
            measured = json.loads(f"[{','.join(row[2] for row in rows)}]")
            return [
                Evaluation(tuple(recipe.split()), OUTCOMES[outcome], measurements, binary, cause)
                for (recipe, outcome, _, binary, cause), measurements in zip(
                    rows, measured, strict=True
                )
            ]

    def compact(self) -> None:
        """Give unused space back. Others who share the store wait meanwhile."""
        self.read("VACUUM")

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
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorname", ""), self._remedy)
            raise StoreError(f"Can't use {self.path} as a store: {error}. {remedy}") from error

    @contextlib.contextmanager
    def _decoding(self) -> Iterator[None]:
        """SQLite notices damage to its own structure, but not to the values in it."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise StoreError(f"The store {self.path} has a damaged row. {self._remedy}") from error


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
        found = self.store.select_evaluations(
            f"SELECT {_EVALUATION_COLUMNS} FROM evaluations WHERE subject = ? AND recipe = ?",
            (self.subject, " ".join(recipe)),
        )
        return found[0] if found else None

    def record(self, evaluations: Iterable[Evaluation]) -> None:
        finished = [*evaluations]
        with self.store.writing() as connection:
            insert_evaluations(connection, self.subject, self.search, finished)

    def end(self, summary: Mapping[str, object], *, complete: bool) -> None:
        self._end(None if complete else self.horizon, json.dumps(summary))

    def finish(self) -> None:
        """End work that leaves nothing to report on, such as an enumeration. It can be pruned."""
        self._end(None, None)

    def _end(self, horizon: int | None, summary: str | None) -> None:
        with self.store.writing() as connection:
            connection.execute(
                f"UPDATE searches SET horizon = ?, summary = ?, ended = {NOW} WHERE id = ?",
                (horizon, summary, self.search),
            )


def insert_subject(connection: sqlite3.Connection, subject: Subject) -> int:
    """Its number. A subject that is there already keeps its first baseline."""
    row = {**asdict(subject), **{n: json.dumps(getattr(subject, n)) for n in _JSON_COLUMNS}}
    number: int = connection.execute(
        f"INSERT INTO subjects ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
        "ON CONFLICT (key) DO UPDATE SET program = excluded.program, "
        "family = excluded.family, features = excluded.features, dormant = excluded.dormant "
        "RETURNING id",
        [*row.values()],
    ).fetchone()[0]
    return number


def insert_evaluations(
    connection: sqlite3.Connection, subject: int, search: int, evaluations: Iterable[Evaluation]
) -> int:
    """How many were new. Only a recipe's first evaluation is kept."""
    return connection.executemany(
        f"INSERT OR IGNORE INTO evaluations (subject, search, {_EVALUATION_COLUMNS}) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((subject, search, *_row(evaluation)) for evaluation in evaluations),
    ).rowcount


def _subject(row: tuple[Any, ...]) -> Subject:
    columns = dict(zip(_SUBJECT_COLUMNS, row, strict=True))
    return Subject(**columns | {name: json.loads(columns[name]) for name in _JSON_COLUMNS})


def _row(evaluation: Evaluation) -> tuple[str, ...]:
    return (
        " ".join(evaluation.recipe),
        evaluation.outcome.value,
        compact_json(evaluation.measurements),
        evaluation.binary,
        # A cause may quote a file name that is not UTF-8.
        evaluation.cause.encode(errors="replace").decode(),
    )
