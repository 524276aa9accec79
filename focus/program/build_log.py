"""Finds the commands of a user's build: in recordings, compile_commands.json and `[build]`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pydantic

from focus.errors import FocusError
from focus.program.commands import Command
from focus.program.recording import RECORDING, expanded
from focus.program.settings import split_words
from focus.program.setup_file import Text, Words
from focus.program.tables import Table, read_table
from focus.program.walk import find_named, is_file, is_folder, read_document

HOW_TO_RECORD = 'Build all of it with `make -B CC="focus cc"`.'


@dataclass(frozen=True)
class BuildLog:
    compiles: Sequence[Command]
    """Oldest first."""
    link: Command


class _BuildTable(Table):
    folder: Text = "."
    executable: Text | None = None
    link: Words | None = None
    compile_commands: Text | None = None


class _Entry(pydantic.BaseModel):
    """Of compile_commands.json."""

    directory: str
    arguments: list[str] | None = None
    command: str = ""


def read_build(setup: Path, executable: Path | None, *, unasked: bool) -> BuildLog | None:
    """The build that a folder's focus.toml describes. With `unasked`, any that was recorded."""
    table = read_table(setup, "build", _BuildTable) if is_file(setup) else None
    if table is None and not unasked:
        return None
    said = table or _BuildTable()
    folder = (setup.parent / said.folder).resolve()
    if not is_folder(folder):
        raise FocusError(f"{setup}: build.folder: there is no folder {folder}. Build first.")
    commands = list(_recorded(folder))
    if said.link is not None or said.compile_commands:
        database = folder / "compile_commands.json"
        if said.compile_commands or not commands:
            named = said.compile_commands and setup.parent / said.compile_commands
            commands += _from_database(named or database)
    if said.link is not None:
        try:
            return BuildLog(commands, Command.of(folder, expanded(said.link, folder)))
        except FocusError as error:
            raise FocusError(f"{setup}: build.link: {error}") from error
    if not commands and table is None and executable is None:
        return None
    return BuildLog(commands, _chosen_link(commands, folder, executable or said.executable))


def _chosen_link(commands: Sequence[Command], folder: Path, wanted: Path | str | None) -> Command:
    # A configure script's probes are gone by now.
    links = {
        command.output(): command
        for command in commands
        if command.links and all(map(is_file, command.sources))
    }
    links = {path: link for path, link in links.items() if is_file(path)} or links
    if not links:
        raise FocusError(
            f"focus saw no executable being linked in {folder}. {HOW_TO_RECORD} "
            "Or give the command as `link` under [build] in focus.toml."
        )
    chosen = [path for path in links if not wanted or path == (folder / wanted).resolve()]
    chosen = chosen or [path for path in links if path.name == wanted]
    if len(chosen) != 1:
        names = ", ".join(os.path.relpath(path) for path in sorted(chosen or links))
        fault = "several executables" if chosen else f"no executable {wanted}, but"
        raise FocusError(
            f"The build in {folder} makes {fault}: {names}. Name one in place of the folder, "
            "or as `executable` under [build] in focus.toml."
        )
    return links[chosen[0]]


def _recorded(root: Path) -> Iterator[Command]:
    line_reader = pydantic.TypeAdapter(list[str])
    for file in sorted(find_named(root, RECORDING), key=os.path.getmtime):
        # Each rebuild repeats its lines, and the last of each counts.
        for line in reversed(dict.fromkeys(reversed(read_document(file).splitlines()))):
            try:
                yield Command.of(file.parent, line_reader.validate_json(line))
            except pydantic.ValidationError as error:
                raise FocusError(f"{file} is damaged. Delete it. {HOW_TO_RECORD}") from error


def _from_database(file: Path) -> Iterator[Command]:
    text = read_document(file).decode("utf-8-sig", errors="replace")
    try:
        entries = pydantic.TypeAdapter(list[_Entry]).validate_json(text)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{key}: " for key in fault["loc"])
        raise FocusError(f"{file} is no compilation database: {where}{fault['msg']}.") from error
    for entry in entries:
        folder = (file.parent / entry.directory).resolve()
        words = entry.arguments or split_words(entry.command, f"a command in {file}")
        yield Command.of(folder, expanded(words, folder))
