"""Runs a binary on a program's inputs, each in a scratch folder of its own."""

import os
import shutil
import stat
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from focus import process
from focus.evaluation.check import Result
from focus.folders import require_room
from focus.program.records import Input, Program
from focus.recipe import Outcome
from focus.targets.base import Launch, Run, Target

MOST_WRITTEN = 1024 * process.MEGABYTE
"""In all the files of one run, since they are compared in memory."""
_UNTOUCHED = 1_000_000_000 * 10**9
"""The time, in nanoseconds, that input files are stamped with, to show which ones a run wrote."""


@dataclass(frozen=True)
class Observation:
    """One run on one input."""

    given: Input
    run: Run
    result: Result
    objection: str | None
    """What the user's check command said, if it rejected the result."""
    seconds: float


@dataclass(frozen=True)
class Runner:
    program: Program
    target: Target
    folder: Path

    def observe(self, launch: Launch, given: Input) -> Observation:
        """Run `launch` with the input's arguments and files in place of its own."""
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            _stage(given, folder)
            started = time.perf_counter()
            run = self.target.run(
                replace(launch, folder=folder, args=given.args, stdin=given.stdin)
            )
            seconds = time.perf_counter() - started
            require_room(folder)  # On a full disk, wrong output is no fault of the recipe.
            written = [*_written(folder)]
            if sum(path.stat().st_size for path in written) > MOST_WRITTEN:
                cause = f"wrote more than the limit of {MOST_WRITTEN >> 20:,} MB in all"
                run, written = replace(run, outcome=Outcome.CRASHED, cause=cause), []
            files = {str(path.relative_to(folder)): _read(path) for path in written}
            result = Result(run.status, run.stdout, run.stderr, files)
            judged = self.program.check.command is not None and run.outcome is Outcome.OK
            objection = self._judge(result, folder, launch.limits) if judged else None
        return Observation(given, run, result, objection, seconds)

    def _judge(self, result: Result, folder: Path, limits: process.Limits) -> str | None:
        """The check command runs among the files written, with the output on its standard input."""
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            stdout, stderr = Path(name, "stdout"), Path(name, "stderr")
            stdout.write_bytes(result.stdout)
            stderr.write_bytes(result.stderr)
            verdict = process.run(
                ["sh", "-c", self.program.check.command or ""],
                folder=folder,
                stdin=stdout,
                limits=replace(process.DEFAULT_LIMITS, stop=limits.stop),
                environment={
                    **os.environ,
                    "FOCUS_STDOUT": str(stdout),
                    "FOCUS_STDERR": str(stderr),
                    "FOCUS_STATUS": str(result.status),
                    "FOCUS_FOLDER": str(self.program.check.folder or Path.cwd()),
                },
            )
        if verdict.status == 0:
            return None
        said = verdict.messages or verdict.stdout.decode(errors="replace").strip()
        return f"the check command {verdict.ending}" + (f": {said[:500]}" if said else "")


def total(amounts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Measurements or profiles, added up over inputs."""
    added: Counter[str] = Counter()
    for amount in amounts:
        added.update(amount)
    return dict(added)


def _stage(given: Input, folder: Path) -> None:
    for name in given.folders:
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, original in given.files:
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        os.utime(copy, ns=(_UNTOUCHED, _UNTOUCHED))


def _read(file: Path) -> bytes:
    """An `open` with O_CREAT and no mode may leave a file that its owner can't read."""
    file.chmod(file.stat().st_mode | stat.S_IRUSR)
    return file.read_bytes()


def _written(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink() and path.stat().st_mtime_ns != _UNTOUCHED:
            yield path
