"""Fits any toolchain to a board: its processor flags, linker script and start-up code."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from focus.described import template
from focus.program.records import Program
from focus.recipe import Recipe
from focus.toolchains.base import Toolchain
from focus.toolchains.plan import Task
from focus.toolchains.wrapper import Wrapper


class Fitted(Wrapper):
    """It adds nothing to `flags`, since a user's own build has the board's already."""

    def __init__(
        self,
        inner: Toolchain,
        folder: Path,
        *,
        compile_flags: Sequence[str],
        link_flags: Sequence[str],
    ) -> None:
        super().__init__(inner)
        self._folder = folder
        self._written = (compile_flags, link_flags)
        self._compile_flags = tuple(template.fill_text(compile_flags, folder))
        self._link_flags = tuple(template.fill_text(link_flags, folder))

    @cached_property
    def identity(self) -> str:
        words = (word for flags in self._written for word in flags)
        named = template.named_paths(words, self._folder)
        return template.identity((self.inner.identity, self._written), named)

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        sources = (replace(s, flags=self._compile_flags + s.flags) for s in program.sources)
        link_flags = program.link_flags + self._link_flags
        fitted = replace(program, sources=tuple(sources), link_flags=link_flags)
        return self.inner.plan(fitted, level, recipe)
