"""`focus train --searcher gp`: evolves one priority function for a whole corpus."""

import contextlib
import math
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from statistics import geometric_mean
from typing import Any

from focus.advice.decisions import Decision
from focus.advice.steps import Advice, step
from focus.cluster import ClusterError, Engine, open_engine
from focus.driver import Driver, Rescaled
from focus.errors import FocusError, Stopped
from focus.folders import DiskFull
from focus.priority.population import Population, Trial
from focus.program import Program
from focus.recipe import Recipe
from focus.result import Training
from focus.search.gp import EVOLVED, SETTINGS, found, next_generation, require_advice
from focus.search.listed import Listed
from focus.store.database import Store, StoreError
from focus.tuner import Tuner
from focus.tuning import Deadline


@dataclass(frozen=True)
class Evolved(Training):
    """It has no `results`, since no program has a search of its own."""

    steps: Recipe = ()
    """The one function. Empty if none beat LLVM's own heuristic on the corpus as a whole."""
    speedups: Mapping[str, float] = field(default_factory=dict)
    """With that function, by program. Some may be below 1."""
    curve: tuple[float, ...] = ()
    """Their geometric mean after each generation."""
    noisy: bool = False

    @property
    def speedup(self) -> float:
        return geometric_mean(self.speedups.values() or [1.0])

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "programs": [{"program": name, "speedup": x} for name, x in self.speedups.items()],
            "steps": [*self.steps],
            "formula": step(self.steps[0]).summary if self.steps else None,
            "speedup": self.speedup,
            "curve": [*self.curve],
            "noisy": self.noisy,
        }


class Benchmark:
    """One program of the corpus, kept ready to score recipes until `stack` closes."""

    def __init__(
        self,
        tuner: Tuner,
        program: Program,
        store: Store,
        engine: Engine,
        stack: contextlib.ExitStack,
        stop: threading.Event | None = None,
    ) -> None:
        self.name, self._engine, self._stop = program.name, engine, stop or threading.Event()
        bench = stack.enter_context(tuner.bench(program, self._stop))
        baseline, subject = tuner.examine(program, bench)
        self.baseline = tuner.objective.value(baseline.evaluation.measurements)
        self.noisy = baseline.timer is not None
        self._evaluator = stack.enter_context(engine.evaluator(tuner, bench, baseline))
        names = ("objective", "searcher", "seed")
        journal = store.begin(subject, {"corpus": {n: getattr(tuner.options, n) for n in names}})
        self.finish = journal.finish
        self._journal = Rescaled.of(journal, baseline.evaluation) if self.noisy else journal

    def costs(self, recipes: Sequence[Recipe]) -> dict[Recipe, float | None]:
        if self._stop.is_set():  # What is recalled starts no process that would notice.
            raise Stopped
        listed = Listed(recipes)
        with self._engine.pool() as pool:
            driver = Driver(self._evaluator, self._journal, pool, self._engine.jobs)
            try:
                driver.run(listed, len(recipes), lambda evaluation: None)
            except BaseException:
                self._stop.set()
                raise
        return listed.costs

    def speedup(self, recipe: Recipe) -> float | None:
        cost = self.costs([recipe])[recipe]
        return cost and self.baseline / cost


def evolve(
    tuner: Tuner,
    programs: Sequence[Program],
    store: Store,
    refused: Mapping[str, str],
    generations: int | None = None,
) -> Evolved:
    """Unless told, it has as many generations as make `--evals` trials for each program.

    Ctrl-C or `--time` ends it early, with the best so far. The same call goes on from the store.
    """
    require_advice(tuner.toolchain.steps)
    deadline = Deadline(tuner.options.time)
    refusals, benchmarks = dict(refused), list[Benchmark]()
    evolved = Evolved((), refusals, store.path)
    with open_engine(tuner.options, tuner.progress) as engine, contextlib.ExitStack() as stack:
        stack.enter_context(deadline.running())
        try:
            for program in programs:
                try:
                    benchmarks.append(
                        Benchmark(tuner, program, store, engine, stack, deadline.stop)
                    )
                except StoreError, ClusterError, DiskFull:
                    raise
                except FocusError as error:
                    refusals[program.name] = str(error)
            if not benchmarks:
                reasons = "".join(f"\n{name}: {reason}" for name, reason in refusals.items())
                raise FocusError(f"No program can be trained on.{reasons}")
            trials = SETTINGS.size * min(SETTINGS.subset, len(benchmarks))
            generations = generations or math.ceil(tuner.options.evals * len(benchmarks) / trials)
            for best in _generations(tuner, benchmarks, generations, evolved):
                evolved = best
            for benchmark in benchmarks:
                benchmark.finish()
        except Stopped:
            if not evolved.curve:
                raise FocusError(
                    f"--time {tuner.options.time:g} ran out before the first generation was "
                    "scored. It limits the whole evolution, so allow more."
                ) from None
        except KeyboardInterrupt:
            return replace(evolved, interrupted=True)
    return evolved


def _generations(
    tuner: Tuner, benchmarks: Sequence[Benchmark], generations: int, best: Evolved
) -> Iterator[Evolved]:
    """The best so far, after each generation."""
    options, decision = tuner.options, next(iter(EVOLVED[tuner.options.searcher]))
    baselines = [each.baseline for each in benchmarks]
    rng = Random(options.seed)
    population = found(decision, SETTINGS, rng, baselines=baselines)
    unchanged = {each.name: 1.0 for each in benchmarks}
    best = replace(best, speedups=unchanged, noisy=any(each.noisy for each in benchmarks))
    with tuner.progress.stage("Evolving", generations) as advance:
        for _ in range(generations):
            # The generation's best has met only its subset, and may do harm elsewhere.
            champion = _champion(decision, population, benchmarks)
            speedups = {each.name: each.speedup(champion) or 0 for each in benchmarks}
            if all(speedups.values()) and geometric_mean(speedups.values()) > best.speedup:
                best = replace(best, steps=champion, speedups=speedups)
            best = replace(best, curve=(*best.curve, best.speedup))
            advance(f"{best.speedup:.3f}x")
            yield best
            population = Population(next_generation(population, SETTINGS, rng), SETTINGS, baselines)


def _champion(
    decision: Decision, population: Population, benchmarks: Sequence[Benchmark]
) -> Recipe:
    """Scores one generation."""
    waiting = defaultdict[int, dict[Trial, Recipe]](dict)
    for trial in population.ask():
        waiting[trial.benchmark][trial] = (Advice(decision, trial.expression).name,)
    for number, recipes in waiting.items():
        costs = benchmarks[number].costs([*recipes.values()])
        for trial, recipe in recipes.items():
            population.tell(trial, costs[recipe])
    _, best = population.ranked()[0]
    return (Advice(decision, best.expression).name,)
