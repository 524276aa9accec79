"""Notices a file that changes under a search, whose outcomes would be stored as the old file's."""

from collections.abc import Iterator
from pathlib import Path

from focus.errors import FocusError
from focus.program.flags import linked_files
from focus.program.records import Program


def build_files(program: Program) -> Iterator[Path]:
    for source in program.sources:
        yield from (source.path, *source.headers)
    yield from linked_files(program.link_flags)


def input_files(program: Program) -> Iterator[Path]:
    for given in program.inputs:
        yield from filter(None, (given.stdin, *(file for _, file in given.files)))


class Stamps:
    def __init__(self, program: Program) -> None:
        files = {*build_files(program), *input_files(program)}
        self._stamps = {file: _stamp(file) for file in files if file.is_file()}

    def require_unchanged(self) -> None:
        for file, stamp in self._stamps.items():
            if _stamp(file) != stamp:
                raise FocusError(
                    f"{file} changed during the search. Run it again, on a copy if you are still "
                    "editing."
                )


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size
