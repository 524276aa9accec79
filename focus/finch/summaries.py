"""What `focus finch` and `focus fanalyzer` print."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from focus.finch.analyzer import Analysis
from focus.finch.checks import RUNS, TOLERABLE_NOISE, Check
from focus.finch.harness import Evolved
from focus.report.summary import facts


def of_evolution(evolved: Evolved) -> RenderableType:
    fitnesses = (
        f"{'a failure' if fitness is None else format(fitness, '.9g')} on benchmark {number}"
        for number, fitness in evolved.fitnesses.items()
    )
    work = f"{evolved.measured} evaluations measured and {evolved.recalled} recalled"
    failures = f"; {evolved.failed} failed" if evolved.failed else ""
    return facts(
        {
            "Best": str(evolved.best),
            "Formula": evolved.formula,
            "Fitness": ", ".join(fitnesses),
            "Generations": str(len(evolved.curve)),
            "Work": f"{work} in {evolved.seconds:.1f} s{failures}",
        }
    )


def of_analysis(analysis: Analysis) -> RenderableType:
    return facts(
        {
            "Formula": analysis.formula,
            "Samples": str(analysis.samples),
            "Graph": str(analysis.graph),
        }
    )


def of_checks(checks: Sequence[Check]) -> RenderableType:
    table = Table("Benchmark", "Noise", "Steady", "Effect", "Matters", box=None, pad_edge=False)
    for check in checks:
        steady, matters = ("yes" if answer else "no" for answer in (check.steady, check.matters))
        table.add_row(
            Text(check.benchmark), f"{check.noise:.2%}", steady, f"{check.effect:.2%}", matters
        )
    advice = []
    if not all(check.steady for check in checks):
        advice.append(
            f"Runs of one function differ by more than {TOLERABLE_NOISE:.0%}, so luck would steer "
            "the evolution. Try --jobs 1 or longer runs, or count instructions instead of seconds."
        )
    if not any(check.matters for check in checks):
        advice.append(
            f"{RUNS} random functions changed no fitness by clearly more than the noise. "
            "Try other benchmarks, or another priority function."
        )
    return Group(
        table, *map(Text, advice or ["The function matters, and the measurement is steady."])
    )
