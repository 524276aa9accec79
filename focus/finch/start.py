"""Where a run starts: afresh, from given expressions, or just where another was stopped."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from focus.errors import FocusError
from focus.finch.options import Evolution
from focus.finch.spec import Benchmark, digest
from focus.finch.state import Run, State
from focus.priority.expression import Signature
from focus.priority.population import Population


@dataclass(frozen=True)
class Start:
    run: Run
    population: Population
    note: str = ""


def start(
    state: State, evolution: Evolution, benchmarks: Sequence[Benchmark], signature: Signature
) -> Start:
    obstacle = _obstacle(state, evolution, benchmarks, signature)
    if state.restart and not obstacle:
        run, generation = state.restart
        if generation.number >= evolution.gens:
            raise FocusError(
                f"-initial holds generation {generation.number}, and they count from 0. "
                f"Give -gens more than {generation.number}."
            )
        return Start(replace(run, evolution=evolution), Population(generation, evolution.settings))

    for number, expression in enumerate(state.expressions):
        if misfit := signature.misfit(expression):
            raise FocusError(
                f"Expression {number} of -initial doesn't suit the compiler: {misfit}."
            )
        if expression.size > evolution.gensize:
            raise FocusError(
                f"Expression {number} of -initial has {expression.size} nodes. Raise -gensize."
            )
    population = Population.founded(
        signature,
        evolution.settings,
        Random(evolution.seed),
        seeds=state.expressions,
        benchmarks=[benchmark.standing for benchmark in benchmarks],
    )
    taken = min(len({*state.expressions}), evolution.popsize)
    note = f"A new run starts from {taken} of the expressions of -initial, since {obstacle}."
    run = Run(secrets.token_hex(8), digest(benchmarks), evolution)
    return Start(run, population, note if taken else "")


def _obstacle(
    state: State, evolution: Evolution, benchmarks: Sequence[Benchmark], signature: Signature
) -> str | None:
    """Why the run that wrote the state can't simply go on."""
    if not state.restart:
        return "it is not a state file as focus wrote it"
    run, generation = state.restart
    if run.benchmarks != digest(benchmarks):
        return "the benchmarks' commands have changed"
    if generation.signature != signature:
        return "the priority function's arguments or kind have changed"
    if (run.evolution.seed, run.evolution.popsize) != (evolution.seed, evolution.popsize):
        return "-seed or -popsize has changed"
    return None
