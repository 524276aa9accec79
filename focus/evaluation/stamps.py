"""Notices a file that changes under a search, whose outcomes would be stored as the old file's."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from focus.errors import FocusError
from focus.program.digest import file_digest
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
    """Only content counts, and it is read again only after a file is touched."""

    def __init__(self, program: Program) -> None:
        files = {*build_files(program), *input_files(program)}
        self._stamps = {file: _stamp(file) for file in files if file.is_file()}
        self._digests = {file: file_digest(file) for file in self._stamps}

    def require_unchanged(self) -> None:
        for file in self._digests:
            if not self._is_unchanged(file):
                raise FocusError(
                    f"{file} changed during the search. Run it again, on a copy if you are still "
                    "editing."
                )

    def _is_unchanged(self, file: Path) -> bool:
        with contextlib.suppress(OSError):
            stamp = _stamp(file)
            if stamp == self._stamps[file] or file_digest(file) == self._digests[file]:
                self._stamps[file] = stamp
                return True
        return False


def _stamp(file: Path) -> tuple[int, int, int]:
    """`cp -p` and `mv` keep the time of the last write, but not that of the last change."""
    found = file.stat()
    return found.st_ino, found.st_ctime_ns, found.st_size
