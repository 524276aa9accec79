"""Turns away, before the search, a program whose candidates could not be judged."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from focus.errors import FocusError
from focus.evaluation.bench import Bench
from focus.evaluation.check import first_difference
from focus.evaluation.runner import Observation
from focus.program.records import Input
from focus.recipe import Outcome
from focus.toolchains.workshop import BuildFailed

type Observations = Sequence[Observation]

_MESSAGE_LINES = 30
_DELETED = 50
"""An optimiser that makes a silent program this many times faster has deleted its work."""

_LOOSER_CHECKS = (
    "leave such lines out with --ignore REGEX, let numbers differ with --tolerance X, or judge "
    "the output yourself with --check COMMAND"
)
_TI_ONLY = ("c6x.h", "_dotp2", "_smpy", "_sadd", "_ssub", "_mpyh", "_nassert", "_amem", "_extu")
_FOREIGN_ASSEMBLY = ("inline asm", "in asm", "inline assembly", "intrin.h", "arm_neon.h")


def does_not_build(bench: Bench, failure: BuildFailed) -> FocusError:
    """The compiler's own message, with the remedy where the code is another processor's."""
    messages = failure.finished.messages or str(failure)
    errors = "\n".join(line for line in messages.splitlines() if "error" in line.lower())
    text = f"{bench.program.name} doesn't build for {bench.target.name}:\n"
    text += "\n".join(messages.splitlines()[:_MESSAGE_LINES])
    if any(sign in errors for sign in _TI_ONLY) or "undefined symbol: _mpy" in errors:
        text += (
            "\nIt uses TI's intrinsics, which only TI's compiler has. Give portable C versions "
            "of them, under `#ifndef __TI_COMPILER_VERSION__`."
        )
    elif any(sign in messages for sign in _FOREIGN_ASSEMBLY):
        text += (
            "\nIt has inline assembly or intrinsics for another processor. Give a portable C "
            "version under `#ifdef`, or choose that processor with --target."
        )
    return FocusError(text)


def require_success(bench: Bench, level: str, seen: Observations) -> None:
    for given, observation in zip(bench.program.inputs, seen, strict=True):
        run, which = observation.run, f"Built with {level}, {_on(bench, given)}"
        if run.outcome is Outcome.TIMEOUT:
            raise FocusError(
                f"{which} {run.cause}. If it does end, give it a smaller input or raise --timeout."
            )
        if run.outcome is not Outcome.OK:
            raise FocusError(
                f"{which} {run.cause}. It must run to its end.{_last_words(observation)}"
            )
        if observation.objection:
            raise FocusError(f"{which} fails its own check: {observation.objection}")


def require_steady_output(bench: Bench, binary: Path, seen: Observations) -> None:
    """The output must not depend on when, or how fast, the program runs."""
    reads_clock = any(observation.run.measurements.get("clock_reads", 1) for observation in seen)
    if not reads_clock or bench.program.check.command:
        return
    if difference := _difference(bench, seen, bench.observe_all(binary, clock_skew=True)):
        raise unsteady(difference)


def unsteady(difference: str) -> FocusError:
    return FocusError(
        "The output changes from run to run, as a time, a date or an address does. "
        f"{difference}\nTo tune it, {_LOOSER_CHECKS}."
    )


def require_agreement(
    bench: Bench, first: tuple[str, Observations], second: tuple[str, Observations]
) -> None:
    if any(observation.run.outcome is Outcome.TIMEOUT for observation in second[1]):
        return
    if difference := _difference(bench, first[1], second[1]):
        raise FocusError(
            f"{first[0]} and {second[0]} give different results, which most likely means "
            f"undefined behaviour. {difference}\nFind it with -fsanitize=address,undefined. If the "
            f"difference is harmless, {_LOOSER_CHECKS}."
        )


def require_work(bench: Bench, seen: Observations, unoptimised: Observations | None) -> None:
    """There must be work to speed up, and a result that shows whether it was done."""
    cost = _cost(seen)
    if bench.function and not cost:
        raise FocusError(f"{bench.function} is never called, so there is nothing to count.")
    check = bench.program.check
    if check.command or not all(observation.result.silent for observation in seen):
        return
    if not check.exit_status or check.constant_status:
        why = "nothing shows whether a build still does its work"
    elif unoptimised and _cost(unoptimised) > _DELETED * cost:
        why = "the compiler deletes its work"
    else:
        return
    raise FocusError(
        f"{bench.program.name} has no output, so {why}, and no speed-up can be claimed. "
        "Print a result, or return it from main."
    )


def require_length(bench: Bench, speed: float) -> None:
    if bench.noise and speed < (shortest := bench.noise.shortest):
        raise FocusError(
            f"{bench.program.name} takes {speed:,.0f} {bench.target.unit}, which is too short to "
            f"time: it needs {shortest:,.0f}, and ten times that is better. Give it a larger "
            "input or repeat its work in a loop. A simulator (--target au1500) counts any "
            "program exactly, and --objective size needs no timing."
        )


def cautions(bench: Bench, seen: Observations, unoptimised: Observations | None) -> Iterator[str]:
    """What doesn't stop the search, but the user should know."""
    if unoptimised is None:
        yield "The unoptimised build ran out of time, so its output was not compared."
    for given, observation in zip(bench.program.inputs, seen, strict=True):
        result = observation.result
        if bench.program.check.exit_status and result.status and not result.silent:
            yield (
                f"{_on(bench, given)} exits with status {result.status}. If that is an error, "
                f"then its error path is what was tuned.{_last_words(observation)}"
            )


def _difference(bench: Bench, expected: Observations, actual: Observations) -> str | None:
    for given, wanted, got in zip(bench.program.inputs, expected, actual, strict=True):
        if fault := judge(bench, wanted, got):
            return f"The first difference in {_on(bench, given)}: {fault[1]}"
    return None


def judge(bench: Bench, expected: Observation, actual: Observation) -> tuple[Outcome, str] | None:
    """The outcome and its cause, or None if the run is right."""
    check = bench.program.check
    if actual.run.outcome is not Outcome.OK:
        return actual.run.outcome, f"it {actual.run.cause}"
    if check.command:
        fault = actual.objection
    else:
        fault = first_difference(expected.result, actual.result, check)
    return (Outcome.WRONG_OUTPUT, fault) if fault else None


def _on(bench: Bench, given: Input) -> str:
    """The program as a command line."""
    redirection = f" < {given.stdin.name}" if given.stdin else ""
    return f"`{shlex.join([bench.program.name, *given.args])}{redirection}`"


def _last_words(observation: Observation) -> str:
    result = observation.result
    lines = (result.stderr or result.stdout)[-200:].decode(errors="replace").strip().splitlines()
    return f" Its last line: {lines[-1]!r}" if lines else ""


def _cost(seen: Observations) -> float:
    return sum(observation.run.measurements.get("speed", 0) for observation in seen)
