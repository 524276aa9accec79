"""Records training_data/ from corpus/. Stop it at any time: the same command goes on.

    python experiments/record_training_data.py [SET...]

The first round is blind. In each later one, `auto` searches every program with what the rounds
before found on it and on the others. The host's sets for speed need a quiet machine.
"""

import argparse
import math
import os
import shutil
import tomllib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import focus
from focus.folders import cache_folder
from focus.learning import gains
from focus.progress import QUIET
from focus.store.archive import read_archives, write_archive
from focus.store.database import Store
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
    only: Callable[[str], bool] = lambda program: True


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
    Round(50, "none", 1, MEASURED.__contains__),
    Round(50, "none", 2, MEASURED.__contains__),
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


def search(name: str, work: Path, number: int, source: Path) -> float:
    """One program's part in one round. Returns its best speed-up so far."""
    chosen, folder = SETS[name], work / name
    this = chosen.rounds[number]
    options = chosen.options | {"model": this.model, "evals": this.evals, "seed": this.seed}
    if chosen.timed:
        # Measured once, since other arguments would make another subject.
        count = folder / f"{source.stem}.repeats"
        if not count.exists():
            count.write_text(str(repeats(source, options["toolchain"])))
        options["args"] = count.read_text()
    tuner, program = open_program(source, options | {"jobs": 1, "shrink": False}, QUIET)
    earlier = read_archives(folder / f"round-{number - 1}")
    tuner.shipped = [h for h in earlier if h.subject.program not in {*MEASURED, program.name}]
    done = folder / f"{source.stem}.round-{number}"
    with Store(folder / f"{source.stem}.sqlite") as store:
        if not done.exists() and this.only(source.stem):
            tune(tuner, program, store)
        history = store.histories()[-1]
        if not done.exists():
            write_archive(history, folder / f"round-{number}")
            done.touch()
        return math.exp(max(0, *(gain for _, gain in gains(history, tuner.objective))))


def record(name: str, given: argparse.Namespace) -> None:
    sources = sorted(ROOT.glob("corpus/*/*.c"))
    (given.work / name).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1 if SETS[name].timed else given.jobs) as pool:
        for number in range(len(SETS[name].rounds))[: given.rounds]:
            best = [*pool.map(partial(search, name, given.work, number), sources)]
            print(f"{name}, round {number + 1}: {geometric_mean(best):.3f}x", flush=True)
    shutil.rmtree(given.out / name, ignore_errors=True)
    shutil.copytree(given.work / name / f"round-{number}" / name, given.out / name)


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
