"""Writes a planned build as a shell script that needs no focus."""

import shlex

from focus.report.replay import Replay
from focus.toolchains.plan import ENVIRONMENT, Generated, Task
from focus.toolchains.workshop import file_name

_PREAMBLE = """\
#!/bin/sh
# Rebuilds `tuned`, beside this script, with compiler commands alone.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CPATH C_INCLUDE_PATH LIBRARY_PATH
"""
_WIDTH = 96


def build_script(goal: Task, replay: Replay | None = None) -> tuple[str, dict[str, bytes]]:
    """The script, and the files that it expects in the folder `generated` beside it.

    A build that asks for advice needs its `replay`.
    """
    lines = [f"export {name}={value}" for name, value in ENVIRONMENT.items()]
    lines += replay.preamble() if replay else ()
    generated: dict[str, bytes] = {}
    written: set[str] = set()

    def write(file: Generated | Task) -> None:
        name = file_name(file)
        if name in written:
            return
        written.add(name)
        if isinstance(file, Generated):
            generated[name] = file.content
            lines.append(f'\ncp "$here"/generated/{shlex.quote(name)} .')
            return
        for part in (*file.inputs, *(replay.answers(file).values() if replay else ())):
            write(part)
        feeding = replay.feeding(file) if replay else ""
        lines.append(f"\n{feeding}{_wrapped(file.command(file_name))}")

    write(goal)
    if replay:
        lines.append(f"\ncheck {replay.binary} {shlex.quote(file_name(goal))}")
    lines.append(f'\nmv {shlex.quote(file_name(goal))} "$here/tuned"\n')
    return _PREAMBLE + "\n".join(lines), generated


def _wrapped(command: list[str]) -> str:
    rows = [""]
    for word in map(shlex.quote, command):
        if rows[-1] and len(rows[-1]) + len(word) > _WIDTH and not rows[-1].endswith(" -mllvm"):
            rows.append("   ")
        rows[-1] += f" {word}"
    return " \\\n".join(rows).lstrip()
