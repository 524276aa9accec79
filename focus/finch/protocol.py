"""The harness's side of the protocol: one benchmark's phases, in a `$FINCH_HOME` of their own."""

import contextlib
import math
import os
import re
import reprlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from focus import process
from focus.errors import FocusError
from focus.finch.homes import Layout
from focus.finch.spec import Benchmark
from focus.finch.variables import names_in
from focus.folders import scratch
from focus.priority.evaluator import LARGEST
from focus.priority.syntax import NUMBER
from focus.process import Limits
from focus.recipe import Outcome

_FITNESS = re.compile(rf"{NUMBER}|[-+]?nan|\+?inf(inity)?", re.IGNORECASE)
_OUTCOMES = {"run": Outcome.CRASHED, "check": Outcome.WRONG_OUTPUT}
_SHORT_FILE = 4096
"""Room for any double as `%f` prints it, which can take over 300 digits."""
_MESSAGES_SHOWN = 2000


@dataclass(frozen=True)
class Job:
    """One function on one benchmark. It can be pickled, and run on any machine."""

    benchmark: Benchmark
    function: str
    config: str = ""
    """Empty until the compiler has written one."""
    sample_rate: int = 0


@dataclass(frozen=True)
class Findings:
    outcome: Outcome = Outcome.OK
    cause: str = ""
    fitness: float | None = None
    config: str = ""
    notes: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Site:
    """Where one machine runs jobs."""

    folder: Path
    layout: Layout
    environment: Mapping[str, str]
    limits: Limits


@contextlib.contextmanager
def open_site(
    home: Path,
    parent: Path | None,
    commands: str,
    variables: Mapping[str, str],
    limits: Limits,
) -> Iterator[Site]:
    """All is made inside one new folder in `parent`, so nothing of the user's is ever deleted."""
    if parent and not (parent.is_dir() and os.access(parent, os.R_OK | os.W_OK)):
        raise FocusError(
            f"FINCH_HOME is {parent}. Set it to a folder that you can write, or unset it."
        )
    layout = Layout.around(home, commands)
    with scratch(parent) as folder:
        yield Site(folder, layout, {**os.environ, **variables}, limits)


def run_job(site: Site, job: Job) -> Findings:
    try:
        with tempfile.TemporaryDirectory(dir=site.folder, ignore_cleanup_errors=True) as top:
            home = site.layout.make(Path(top))
            _furnish(home, job)
            return _run_phases(home, site, job)
    except OSError as error:
        raise FocusError(
            f"Benchmark {job.benchmark.title} can't use its folder: {error}."
        ) from error


def _furnish(home: Path, job: Job) -> None:
    (home / "pfun.l").write_text(job.function + "\n")
    if job.config:
        (home / "config").write_text(job.config)
    if job.sample_rate:
        (home / "srate").write_text(f"{job.sample_rate}\n")


def _run_phases(home: Path, site: Site, job: Job) -> Findings:
    folder = home / "evaluate"
    environment = {**site.environment, "FINCH_HOME": str(home), "PWD": str(folder)}

    def failure_in(phases: Sequence[str]) -> Findings | None:
        for phase in phases:
            for command in job.benchmark.commands.get(phase, ()):
                # Set-up often starts with `rm -f *`.
                if not (folder / "pfun.l").exists():
                    (folder / "pfun.l").write_text(job.function + "\n")
                shell = ("/bin/sh", "-c", command)
                ended = process.run(
                    shell, limits=site.limits, folder=folder, environment=environment
                )
                if ended.status != 0:
                    return _failure(job, phase, ended, environment)
        return None

    findings = failure_in([phase for phase in job.benchmark.commands if phase != "clean"])
    findings = replace(findings or _results(home, job), config=_short_text(home / "config"))
    # Last, since it often deletes the fitness. A failed benchmark may have things to clean up too.
    unclean = failure_in(["clean"])
    return unclean if unclean and findings.outcome is Outcome.OK else findings


def _results(home: Path, job: Job) -> Findings:
    if job.sample_rate:
        return Findings(notes=(home / "notes").read_bytes() if (home / "notes").exists() else b"")
    written = _short_text(home / "evaluate" / "fitness").strip()
    if _FITNESS.fullmatch(written):
        return Findings(fitness=_bounded(float(written)))
    found = f"holds {reprlib.repr(written)}" if written else "is missing or empty"
    cause = f"$FINCH_HOME/evaluate/fitness {found}. A phase must write one number there."
    return Findings(Outcome.WRONG_OUTPUT, f"Benchmark {job.benchmark.title}: {cause}")


def _bounded(fitness: float) -> float:
    """A sum of squares, say, can overflow. That is the worst fitness, and no failure."""
    return LARGEST if math.isnan(fitness) else max(-LARGEST, min(fitness, LARGEST))


def _short_text(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="ascii", errors="replace") as file:
        return file.read(_SHORT_FILE)


def _failure(
    job: Job, phase: str, ended: process.Finished, environment: Mapping[str, str]
) -> Findings:
    command = ended.command[-1]
    lines = [f"Benchmark {job.benchmark.title}, phase {phase}: `{command}` {ended.ending}."]
    if said := ended.messages or ended.stdout.decode(errors="replace").strip():
        lines.append(said[-_MESSAGES_SHOWN:])
    if unset := [
        f"${name}" for name in dict.fromkeys(names_in(command)) if name not in environment
    ]:
        lines.append(f"Neither the benchmark nor the environment sets {', '.join(unset)}.")
    if "PWD" in names_in(command) and not command.startswith("PWD="):
        lines.append("$PWD is $FINCH_HOME/evaluate, where commands run. Your files are in `..`.")
    if ended.timed_out:
        return Findings(Outcome.TIMEOUT, "\n".join([*lines, "--timeout allows more."]))
    return Findings(_OUTCOMES.get(phase, Outcome.BUILD_FAILED), "\n".join(lines))
