"""Which files a program and its toolchain need, and the same program among their copies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from focus.cluster.parcel import Mirror, Parcel
from focus.described import template
from focus.evaluation.stamps import build_files, input_files
from focus.program.flags import options, spell
from focus.program.records import Input, Program, Source
from focus.tuner import Tuner
lazy from focus.described.tables import read_machine  # pydantic is slow to import

_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter", "-L")
_FILE_OPTIONS = ("-include", "-imacros", "-T")


def machine_file(tuner: Tuner) -> Path | None:
    """The TOML file that the target and the toolchain were read from, if any."""
    named = tuner.options.target or ""
    file = Path(named) if named.lower().endswith(".toml") else tuner.setup
    return file and file.parent.resolve() / file.name


def pack(program: Program, machine: Path | None) -> Parcel:
    all_flags = {program.link_flags, *(source.flags for source in program.sources)}
    named = [pair for flags in all_flags for pair in options(flags)]
    files = [
        *build_files(program),
        *input_files(program),
        *(Path(value) for option, value in named if _is_file_option(option, value)),
        *(_machine_files(machine) if machine else ()),
    ]
    return Parcel.of(files, [Path(value) for option, value in named if option in _FOLDER_OPTIONS])


def move(program: Program, moved: Mirror, *, maps_prefixes: bool) -> Program:
    """`maps_prefixes` says that the compiler takes `-fmacro-prefix-map`."""

    def source(old: Source) -> Source:
        # `__FILE__` in a header must not show where the copy is.
        strays = any(not header.is_relative_to(old.path.parent) for header in old.headers)
        placeless = (f"-fmacro-prefix-map={moved.root}=",) if strays and maps_prefixes else ()
        return replace(
            old,
            path=moved(old.path),
            flags=(*_flags(old.flags, moved), *placeless),
            headers=tuple(map(moved, old.headers)),
        )

    def given(old: Input) -> Input:
        files = tuple((name, moved(file)) for name, file in old.files)
        return replace(old, stdin=old.stdin and moved(old.stdin), files=files)

    return replace(
        program,
        sources=tuple(map(source, program.sources)),
        link_flags=tuple(_flags(program.link_flags, moved)),
        inputs=tuple(map(given, program.inputs)),
    )


def _flags(flags: Sequence[str], moved: Mirror) -> Iterator[str]:
    for option, value in options(flags):
        if option in _FOLDER_OPTIONS or _is_file_option(option, value):
            yield from spell(option, str(moved(Path(value))))
        elif option.startswith("/"):
            yield str(moved(Path(option)))
        else:
            yield from spell(option, value)


def _is_file_option(option: str, value: str) -> bool:
    """A forced header with no folder in its name is found along the compiler's path."""
    return option in _FILE_OPTIONS and value.startswith("/")


def _machine_files(file: Path) -> Iterator[Path]:
    machine = read_machine(file)
    tools, board = machine.toolchain, machine.target
    words = [tools.compiler or "", *tools.flags, *tools.link_flags]
    words += [*(tools.compile or ()), *(tools.link or ())]
    if board:
        words += [*(board.run or ()), *board.parse_flags]
        yield from (machine.folder / name for name in board.headers if not name.startswith("/"))
    yield file
    yield from template.named_paths(words, machine.folder)
