"""Runs the entrants on one held-out program, live."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path

from entrants import ENTRANTS, Entrant

from focus.driver import Driver
from focus.evaluation.bench import Bench
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.verdict import Judge
from focus.learning import Lesson, learn
from focus.program import Program
from focus.recipe import Evaluation, Recipe
from focus.search.base import Searcher
from focus.store.database import Store
from focus.tuner import Tuner, seeded

BUILDS_PER_EVALUATION = 4
"""Duplicate binaries are free, but what took more builds than this to find does not count."""
CONFIRMING_SECONDS = 3


@dataclass
class Run:
    """One search. Each list has an item for each evaluation."""

    budget: int
    speedups: list[float] = field(default_factory=list)
    builds: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    """CPU time so far: the baseline, the model, the compilers and the runs."""
    confirmed: float | None = None
    """On a noisy target, the winner's speed-up in new timings."""
    winner: str = ""

    def best(self, evaluations: int) -> float:
        if self.confirmed is not None:
            return self.confirmed
        found = zip(self.speedups[:evaluations], self.builds, strict=False)
        return max([1.0, *(x for x, n in found if n <= BUILDS_PER_EVALUATION * evaluations)])


type Results = dict[str, list[Run]]
"""One program's, by entrant."""


def read_results(path: Path) -> Results:
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {name: [Run(**run) for run in runs] for name, runs in saved.items()}


def _write_results(results: Results, path: Path) -> None:
    saved = {name: [*map(asdict, runs)] for name, runs in results.items()}
    path.with_suffix(".new").write_text(json.dumps(saved, separators=(",", ":")), encoding="utf-8")
    path.with_suffix(".new").replace(path)


class _Forgetful:
    def recall(self, recipe: Recipe) -> None:
        return None

    def record(self, evaluations: Iterable[Evaluation]) -> None:
        pass


class _Counted:
    """A searcher, and the recipes of its that have needed a build."""

    def __init__(self, searcher: Searcher, evaluator: Evaluator, most: int) -> None:
        self.built: set[Recipe] = set()
        self._searcher, self._evaluator, self._most = searcher, evaluator, most

    def ask(self) -> Iterable[Recipe]:
        return self._searcher.ask() if len(self.built) < self._most else ()

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        self.built.add(self._evaluator.canonical(recipe))
        self._searcher.tell(recipe, cost)


class Contest:
    def __init__(self, tuner: Tuner, program: Program, bench: Bench, store: Store) -> None:
        self._tuner, self._bench = tuner, bench
        started = _cpu_seconds()
        self._baseline, self._subject = tuner.examine(program, bench)
        self._baseline_seconds = _cpu_seconds() - started
        self._journal = store.begin(self._subject, {})

    def run(self, entrant: Entrant, seed: int, budget: int) -> Run:
        tuner, bench, baseline = self._tuner, self._bench, self._baseline
        started = _cpu_seconds() - self._baseline_seconds
        evidence = tuner.evidence(self._subject, self._lesson(entrant), baseline)
        evaluator = Evaluator(bench, baseline, tuner.objective)
        searcher = entrant.start(evidence, seeded(seed, self._subject))
        counted, run = _Counted(searcher, evaluator, BUILDS_PER_EVALUATION * budget), Run(budget)

        def count(evaluation: Evaluation) -> None:
            cost = evaluator.cost(evaluation)
            run.speedups.append(round(evidence.baseline / cost, 4) if cost else 0)
            run.builds.append(len(counted.built))
            run.seconds.append(round(_cpu_seconds() - started, 2))

        memory = _Forgetful() if entrant.timed or baseline.timer else self._journal
        driver = Driver(evaluator, memory, None, 1)
        driver.run(counted, budget, count)
        with ThreadPoolExecutor(1) as pool:
            judge = Judge(bench, baseline, evaluator, tuner.objective)
            verdict = judge.decide(driver.evaluations, CONFIRMING_SECONDS, pool)
        run.winner = " ".join(verdict.winner.recipe)
        if baseline.timer:
            run.confirmed = round(verdict.timed.value, 4) if verdict.timed and run.winner else 1.0
        return run

    def time_again(self, run: Run) -> None:
        """Time the winner anew, say on a machine that is quieter than it was for the search."""
        bench, baseline, objective = self._bench, self._baseline, self._tuner.objective
        if baseline.timer and run.winner:
            evaluator = Evaluator(bench, baseline, objective)
            winner = evaluator.evaluate(tuple(run.winner.split()))
            judge = Judge(bench, baseline, evaluator, objective)
            found = judge.referee.confirm({judge.rebuild(winner): winner}, CONFIRMING_SECONDS)
            run.confirmed = round(found.speedup.value, 4) if found else 1.0

    def _lesson(self, entrant: Entrant) -> Lesson:
        tuner = self._tuner
        facts = (self._subject, tuner.shipped, tuner.objective, tuner.space)
        if entrant.looks_up:
            return learn(*facts, held_out=True)
        everyone = learn(*facts, held_out=True, neighbours=len(tuner.shipped)).teachers
        return Lesson(tuple(replace(teacher, distance=0) for teacher in everyone))


def measure(
    tuner: Tuner,
    program: Program,
    searches: Iterable[tuple[str, int, int]],
    kept: Path,
    store: Path,
) -> None:
    """Add those of the searches (entrant, seed, budget) that the file `kept` lacks."""
    results = read_results(kept)
    missing = [search for search in searches if search[1] >= len(results.get(search[0], ()))]
    if not missing:
        return
    with tuner.bench(program) as bench, Store(store) as opened:
        contest = Contest(tuner, program, bench, opened)
        for name, seed, budget in missing:
            results.setdefault(name, []).append(contest.run(ENTRANTS[name], seed, budget))
            _write_results(results, kept)


def time_again(tuner: Tuner, program: Program, kept: Path, store: Path) -> None:
    results = read_results(kept)
    with tuner.bench(program) as bench, Store(store) as opened:
        contest = Contest(tuner, program, bench, opened)
        for run in chain.from_iterable(results.values()):
            contest.time_again(run)
    _write_results(results, kept)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
