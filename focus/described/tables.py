"""The `[target]` and `[toolchain]` tables of focus.toml. docs/your-board.md explains each key."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from focus.described import template
from focus.errors import FocusError
from focus.program.tables import Table, read_table
from focus.program.walk import is_file, is_folder
from focus.targets import TARGETS
from focus.toolchains import TOOLCHAINS


def _split(value: Any) -> Any:
    try:
        return shlex.split(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"can't split it into words ({str(error).lower()}).") from error


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _some(value: list[str]) -> list[str]:
    if not value:
        raise ValueError("it is empty. Fill it in.")
    return value


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("no command can take a NUL character.")
    return text


def _level(text: str) -> str:
    _split(text)
    return text


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w+=.-]*", text) or text.lower().endswith(".toml"):
        raise ValueError(f"{text!r} can't be a name. Use letters, digits and hyphens.")
    return text


def _cost_pattern(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except re.error as error:
        raise ValueError(f"it is not a regular expression: {error}.") from error
    if groups != 1:
        raise ValueError(r"it needs just one group, around the number, as in 'cycles: (\d+)'.")
    return text


def _inside(name: str) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError("it must be stdout, stderr, or a file in the run's working folder.")
    return name


def _with(*needed: str, optional: tuple[str, ...] = ()) -> AfterValidator:
    def checked(words: list[str]) -> list[str]:
        template.check(words, needed, optional)
        return words

    return AfterValidator(checked)


def _compiler(tool: str) -> str:
    template.check([tool], ())
    return template.anchored(tool)


_Word = Annotated[str, AfterValidator(_no_nul)]
_Text = Annotated[str, Field(min_length=1), AfterValidator(_no_nul)]
_Name = Annotated[str, AfterValidator(_name)]
_Words = Annotated[list[_Word], BeforeValidator(_split)]
_Flags = Annotated[_Words, _with()]
_Command = Annotated[
    _Words,
    AfterValidator(_some),
    AfterValidator(lambda words: [template.anchored(words[0]), *words[1:]]),
]
_Level = Annotated[_Word, AfterValidator(_level)]
_Levels = Annotated[list[_Level], BeforeValidator(_one_or_more), AfterValidator(_some)]


class StepRow(Table):
    flags: Annotated[_Words, AfterValidator(_some)]
    group: _Text | None = None
    summary: str = ""


class LevelsTable(Table):
    speed: _Levels
    size: _Levels
    unoptimised: _Level = "-O0"


class ToolchainTable(Table):
    name: _Name | None = None
    compiler: Annotated[_Text, AfterValidator(_compiler)] | None = None
    flags: _Flags = Field(default_factory=list)
    link_flags: _Flags = Field(default_factory=list)

    compile: (
        Annotated[_Command, _with("source", "object", "flags", optional=("compiler",))] | None
    ) = None
    link: (
        Annotated[
            _Command, _with("objects", "output", optional=("compiler", "flags", "link_flags"))
        ]
        | None
    ) = None
    version: _Words = Field(default_factory=lambda: ["--version"])
    include: Annotated[_Words, _with("folder")] = Field(default_factory=lambda: ["-I{folder}"])
    keep_symbol: Annotated[_Words, _with("symbol")] = Field(default_factory=list)
    levels: LevelsTable | None = None
    steps: dict[_Name, StepRow] = Field(default_factory=dict)


class TargetTable(Table):
    name: _Name
    run: Annotated[_Command, _with("binary", optional=("args", "args_line"))] | None = None
    cost: Annotated[str, AfterValidator(_cost_pattern)] | None = None
    cost_in: Annotated[_Text, AfterValidator(_inside)] = "stdout"
    unit: _Text = "cycles"
    exact: bool = False
    remote: bool = False
    jobs: Annotated[int, Field(ge=1)] = 1
    platform: _Text | None = None
    headers: Annotated[list[_Text], BeforeValidator(_one_or_more)] = Field(default_factory=list)
    parse_flags: _Flags = Field(default_factory=list)


@dataclass(frozen=True)
class Machine:
    """What one file says about the target and the toolchain."""

    file: Path
    target: TargetTable | None
    toolchain: ToolchainTable

    @property
    def folder(self) -> Path:
        return self.file.parent.resolve()

    def fault(self, key: str, cause: str) -> FocusError:
        return FocusError(f"{self.file}: {key}: {cause}")

    def overridden(
        self, target: str | None, toolchain: str | None, compiler: str | None
    ) -> Machine:
        """With the command line's choices on top. A file's toolchain is for the file's target."""
        board, tools = self.target, self.toolchain
        if target and not (board and board.name == target):
            if board:
                tools = ToolchainTable()
            board = TargetTable.model_construct(name=target)
        if toolchain and toolchain != tools.name:
            keeps = tools.name is None and tools.compile is None
            tools = (tools if keeps else ToolchainTable()).model_copy(update={"name": toolchain})
        if compiler:
            # Unlike the file's, a path on the command line starts from the working folder.
            path = str(Path(compiler).absolute()) if "/" in compiler else compiler
            literal = path.replace("{", "{{").replace("}", "}}")
            tools = tools.model_copy(update={"compiler": literal})
        return replace(self, target=board, toolchain=tools)


def read_machine(file: Path, *, needs_target: bool = False) -> Machine:
    target = read_table(file, "target", TargetTable)
    toolchain = read_table(file, "toolchain", ToolchainTable) or ToolchainTable()
    if needs_target and target is None:
        raise FocusError(f"--target names {file}, which has no [target] table.")
    machine = Machine(file, target, toolchain)
    for key, cause in (*_target_faults(target), *_toolchain_faults(toolchain), *_missing(machine)):
        raise machine.fault(key, cause)
    return machine


def _target_faults(table: TargetTable | None) -> Iterator[tuple[str, str]]:
    if table is None:
        return
    given = table.model_fields_set
    if table.run is None:
        if table.name not in TARGETS:
            choices = ", ".join(TARGETS)
            yield "target.name", f"choose from {choices}, or give {table.name!r} a target.run."
        for key in sorted(given - {"name"}):
            yield f"target.{key}", "it is only for a target of your own, which has a target.run."
    elif table.name in TARGETS:
        yield "target.name", f"{table.name} is built in. Give a target with a run another name."
    elif table.cost is None:
        for key in sorted(given & {"cost_in", "unit", "exact", "remote"}):
            yield f"target.{key}", "it means nothing without target.cost."


def _toolchain_faults(table: ToolchainTable) -> Iterator[tuple[str, str]]:
    own = table.model_fields_set - {"name", "compiler", "flags", "link_flags"}
    if not own:
        if table.name and table.name not in TOOLCHAINS:
            choices = ", ".join(TOOLCHAINS)
            yield "toolchain.name", f"choose from {choices}, or describe {table.name!r} in full."
        return
    if table.name in TOOLCHAINS:
        yield (
            f"toolchain.{min(own)}",
            f"{table.name} is built in. Remove this, or give your own toolchain another name.",
        )
    for key in ("name", "compiler", "compile", "link", "levels", "steps"):
        if not getattr(table, key):
            yield f"toolchain.{key}", "it is missing, and a toolchain of your own needs it."
    for key in sorted(table.model_fields_set & {"flags", "link_flags"}):
        yield f"toolchain.{key}", "write them in toolchain.compile and toolchain.link instead."


def _missing(machine: Machine) -> Iterator[tuple[str, str]]:
    tools, board = machine.toolchain, machine.target
    commands = {
        f"toolchain.{key}": getattr(tools, key)
        for key in ("flags", "link_flags", "compile", "link")
    }
    commands["target.run"] = board and board.run
    for key, words in commands.items():
        for path in template.named_paths(words or (), machine.folder):
            if not is_file(path) and not is_folder(path):
                yield key, f"there is no file or folder {path}."
