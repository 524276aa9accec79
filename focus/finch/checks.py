"""The manual's checks before a long run: is the measurement steady? Does the function matter?"""

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from focus.finch.options import Evolution, split
from focus.finch.spec import read_spec
from focus.finch.training_set import open_training_set
from focus.options import StrPath
from focus.priority.breeding import Breeder
from focus.priority.expression import Expression, Signature, constant
from focus.priority.simplify import simplify
from focus.progress import QUIET, Progress

RUNS = 10
"""Of the constant function, and again of random ones."""
TOLERABLE_NOISE = 0.02
"""The manual's rule of thumb."""
_BEYOND_NOISE = 3
"""Normal noise alone makes one deviation this many times another in 2 of 1,000 checks."""
_DRAWS = 1000


@dataclass(frozen=True)
class Check:
    """One benchmark's fitnesses."""

    benchmark: str
    constant: Sequence[float]
    """With one constant function, again and again."""
    random: Sequence[float]
    """With different random functions."""

    @property
    def noise(self) -> float:
        return _spread(self.constant)

    @property
    def effect(self) -> float:
        return _spread([statistics.median_low(self.constant), *self.random])

    @property
    def steady(self) -> bool:
        return self.noise <= TOLERABLE_NOISE

    @property
    def matters(self) -> bool:
        varied = [statistics.median_low(self.constant), *self.random]
        return statistics.pstdev(varied) > _BEYOND_NOISE * statistics.pstdev(self.constant)

    def as_json(self) -> dict[str, Any]:
        verdicts = ("noise", "steady", "effect", "matters")
        return asdict(self) | {name: getattr(self, name) for name in verdicts}


def preflight(spec: StrPath, *, progress: Progress = QUIET, **options: Any) -> list[Check]:
    """Check each benchmark, with as many jobs at a time as the evolution would have."""
    given, shared = split(options)
    evolution, checks = Evolution(**given), []
    with open_training_set(read_spec(Path(spec)), shared, progress) as training_set:
        interface = training_set.discover(evolution)
        functions = [constant(1, interface.signature.result)] * RUNS
        functions += _random_functions(interface.signature, evolution)
        for benchmark in training_set.benchmarks:
            jobs = [interface.job(benchmark, function) for function in functions]
            fitnesses = []
            with progress.stage(f"Checking benchmark {benchmark.title}", len(jobs)) as advance:
                repeated = training_set.run_all(jobs[:RUNS])
                varied = training_set.run_all(jobs[RUNS:], may_fail=evolution.keep_going)
                for findings in chain(repeated, varied):
                    fitnesses += [] if findings.fitness is None else [findings.fitness]
                    advance("")
            checks.append(Check(benchmark.title, fitnesses[:RUNS], fitnesses[RUNS:]))
    return checks


def _random_functions(signature: Signature, evolution: Evolution) -> list[Expression]:
    """All different. Constants come last, since most would only repeat the first check."""
    breeder = Breeder(signature, evolution.gensize, Random(evolution.seed))
    drawn = dict.fromkeys(simplify(breeder.founder(evolution.height)) for _ in range(_DRAWS))
    return sorted(drawn, key=lambda function: function.is_constant)[:RUNS]


def _spread(fitnesses: Sequence[float]) -> float:
    """From the lowest to the highest, as a share of the larger."""
    scale = max(map(abs, fitnesses)) or 1
    return max(fitnesses) / scale - min(fitnesses) / scale
