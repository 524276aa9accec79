"""Adds evaluations from elsewhere to a store, where models learn from them."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from focus.errors import FocusError
from focus.evaluation.objective import MEASURES
from focus.progress import Progress
from focus.recipe import Evaluation
from focus.store.checks import MOST_FEATURES
from focus.store.database import NOW, Store, insert_evaluations, insert_subject
from focus.store.foreign import Batch
from focus.store.records import IMPORTED, Subject

_IMPORTING = json.dumps({"import": True})
"""The settings of the row in `searches` that dates a subject's last import."""


@dataclass(frozen=True)
class Pooled:
    store: Path
    added: int
    known: int
    """Evaluations that the store had already."""
    subjects: int
    """Those that gained an evaluation."""

    def as_json(self) -> dict[str, object]:
        return vars(self) | {"store": str(self.store)}


def pool(
    store: Path | None,
    files: Sequence[Path],
    read: Callable[[Path], Iterator[Batch]],
    progress: Progress,
) -> Pooled:
    """Nothing is added unless every file is sound.

    So each is read twice. One long transaction would keep searches from the store, and these short
    ones lose nothing: the same call completes one that was cut short.
    """
    with Store(store) as opened:
        with progress.stage("Checking"):
            total = _count(files, read)
        added, gained = 0, set[str]()
        with progress.stage("Adding"):
            for subject, evaluations in (batch for file in files for batch in read(file)):
                with opened.writing() as connection:
                    if new := _add(connection, subject, evaluations):
                        added += new
                        gained.add(_imported_key(subject))
    return Pooled(opened.path, added, total - added, len(gained))


def _count(files: Sequence[Path], read: Callable[[Path], Iterator[Batch]]) -> int:
    total, features = 0, set[str]()
    for file in files:
        for subject, evaluations in read(file):
            total += len(evaluations)
            # Every search lays out a column for each feature that any program has.
            features.update(subject.features)
            if len(features) > MOST_FEATURES:
                raise FocusError(
                    f"With {file} there are over {MOST_FEATURES} different features, which is more "
                    "than any focus writes. Leave that file out."
                )
    return total


def _add(connection: sqlite3.Connection, subject: Subject, evaluations: list[Evaluation]) -> int:
    twins = connection.execute(
        "SELECT id, baseline FROM subjects WHERE key IN (?, ?)",
        (_own_key(subject), _imported_key(subject)),
    ).fetchall()
    for twin, baseline in twins:
        if _scale(json.loads(baseline)) == _scale(subject.baseline):
            query = "SELECT 1 FROM evaluations WHERE subject = ? AND recipe = ?"
            evaluations = [
                each
                for each in evaluations
                if not connection.execute(query, (twin, " ".join(each.recipe))).fetchone()
            ]
    if not evaluations:
        return 0
    number = insert_subject(connection, replace(subject, key=_imported_key(subject)))
    (search,) = connection.execute(
        f"INSERT INTO searches (subject, settings, ended) VALUES (?, ?, {NOW}) "
        "ON CONFLICT (subject, settings) DO UPDATE SET ended = excluded.ended RETURNING id",
        (number, _IMPORTING),
    ).fetchone()
    return insert_evaluations(connection, number, search, evaluations)


def _own_key(subject: Subject) -> str:
    """The key that it has in the store where it was measured, however far it has come."""
    return subject.key.split(":", 2)[-1] if subject.imported else subject.key


def _imported_key(subject: Subject) -> str:
    """Timings are on the scale of their store's baseline, so each baseline's stay apart."""
    scale = hashlib.sha256(repr(_scale(subject.baseline)).encode()).hexdigest()[:12]
    return f"{IMPORTED}{scale}:{_own_key(subject)}"


def _scale(baseline: Mapping[str, float]) -> list[float]:
    return [float(baseline.get(name, 0)) for name in MEASURES]
