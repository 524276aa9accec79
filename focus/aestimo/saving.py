"""Fills the folder that `--out` names with the page, the numbers as CSV, and a script."""

import csv
import io
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from focus.aestimo.logs import CORNER
from focus.aestimo.page import page
from focus.aestimo.result import Study
from focus.aestimo.wording import timed_rows
from focus.evaluation.ratio import Ratio
from focus.report import files
from focus.report.page.text import legible

PAGE, SCRIPT = "aestimo.html", "search.sh"

type _Rows = Iterator[Sequence[object]]


def prepare_folder(folder: Path) -> Path:
    """A table has no room for a mark, so it is focus's if the page beside it is."""
    ours = files.is_marked(folder / PAGE)
    for name in (PAGE, *_TABLES):
        files.require_writable(folder / name, ours=ours)
    files.require_writable(folder / SCRIPT, ours=files.is_marked(folder / SCRIPT))
    return folder


def save(study: Study, folder: Path) -> None:
    files.replace(folder / PAGE, page(study).encode())
    for name, rows in _TABLES.items():
        csv.writer(text := io.StringIO()).writerows(rows(study))
        files.replace(folder / name, text.getvalue().encode())
    if study.experiment:
        files.replace(folder / SCRIPT, os.fsencode(_script(study.experiment.search)))
    else:
        files.remove(folder / SCRIPT)  # An earlier study's would pass for this one's.


def _script(search: str) -> str:
    return (
        f"#!/bin/sh\n# Written by {files.MARK}.\n"
        "# Tunes on the representatives, and checks on all. Add any option of focus search.\n"
        f'cd {shlex.quote(str(Path.cwd()))} || exit\nexec {search} "$@"\n'
    )


def _decisions(study: Study) -> _Rows:
    vectors = study.comparison.vectors
    yield CORNER, *map(_text, vectors.labels)
    for name, values in zip(vectors.decisions, vectors.values.T, strict=True):
        yield _text(name), *values.tolist()


def _difference(study: Study) -> _Rows:
    yield "input", *study.numbers
    for number, row in zip(study.numbers, study.comparison.metrics.difference, strict=True):
        yield number, *row.tolist()


def _alignment(study: Study) -> _Rows:
    found = study.comparison
    group_of = {row: n for n, group in enumerate(found.groups, 1) for row in group.members}
    yield "input", "name", "alignment", "group", "representative"
    for row, number in enumerate(study.numbers):
        name, chosen = _text(found.vectors.labels[row]), study.numbers[found.choice.like[row]]
        yield number, name, found.metrics.whole.alignment[row], group_of[row], chosen


def _speedup(study: Study) -> _Rows:
    yield "training", "evaluation", "speedup", "low", "high", "failure"
    for trained, row in timed_rows(study):
        for evaluated, cell in zip(study.numbers, row, strict=True):
            if isinstance(cell, Ratio):
                yield trained, evaluated, cell.value, *(cell.interval or (cell.value,) * 2), ""
            elif cell:
                yield trained, evaluated, "", "", "", _text(cell)


def _text(name: str) -> str:
    """A spreadsheet would take some names for formulas."""
    return "'" * name.lstrip().startswith((*"=+-@",)) + legible(name)


_TABLES: dict[str, Callable[[Study], _Rows]] = {
    "decisions.csv": _decisions,
    "difference.csv": _difference,
    "alignment.csv": _alignment,
    "speedup.csv": _speedup,
}
