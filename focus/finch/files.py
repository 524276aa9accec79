"""Reads and writes the user's files. Bytes that are not UTF-8 pass through intact."""

import os
from pathlib import Path

from focus.errors import FocusError
from focus.process import MEGABYTE
from focus.report.files import replace, writing


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise FocusError(f"Can't read {path}: {error.strerror}.") from error
    if len(text) > limit:
        raise FocusError(f"{path} is too long: the limit is {limit // MEGABYTE} MB.")
    return text


def write_file(path: Path, content: str | bytes, *, option: str = "--out") -> None:
    """In one step, so that a kill never leaves half a file."""
    with writing(path, option):
        path.parent.mkdir(parents=True, exist_ok=True)
    replace(path, os.fsencode(content), option=option)
