"""What `focus store` does, as functions. Their other keywords are the fields of `Selection`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from focus.errors import FocusError
from focus.folders import scratch
from focus.progress import QUIET, Progress
from focus.store.archive import SUFFIX, write_histories
from focus.store.database import Store
from focus.store.inventory import Inventory, Selection, take_inventory
from focus.store.pruning import Pruned, prune
from focus.store.searches import Searches
from focus.store.table import data_frame, write_csv
lazy from focus.store import foreign, pooling  # pydantic is slow to import
lazy from focus.store.pooling import Pooled

if TYPE_CHECKING:  # It is optional.
    import pandas

type _Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Exported:
    out: Path
    evaluations: int
    subjects: int

    def as_json(self) -> dict[str, object]:
        return vars(self) | {"out": str(self.out)}


def list_store(*programs: str, store: _Path | None = None, **selection: Any) -> Inventory:
    """The subjects in a store, each with its number of evaluations."""
    with Searches(_path(store)) as opened:
        return take_inventory(opened, Selection(programs=programs, **selection))


def read_store(
    *programs: str, store: _Path | None = None, features: bool = False, **selection: Any
) -> pandas.DataFrame:
    """A row for each evaluation. `features` adds a column for each of the program's features."""
    with Searches(_path(store)) as opened:
        found = take_inventory(opened, Selection(programs=programs, **selection))
        return data_frame((holding.history for holding in found.holdings), features=features)


def export_store(
    *programs: str,
    out: _Path,
    store: _Path | None = None,
    overwrite: bool = False,
    **selection: Any,
) -> Exported:
    """Write an archive for `import_store`, or a table if the name of `out` ends in `.csv`."""
    out = Path(out)
    as_table = out.name.lower().endswith(".csv")
    if not (as_table or out.name.lower().endswith(SUFFIX)):
        raise FocusError(f"--out must end in {SUFFIX} for an archive, or in .csv for a table.")
    with Searches(_path(store)) as opened:
        found = take_inventory(opened, Selection(programs=programs, **selection))
        histories = [each.history for each in found.holdings if as_table or each.subject.teaches]
        if not histories:
            raise FocusError(f"There is nothing of that kind to export in {opened.path}.")
        # A recipe's first evaluation is the one that is imported, so ours go first.
        histories.sort(key=lambda history: history.subject.imported)
        try:
            if os.path.lexists(out) and not overwrite:
                raise FocusError(f"{out} exists. Give --out another name, or add --overwrite.")
            if out.exists() and out.samefile(opened.path):
                raise FocusError(f"{out} is the store itself. Give --out another name.")
            out.parent.mkdir(parents=True, exist_ok=True)
            with scratch(out.parent) as folder:
                count = (write_csv if as_table else write_histories)(histories, folder / "draft")
                (folder / "draft").replace(out)
        except OSError as error:
            raise FocusError(
                f"Can't write {out}: {error.strerror}. Give --out another place."
            ) from error
    return Exported(out, count, len(histories))


def import_store(
    *archives: _Path, store: _Path | None = None, progress: Progress = QUIET
) -> Pooled:
    """Add archives, or folders of them. Models learn from them, and no search recalls them."""
    files = [file for given in archives for file in _archives(Path(given))]
    return pooling.pool(_path(store), files, foreign.read_archive, progress)


def merge_store(*others: _Path, store: _Path | None = None, progress: Progress = QUIET) -> Pooled:
    """Add other stores, just as if each had been exported and the archive imported."""
    return pooling.pool(_path(store), [*map(Path, others)], foreign.read_store, progress)


def prune_store(
    *programs: str,
    store: _Path | None = None,
    yes: bool = False,
    unfinished: bool = False,
    compact: bool = False,
    **selection: Any,
) -> Pruned:
    """Remove subjects with their evaluations and searches. Without `yes`, only say which."""
    chosen = Selection(programs=programs, **selection)
    if chosen == Selection() and not compact:
        raise FocusError(
            "Say what to prune: programs' names ('*' for all), --superseded, --older-than DAYS, "
            "--imported, --target or --toolchain."
        )
    with Searches(_path(store)) as reading:
        found = take_inventory(reading, chosen)
        if chosen == Selection():
            found = Inventory(found.store, ())
        if not yes:
            return prune(reading, found, yes=False, unfinished=unfinished)
    with Store(_path(store)) as opened:
        pruned = prune(opened, found, yes=True, unfinished=unfinished)
        if compact:
            opened.compact()
    return pruned


def _archives(given: Path) -> Sequence[Path]:
    if not os.path.isdir(given):  # noqa: PTH112 (it never raises, and the reader names the cause)
        return [given]
    if found := sorted(given.rglob(f"[!.]*{SUFFIX}")):
        return found
    raise FocusError(f"There is no archive (*{SUFFIX}) in {given}.")


def _path(store: _Path | None) -> Path | None:
    return None if store is None else Path(store)
