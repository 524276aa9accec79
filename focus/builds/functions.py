"""Applies a recipe to the hot functions alone, through GCC's `optimize` attribute."""

import codecs
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from clang.cindex import CursorKind

from focus.errors import FocusError
from focus.folders import scratch
from focus.frontend import libclang
from focus.frontend.parse import parse
from focus.frontend.platform import Platform
from focus.process import DEFAULT_LIMITS
from focus.program.flags import preprocessor_flags
from focus.program.records import Program, Source
from focus.recipe import Recipe, Space, Step
from focus.toolchains.base import BuildFlags, Toolchain
from focus.toolchains.plan import Task
from focus.toolchains.workshop import BuildFailed, Workshop
from focus.toolchains.wrapper import Wrapper

# Before GCC 12, the attribute also reset flags from the command line, such as -fwrapv.
_NEEDS_GCC_12 = "#if __GNUC__ < 12\n#error Tuning by function needs GCC 12 or later.\n#endif\n"
# The toolchain's own unrolling steps each set a --param, which an attribute can't.
_UNROLL = Step("unroll", "Unroll counted loops", ("-funroll-loops",), kind="flag", group="unroll")


class ByFunction(Wrapper):
    """A toolchain with only those steps that its compiler can apply to a single function."""

    def __init__(self, inner: Toolchain, platform: Platform) -> None:
        if inner.name != "gcc":
            raise FocusError(
                f"{inner.compiler} can't apply steps to single functions; GCC can. "
                "Use --granularity file, or --toolchain gcc."
            )
        super().__init__(inner)
        self._offered = {**inner.steps, _UNROLL.name: _UNROLL}
        self._definitions = cache(lambda source, names: definitions(source, names, platform))

    @property
    def identity(self) -> str:
        return f"{self.inner.identity} by function"

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        """GCC names each line whose attribute has an option for whole files, such as a --param."""
        steps = [*self._offered.values()]
        lines = [
            f"{self._attribute([each.name])}void f{at}(void) {{}}" for at, each in enumerate(steps)
        ]
        text = "\n".join([*lines, _NEEDS_GCC_12, "int main(void) { return 0; }"]).encode()
        probe = Source(Path("/probe.c"), ("-Werror=attributes",), text)
        plan = self.inner.plan(Program("probe", "", (probe,), ""), "-O1", ())
        refused = set()
        with scratch() as folder:
            try:
                Workshop(folder).keep(plan, DEFAULT_LIMITS)
            except BuildFailed as failure:
                places = re.findall(r"probe\.c:(\d+):\d+: error", failure.finished.messages)
                refused = {int(line) - 1 for line in places}
                if not refused or max(refused) >= len(steps):
                    raise FocusError(f"Can't tune by function: {failure}") from failure
        return {step.name: step for at, step in enumerate(steps) if at not in refused}

    def space(self, name: str) -> Space:
        whole = self.inner.space(name)
        names = (*whole.steps, _UNROLL.name)
        return replace(whole, steps=tuple(name for name in names if name in self.steps))

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        return self.inner.plan(self.mark(program, recipe), level, ())

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        return self.inner.flags(level, ())

    def mark(self, program: Program, recipe: Recipe) -> Program:
        """The program with the recipe's attribute before each hot function."""

        def marked(source: Source) -> Source:
            if not (source.tuned and recipe and (starts := self._definitions(source, program.hot))):
                return source
            text = _text(source)
            pieces = (text[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True))
            return replace(source, text=self._attribute(recipe).encode().join(pieces))

        return replace(program, sources=tuple(map(marked, program.sources)))

    def _attribute(self, recipe: Collection[str]) -> str:
        flags = (f'"{flag}"' for name in recipe for flag in self._offered[name].arguments)
        return f"__attribute__((optimize({', '.join(flags)}))) "


def definitions(source: Source, names: Collection[str], platform: Platform) -> list[int]:
    """Where the source's own text begins to define each of these functions."""
    text = _text(source)
    flags = ("-iquote", str(source.path.parent), *preprocessor_flags(source.flags))
    with scratch() as folder:
        (copy := folder / source.path.name).write_bytes(text)
        unit = parse(copy, flags, platform)
    extents = [
        libclang.extent(cursor)
        for cursor in libclang.children(unit.cursor)
        if libclang.kind(cursor) == CursorKind.FUNCTION_DECL.value
        and libclang.name(cursor) in names
        and libclang.is_definition(cursor)
        and libclang.file_of(cursor) == copy
    ]
    # One that a macro writes ends with the macro's call, and not with a brace.
    return [extent.start for extent in extents if text[: extent.end].endswith(b"}")]


def _text(source: Source) -> bytes:
    text = source.path.read_bytes() if source.text is None else source.text
    return text.removeprefix(codecs.BOM_UTF8)
