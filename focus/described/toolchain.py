"""A toolchain made of the user's own commands, levels and steps."""

import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from focus import process
from focus.described import template
from focus.described.tables import Machine
from focus.program.records import Program, Source
from focus.progress import Progress
from focus.recipe import Recipe, Space, Step
from focus.toolchains.base import UNOPTIMISED, BuildFlags, arguments, source_words
from focus.toolchains.plan import OUTPUT, Generated, Output, Task
from focus.toolchains.step_table import StepTable

type _Word = str | Output | Generated | Task

_SMALL_SPACE = 14
_KEEP_SYMBOL = "-Wl,-u,"
"""How focus asks any toolchain to link a symbol that nothing uses."""
_JOIN = "\0"
"""No real word holds a NUL."""


class _JoiningTask(Task):
    """A task in which a file may be part of a word, as in `--output_file=a.o`."""

    def command(self, path_of: Callable[[Generated | Task], str]) -> list[str]:
        words: list[str] = []
        rest = iter(super().command(path_of))
        for word in rest:
            words.append(words.pop() + next(rest) if word == _JOIN else word)
        return words


class DescribedToolchain:
    def __init__(self, machine: Machine, compiler: str) -> None:
        table = machine.toolchain
        assert table.name and table.levels and table.compile and table.link  # noqa: PT018
        self.name = table.name
        self.levels = {"speed": tuple(table.levels.speed), "size": tuple(table.levels.size)}
        # A step is a group of its own at least, so that repeating it never changes its meaning.
        self.steps = {
            name: Step(
                name=name,
                summary=row.summary or shlex.join(row.flags),
                arguments=tuple(row.flags),
                group=row.group or name,
            )
            for name, row in table.steps.items()
        }
        self._machine, self._table, self._command = machine, table, compiler
        self._compile, self._link = table.compile, table.link
        self._unoptimised = table.levels.unoptimised

    @cached_property
    def compiler(self) -> str:
        name, line = Path(self._command).name, self._version.partition("\n")[0].strip()
        return line if name in line else f"{name} {line}".strip()

    @cached_property
    def identity(self) -> str:
        meaning = self._table.model_dump(
            exclude={"compiler": True, "steps": {"__all__": {"summary"}}}
        )
        named = template.named_paths([*self._compile, *self._link], self._machine.folder)
        binary = Path(shutil.which(self._command) or self._command)
        return template.identity((meaning, self._version), [binary, *named])

    @cached_property
    def _version(self) -> str:
        if not self._table.version:
            return ""
        said = process.run([self._command, *self._table.version])
        if said.status != 0:
            raise self._machine.fault(
                "toolchain.version",
                f"`{shlex.join(said.command)}` {said.ending}. Give the option that makes the "
                f'compiler print its version, or "" if there is none.\n{said.messages}',
            )
        return said.stdout.decode(errors="replace").strip() or said.messages

    def space(self, name: str) -> Space:
        space = StepTable(self.steps, tuple(self.steps)[:_SMALL_SPACE]).space(name)
        # In longer recipes every group would nearly always be set, and never left alone.
        groups = {self.steps[step].group for step in space.steps}
        return Space(space.steps, min(space.length, len(groups)))

    def set_up(self, progress: Progress) -> None:
        """There is no slow work."""

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        tuned, plain = self._flags(level, recipe), self._flags(level, ())
        objects = [self._object(each, tuned if each.tuned else plain) for each in program.sources]
        link_flags = [word for flag in program.link_flags for word in self._link_flag(flag)]
        values: dict[str, Sequence[_Word]] = {"flags": tuned, "link_flags": link_flags}
        return self._task(program.name, self._link, objects=objects, output=[OUTPUT], **values)

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        flags = self._flags(level, recipe)
        return BuildFlags(compile=flags, link=flags if "{flags}" in self._link else ())

    def _flags(self, level: str, recipe: Recipe) -> tuple[str, ...]:
        words = shlex.split(self._unoptimised if level == UNOPTIMISED else level)
        return (*words, *arguments((self.steps[name] for name in recipe), "option"))

    def _object(self, source: Source, flags: Sequence[str]) -> Task:
        # An edited copy is compiled elsewhere, and must still find the headers beside its original.
        include = self._table.include if source.text is not None else ()
        beside = self._text(include, folder=[str(source.path.parent)])
        return self._task(
            f"{source.path.stem}.o",
            self._compile,
            source=source_words(source)[-1:],
            object=[OUTPUT],
            flags=[*beside, *source.flags, *flags],
        )

    def _link_flag(self, flag: str) -> list[str]:
        if not flag.startswith(_KEEP_SYMBOL):
            return [flag]
        return self._text(self._table.keep_symbol, symbol=[flag.removeprefix(_KEEP_SYMBOL)])

    def _text(self, words: Sequence[str], /, **values: Sequence[str]) -> list[str]:
        return template.fill_text(words, self._machine.folder, **values)

    def _task(self, name: str, command: Sequence[str], /, **values: Sequence[_Word]) -> Task:
        values |= {template.HERE: [str(self._machine.folder)], "compiler": [self._command]}
        return _JoiningTask(name, tuple(_words(command, values)))


def _words(command: Sequence[str], values: Mapping[str, Sequence[_Word]]) -> Iterator[_Word]:
    for word in command:
        for first, *others in template.fill(word, values):
            yield first
            for part in others:
                yield from (_JOIN, part)
