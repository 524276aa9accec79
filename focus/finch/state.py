"""State files: a population in the manual's format, and a last line that makes a restart exact."""

import hashlib
import json
import math
import re
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any

from focus.finch.files import read_text
from focus.finch.options import Evolution
from focus.priority.expression import Expression, Kind, Signature
from focus.priority.population import Generation, Member, Population
from focus.priority.scanner import Scanner
from focus.priority.subsets import Standing
from focus.priority.syntax import NUMBER, parse, read_expression
from focus.process import MEGABYTE

LONGEST_STATE = 256 * MEGABYTE

_RESTART = "// focus finch restart 1: "
_FAILED = "failed"
_OPEN, _CLOSE = re.compile(r"\["), re.compile(r"\]")
_COST = re.compile(rf"([0-9]{{1,9}})\s*+:\s*+({NUMBER}|-?inf|-?nan|{_FAILED}),?")


@dataclass(frozen=True)
class Run:
    """What a restart needs besides the generation."""

    token: str
    """Names the run's evaluations in the store."""
    benchmarks: str
    """Their digest."""
    evolution: Evolution
    curve: tuple[float | None, ...] = ()
    """The best fitness of each earlier generation."""


@dataclass(frozen=True)
class State:
    expressions: tuple[Expression, ...] = ()
    restart: tuple[Run, Generation] | None = None
    """None if the file was edited, or another program wrote it."""


def state_text(population: Population, run: Run) -> str:
    generation, ranked = population.generation, population.ranked()
    scores = {member.expression: score for score, member in ranked}
    # The order breaks ties, so it must stay as it is until all is measured.
    members = generation.members if population.ask() else [member for _, member in ranked]
    lines = []
    for i, member in enumerate(members):
        score = scores[member.expression]
        costs = (f"{b}:{_FAILED if c is None else c} " for b, c in sorted(member.costs.items()))
        lines += [
            f"// {i} : [{'?' if math.isinf(score) else format(score, '.6g')},{member.age}]",
            f"[ {''.join(costs)}]",
            f"{member.expression}\n",
        ]
    restart = {
        "run": asdict(run),
        "number": generation.number,
        "signature": astuple(generation.signature),
        "reference": [
            str(generation.reference.expression),
            sorted(generation.reference.costs.items()),
        ],
        "standings": [*map(astuple, generation.standings)],
        "subset": generation.subset,
        "seed": generation.seed,
        "lives": [(member.age, member.shelter) for member in members],
    }
    text = "\n".join([*lines, _RESTART + json.dumps(restart, separators=(",", ":"))])
    return f"{text} {_seal(text)}\n"


def read_state(path: Path) -> State:
    return parse_state(read_text(path, LONGEST_STATE), str(path))


def parse_state(text: str, origin: str) -> State:
    """Any list of expressions will do, such as a `best.l`."""
    scanner = Scanner(text, origin)
    members = [_read_member(scanner)]
    while not scanner.at_end:
        members.append(_read_member(scanner))
    sealed, _, seal = text.rstrip().rpartition(" ")
    _, marked, restart = sealed.rpartition("\n" + _RESTART)
    intact = marked and seal == _seal(sealed)
    expressions = tuple(member.expression for member in members)
    return State(expressions, _restart(json.loads(restart), members) if intact else None)


def _seal(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _read_member(scanner: Scanner) -> Member:
    costs: dict[int, float | None] = {}
    if scanner.accept(_OPEN):
        while not scanner.accept(_CLOSE):
            benchmark, cost = scanner.expect(_COST, "benchmark:fitness or ']'").groups()
            costs[int(benchmark)] = None if cost == _FAILED else float(cost)
    return Member(read_expression(scanner), costs=costs)


def _restart(saved: dict[str, Any], members: list[Member]) -> tuple[Run, Generation]:
    run, (reals, booleans, result) = saved["run"], saved["signature"]
    reference, costs = saved["reference"]
    generation = Generation(
        number=saved["number"],
        signature=Signature(reals, booleans, Kind(result)),
        members=tuple(
            replace(member, age=age, shelter=shelter)
            for member, (age, shelter) in zip(members, saved["lives"], strict=True)
        ),
        reference=Member(parse(reference), costs=dict(costs)),
        standings=tuple(Standing(*each) for each in saved["standings"]),
        subset=tuple(saved["subset"]),
        seed=saved["seed"],
    )
    evolution = Evolution(**run["evolution"])
    return Run(run["token"], run["benchmarks"], evolution, tuple(run["curve"])), generation
