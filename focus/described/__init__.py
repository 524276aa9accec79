"""Chooses the target and the toolchain: built-in ones, or those that a focus.toml describes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from focus.described.built_in import SIMULATORS, open_built_in
from focus.program.walk import SETUP_FILE, is_file, is_folder
from focus.targets.base import Target
from focus.toolchains import family
from focus.toolchains.base import Toolchain
lazy from focus.described.machine import open_described  # pydantic is slow to import
lazy from focus.described.tables import read_machine

__all__ = ["open_machine", "setup_file"]


def setup_file(paths: Sequence[Path]) -> Path | None:
    """The focus.toml of the program, or of the corpus, that the paths name."""
    if len(paths) != 1:
        return None
    file = paths[0] / SETUP_FILE if is_folder(paths[0]) else paths[0]
    return file if _is_toml(str(file)) and is_file(file) else None


def open_machine(
    setup: Path | None,
    target: str | None,
    toolchain: str | None,
    compiler: str | None,
    parameters: Mapping[str, int],
    recorded: str | None = None,
) -> tuple[Target, Toolchain]:
    """What the command line names, where it names anything, and otherwise what `setup` says.

    `target` may be a TOML file to read in place of `setup`, so that one board serves many programs.
    `recorded` is the compiler of the program's own build, the default where it suits.
    """
    borrowed = target is not None and _is_toml(target)
    if target and borrowed:
        setup, target = Path(target), None
    if setup is None:
        if compiler is None and _suits(recorded, target, toolchain):
            compiler = recorded
        return open_built_in(target, toolchain, compiler, parameters)
    said = read_machine(setup, needs_target=borrowed).overridden(target, toolchain, compiler)
    board = said.target.name if said.target else None
    if said.toolchain.compiler is None and _suits(recorded, board, said.toolchain.name):
        said = said.overridden(None, None, recorded)
    return open_described(said, parameters)


def _suits(recorded: str | None, target: str | None, toolchain: str | None) -> bool:
    native = target not in SIMULATORS
    return recorded is not None and native and toolchain in (None, family(recorded))


def _is_toml(name: str) -> bool:
    return name.lower().endswith(".toml")
