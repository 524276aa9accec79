"""Loop rewrites from C to C that are proved legal, as steps on top of any toolchain."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from focus.frontend.platform import Platform
from focus.program.records import Program
from focus.recipe import Recipe, Space, Step
from focus.rewrites.catalogue import ARITHMETIC, SMALL_SPACE, SPACE, Stage, Steps, parse
from focus.rewrites.survey import Survey
from focus.rewrites.verdicts import LoopReport, Verdict, reports
from focus.toolchains.base import BuildFlags, Toolchain, effective
from focus.toolchains.plan import Task
from focus.toolchains.wrapper import Wrapper

__all__ = ["LoopReport", "Rewriting", "Verdict", "explain", "rewrite"]

VERSION = 4
"""Raise it whenever a step may give other code, so that stored evaluations are not recalled."""

WITH_SHORT_MULTIPLIER = ("c6713",)
"""The platforms for the arithmetic rewrites. Their `int` has 32 bits, and their multiplier 16."""

_STEPS = Steps({})
_LOCK = threading.Lock()
"""Threads take turns: a program is to be parsed once, and isl's context can't be shared."""


def rewrite(program: Program, recipe: Recipe, platform: Platform) -> Program:
    """The program with the recipe's rewrites in its sources' `text`. Other steps are ignored."""
    requests = [request for name in effective(recipe, _STEPS) if (request := parse(name))]
    if not requests:
        return program
    rules = frozenset(r.rewrite.name for r in requests if r.rewrite.stage is Stage.ARITHMETIC)
    others = [request for request in requests if request.rewrite.name not in rules]
    with _LOCK:
        if rules and platform.name in WITH_SHORT_MULTIPLIER:
            program = _respelled(program, platform, rules)
        return _survey(program, platform).rewritten(program, others) if others else program


def explain(program: Program, platform: Platform) -> list[LoopReport]:
    """Each loop of the tuned sources, in their order, with every rewrite's verdict."""
    with _LOCK:
        survey = _survey(program, platform)
        if survey.unreadable:
            raise survey.unreadable[0]
        return list(reports(program, survey))


@lru_cache(maxsize=32)
def _respelled(program: Program, platform: Platform, rules: frozenset[str]) -> Program:
    return _survey(program, platform).respelled(program, rules)


@lru_cache(maxsize=16)
def _survey(program: Program, platform: Platform) -> Survey:
    return Survey(program, platform)


class Rewriting(Wrapper):
    """A toolchain with the rewrites added to its steps."""

    def __init__(self, toolchain: Toolchain, platform: Platform) -> None:
        super().__init__(toolchain)
        self._platform = platform

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(f"{self.inner.identity} rewrites {VERSION}".encode()).hexdigest()

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        return Steps(self.inner.steps)

    def space(self, name: str) -> Space:
        space = self.inner.space(name)
        if name == "large":
            is_short = self._platform.name in WITH_SHORT_MULTIPLIER
            return replace(space, steps=space.steps + SPACE + ARITHMETIC * is_short)
        return replace(space, steps=space.steps or SMALL_SPACE)

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        return self.inner.plan(rewrite(program, recipe, self._platform), level, _others(recipe))

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        return self.inner.flags(level, _others(recipe))


def _others(recipe: Recipe) -> Recipe:
    return tuple(name for name in recipe if not parse(name))
