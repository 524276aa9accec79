"""Reads archives and stores that come from elsewhere. They are data, and are never changed."""

import contextlib
import gzip
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from focus.errors import FocusError
from focus.recipe import Evaluation
from focus.store.archive import to_row
from focus.store.checks import checked_evaluation, checked_subject
from focus.store.records import Subject
from focus.store.searches import Searches

type Batch = tuple[Subject, list[Evaluation]]

LONGEST_LINE = 128 << 10
_BATCH = 1000
_GZIP, _SQLITE = b"\x1f\x8b", b"SQLite format 3\0"
_REMEDY = "Ask for the file again, as `focus store export` writes it."


def read_archive(path: Path) -> Iterator[Batch]:
    """Packed or not, since browsers unpack what they download."""
    start = _start(path)
    if start == _SQLITE:
        raise FocusError(f"{path} is a store and not an archive. Use `focus store merge`.")
    subject, batch, number = None, list[Evaluation](), 0
    with (
        _refusing(lambda: f"{path}, line {number or 1}"),
        gzip.open(path) if start.startswith(_GZIP) else path.open("rb") as file,
    ):
        for line in iter(partial(file.readline, LONGEST_LINE + 1), b""):
            number += 1
            if len(line) > LONGEST_LINE:
                raise ValueError(f"a line may have {LONGEST_LINE >> 10} KB")
            if line.isspace():
                continue
            value = json.loads(line)
            if subject and batch and (len(batch) == _BATCH or not isinstance(value, list)):
                yield subject, batch
                batch = []
            if subject and isinstance(value, list):
                batch.append(checked_evaluation(value))
            elif isinstance(value, dict):
                subject = checked_subject(value)
            else:
                raise ValueError("a subject was expected")
        if subject is None:
            raise ValueError("it is empty")
    if batch:
        yield subject, batch


def read_store(path: Path) -> Iterator[Batch]:
    """As much of it as an archive would hold."""
    if _start(path) != _SQLITE:
        raise FocusError(f"{path} is not a store. For an archive, use `focus store import`.")
    with _Foreign(path) as store:
        # What its owner measured comes first, since a recipe's first evaluation is the one kept.
        for history in sorted(store.histories(), key=lambda each: each.subject.imported):
            if not history.subject.teaches:
                continue
            with _refusing(lambda: str(path)):
                subject = checked_subject(asdict(history.subject))
                found = [checked_evaluation(to_row(each)) for each in history.evaluations()]
            for start in range(0, len(found), _BATCH):
                yield subject, found[start : start + _BATCH]


class _Foreign(Searches):
    _remedy = _REMEDY

    def _mode(self) -> str:
        """With the right to write, SQLite would act on a journal that came with the file."""
        return "ro"

    def _prepare(self) -> None:
        """SQLite's advice for untrusted files. A view or a trigger is a program of its author's."""
        self.read("PRAGMA trusted_schema = OFF")
        self.read("PRAGMA cell_size_check = ON")
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 8 * LONGEST_LINE)
        # Views, triggers and virtual tables are the entries that have no pages.
        if self.read(
            "SELECT 1 FROM sqlite_master WHERE NOT coalesce(rootpage, 0) OR type = 'view'"
        ):
            raise FocusError(f"{self.path} has views or triggers, and a store has none. {_REMEDY}")
        super()._prepare()


def _start(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise FocusError(f"{path} is not a plain file. Save it as one first.")
        with path.open("rb") as file:
            return file.read(len(_SQLITE))
    except OSError as error:
        raise FocusError(f"Can't read {path}: {error.strerror}.") from error


def _field(name: str | int) -> str:
    return repr(name[:80]) if isinstance(name, str) else f"item {name + 1}"


@contextlib.contextmanager
def _refusing(place: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f", {_field(name)}" for name in first["loc"][:1])
        raise FocusError(f"{place()}{field}: {first['msg']}. {_REMEDY}") from error
    except json.JSONDecodeError as error:
        raise FocusError(f"{place()} is not JSON. {_REMEDY}") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise FocusError(f"{place()}: {error}. {_REMEDY}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise FocusError(f"{place()} is damaged or cut short: {error}. {_REMEDY}") from error
