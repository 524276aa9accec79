"""Works out what each run's scratch folder must hold."""

import os
import re
from collections.abc import Container, Sequence
from itertools import pairwise
from pathlib import Path, PurePath

from focus.errors import FocusError
from focus.process import MEGABYTE
from focus.program.named_files import NamedFiles
from focus.program.records import Input
from focus.program.settings import Call
from focus.program.walk import is_file, is_folder

MAX_BYTES = 256 * MEGABYTE
MAX_FILES = 10_000
_OUTPUT_OPTION = re.compile(r"--out(put)?(-?file)?")
_DEVICE = re.compile(r"/(dev(?!/shm/)|proc|sys)/")
"""/dev/shm holds ordinary files."""


def gather_input(
    call: Call, named: NamedFiles, program_folders: Sequence[Path], outputs: Container[int]
) -> Input:
    """`outputs` numbers the arguments that the program is known only to write to."""
    scratch = _Scratch(places=(call.folder, *program_folders))
    stdin = None if call.stdin == Path(os.devnull) else call.stdin
    if stdin is not None:
        if not is_file(stdin):
            raise FocusError(
                f"There is no file {stdin} to use as standard input. "
                "Every run reads it anew, so it can't be a pipe or a folder."
            )
        scratch.count(stdin)
    for name, path in call.files:
        scratch.add(name, path)
    args = tuple(
        scratch.argument(word, is_output=at in outputs or _is_output(before, word))
        for at, (before, word) in enumerate(pairwise(("", *call.args)), 1)
    )
    for name, path in named.files:
        scratch.add(name, path)
    return Input(
        args=args,
        stdin=stdin,
        files=tuple(sorted(scratch.files.items())),
        folders=tuple(sorted({*scratch.folders, *named.folders} - {".", *scratch.files})),
        held_back=call.held_back,
    )


class _Scratch:
    """The plan of one scratch folder."""

    def __init__(self, places: Sequence[Path]) -> None:
        self.files: dict[str, Path] = {}
        self.folders: set[str] = set()
        self._places = places
        self._outside: dict[Path, str] = {}
        self._bytes = 0

    def argument(self, word: str, *, is_output: bool) -> str:
        """The argument as the run gets it. What it names is added, unless that is an output."""
        option, equals, value = word.partition("=")
        if equals and "/" not in option and self._existing(word) is None:
            return f"{option}={self._path(value, is_output)}"
        return self._path(word, is_output)

    def add(self, name: str, path: Path, above: frozenset[Path] = frozenset()) -> None:
        if is_folder(path) and (real := path.resolve()) not in above:
            self.folders.add(name)
            self.count(path)
            for child in sorted(path.iterdir()):
                if not (child.name.startswith(".") and is_folder(child)):
                    self.add(str(PurePath(name, child.name)), child, above | {real})
        elif is_file(path) and name not in self.files:
            self.files[name] = path
            self.count(path)

    def count(self, path: Path) -> None:
        if not os.access(path, os.R_OK):
            raise FocusError(f"Can't read the input {path}: permission denied.")
        self._bytes += path.stat().st_size if is_file(path) else 0
        if self._bytes > MAX_BYTES or len(self.files) + len(self.folders) > MAX_FILES:
            raise FocusError(
                f"With {path}, one input is over {MAX_BYTES // MEGABYTE} MB or {MAX_FILES:,} "
                "files, and every run gets a copy of it. Tune on a smaller input."
            )

    def _path(self, text: str, is_output: bool) -> str:
        # A lone slash is a division sign or a separator far more often than it is the root.
        if not text.strip("/") or _DEVICE.match(text):
            return text
        given = PurePath(text)
        found = self._existing(text)
        if is_output and found is not None and is_file(found):
            found = None
        if not given.is_absolute() and ".." not in given.parts:
            if found is not None:
                self.add(str(given), found)
            elif self._existing(str(given.parent)) or (
                given.suffix[1:2].isalpha() and _plain(text)
            ):
                self.folders.add(str(given.parent))
            return text
        if found is None:
            parent = self._existing(str(given.parent))
            if parent is None or not is_folder(parent) or parent == Path("/"):
                return text
            found = parent / given.name
        return self._bring_in(found, is_output) + "/" * text.endswith("/")

    def _bring_in(self, path: Path, is_output: bool) -> str:
        """A name within the scratch folder that says nothing of where the path was."""
        path = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
        folder = self._outside.setdefault(path.parent, f"outside-{len(self._outside) + 1}")
        self.folders.add(folder)
        name = f"{folder}/{path.name}"
        if is_folder(path) or not is_output:
            self.add(name, path)
        return name

    def _existing(self, text: str) -> Path | None:
        paths = (place / text for place in self._places)
        return next((path for path in paths if is_file(path) or is_folder(path)), None)


def _is_output(before: str, word: str) -> bool:
    option, equals, _ = word.partition("=")
    return bool(_OUTPUT_OPTION.fullmatch(option if equals else before))


def _plain(text: str) -> bool:
    """Whether the text looks like a path, and not like an option, an address or a sentence."""
    return len(text) < 256 and text[0] != "-" and all(c.isalnum() or c in "/._-" for c in text)
