"""Reads the searches that have ended, without ever creating or changing a store."""

import contextlib
import json
import sqlite3
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from focus.errors import FocusError
from focus.store.database import BUSY_SECONDS, Store, default_path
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

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()
        self._turn = threading.RLock()
        with self._errors():
            if not self.path.is_file():
                raise FocusError(
                    f"There is no store at {self.path}. Run `focus search` first, or give --store "
                    "the file that the search used."
                )
            address = f"{self.path.absolute().as_uri()}?mode=ro"
            self._connection = sqlite3.connect(address, BUSY_SECONDS, uri=True)
        try:
            self._bring_up_to_date()
        except FocusError:
            self.close()
            raise

    def ended(self) -> list[StoredSearch]:
        """The latest first."""
        rows = self.read(
            "SELECT searches.id, key, program, digest, target, settings, ended "
            "FROM searches JOIN subjects ON subjects.id = subject "
            "WHERE summary IS NOT NULL ORDER BY ended DESC, searches.id DESC"
        )
        return [
            StoredSearch(number, key, program, digest, target, json.loads(settings), ended)
            for number, key, program, digest, target, settings, ended in rows
        ]

    def summary(self, search: StoredSearch) -> dict[str, Any]:
        """What `focus search --json` printed."""
        ((text,),) = self.read("SELECT summary FROM searches WHERE id = ?", (search.number,))
        summary: dict[str, Any] = json.loads(text)
        return summary

    def portrait(self, search: StoredSearch) -> Portrait:
        ((program, family, digest, target, toolchain, goal, features),) = self.read(
            "SELECT program, family, digest, target, toolchain, goal, features "
            "FROM subjects WHERE key = ?",
            (search.key,),
        )
        return Portrait(program, family, digest, target, toolchain, goal, json.loads(features))

    def _bring_up_to_date(self) -> None:
        """An older format is migrated in a copy in memory."""
        ((version,),) = self.read("PRAGMA user_version")
        with self._errors():
            if 0 <= version < VERSION:
                with contextlib.closing(self._connection) as file:
                    self._connection = sqlite3.connect(":memory:")
                    file.backup(self._connection)
            migrate(self._connection, str(self.path))
