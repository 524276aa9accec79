"""Refuses a C file that libclang could not survive.

libclang runs inside focus, where nothing can limit or stop it. So clang reads each file first.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from focus import process
from focus.errors import FocusError
from focus.frontend.platform import Platform
from focus.frontend.zig import CLANG
from focus.process import MEGABYTE, Finished, Limits
from focus.program.flags import preprocessor_flags

LARGEST_SOURCE = 32 * MEGABYTE
"""As it is written, and also with its headers and macros expanded."""

_EXPANDING = Limits(seconds=60, cpu_seconds=20, memory=1024 * MEGABYTE, output=LARGEST_SOURCE)
_GLANCE = replace(_EXPANDING, seconds=10, cpu_seconds=1)
_READING = Limits(cpu_seconds=120, memory=4096 * MEGABYTE)
_REPORTING = ("-w", "-H", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-crash-diagnostics")
"""It lists the headers, reads past errors as libclang does, and leaves no files after a crash."""


def require_within_bounds(path: Path, flags: Sequence[str], platform: Platform) -> None:
    """Errors in the C are left for the program's own compiler to report."""

    def clang(limits: Limits, *action: str) -> Finished:
        words = (*platform.clang_flags, *preprocessor_flags(flags), *_REPORTING, *action)
        finished = process.run([*CLANG, *words, path], limits=limits)
        _require_no_device(path, finished)
        return finished

    too_large = FocusError(
        f"{path} is over {LARGEST_SOURCE // MEGABYTE} MB, counting its headers and expanded "
        "macros. That is the limit for one C file. Split it, or read its data from an input file."
    )
    if path.stat().st_size > LARGEST_SOURCE:
        raise too_large
    # This is all that an ordinary file costs.
    if not _broke_down(clang(_GLANCE, "-fsyntax-only")):
        return
    expanded = clang(_EXPANDING, "-E", "-P")
    if len(expanded.stdout) >= _EXPANDING.output:
        raise too_large
    if _broke_down(expanded):
        raise FocusError(
            f"The headers and macros of {path} take over {_within(_EXPANDING)} to expand. "
            "Look for a macro that grows without end, or an #include of a pipe."
        )
    if _broke_down(clang(_READING, "-fsyntax-only")):
        raise FocusError(
            f"{path} is too much for clang, which ran out of stack or passed {_within(_READING)}. "
            "Most likely a statement or an expression is nested many thousands deep. Split it."
        )


def _require_no_device(path: Path, finished: Finished) -> None:
    """clang takes one for an empty file, but libclang would read /dev/zero for ever."""
    for dots, _, name in (line.partition(b" ") for line in finished.stderr.splitlines()):
        header = os.fsdecode(name)
        if {*dots} == {*b"."} and header != os.devnull and Path(header).is_char_device():
            raise FocusError(f"{path} includes {header}, which is a device. Include only files.")


def _broke_down(finished: Finished) -> bool:
    """clang's driver catches a crash, and then exits as it does after an error in the C."""
    return finished.status < 0 or b"frontend command failed" in finished.stderr


def _within(limits: Limits) -> str:
    return f"{limits.memory >> 30} GB of memory or {limits.cpu_seconds} s"
