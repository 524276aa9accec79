"""Evaluations as one flat table, for pandas or a spreadsheet."""

import csv
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from focus.errors import FocusError
from focus.evaluation.objective import MEASURES
from focus.recipe import Evaluation
from focus.store.records import History, Subject

if TYPE_CHECKING:
    import pandas

_ABOUT = (
    "program",
    "family",
    "target",
    "toolchain",
    "compiler",
    "goal",
    "level",
    "imported",
    "key",
)
COLUMNS = (
    *_ABOUT,
    *(f"baseline_{name}" for name in MEASURES),
    *("recipe", "outcome", "speedup", *MEASURES, "fitness", "binary", "cause"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
"""The apostrophe is among them so that taking one off always gives the text back."""

type Row = dict[str, object]


def write_csv(histories: Iterable[History], path: Path) -> int:
    """Returns the number of evaluations."""
    count = 0
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for history in histories:
            for row in _rows(history):
                writer.writerow([_cell(row.get(column)) for column in COLUMNS])
                count += 1
    return count


def data_frame(histories: Iterable[History], *, features: bool) -> pandas.DataFrame:
    """It has `COLUMNS`, then all else that was measured, then the features if they are wanted."""
    try:
        import pandas
    except ImportError:
        raise FocusError("This needs pandas: pip install 'focus-compiler[pandas]'.") from None

    def part(history: History) -> pandas.DataFrame:
        described = history.subject.features.items() if features else ()
        extra = {f"feature_{name}": value for name, value in described}
        return pandas.DataFrame([row | extra for row in _rows(history)])

    # A subject at a time, since the rows take far more memory as dictionaries.
    parts = [*map(part, histories)]
    whole = pandas.concat(parts, ignore_index=True) if parts else pandas.DataFrame()
    return whole.reindex(columns=[*dict.fromkeys([*COLUMNS, *whole.columns])])


def _rows(history: History) -> Iterator[Row]:
    subject = history.subject
    about = {name: getattr(subject, name) for name in _ABOUT}
    about |= {f"baseline_{n}": subject.baseline[n] for n in MEASURES if n in subject.baseline}
    for each in history.evaluations():
        yield {
            **each.measurements,
            **about,
            "recipe": " ".join(each.recipe),
            "outcome": each.outcome.value,
            "speedup": _speedup(subject, each),
            "binary": each.binary,
            "cause": each.cause,
        }


def _speedup(subject: Subject, evaluation: Evaluation) -> float:
    before, after = subject.baseline.get(subject.goal), evaluation.measurements.get(subject.goal)
    return before / after if before and after else math.nan


def _cell(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe, and so stays text."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return None if value is math.nan else value
