"""One enumeration from start to end. All that it finds is kept at once, so that it resumes."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from focus.driver import Remembers
from focus.enumeration.dag import Dag
from focus.enumeration.pruning import merged, states_by_length, successors
from focus.errors import FocusError
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.states import States
from focus.folders import cached
from focus.program import Program
from focus.progress import Progress
from focus.recipe import Evaluation, Recipe
from focus.store.database import Store
from focus.tuner import Tuner


@dataclass(frozen=True)
class Enumeration:
    dag: Dag
    unit: str
    builds: int
    """Those that stopped at the IR too."""
    runs: int


def explore(tuner: Tuner, program: Program, store: Store) -> Enumeration:
    space, progress, stop = tuner.space, tuner.progress, threading.Event()
    steps = {name: tuner.toolchain.steps[name] for name in space.steps}
    following = successors(steps, space.length)
    with tuner.bench(program, stop) as bench, _pool(tuner.options.workers, stop) as pool:
        baseline, subject = tuner.examine(program, bench)
        if baseline.timer:
            raise FocusError(
                f"Timings on {tuner.target.name} are noisy, so the best of thousands would be "
                "luck. Enumerate on a simulator, or with --objective size."
            )
        evaluator = Evaluator(bench, baseline, tuner.objective)
        find = States(bench, baseline.level, replace(bench.build_limits, cpu_seconds=30))
        notes = _Notes(cached("states", lambda _: None) / subject.key, find, pool, progress)
        states = states_by_length(following, steps, notes.states)
        shortest: dict[str, Recipe] = {}
        for recipe, state in states.items():
            shortest.setdefault(state, recipe)
        journal = store.begin(subject, {"enumerate": tuner.options.space, "length": space.length})
        recipes = [*shortest.values()][1:]
        evaluations = _evaluate(recipes, evaluator.evaluate, journal, pool, progress)
    numbers = {state: number for number, state in enumerate(shortest)}
    nodes = merged(following, {each: numbers[states[each]] for each in states}, space.length)
    dag = Dag(
        subject, tuner.objective, steps, space.length, nodes, [baseline.evaluation, *evaluations]
    )
    counts = bench.tally.counts
    return Enumeration(
        dag, tuner.objective.unit(tuner.target.unit), counts["builds"], counts["runs"]
    )


@contextlib.contextmanager
def _pool(jobs: int, stop: threading.Event) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


class _Notes:
    """Finds states, and notes each in a file of the cache."""

    def __init__(
        self, path: Path, find: Callable[[Recipe], str], pool: Executor, progress: Progress
    ) -> None:
        self._path, self._find, self._pool, self._progress = path, find, pool, progress
        path.touch()
        # A line starts with its line break and ends with a stop, so a torn one spoils no other.
        lines = (line.split() for line in path.read_text().splitlines() if line.endswith(" ."))
        self._known = {tuple(recipe): state for state, *recipe, _ in lines}

    def states(self, recipes: Sequence[Recipe]) -> list[str]:
        if new := [recipe for recipe in recipes if recipe not in self._known]:
            title = f"Finding the states after {len(new[0])} steps"
            with self._progress.stage(title, len(new)) as advance, self._path.open("a") as notes:
                for recipe, state in zip(new, self._pool.map(self._find, new), strict=True):
                    self._known[recipe] = state
                    print(f"\n{state}", *recipe, ".", end="", file=notes, flush=True)
                    advance("")
        return [self._known[recipe] for recipe in recipes]


def _evaluate(
    recipes: Sequence[Recipe],
    evaluate: Callable[[Recipe], Evaluation],
    journal: Remembers,
    pool: Executor,
    progress: Progress,
) -> list[Evaluation]:
    found = {recipe: known for recipe in recipes if (known := journal.recall(recipe))}
    running = [pool.submit(evaluate, recipe) for recipe in recipes if recipe not in found]
    with progress.stage("Evaluating each state", len(running)) as advance:
        for future in as_completed(running):
            evaluation = future.result()
            journal.record([evaluation])
            found[evaluation.recipe] = evaluation
            advance("")
    return [found[recipe] for recipe in recipes]
