"""One enumeration from start to end. All that it finds is kept at once, so that it resumes."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from focus.cluster import open_engine
from focus.driver import Remembers
from focus.enumeration.dag import Dag, read_dag, write_dag
from focus.enumeration.landscape import survey
from focus.enumeration.notes import Notes
from focus.enumeration.pruning import Successors, merged, states_by_length, successors
from focus.enumeration.result import Enumeration
from focus.errors import FocusError
from focus.evaluation.baseline import Baseline
from focus.evaluation.bench import Bench
from focus.evaluation.states import States
from focus.options import StrPath
from focus.progress import QUIET, Progress
from focus.recipe import Evaluation, Recipe, Step
from focus.store.database import Store
from focus.tuner import Tuner, open_program


def enumerate_space(
    program: StrPath | Sequence[StrPath],
    *,
    steps: Sequence[str] = (),
    out: StrPath | None = None,
    progress: Progress = QUIET,
    **options: Any,
) -> Enumeration:
    """Find the cost of every recipe of the small space, or of `steps`. `out` receives the DAG."""
    tuner, loaded = open_program(program, {"space": "small", **options}, progress)
    chosen, length, stop = _steps(tuner, steps), tuner.space.length, threading.Event()
    following = successors(chosen, length)
    if out is not None:
        _require_writable(Path(out))
    with Store(tuner.options.store_path) as store, tuner.bench(loaded, stop) as bench:
        baseline, subject = tuner.examine(loaded, bench)
        if baseline.timer:
            raise FocusError(
                f"Timings on {tuner.target.name} are noisy, so the best of thousands would be "
                "luck. Enumerate on a simulator, or with --objective size."
            )
        notes = Notes(f"{subject.key[:16]}-{bench.plan(baseline.level).key}")
        states, shortest = _find_states(tuner, bench, baseline, following, chosen, notes)
        journal = store.begin(subject, {"enumerate": [*chosen], "length": length})
        with (
            open_engine(tuner.options, progress) as engine,
            engine.evaluator(tuner, bench, baseline) as evaluator,
            bench.cutting_short(engine.pool()) as pool,
        ):
            found = _evaluate(shortest[1:], evaluator.evaluate, journal, pool, progress)
        journal.finish()
    nodes = merged(following, states, length)
    dag = Dag(subject, tuner.objective, chosen, length, nodes, [baseline.evaluation, *found])
    if out is not None:
        write_dag(dag, Path(out))
    unit, counts = tuner.objective.unit(tuner.target.unit), bench.tally.counts
    return Enumeration(dag, survey(dag), unit, counts["builds"], counts["runs"])


def _steps(tuner: Tuner, names: Sequence[str]) -> dict[str, Step]:
    offered = tuner.toolchain.steps
    if unknown := [name for name in names if name not in offered]:
        raise FocusError(f"There is no step called {unknown[0]!r}. `focus steps` lists them.")
    if not (chosen := {name: offered[name] for name in names or tuner.space.steps}):
        raise FocusError("This space has no steps for the objective. Name some with --steps.")
    return chosen


def _require_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FocusError(
            f"Can't write {path}. Give --out a file in a folder that you can write to."
        )
    if path.is_file() and path.stat().st_size:
        try:
            read_dag(path)
        except FocusError as error:
            raise FocusError(
                f"{path} exists, and is no DAG of this focus. Give --out another name."
            ) from error


def _find_states(
    tuner: Tuner,
    bench: Bench,
    baseline: Baseline,
    following: Successors,
    steps: Mapping[str, Step],
    notes: Notes,
) -> tuple[dict[Recipe, int], list[Recipe]]:
    """The number of each recipe's state, and a shortest recipe for each number."""
    state_of = States(bench, baseline)

    def find(recipes: Sequence[Recipe]) -> list[str]:
        if new := [recipe for recipe in recipes if recipe not in notes.states]:
            with tuner.progress.stage(
                f"Finding states at length {len(new[0])}", len(new)
            ) as advance:
                for recipe, state in zip(new, pool.map(state_of, new), strict=True):
                    notes.add(recipe, state)
                    advance("")
        return [notes.states[recipe] for recipe in recipes]

    # States are found here even if a cluster evaluates them, and --jobs then counts its cores.
    jobs = min(tuner.options.workers, len(os.sched_getaffinity(0)))
    with bench.cutting_short(ThreadPoolExecutor(jobs)) as pool:
        states = states_by_length(following, steps, find)
    shortest: dict[str, Recipe] = {}
    for recipe, state in states.items():
        shortest.setdefault(state, recipe)
    numbers = {state: number for number, state in enumerate(shortest)}
    return {recipe: numbers[state] for recipe, state in states.items()}, [*shortest.values()]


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
