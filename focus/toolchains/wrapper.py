"""The base of every toolchain that changes another's steps or plans."""

from collections.abc import Mapping

from focus.program.records import Program
from focus.progress import Progress
from focus.recipe import Recipe, Space, Step
from focus.toolchains.base import BuildFlags, Toolchain
from focus.toolchains.plan import Task


class Wrapper:
    """Passes everything on to `inner`."""

    def __init__(self, inner: Toolchain) -> None:
        self.inner = inner

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def compiler(self) -> str:
        return self.inner.compiler

    @property
    def identity(self) -> str:
        return self.inner.identity

    @property
    def steps(self) -> Mapping[str, Step]:
        return self.inner.steps

    @property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        return self.inner.levels

    def space(self, name: str) -> Space:
        return self.inner.space(name)

    def set_up(self, progress: Progress) -> None:
        self.inner.set_up(progress)

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        return self.inner.plan(program, level, recipe)

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        return self.inner.flags(level, recipe)
