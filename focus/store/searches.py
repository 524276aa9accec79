"""Reads the searches that have ended, without ever creating or changing a store."""

import contextlib
import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from focus.errors import FocusError
from focus.store.database import Store
from focus.store.records import Portrait
from focus.store.schema import VERSION, migrate


@dataclass(frozen=True)
class StoredSearch:
    number: int
    key: str
    """The subject's."""
    program: str
    digest: str
    target: str
    settings: dict[str, Any]
    ended: str
    """In UTC, as ISO 8601 has it."""


class Searches(Store):
    """A store that is open for reading only."""

    def _mode(self) -> str:
        if not self.path.is_file():
            raise FocusError(
                f"There is no store at {self.path}. Run `focus search` first, or give --store "
                "the file that the search used."
            )
        # Only with the right to write can SQLite undo what a killed writer left half done. Where
        # the file is write-protected, it does without.
        return "rw"

    def _prepare(self) -> None:
        """An older format is migrated in a copy in memory."""
        ((version,),) = self.read("PRAGMA user_version")
        if 0 <= version < VERSION:
            with contextlib.closing(self._connection) as file:
                self._connection = sqlite3.connect(":memory:", check_same_thread=False)
                file.backup(self._connection)
        migrate(self._connection, str(self.path), self._remedy)
        self.read("PRAGMA query_only = ON")

    def ended(self) -> list[StoredSearch]:
        """The latest first."""
        rows = self.read(
            "SELECT searches.id, key, program, digest, target, settings, ended "
            "FROM searches JOIN subjects ON subjects.id = subject "
            "WHERE summary IS NOT NULL ORDER BY ended DESC, searches.id DESC"
        )
        with self._decoding():
            return [
                StoredSearch(number, key, program, digest, target, json.loads(settings), ended)
                for number, key, program, digest, target, settings, ended in rows
            ]

    def summary(self, search: StoredSearch) -> dict[str, Any]:
        """What `focus search --json` printed."""
        ((text,),) = self.read("SELECT summary FROM searches WHERE id = ?", (search.number,))
        with self._decoding():
            summary: dict[str, Any] = json.loads(text)
        return summary

    def portrait(self, search: StoredSearch) -> Portrait:
        ((program, family, digest, target, toolchain, goal, features),) = self.read(
            "SELECT program, family, digest, target, toolchain, goal, features "
            "FROM subjects WHERE key = ?",
            (search.key,),
        )
        with self._decoding():
            return Portrait(program, family, digest, target, toolchain, goal, json.loads(features))
