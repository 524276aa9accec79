"""Reads logs: the compilers' optimisation records, and tables of decisions."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, dropwhile
from pathlib import Path

import numpy as np
import yaml

from focus.aestimo import clang_records, gcc_records
from focus.aestimo.decisions import LARGEST, Log
from focus.aestimo.vectors import Vectors, require_size
from focus.errors import FocusError

CORNER = "decision"
"""The first cell of a table's heading."""

_RECORDS = ("*.opt-record.json.gz", "*.opt-record.json", "*.opt.yaml")
_READERS = {".json": gcc_records.read, ".yaml": clang_records.read, ".yml": clang_records.read}
_WORDS = {"inline": 1, "yes": 1, "true": 1, "call": 0, "no": 0, "false": 0, "": 0}
_FORMS = (
    "A log is a file or a folder from -fsave-optimization-record, or a CSV file with a heading, "
    "a row for each decision and a column for each input."
)


def read_logs(path: Path) -> Vectors:
    """A folder is one build's records. Only a table holds several logs."""
    try:
        if path.is_dir():
            if not (files := records_in(path)):
                raise FocusError(f"There are no optimisation records in {path}. {_FORMS}")
            return Vectors.of(str(path), read_records(files))
        if _suffix(path) in _READERS:
            return Vectors.of(str(path), read_records([path]))
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
            return _table(path, lines)
    except (OSError, csv.Error) as error:
        raise FocusError(f"Can't read the log {path}: {error}. {_FORMS}") from error


def records_in(folder: Path) -> list[Path]:
    return sorted(file for pattern in _RECORDS for file in folder.rglob(pattern))


def read_records(files: Iterable[Path]) -> Log:
    """A header's function may be in several sources. Then its largest quantities count."""
    return dict(sorted(entry for file in files for entry in _entries(file)))


def _entries(file: Path) -> Iterator[tuple[str, int]]:
    try:
        opener = gzip.open if file.suffix == ".gz" else open
        with opener(file, "rt", encoding="utf-8-sig", errors="replace") as stream:
            return _READERS[_suffix(file)](stream.read()).entries()
    except (
        *(gzip.BadGzipFile, EOFError, zlib.error, yaml.YAMLError),
        *(ValueError, LookupError, TypeError, AttributeError, RecursionError),
    ) as error:
        raise FocusError(f"{file} is not a whole optimisation record: {error}. {_FORMS}") from error


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _table(path: Path, lines: Iterator[str]) -> Vectors:
    numbered = dropwhile(lambda line: not line[1].strip(",;\t \r\n"), enumerate(lines))
    skipped, heading = next(numbered, (0, ""))
    if not (delimiter := re.search("[,;\t]", heading)):
        raise FocusError(f"{path}:{skipped + 1}: this is no table's heading. {_FORMS}")
    # If it weren't strict, a quote that is left open would swallow the rows below it.
    rows = csv.reader(
        chain([heading], lines), delimiter=delimiter[0], skipinitialspace=True, strict=True
    )
    corner, *labels = (cell.strip() for cell in next(rows))
    while labels and not labels[-1]:
        labels.pop()
    if not labels or _may_be_decisions(corner, labels):
        raise FocusError(
            f"{path}:{skipped + 1}: the first row must name the inputs. If it does, write "
            f"{CORNER} in its first cell. {_FORMS}"
        )
    value, width = cache(_value), len(labels)
    table: dict[str, bytes] = {}
    for row in filter(lambda row: "".join(row).strip(), rows):
        name, cells = row[0].strip(), row[1 : width + 1]
        try:
            if name in table:
                raise ValueError(f"{name!r} has a row already")
            if "".join(row[width + 1 :]).strip():
                raise ValueError("the row is longer than the heading")
            cells += [""] * (width - len(cells))
            table[name] = np.fromiter(map(value, cells), np.uint16, width).tobytes()
        except ValueError as error:
            raise FocusError(f"{path}:{skipped + rows.line_num}: {error}.") from None
        require_size(width, len(table))
    values = np.frombuffer(b"".join(table.values()), np.uint16).reshape(len(table), width)
    return Vectors(labels, [*table], values.T)


def _may_be_decisions(first: str, cells: list[str]) -> bool:
    """Inputs may be called 100 or yes, so only the first cell can show that they are names."""
    counted = len(cells) > 1 and cells == [str(n + 1) for n in range(len(cells))]
    if counted or first.lower() in ("", CORNER):
        return False
    return all(cell.lower() in _WORDS or cell.isdecimal() for cell in cells)


def _value(cell: str) -> int:
    if (word := cell.strip().lower()) in _WORDS:
        return _WORDS[word]
    if word.isdecimal() and int(word) <= LARGEST:
        return int(word)
    raise ValueError(
        f"{cell!r} is no decision. Write inline or call, yes or no, or a number from 0 to {LARGEST}"
    )
