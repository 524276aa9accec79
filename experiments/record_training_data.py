"""Records training_data/ from corpus/. Stop it at any time: the same command goes on.

    python experiments/record_training_data.py [SET...]

Each round adds a search of every program to the round before. The first is blind, and `auto` learns
from the earlier ones. The host's sets for speed need a quiet machine.
"""

import argparse
import math
import os
import shutil
import tomllib
from collections.abc import Collection
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from statistics import fmean
from typing import Any

import focus
from focus.evaluation.objective import Objective
from focus.evaluation.timing import rescale
from focus.folders import cache_folder
from focus.learning import gains
from focus.progress import QUIET
from focus.store.archive import read_archives, write_archive
from focus.store.database import Store
from focus.store.records import History
from focus.tuner import open_program
from focus.tuning import tune

ROOT = Path(__file__).parents[1]
LISTS = tomllib.loads(Path(__file__).with_name("measured.toml").read_text(encoding="utf-8"))
MEASURED = {*LISTS["dsp"], *LISTS["drawn"]}
HOST_MICROSECONDS = 4000
TRIAL_REPEATS = 1000


@dataclass(frozen=True)
class Round:
    evals: int
    model: str
    seed: int
    only: Collection[str] = ()
    """The programs that take part, if not all."""
    held_out: bool = False
    """The recipes are then those that a new program gets first, so a model learns how they fare."""


@dataclass(frozen=True)
class Set:
    options: dict[str, Any]
    rounds: tuple[Round, ...]

    @property
    def timed(self) -> bool:
        return self.options["target"] == "host" and "objective" not in self.options


SIMULATED = (
    Round(50, "none", 0),
    Round(70, "auto", 1),
    Round(50, "none", 1, MEASURED),
    Round(50, "none", 2, MEASURED),
    Round(20, "auto", 2, held_out=True),
    Round(20, "auto", 3, held_out=True),
    Round(41, "auto", 4),
    Round(700, "none", 3, LISTS["dsp"]),
)
SHORT = (Round(40, "none", 0), Round(40, "auto", 1))
SETS = {
    "au1500-llvm-speed": Set({"target": "au1500"}, SIMULATED),
    "c6713-gcc-speed": Set({"target": "c6713"}, SIMULATED),
    "au1500-llvm-size": Set({"target": "au1500", "objective": "size"}, SHORT),
    "host-gcc-size": Set({"target": "host", "toolchain": "gcc", "objective": "size"}, SHORT),
    "host-llvm-speed": Set({"target": "host", "toolchain": "llvm"}, SHORT),
    "host-gcc-speed": Set({"target": "host", "toolchain": "gcc"}, SHORT),
}


def repeats(source: Path, toolchain: str) -> int:
    """The power of two that makes a native run long enough to time, and no longer."""
    trial = focus.run(source, target="host", toolchain=toolchain, args=str(TRIAL_REPEATS))
    return 2 ** math.ceil(math.log2(TRIAL_REPEATS * HOST_MICROSECONDS / trial.cost))


def search(chosen: Set, this: Round, folder: Path, source: Path, earlier: list[History]) -> History:
    options = chosen.options | {"jobs": 1, "shrink": False, "held_out": this.held_out}
    options |= {"model": this.model, "evals": this.evals, "seed": this.seed}
    if chosen.timed:
        # Measured once, since other arguments would make another subject.
        count = folder.with_name(f"{source.stem}.repeats")
        if not count.exists():
            count.write_text(str(repeats(source, options["toolchain"])))
        options["args"] = count.read_text()
    tuner, program = open_program(source, options, QUIET)
    tuner.shipped = [h for h in earlier if h.subject.program not in MEASURED - {program.name}]
    with Store(folder / f"{source.stem}.sqlite") as store:
        tune(tuner, program, store)
        history = store.histories()[-1]
        return History(history.subject, history.evaluations().copy)


def joined(old: History, new: History) -> History:
    before, scales = old.evaluations(), (old.subject.baseline, new.subject.baseline)
    if scales[0] != scales[1]:  # The host's speed differs from one round to the next.
        before = [replace(e, measurements=rescale(e.measurements, *scales)) for e in before]
    by_recipe = {each.recipe: each for each in [*before, *new.evaluations()]}
    return History(new.subject, lambda: [*by_recipe.values()])


def take_part(name: str, work: Path, number: int, source: Path) -> None:
    """Write the program's archive for one round, unless that is done."""
    chosen, folder = SETS[name], work / name / f"round-{number}"
    if (done := folder / f"{source.stem}.done").exists():
        return
    this, earlier = chosen.rounds[number], read_archives(work / name / f"round-{number - 1}")
    own = [history for history in earlier if history.subject.program == source.stem]
    if not this.only or source.stem in this.only:
        own.append(search(chosen, this, folder, source, earlier))
    write_archive(reduce(joined, own), folder)
    done.touch()


def best_speedup(folder: Path, name: str) -> float:
    """The geometric mean over the programs."""
    objective = Objective.parse(SETS[name].options.get("objective", "speed"))
    best = (max(0, *dict(gains(history, objective)).values()) for history in read_archives(folder))
    return math.exp(fmean(best))


def record(name: str, given: argparse.Namespace) -> None:
    sources = sorted(ROOT.glob("corpus/*/*.c"))
    with ProcessPoolExecutor(1 if SETS[name].timed else given.jobs) as pool:
        for number in range(len(SETS[name].rounds))[: given.rounds]:
            (folder := given.work / name / f"round-{number}").mkdir(parents=True, exist_ok=True)
            [*pool.map(partial(take_part, name, given.work, number), sources)]
            print(f"{name}, round {number + 1}: {best_speedup(folder, name):.3f}x", flush=True)
    shutil.rmtree(given.out / name, ignore_errors=True)
    shutil.copytree(folder / name, given.out / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--rounds", type=int, help="stop after this many")
    parser.add_argument("--work", type=Path, default=cache_folder() / "recording")
    parser.add_argument("--out", type=Path, default=ROOT / "training_data")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    for name in given.sets or SETS:
        record(name, given)


if __name__ == "__main__":
    main()
