"""`focus finch`: evolves a priority function on a training set, and keeps its state on disk."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from focus.errors import FocusError
from focus.finch.files import write_file
from focus.finch.options import Evolution, split, split_names
from focus.finch.scorer import Scorer, subject
from focus.finch.spec import Benchmark, read_spec, spec_text
from focus.finch.start import Start, start
from focus.finch.state import State, read_state, state_text
from focus.finch.training_set import open_training_set
from focus.options import StrPath
from focus.priority.expression import Expression
from focus.priority.formula import formula
from focus.priority.population import Member, Trial
from focus.priority.simplify import simplify
from focus.progress import QUIET, Progress
from focus.store.database import Store


@dataclass(frozen=True)
class Evolved:
    best: Expression
    formula: str
    fitnesses: Mapping[int, float | None]
    """The best's, by benchmark. None is a failure."""
    curve: Sequence[float | None]
    """The best's mean fitness on each generation's subset."""
    measured: int
    recalled: int
    failed: int
    seconds: float
    interrupted: bool

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"best": str(self.best), "simplified": str(simplify(self.best))}


def evolve(
    spec: StrPath,
    *,
    initial: StrPath | None = None,
    out: StrPath = ".",
    names: str | Sequence[str] = (),
    progress: Progress = QUIET,
    say: Callable[[str], None] = lambda line: None,
    **options: Any,
) -> Evolved:
    """Evolve a priority function. `say` hears of each generation's best, and how to restart.

    Ctrl-C ends it early, with `interrupted` set.
    """
    started = time.perf_counter()
    given, shared = split(options)
    state = read_state(Path(initial)) if initial else State()
    evolution = replace(state.restart[0].evolution if state.restart else Evolution(), **given)
    benchmarks = read_spec(Path(spec))
    with (
        Store(shared.store_path) as store,
        open_training_set(benchmarks, shared, progress) as training_set,
    ):
        with progress.stage("Asking the compiler for its arguments"):
            interface = training_set.discover(evolution)
        reals, booleans = split_names(names, interface.signature)
        begun = start(state, evolution, benchmarks, interface.signature)
        if begun.note:
            say(begun.note)
        stored = subject(Path(spec).name, begun.run.token)
        scorer = Scorer(
            training_set, interface.config, store, stored, keep_going=evolution.keep_going
        )
        harness = _Harness(begun, benchmarks, scorer, Path(out), progress, say)
        best, interrupted = harness.run()
    return Evolved(
        best=best.expression,
        formula=formula(best.expression, reals, booleans),
        fitnesses=dict(sorted(best.costs.items())),
        curve=harness.curve,
        measured=scorer.measured,
        recalled=scorer.recalled,
        failed=[*scorer.fitnesses.values()].count(None),
        seconds=time.perf_counter() - started,
        interrupted=interrupted,
    )


class _Harness:
    def __init__(
        self,
        begun: Start,
        benchmarks: Sequence[Benchmark],
        scorer: Scorer,
        out: Path,
        progress: Progress,
        say: Callable[[str], None],
    ) -> None:
        self.curve = [*begun.run.curve]
        self._run, self._population = begun.run, begun.population
        self._benchmarks, self._scorer, self._out = benchmarks, scorer, out
        self._progress, self._say = progress, say
        self._latest: Path | None = None

    def run(self) -> tuple[Member, bool]:
        """The best, and whether Ctrl-C came first."""
        best = None
        try:
            best = self._generation()
            while len(self.curve) < self._run.evolution.gens:
                self._population.advance()
                best = self._generation()
            best = self._on_all_benchmarks(best)
            self._scorer.finish()
            return best, False
        except (KeyboardInterrupt, FocusError) as stop:
            if self._latest:
                self._say(f"To go on from here, give -initial {self._latest}")
            if best is None or isinstance(stop, FocusError):
                raise
            return best, True

    def _generation(self) -> Member:
        population, evolution = self._population, self._run.evolution
        generation = population.generation
        self._run = replace(self._run, curve=tuple(self.curve))
        state = self._out / f"_state_{generation.number}"
        write_file(state, state_text(population, self._run))
        write_file(self._out / "_dssstate", spec_text(self._benchmarks, generation.standings))
        self._latest = state

        trials, title = population.ask(), f"Generation {generation.number}"
        for trial, cost in zip(
            trials, self._scorer.score(trials, title, self._progress), strict=True
        ):
            population.tell(trial, cost)
        _, best = population.ranked()[0]
        annotated = state_text(population, self._run)
        write_file(state, annotated)
        write_file(self._out / "best.l", f"{best.expression}\n")
        if evolution.savepop:
            saved = self._out / f"{evolution.savepop}{generation.number}"
            write_file(saved, annotated, option="-savepop")
        if evolution.quantize:
            write_file(self._out / "_fitnesses", self._landscape(evolution.quantize))

        self.curve.append(fitness := _mean([best.costs[number] for number in generation.subset]))
        standing = "every expression failed" if fitness is None else f"best fitness {fitness:.9g}"
        if len(generation.subset) < len(self._benchmarks):
            standing += f" on benchmarks {', '.join(map(str, generation.subset))}"
        self._say(f"{title}: {standing}")
        return best

    def _on_all_benchmarks(self, best: Member) -> Member:
        unmet = [each.number for each in self._benchmarks if each.number not in best.costs]
        if not unmet:
            return best
        trials = [Trial(best.expression, number) for number in unmet]
        costs = self._scorer.score(
            trials, "Trying the best on the other benchmarks", self._progress
        )
        return replace(best, costs={**best.costs, **dict(zip(unmet, costs, strict=True))})

    def _landscape(self, digits: int) -> str:
        counts = Counter(
            (int(recipe[0]), float(f"{fitness:.{digits}g}"))
            for recipe, fitness in self._scorer.fitnesses.items()
            if fitness is not None
        )
        rows = (
            f"{number}\t{value}\t{count}\n" for (number, value), count in sorted(counts.items())
        )
        return "benchmark\tfitness\texpressions\n" + "".join(rows)


def _mean(costs: Sequence[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return statistics.mean(known) if len(known) == len(costs) else None
