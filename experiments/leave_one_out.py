"""The table of Agakov et al.: the speed-up after N evaluations, on programs held out of the model.

    python experiments/leave_one_out.py --target au1500

Every search is live. Evaluations are kept in a store of this script's own, from which no model
learns, so that it can be stopped and resumed.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

from focus.driver import Driver
from focus.errors import FocusError
from focus.evaluation.evaluator import Evaluator
from focus.folders import cache_folder
from focus.learning import Lesson, gains, is_variant, learn
from focus.models import MODELS
from focus.models.base import Evidence
from focus.options import Options
from focus.program import Program, discover
from focus.progress import QUIET
from focus.recipe import Evaluation, Recipe
from focus.search.base import Brief, Searcher
from focus.search.random import RandomSearch
from focus.store.archive import SHIPPED, read_archives
from focus.store.database import Store
from focus.store.records import History, Subject
from focus.tuner import Tuner

ROOT = Path(__file__).parents[1]
BUDGETS = (2, 5, 15, 50)
BUILDS_PER_EVALUATION = 4
"""Duplicate binaries are free, but what took more builds than this to find does not count."""
SINGLE = "Best single recipe"

# Each row's model, and whether it looks neighbours up. Those that don't are controls.
ROWS = {
    "Random": ("none", True),
    "IID": ("iid", True),
    "Markov": ("markov", True),
    "IID, all programs": ("iid", False),
    "Markov, all programs": ("markov", False),
}
SHORT, SHORT_BLIND = 5, 15
"""The budgets of the controls, and with --quick of all but the DSP programs."""

Curves = dict[str, dict[str, list[float]]]
"""By row and program, the geometric mean over the seeds after each evaluation."""


class Listed:
    """A searcher that proposes one given recipe."""

    def __init__(self, recipe: Recipe) -> None:
        self._left = [recipe]

    def ask(self) -> list[Recipe]:
        return [self._left.pop()] if self._left else []

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        pass


class Counted:
    """A searcher, and the recipes of its that have needed a build."""

    def __init__(self, searcher: Searcher, evaluator: Evaluator) -> None:
        self.ask = searcher.ask
        self.built: set[Recipe] = set()
        self._searcher, self._evaluator = searcher, evaluator

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        self.built.add(self._evaluator.canonical(recipe))
        self._searcher.tell(recipe, cost)


class Experiment:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given = given
        names = ("target", "toolchain", "objective", "jobs")
        self.tuner = Tuner(Options(**{name: getattr(given, name) for name in names}), QUIET)
        self.histories = read_archives(given.training_data, self.tuner.toolchain.name)
        if given.without_rewrites:
            steps = self.tuner.toolchain.steps
            kept = tuple(name for name in self.tuner.space.steps if steps[name].kind != "rewrite")
            self.tuner.space = replace(self.tuner.space, steps=kept)
        self.curves: Curves = defaultdict(dict)
        self.subjects: list[Subject] = []
        self.champions = self._champions() if SINGLE in given.rows else {}
        self.crossed: dict[str, dict[Recipe, float]] = {}
        """By program, the speed-up of each champion."""

    def _champions(self) -> dict[Recipe, History]:
        """Each training program's best recipe. The last of equals is the shrunk one."""
        tuner = self.tuner
        alike = [h for h in self.histories if h.subject.goal == tuner.objective.goal]
        closest = [h for h in alike if h.subject.target == tuner.target.name] or alike
        return {
            max(reversed([*gains(history, tuner.objective)]), key=lambda pair: pair[1])[0]: history
            for history in closest
        }

    def measure(self, program: Program, store: Store) -> None:
        tuner, jobs = self.tuner, self.tuner.options.workers
        with tuner.bench(program) as bench, ThreadPoolExecutor(jobs) as pool:
            baseline, subject = tuner.examine(program, bench)
            evaluator = Evaluator(bench, baseline, tuner.objective)
            journal = store.begin(subject, {})
            cost = tuner.objective.value(baseline.evaluation.measurements)

            def curve(searcher: Searcher, budget: int) -> list[float]:
                counted, found = Counted(searcher, evaluator), []

                def count(evaluation: Evaluation) -> None:
                    found.append((cost / (evaluator.cost(evaluation) or cost), len(counted.built)))

                Driver(evaluator, journal, pool, jobs).run(counted, budget, count)
                return [
                    max(
                        [
                            1.0,
                            *(r for r, builds in found[:n] if builds <= BUILDS_PER_EVALUATION * n),
                        ]
                    )
                    for n in range(1, budget + 1)
                ]

            for row in filter(ROWS.__contains__, self.given.rows):
                model, looks_up = ROWS[row]
                lesson = self._lesson(subject, looks_up)
                budget = self._budget(program, row) if looks_up else SHORT
                distribution = MODELS[model](Evidence(tuner.space, lesson.examples))
                searchers = (
                    RandomSearch(
                        Brief(tuner.space, distribution, Random(f"{seed} {subject.digest}"))
                    )
                    for seed in range(self.given.seeds)
                )
                runs = [curve(searcher, budget) for searcher in searchers]
                self.curves[row][program.name] = [*map(geometric_mean, zip(*runs, strict=True))]
            self.crossed[program.name] = {
                recipe: curve(Listed(recipe), 1)[0] for recipe in self.champions
            }
        self.subjects.append(subject)

    def _budget(self, program: Program, row: str) -> int:
        if is_dsp(program) or not self.given.quick:
            return self.given.evals
        return SHORT_BLIND if row == "Random" else SHORT

    def _lesson(self, subject: Subject, looks_up: bool) -> Lesson:
        facts = (subject, self.histories, self.tuner.objective, self.tuner.space)
        if looks_up:
            return learn(*facts, held_out=True)
        everyone = learn(*facts, held_out=True, neighbours=len(self.histories)).teachers
        return Lesson(tuple(replace(teacher, distance=0) for teacher in everyone))

    def choose_single_recipes(self) -> None:
        """For each program, the champion of another that does best on all the others."""
        for subject in self.subjects if self.champions else ():
            others = [self.crossed[s.program] for s in self.subjects if not is_variant(subject, s)]
            offered = [r for r, h in self.champions.items() if not is_variant(subject, h.subject)]
            best = max(offered, key=lambda recipe: geometric_mean(row[recipe] for row in others))
            self.curves[SINGLE][subject.program] = [self.crossed[subject.program][best]]


def is_dsp(program: Program) -> bool:
    return program.sources[0].path.parent.name == "dsp"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(curves: Curves, programs: Sequence[str], budgets: Sequence[int]) -> str:
    def cell(row: str, budget: int) -> str:
        if row != SINGLE and any(budget > len(curves[row][name]) for name in programs):
            return ""
        values = [curves[row][name][:budget][-1] for name in programs]
        return f"{geometric_mean(values):.3f} ({median(values):.3f})"

    rows = ([row, *(cell(row, budget) for budget in budgets)] for row in curves)
    return table([f"{len(programs)} programs", *map(str, budgets)], rows)


def details(curves: Curves, programs: Sequence[str], budgets: Sequence[int]) -> str:
    columns = [
        (row, budget)
        for row in curves
        for budget in ([1] if row == SINGLE else budgets)
        if any(budget <= len(curves[row][name]) for name in programs)
    ]

    def cell(curve: list[float], budget: int) -> str:
        return f"{curve[budget - 1]:.2f}" if budget <= len(curve) else ""

    rows = ([name, *(cell(curves[row][name], n) for row, n in columns)] for name in programs)
    return table(["Program", *(f"{row} {budget}" for row, budget in columns)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", type=Path, default=ROOT / "corpus")
    parser.add_argument("--target", default="au1500", help="one whose measurements are exact")
    parser.add_argument("--toolchain")
    parser.add_argument("--objective", default="speed")
    parser.add_argument("--evals", type=int, default=max(BUDGETS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", nargs="+", choices=[*ROWS, SINGLE], default=[*ROWS, SINGLE])
    parser.add_argument("--programs", nargs="+", help="only these")
    parser.add_argument("--quick", action="store_true", help="long searches for corpus/dsp only")
    parser.add_argument("--without-rewrites", action="store_true")
    parser.add_argument("--training-data", type=Path, default=SHIPPED)
    parser.add_argument("--store", type=Path, default=cache_folder() / "leave-one-out.sqlite")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()

    experiment = Experiment(given)
    tuner = experiment.tuner
    found = discover(given.corpus, tuner.options.settings, tuner.target.platform)
    refused, dsp = dict(found.refused), []
    with Store(given.store) as store:
        for program in found.programs:
            if given.programs and program.name not in given.programs:
                continue
            try:
                experiment.measure(program, store)
            except FocusError as refusal:
                refused[program.name] = str(refusal)
                continue
            print(program.name, end=" ", file=sys.stderr, flush=True)
            dsp += [program.name] * is_dsp(program)
    experiment.choose_single_recipes()

    programs = [subject.program for subject in experiment.subjects]
    budgets = [budget for budget in BUDGETS if budget <= given.evals]
    unit = tuner.objective.unit(tuner.target.unit)
    print(
        f"{tuner.target.name}, {tuner.toolchain.compiler}, {unit}: the baseline's cost over the "
        f"best after N evaluations, {given.seeds} seeds, as geometric mean (median).\n"
    )
    for group in dict.fromkeys(filter(None, map(tuple, (programs, dsp)))):
        print(summary(experiment.curves, group, budgets), end="\n\n")
    print(details(experiment.curves, programs, budgets))
    for name, reason in refused.items():
        print(f"\nRefused {name}: {reason.splitlines()[0]}")


if __name__ == "__main__":
    main()
