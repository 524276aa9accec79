"""Writes files for the user, and never over one that focus didn't write."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from focus.errors import FocusError

MARK = "focus report (focus-compiler)"
"""Names the generator, near the start of every page and plot."""

_MARK_WITHIN = 2048


def require_writable(path: Path, *, ours: bool, option: str = "--out") -> None:
    """`ours` says that what is there, if anything, is focus's own."""
    with writing(path, option):
        if os.path.lexists(path) and not ours:
            kind = "is a folder" if path.is_dir() else "exists, and focus didn't write it"
            raise FocusError(f"{path} {kind}. Give {option} another place.")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()


def replace(path: Path, content: bytes, *, option: str = "--out") -> None:
    """In one step, so that a full disk leaves the last file whole."""
    with writing(path, option), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def remove(path: Path) -> None:
    with writing(path):
        path.unlink(missing_ok=True)


def is_marked(path: Path, mark: str = MARK, *, option: str = "--out") -> bool:
    with writing(path, option):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return mark.encode() in file.read(_MARK_WITHIN)


@contextlib.contextmanager
def writing(path: Path, option: str = "--out") -> Iterator[None]:
    """`option` is the one with which the user's command moves the file."""
    try:
        yield
    except OSError as error:
        raise FocusError(
            f"Can't write {path}: {error.strerror}. Give {option} another place."
        ) from error
