"""Times focus itself on a simulator. Run it on a quiet machine with two cores or more.

python experiments/benchmark.py [--target c6713]
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import focus
from focus.evaluation.baseline import build_or_refuse
from focus.folders import scratch
from focus.options import Options
from focus.program import Settings, load
from focus.progress import QUIET
from focus.result import SearchResult
from focus.tuner import Tuner

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "sharpen.c"
FOCUS = Path(sys.executable).with_name("focus")
SIMULATED = ("dsp/fir.c", "dsp/fft.c", "interp/stackvm.c", "data/hashtable.c")
REPEATS = 5

type Row = tuple[str, str]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*words: object) -> tuple[float, float]:
    """The seconds that a focus command takes, and the most megabytes that one process holds."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([FOCUS, *map(str, words)], **quiet)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"focus {words} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def simulate(tuner: Tuner, source: Path, args: str) -> tuple[float, dict[str, float]]:
    """The median seconds of a run, and what it measures."""
    program = load([source], Settings(args=(args,)), tuner.target.platform)
    with tuner.bench(program) as bench:
        launch = bench.launch(build_or_refuse(bench, "-O3").path)
        launch = replace(launch, args=program.inputs[0].args)
        measured = dict(tuner.target.run(launch).measurements)
        return median(seconds(lambda: tuner.target.run(launch)) for _ in range(REPEATS)), measured


def simulator(target: str, folder: Path) -> Iterator[Row]:
    tuner = Tuner(Options(target=target), QUIET)
    for name in SIMULATED:
        taken, measured = simulate(tuner, ROOT / "corpus" / name, "100")
        rates = (measured[key] / taken / 1e6 for key in ("total_instructions", "total_cycles"))
        yield (
            f"Simulating {name}",
            "{:.0f} million instructions, {:.0f} million cycles a second".format(*rates),
        )
    hello = folder / "hello.c"
    hello.write_text('#include <stdio.h>\nint main(int n, char **v) { printf("%d %f", n, 0.5); }')
    yield (
        "Loading and running a program that calls printf",
        f"{simulate(tuner, hello, '')[0] * 1e3:.1f} ms",
    )


def long_search(target: str, folder: Path) -> Iterator[Row]:
    def search(jobs: int, seed: int) -> SearchResult:
        store = folder / f"long-{jobs}-{seed}"
        return focus.search(EXAMPLE, target=target, evals=100, jobs=jobs, seed=seed, store=store)

    pairs = [(search(1, seed), search(2, seed)) for seed in range(3)]
    ratio = median(one.seconds / two.seconds for one, two in pairs)
    alone = median(one.seconds for one, _ in pairs)
    outside = median(1 - sum(one.seconds_in.values()) / one.seconds for one, _ in pairs)
    yield "100 evaluations, one job, after start-up", f"{alone:.1f} s"
    yield "The same with two jobs", f"{ratio:.2f}x as fast"
    yield "The share of one job's time outside builds and runs", f"{outside:.1%}"


def commands(target: str, folder: Path) -> Iterator[Row]:
    search = ("search", EXAMPLE, "--target", target, "--evals", 5)
    runs = [command(*search, "--seed", n, "--store", folder / f"short-{n}") for n in range(REPEATS)]
    taken, megabytes = zip(*runs, strict=True)
    yield (
        "`focus search --evals 5`, warm",
        f"{median(taken):.2f} s (at most {max(taken):.2f}), {max(megabytes):.0f} MB",
    )
    yield "`focus --help`", f"{median(command('--help')[0] for _ in range(REPEATS)):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--target", default="au1500")
    target = parser.parse_args().target
    print(f"| {target} | Measured |\n| --- | --- |")
    with scratch() as folder:
        # Commands come first: a child's peak memory starts from that of this process.
        command("run", EXAMPLE, "--target", target)
        for measure in (commands, simulator, long_search):
            for name, value in measure(target, folder):
                print(f"| {name} | {value} |", flush=True)


if __name__ == "__main__":
    main()
