"""The targets and objectives that are measured, and who takes part in each."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from contest import measure, time_again
from entrants import ABLATIONS, AUTO, ENTRANTS, NO_REWRITES, RIVAL_ON_FLAGS
from record_training_data import LISTS, MEASURED, ROOT, repeats

from focus.errors import FocusError
from focus.options import Options
from focus.program import Program, discover
from focus.progress import QUIET
from focus.tuner import Tuner


@dataclass(frozen=True)
class Event:
    options: dict[str, Any]
    entrants: tuple[str, ...]
    programs: frozenset[str] = frozenset(MEASURED)
    evals: int = 100


_ALL = tuple(name for name in ENTRANTS if name != RIVAL_ON_FLAGS)
EVENTS = {
    "au1500": Event({"target": "au1500"}, _ALL),
    "c6713": Event({"target": "c6713"}, tuple(n for n in _ALL if n not in ABLATIONS)),
    "host": Event(
        {"target": "host", "toolchain": "gcc"}, (AUTO, RIVAL_ON_FLAGS), frozenset(LISTS["host"]), 20
    ),
    "au1500-size": Event({"target": "au1500", "objective": "size"}, (AUTO,), evals=25),
}


def tuner_for(name: str, given: argparse.Namespace) -> Tuner:
    chosen = {
        key: value for key in ("cflags", "compiler", "toolchain") if (value := vars(given)[key])
    }
    if given.counter:
        chosen["parameters"] = {given.counter: 1}
    return Tuner(Options(**EVENTS[name].options | chosen, jobs=1), QUIET)


def enter(name: str, given: argparse.Namespace, program: Program) -> None:
    event, tuner = EVENTS[name], tuner_for(name, given)
    if name == "host" and not given.corpus:
        count = str(repeats(program.sources[0].path, tuner.toolchain.name))
        program = replace(program, inputs=(replace(program.inputs[0], args=(count,)),))
    searches = [
        (entrant, seed, min(budget, given.evals or event.evals))
        for entrant in given.entrants or event.entrants
        for seed, budget in enumerate(ENTRANTS[entrant].budgets[: given.seeds])
        if given.corpus or takes_part(name, entrant, program.name)
    ]
    kept = given.results / name / f"{program.name}.json"
    store = given.work / name / f"{program.name}.sqlite"
    try:
        measure(tuner, program, searches, kept, store)
        if given.time_again:
            time_again(tuner, program, kept, store)
    except FocusError as refusal:
        print(f"Refused {program.name}: {str(refusal).splitlines()[0]}", flush=True)
    print(name, program.name, file=sys.stderr, flush=True)


def takes_part(name: str, entrant: str, program: str) -> bool:
    if name == "au1500" and program in LISTS["floating"]:
        return entrant == AUTO  # There is next to nothing to find.
    return entrant != NO_REWRITES or program in rewritten(name)


def rewritten(name: str) -> set[str]:
    """The loop programs, on which the rewrites' worth is measured."""
    return {*LISTS["dsp"]} - ({*LISTS["floating"]} if name == "au1500" else set())


def run(name: str, given: argparse.Namespace) -> None:
    tuner = tuner_for(name, given)
    found = discover(given.corpus or ROOT / "corpus", tuner.options.settings, tuner.target.platform)
    listed = given.programs or (None if given.corpus else EVENTS[name].programs)
    programs = [program for program in found.programs if not listed or program.name in listed]
    (given.results / name).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1 if name == "host" else given.jobs) as pool:
        [*pool.map(partial(enter, name, given), programs)]
