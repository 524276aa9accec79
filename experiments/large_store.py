"""Times the start of a search, and `focus store`, with a million evaluations in the store.

python experiments/large_store.py FOLDER

The store is made in FOLDER unless it is there, and takes about 1 GB. Its programs are the shipped
ones with their features jittered and their recipes lengthened, so rows have their real size.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

from focus.recipe import Evaluation
from focus.store.archive import read_archives
from focus.store.database import Store
from focus.store.records import Subject

PROGRAM = Path(__file__).parents[1] / "examples" / "sharpen.c"
PROGRAMS, EVALUATIONS = 1000, 1000
TENTH = "*0"
"""Selects every tenth program."""
STOP_AT_FIRST = "from focus.store.database import Journal; Journal.recall = lambda *_: exit(); "
"""A search looks for each recipe in the store before it builds it."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def varied(subject: Subject, real: list[Evaluation], rng: Random) -> Iterator[Evaluation]:
    """No energy is ever gained, so that a search for it finds no teacher in the whole store."""
    steps = sorted({step for each in real for step in each.recipe})
    for number in range(EVALUATIONS):
        like = real[number % len(real)]
        measured = {**subject.baseline, **like.measurements, "energy": subject.baseline["energy"]}
        recipe = (*like.recipe, *rng.choices(steps, k=3))
        binary = f"{rng.getrandbits(256):064x}"
        yield Evaluation(recipe, like.outcome, measured if like.measurements else {}, binary)


def fill(path: Path) -> None:
    rng = Random(0)
    shipped = [
        (history.subject, history.evaluations())
        for history in read_archives(toolchain="llvm")
        if (history.subject.target, history.subject.goal) == ("au1500", "speed")
    ]
    with Store(path) as store:
        for number in range(PROGRAMS):
            like, real = shipped[number % len(shipped)]
            name = f"program{number}"
            features = {key: x * rng.uniform(0.9, 1.1) for key, x in like.features.items()}
            subject = replace(like, program=name, family=name, features=features)
            subject = replace(subject, digest=digest(name), key=digest(f"key of {name}"))
            journal = store.begin(subject, {})
            journal.record(varied(subject, real, rng))
            journal.end({}, complete=True)


def cost(call: str, first: str = "") -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a fresh Python that makes one call."""
    with subprocess.Popen([sys.executable, "-c", f"{first}import focus; focus.{call}"]) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {call}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_searches(large: Path, work: Path, repeats: int) -> None:
    """Up to the first recipe, since what that costs to build depends on which it is."""
    for objective in ("speed", "energy"):
        costs: dict[str, list[tuple[float, float]]] = {"empty": [], "large": []}
        for repeat in range(repeats):
            for name, store in (("empty", work / f"{objective}{repeat}"), ("large", large)):
                options = f"objective={objective!r}, store={str(store)!r}"
                costs[name].append(cost(f"search({str(PROGRAM)!r}, {options})", STOP_AT_FIRST))
        for name, found in costs.items():
            seconds, megabytes = zip(*found, strict=True)
            show(f"search for {objective}, {name} store", median(seconds), max(megabytes))


def time_commands(large: Path, work: Path) -> None:
    archive, table, first, second = (
        repr(str(work / name)) for name in ("a.jsonl.gz", "a.csv", "first", "second")
    )
    store = f"store={str(large)!r}"
    for title, call in {
        "list, all": f"list_store({store})",
        "export a tenth": f"export_store({TENTH!r}, out={archive}, {store})",
        "export a tenth as CSV": f"export_store({TENTH!r}, out={table}, {store})",
        "read a tenth into pandas": f"read_store({TENTH!r}, {store})",
        "import a tenth": f"import_store({archive}, store={first})",
        "merge a tenth": f"merge_store({first}, store={second})",
        "prune a tenth": f"prune_store('*', yes=True, compact=True, store={second})",
    }.items():
        show(title, *cost(call))


def show(title: str, seconds: float, megabytes: float) -> None:
    print(f"{title:34}{seconds:7.2f} CPU s{megabytes:7.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=("searches", "commands"))
    given = parser.parse_args()
    if not (large := given.folder / "large.sqlite").exists():
        fill(draft := large.with_suffix(".draft"))
        draft.rename(large)
    with Store(large) as store:
        ((count,),) = store.read("SELECT count(*) FROM evaluations")
    print(f"{count:,} evaluations in {large.stat().st_size >> 20:,} MB", flush=True)
    with tempfile.TemporaryDirectory(dir=given.folder) as work:
        if given.only != "commands":
            time_searches(large, Path(work), given.repeats)
        if given.only != "searches":
            time_commands(large, Path(work))


if __name__ == "__main__":
    main()
