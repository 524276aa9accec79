"""Chooses the part of a program that recipes apply to."""

from collections.abc import Mapping
from dataclasses import replace

from focus.builds.functions import ByFunction, definitions
from focus.errors import FocusError, choose
from focus.frontend.platform import Platform
from focus.program.records import Program
from focus.toolchains.base import Toolchain

HOT_SHARE = 0.95
"""The hot functions are the fewest that take this much of the program's own cost."""
MOST_FILES_WHOLE = 20
"""A program with more files is tuned by file, unless the user says otherwise."""

_GRANULARITIES = dict.fromkeys(("program", "file", "function"))


def narrow(
    program: Program, heat: Mapping[str, float] | None, granularity: str | None, platform: Platform
) -> Program:
    """The program with its hot functions named, and only the sources to tune marked `tuned`."""
    hot = hot_functions(program, heat or {})
    if granularity is None:
        granularity = "file" if hot and is_large(program) else "program"
    if granularity != "program" and not hot:
        raise FocusError(
            f"Tuning by {granularity} needs a profile of {program.name}'s own functions, and the "
            "runs gave none. Give it a longer input, or use --granularity program."
        )
    if granularity == "program":
        return replace(program, hot=hot)
    sources = [replace(each, tuned=not each.functions.isdisjoint(hot)) for each in program.sources]
    if granularity == "function":
        sources = [
            replace(each, tuned=each.tuned and bool(definitions(each, hot, platform)))
            for each in sources
        ]
        if not any(each.tuned for each in sources):
            raise FocusError(
                f"The hot functions ({', '.join(hot[:3])}) are defined in headers or by macros, "
                "where focus can't mark them. Use --granularity file."
            )
    return replace(program, hot=hot, sources=tuple(sources))


def confine(toolchain: Toolchain, granularity: str | None, platform: Platform) -> Toolchain:
    """The toolchain, made to apply its steps at that granularity."""
    if granularity is not None:
        choose("granularity", granularity, _GRANULARITIES)
    return ByFunction(toolchain, platform) if granularity == "function" else toolchain


def is_large(program: Program) -> bool:
    return len(program.sources) > MOST_FILES_WHOLE


def hot_functions(program: Program, heat: Mapping[str, float]) -> tuple[str, ...]:
    own = {name for source in program.sources for name in source.functions}
    costs = {name: cost for name, cost in heat.items() if name in own and cost > 0}
    hot, wanted = [], HOT_SHARE * sum(costs.values())
    for name in sorted(costs, key=lambda name: (-costs[name], name)):
        if wanted > 0:
            hot.append(name)
            wanted -= costs[name]
    return tuple(hot)
