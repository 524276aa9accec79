"""Evolved priority functions against LLVM's own heuristics, on the simulated Au1500.

python experiments/priority_functions.py speed | size --unseen DIR | overhead

Stop it at any time: the same command goes on from the store.
"""

import argparse
import contextlib
import math
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from focus.advice.steps import advice_in
from focus.cluster import open_engine
from focus.errors import FocusError
from focus.evolving import Benchmark, evolve
from focus.folders import cache_folder, scratch
from focus.options import Options
from focus.process import DEFAULT_LIMITS
from focus.program import Program, discover
from focus.program.records import Source
from focus.progress import QUIET
from focus.recipe import Recipe
from focus.search.base import Searcher
from focus.search.gp import SETTINGS
from focus.store.database import Store
from focus.toolchains.workshop import Workshop
from focus.tuner import Tuner
from focus.tuning import tune

LEVEL = "-O3 -flto"
INLINER_EVALUATIONS = 30
REPEATS = 5
TYPICAL = (
    "inline-if:or(inlining_default,and(lt(mul(cost_estimate,sub(callee_users,1)),60),"
    "gt(add(constant_args,sroa_savings),callsite_height)))",
    "allocate-by:tern(eq(stage,2),sub(li_size,1000000),mul(li_size,sqrt(add(weight,stage))))",
    "evict-by:add(cmul(is_hint,0.5,use_def_density),"
    "div(mul(nr_broken_hints,progress),add(liverange_size,mul(nr_defs_and_uses,4))))",
)
"""Of a middling size, and near enough to LLVM's heuristics to make about as much code."""
COUNTER = b"""#include <stdio.h>
#define HOOK __attribute__((used, no_instrument_function))
static unsigned calls;
HOOK void __cyg_profile_func_enter(void *function, void *site) { calls++; }
HOOK void __cyg_profile_func_exit(void *function, void *site) {}
HOOK __attribute__((destructor)) static void tell(void) { fprintf(stderr, "\\n%u", calls); }
"""


class Generations:
    """Ends an evolution after so many generations, and notes the least cost after each."""

    patience = 10**9

    def __init__(self, searcher: Searcher, most: int) -> None:
        self._searcher, self._most = searcher, most
        self.least: list[float] = []

    def ask(self) -> Iterable[Recipe]:
        if len(self.least) == self._most:
            return ()
        self.least.append(min(self.least, default=math.inf))
        return self._searcher.ask()

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        self.least[-1] = min(self.least[-1], cost or math.inf)
        self._searcher.tell(recipe, cost)


class Limited(Tuner):
    generations: int

    def searcher(self, *args: Any, **kwargs: Any) -> Searcher:
        self.latest = Generations(super().searcher(*args, **kwargs), self.generations)
        return self.latest


def options(given: argparse.Namespace, **more: Any) -> Options:
    shared = {"store": given.store, "jobs": given.jobs, "seed": given.seed}
    return Options(target="au1500", model="none", **shared, **more)


def programs(tuner: Tuner, corpus: Path) -> Sequence[Program]:
    return discover(corpus, tuner.options.settings, tuner.target.platform).programs


def calls_per_kilocycle(tuner: Tuner, program: Program) -> float:
    """Of the program's own functions, among the calls that LLVM's inliner leaves."""
    hooks = ("-finstrument-functions-after-inlining",)
    sources = [replace(each, flags=each.flags + hooks) for each in program.sources]
    counting = replace(program, sources=(*sources, Source(Path("/counter.c"), text=COUNTER)))
    with tuner.bench(program) as bench:
        plain, counted = (
            bench.observe_all(bench.keep(tuner.toolchain.plan(each, LEVEL, ())).path)[0]
            for each in (program, counting)
        )
    return 1000 * int(counted.result.stderr.split()[-1]) / plain.run.measurements["speed"]


def call_heavy(tuner: Tuner, given: argparse.Namespace) -> list[Program]:
    found = programs(tuner, given.corpus)
    if given.only:
        return [program for program in found if program.name in given.only]
    rates = {program: calls_per_kilocycle(tuner, program) for program in found}
    chosen = sorted(rates, key=rates.__getitem__, reverse=True)[: given.programs]
    listed = ", ".join(f"{program.name} {rates[program]:.1f}" for program in chosen)
    print(f"Calls in 1,000 cycles, the most of {len(found)} programs: {listed}", flush=True)
    return chosen


def judged(
    tuner: Tuner, found: Iterable[Program], store: Store, recipes: Sequence[Recipe]
) -> Iterator[tuple[str, list[float | None]]]:
    """Each program's speed-up with each recipe, as it is: no search, and no falling back."""
    with open_engine(tuner.options) as engine:
        for program in found:
            with contextlib.ExitStack() as stack:
                try:
                    benchmark = Benchmark(tuner, program, store, engine, stack)
                except FocusError as error:
                    print(f"Refused {program.name}: {str(error).splitlines()[0]}")
                    continue
                yield program.name, [benchmark.speedup(recipe) for recipe in recipes]


def saving(speedup: float | None) -> str:
    return f"{1 - 1 / speedup:.1%}" if speedup else "failed"


def overall(speedups: Iterable[float | None]) -> str:
    right = [each for each in speedups if each]
    mean, median = statistics.geometric_mean(right), statistics.median(right)
    return f"{saving(mean)} (median {saving(median)}, of {len(right)})"


def speed(given: argparse.Namespace, store: Store) -> None:
    tuner = Limited(options(given, searcher="gp", evals=given.generations * SETTINGS.size), QUIET)
    tuner.generations = given.generations
    inliner = Tuner(options(given, searcher="inliner", evals=INLINER_EVALUATIONS), QUIET)
    chosen, results = call_heavy(tuner, given), []
    for program in chosen:
        results.append(result := tune(tuner, program, store))
        first = result.baseline.cost / tuner.latest.least[0]
        failed = [each.evaluation for each in result.evaluations if each.cost is None]
        print(
            f"{program.name}: {saving(result.speedup)} fewer cycles than {result.subject.level}; "
            f"first generation {saving(first)}; {len(result.evaluations)} evaluations, "
            f"failed: {' '.join(each.outcome for each in failed) or 'none'}; "
            f"adaptive inliner {saving(tune(inliner, program, store).speedup)}"
        )
        for part in result.contributions:
            without = saving(part.cost and result.baseline.cost / part.cost)
            print(f"    {part.step}\n        without it: {without}", flush=True)
    print(f"Own functions: {overall(result.speedup for result in results)}")
    rows = judged(tuner, chosen, store, [result.best.steps for result in results])
    others = [x for own, (_, row) in enumerate(rows) for at, x in enumerate(row) if at != own]
    print(f"The functions of each of the other programs: {overall(others)}")


def size(given: argparse.Namespace, store: Store) -> None:
    tuner = Tuner(options(given, searcher="gp", objective="size"), QUIET)
    evolved = evolve(tuner, programs(tuner, given.corpus), store, {}, given.generations)
    print(*evolved.steps, *(each.summary for each in advice_in(evolved.steps)), sep="\n")
    print("After each generation:", *map(saving, evolved.curve))
    print(f"Fewer bytes on the corpus: {overall(evolved.speedups.values())}", flush=True)
    judge = Tuner(replace(tuner.options, cflags=given.cflags), QUIET)
    for folder in given.unseen:
        rows = dict(judged(judge, programs(judge, folder), store, [evolved.steps]))
        print(", ".join(f"{name} {saving(row[0])}" for name, row in rows.items()))
        print(f"Fewer bytes on {folder.name}: {overall(row[0] for row in rows.values())}")


def overhead(given: argparse.Namespace, store: Store) -> None:
    """The CPU time of whole builds, the compilers' and focus's own, with and without functions."""
    tuner = Tuner(options(given), QUIET)
    recipes = {"inlining": TYPICAL[:1], "priority": TYPICAL[1:2], "eviction": TYPICAL[2:]}
    recipes["all three"] = TYPICAL

    def seconds(program: Program, recipe: Recipe) -> float:
        with scratch() as folder:
            plan, started = tuner.toolchain.plan(program, LEVEL, recipe), time.process_time()
            built = Workshop(folder).keep(plan, DEFAULT_LIMITS)
            return built.cpu_seconds + time.process_time() - started

    added: dict[str, list[float]] = {name: [] for name in recipes}
    for program in call_heavy(tuner, given):
        rounds = [[seconds(program, r) for r in ((), *recipes.values())] for _ in range(REPEATS)]
        plain, *advised = map(statistics.median, zip(*rounds, strict=True))
        for name, taken in zip(recipes, advised, strict=True):
            added[name].append(taken / plain - 1)
        shares = ", ".join(f"{name} {each[-1]:+.0%}" for name, each in added.items())
        print(f"{program.name}: {1000 * plain:.0f} ms; {shares}", flush=True)
    for name, each in added.items():
        print(f"{name}: median {statistics.median(each):+.0%}, most {max(each):+.0%}")


def main() -> None:
    parts = {"speed": speed, "size": size, "overhead": overhead}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[1] / "corpus")
    parser.add_argument("--programs", type=int, default=6, help="How many call-heavy ones.")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="These, whatever their calls.")
    parser.add_argument("--unseen", type=Path, action="append", default=[], metavar="DIR")
    parser.add_argument("--cflags", default="", help="For the unseen programs.")
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--store", type=Path, default=cache_folder() / "priority-functions.sqlite")
    given = parser.parse_args()
    with Store(given.store) as store:
        parts[given.part](given, store)


if __name__ == "__main__":
    main()
