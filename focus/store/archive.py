"""Archives: gzipped JSON lines, in which evaluations ship with focus and go from store to store.

A line is a subject, or `[recipe, outcome, speed, size, energy]` for the subject above it.
Models learn from these; they are never recalled as measurements.
"""

import gzip
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from focus.evaluation.objective import MEASURES
from focus.recipe import Evaluation
from focus.store.records import OUTCOMES, History, Subject, compact_json

SHIPPED = Path(__file__).with_name("shipped")
SUFFIX = ".jsonl.gz"


def write_histories(histories: Iterable[History], path: Path) -> int:
    """Returns the number of evaluations. Equal histories give equal bytes."""
    count = 0
    with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        for history in histories:
            rows = [*map(to_row, history.evaluations())]
            lines = map(compact_json, [asdict(history.subject), *rows])
            packed.write("".join(f"{line}\n" for line in lines).encode())
            count += len(rows)
    return count


def write_archive(history: History, folder: Path) -> None:
    """As the shipped ones are laid out: a file for each subject, so that each is read alone."""
    subject = history.subject
    folder /= f"{subject.target}-{subject.toolchain}-{subject.goal}".replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    write_histories([history], folder / f"{Path(subject.program).name}{SUFFIX}")


def read_archives(folder: Path = SHIPPED, toolchain: str = "*") -> list[History]:
    """What `write_archive` wrote. Nothing is checked, so it is not for files from elsewhere."""
    histories = []
    for path in sorted(folder.glob(f"*-{toolchain}-*/*{SUFFIX}")):
        with gzip.open(path) as lines:
            histories.append(History(Subject(**json.loads(next(lines))), partial(_read, path)))
    return histories


def to_row(evaluation: Evaluation) -> list[object]:
    measured = map(evaluation.measurements.get, MEASURES)
    return [" ".join(evaluation.recipe), evaluation.outcome, *measured]


def from_row(recipe: str, outcome: str, values: Sequence[float | None]) -> Evaluation:
    measured = {name: x for name, x in zip(MEASURES, values, strict=True) if x is not None}
    return Evaluation(tuple(recipe.split()), OUTCOMES[outcome], measured)


def _read(path: Path) -> list[Evaluation]:
    _, *lines = gzip.decompress(path.read_bytes()).splitlines()
    rows = json.loads(b"[%b]" % b",".join(lines))
    return [from_row(recipe, outcome, values) for recipe, outcome, *values in rows]
