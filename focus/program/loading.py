"""Reads the one program that C files, a folder or a focus.toml name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from focus.errors import FocusError
from focus.frontend.platform import Platform
from focus.program.assembly import assemble
from focus.program.recording import RECORDING
from focus.program.records import Program
from focus.program.settings import Description, Settings, describe, holding_back
from focus.program.units import Reader, Unit
from focus.program.walk import SETUP_FILE, find_named, is_file, is_folder, list_folder, read_bytes
lazy from focus.program.build_log import read_build  # pydantic is slow to import
lazy from focus.program.existing import from_build
lazy from focus.program.setup_file import read_setup  # pydantic is slow to import

MAX_SOURCES = 2_000
_ELF = b"\x7fELF"
_BUILD_MARKS = (RECORDING, "CMakeCache.txt", "Makefile")


def load(paths: Sequence[Path], settings: Settings, platform: Platform) -> Program:
    if not paths:
        raise FocusError("Name the program: its C files, its folder, or its focus.toml.")
    paths = [_absolute(path) for path in paths]
    first, reader = paths[0], Reader(platform)
    setup = _setup_file(first) if len(paths) == 1 else None
    described = read_description(setup, settings) if setup else None
    description = holding_back(described or describe(settings), settings)
    if setup is None:
        units, reader = read_sources(paths, description, reader)
        return assemble(units, description, reader)
    executable = first if first not in (setup, setup.parent) else None
    if built := read_existing(setup, description, reader, executable):
        return built
    units, reader = read_sources(description.sources or [setup.parent], description, reader)
    return assemble(units, description, reader, setup.parent)


def read_existing(
    setup: Path, description: Description, reader: Reader, executable: Path | None = None
) -> Program | None:
    """The program that the folder's own build makes, if focus knows that build."""
    if not (executable or is_file(setup) or any(find_named(setup.parent, RECORDING))):
        return None
    log = read_build(setup, executable, unasked=bool(executable) or not description.sources)
    return from_build(log, description, reader, setup.parent) if log else None


def _setup_file(path: Path) -> Path | None:
    """Where the focus.toml of a folder or a built executable is, or would be."""
    if is_folder(path):
        return path / SETUP_FILE
    if path.suffix.lower() == ".toml":
        return path
    if path.suffix in (".c", ".o") or read_bytes(path, len(_ELF)) != _ELF:
        return None
    described = [each for each in path.parents if is_file(each / SETUP_FILE)]
    built = [each for each in path.parents if any(is_file(each / name) for name in _BUILD_MARKS)]
    return [*described, *reversed(built), path.parent][0] / SETUP_FILE


def read_description(setup: Path, settings: Settings) -> Description | None:
    if not is_file(setup):
        return None
    return read_setup(setup, settings)


def read_sources(
    paths: Iterable[Path], description: Description, reader: Reader
) -> tuple[list[Unit], Reader]:
    """The C files that are named or are in the folders, and a reader that knows their headers."""
    files: list[Path] = []
    headers = list(reader.headers)
    for path in map(_absolute, paths):
        if not is_folder(path):
            files.append(path)
            continue
        listing = list_folder(path)
        if not listing.c_files and not listing.cxx_files:
            raise FocusError(f"There are no C files in {path}.")
        files += listing.c_files or listing.cxx_files
        headers += listing.headers
    # `*.[ch]` is a natural way to name a program.
    files = list(dict.fromkeys([file for file in files if file.suffix != ".h"] or files))
    if len(files) > MAX_SOURCES:
        raise FocusError(
            f"That is {len(files):,} C files, and a program may have {MAX_SOURCES:,}. "
            "Name the files or the folder of one program."
        )
    reader = Reader(reader.platform, tuple(headers))
    units = [reader.read(file, description.flags.compile) for file in files]
    return without_included(units), reader


def without_included(units: Sequence[Unit]) -> list[Unit]:
    """A C file that another includes is compiled as part of that one."""
    included = {
        header for unit in units for header in set(unit.outline.headers) - {unit.path.resolve()}
    }
    return [unit for unit in units if unit.path.resolve() not in included] or list(units)


def _absolute(path: Path) -> Path:
    if is_folder(path):
        return path.resolve()
    if not is_file(path):
        raise FocusError(f"There is no file or folder {path}.")
    # A linked file keeps its place, since the compiler looks for its headers beside the link.
    return path.parent.resolve() / path.name
