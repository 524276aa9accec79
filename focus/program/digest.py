"""Identifies a program by its content, the same in any folder and on any machine."""

import contextlib
import functools
import hashlib
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from string import Template

from focus.program.flags import Flags, linked_files, without_paths
from focus.program.records import Check, Input
from focus.program.units import Unit
from focus.program.walk import is_file


def digest(units: Sequence[Unit], flags: Flags, inputs: Sequence[Input], check: Check) -> str:
    content = functools.cache(file_digest)
    parts = {
        "sources": [
            [
                content(unit.path),
                [content(header) for header in unit.outline.headers],
                without_paths(unit.source.flags),
            ]
            for unit in units
        ],
        "link": [without_paths(flags.link), [content(file) for file in linked_files(flags.link)]],
        "level": flags.level,
        "inputs": [
            [
                each.args,
                each.stdin and content(each.stdin),
                [(name, content(file)) for name, file in each.files],
                each.folders,
                each.held_back,
            ]
            for each in inputs
        ],
        "check": [
            check.ignore,
            check.tolerance,
            check.command,
            [content(file) for file in _files_in_command(check)],
            check.exit_status,
        ],
    }
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _files_in_command(check: Check) -> list[Path]:
    """The check's own script and expected results, say."""
    if check.command and check.folder:
        # The shell, and not shlex, is the judge of what is a valid command.
        with contextlib.suppress(ValueError):
            words = map(Template, shlex.split(check.command))
            paths = (check.folder / word.safe_substitute(FOCUS_FOLDER=".") for word in words)
            return list(filter(is_file, paths))
    return []
