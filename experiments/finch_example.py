"""The Finch manual's example: its time with the real proxy compiler, and its success over seeds."""

import argparse
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from random import Random

import numpy as np

from focus import process
from focus.finch.harness import evolve
from focus.finch.library import build_libfinch
from focus.finch.options import Evolution
from focus.priority.arrays import evaluate_many
from focus.priority.evaluator import LARGEST
from focus.priority.expression import Signature
from focus.priority.population import Population

EXAMPLE = Path(__file__).parents[1] / "examples" / "finch"
OPTIONS = {"gens": 50, "popsize": 750, "height": 4, "gensize": 60, "mortality": 99}
GOAL = 0.01
"""Of the first generation's best fitness."""


def computed_curve(seed: int) -> Iterator[float]:
    """The harness's very evolution, with the proxy compiler's sum worked out by NumPy."""
    i, j, b = np.indices((10, 10, 2), float).reshape(3, -1)
    wanted = np.where(b, i * i, i * j - j * j + 2)
    population = Population.founded(Signature(2, 1), Evolution(**OPTIONS).settings, Random(seed))
    for _ in range(OPTIONS["gens"]):
        for trial in population.ask():
            errors = evaluate_many(trial.expression, (i, j), (b,)) - wanted
            with np.errstate(over="ignore"):
                # cumsum adds in the order that C does.
                population.tell(trial, min(float(np.cumsum(errors * errors)[-1]), LARGEST))
        yield population.ranked()[0][1].costs[0]
        population.advance()


def survey(seeds: int) -> None:
    """Each seed stops at the goal, since the best never rises."""
    reached = 0
    for seed in range(seeds):
        curve = []
        for fitness in computed_curve(seed):
            curve.append(fitness)
            if fitness < GOAL * curve[0]:
                reached += 1
                break
        print(f"seed {seed}: {curve[-1] / curve[0]:.2%} after {len(curve)} generations", flush=True)
    print(f"{reached} of {seeds} seeds fell below {GOAL:.0%}")


def real_run(jobs: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copy(EXAMPLE / "bench.spec", folder)
        library = build_libfinch(folder)
        sources = (EXAMPLE / "proxycomp.c", library.archive)
        process.run(["cc", "-O2", "-Iinclude", *sources, "-o", "proxycomp"]).check()
        before = os.times()
        evolved = evolve("bench.spec", store="store.sqlite", jobs=jobs, names="i,j,b", **OPTIONS)
        cpu = sum(os.times()[:4]) - sum(before[:4])
    curve = evolved.curve
    print(f"{evolved.measured} evaluations, {evolved.recalled} recalled")
    print(f"{evolved.seconds:.0f} s, {cpu:.0f} CPU s, at a load of {os.getloadavg()[1]:.1f}")
    print(f"best fitness by generation: {' '.join(f'{fitness:.6g}' for fitness in curve)}")
    print(f"it never rose: {all(later <= earlier for earlier, later in pairwise(curve))}")
    print(f"formula: {evolved.formula}")
    same = [*islice(computed_curve(Evolution().seed), 10)] == curve[:10]
    print(f"the survey's first ten generations are the same: {same}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--survey", type=int, metavar="SEEDS", help="in place of the real run")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if arguments.survey:
        survey(arguments.survey)
    else:
        real_run(arguments.jobs)


if __name__ == "__main__":
    main()
