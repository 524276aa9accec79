"""Lists the C files, headers and setup files below a folder."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError

SETUP_FILE = "focus.toml"
MAX_ENTRIES = 200_000
LARGEST_DOCUMENT = 256 << 20
CXX_SUFFIXES = frozenset({".cc", ".cpp", ".cxx", ".c++", ".C", ".CPP"})
_FOREIGN = frozenset({"CMakeFiles", "node_modules", "venv"})
_SKIPPED = _FOREIGN | {"build", "_build", "SetUp"}
_GENERATED_MARKS = ("pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG")


@dataclass(frozen=True)
class Listing:
    c_files: tuple[Path, ...] = ()
    cxx_files: tuple[Path, ...] = ()
    headers: tuple[Path, ...] = ()
    setup_files: tuple[Path, ...] = ()


def list_folder(root: Path) -> Listing:
    files: list[Path] = []
    visited = set()
    entries = 0
    pending = deque([root])
    while pending:
        folder = pending.popleft()
        if (real := folder.resolve()) in visited:
            continue
        visited.add(real)
        found = _entries(folder, must_read=folder == root)
        _check_size(root, entries := entries + len(found))
        if folder != root and any(entry.name in _GENERATED_MARKS for entry in found):
            continue
        for entry in found:
            path = folder / entry.name
            if is_file(path):
                files.append(path)
            elif is_folder(path) and entry.name not in _SKIPPED:
                # Links wait until last, so that a folder is known by its own name.
                (pending.append if entry.is_symlink() else pending.appendleft)(path)
    files.sort()
    return Listing(
        c_files=tuple(file for file in files if file.suffix == ".c"),
        cxx_files=tuple(file for file in files if file.suffix in CXX_SUFFIXES),
        headers=tuple(file for file in files if file.suffix in (".h", ".inc")),
        setup_files=tuple(file for file in files if file.name == SETUP_FILE),
    )


def find_named(root: Path, name: str) -> Iterator[Path]:
    """The files of that name below a folder, in its build folders too."""
    entries = 0
    for folder, folders, files in os.walk(root):
        _check_size(root, entries := entries + len(folders) + len(files))
        folders[:] = [each for each in folders if each[0] != "." and each not in _FOREIGN]
        if name in files:
            yield Path(folder, name)


def _check_size(root: Path, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise FocusError(f"{root} holds over {MAX_ENTRIES:,} files. Name a folder within it.")


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, simply false for text that is too long to be a name."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def read_bytes(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(size)
    except OSError as error:
        raise FocusError(f"Can't read {path}: {error.strerror}.") from error


def read_document(path: Path) -> bytes:
    """A file that describes a program or a build, and is read whole."""
    content = read_bytes(path, LARGEST_DOCUMENT + 1)
    if len(content) > LARGEST_DOCUMENT:
        raise FocusError(
            f"{path} is over {LARGEST_DOCUMENT >> 20} MB, which is the limit for a file that "
            "describes a build. Leave in it only what one program needs."
        )
    return content


def distance(start: Path, end: Path) -> tuple[int, int]:
    """The steps up, and then down, from one folder to another."""
    shared = len(Path(os.path.commonpath([start, end])).parts)
    return len(start.parts) - shared, len(end.parts) - shared


def _entries(folder: Path, *, must_read: bool) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        if must_read:
            raise FocusError(f"Can't read the folder {folder}: {error.strerror}.") from error
        return []
    return sorted(visible, key=lambda entry: entry.name)
