"""Runs native binaries under the supervisor, and reads its report."""

import contextlib
import errno
import os
import signal
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from elftools.elf.elffile import ELFFile

from focus import process
from focus.errors import FocusError
from focus.frontend.platform import HOST
from focus.process import MEGABYTE, Finished, Limits
from focus.recipe import Outcome
from focus.targets.base import RUN_LIMITS, Launch, Noise, Run
from focus.targets.host import machine
from focus.targets.host.meters import choose_meter
from focus.targets.host.profile import profile
from focus.targets.host.tools import Tools, tools

_VERSION = 1
_NAME = "program"
_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": ".", "LC_ALL": "C", "TZ": "UTC0"}
_OTHER_ZONE = "SKEW-24:31:17"
_SPARE_SECONDS = 10
"""The supervisor keeps the time limit itself, and gets this long to clear up."""
_LONGEST_SECONDS = 1e9
"""The supervisor counts nanoseconds in 64 bits."""

type Report = defaultdict[str, list[list[int]]]


class Host:
    name = "host"
    platform = HOST

    def __init__(self, parameters: Mapping[str, int]) -> None:
        self._meter = choose_meter(parameters)
        self.unit = self._meter.unit
        self.limits = replace(RUN_LIMITS, memory=machine.memory() // 2, output=256 * MEGABYTE)

    @cached_property
    def identity(self) -> str:
        return f"host-{_VERSION}-{machine.fingerprint()}-{self.unit}"

    @cached_property
    def _tools(self) -> Tools:
        return tools()

    def run(self, launch: Launch) -> Run:
        if launch.function:
            raise FocusError(
                "--function needs a simulator, as the host times the whole process. Leave it out, "
                f"or write a main that calls only {launch.function}."
            )
        finished, report = self._supervise(launch)
        figures = {word: lines[0][0] for word, lines in report.items()}
        self._require_start(figures, launch)
        # With no report, the program has killed its supervisor.
        status = os.waitstatus_to_exitcode(figures.get("status", signal.SIGKILL))
        outcome, cause = _ending(status, bool(figures.get("ended", 1)), launch.limits)
        speed = self._speed(figures) if "status" in figures else 0.0
        sampled = outcome is Outcome.OK and "entry" in figures
        return Run(
            outcome,
            status,
            finished.stdout,
            finished.stderr,
            measurements={"speed": speed},
            profile=profile(launch.binary, figures["entry"], report["sample"], speed)
            if sampled
            else {},
            cause=cause,
            noise=Noise(shortest=self._meter.shortest),
        )

    def _supervise(self, launch: Launch) -> tuple[Finished, Report]:
        limits, seconds = launch.limits, min(launch.limits.seconds, _LONGEST_SECONDS)
        with (
            tempfile.NamedTemporaryFile("r", dir=launch.folder.parent) as written,
            self._skew(launch) as preload,
        ):
            words = (
                *(self._tools.supervisor, written.name, os.getpid()),
                *(seconds, limits.memory, limits.output),
                *(self._meter.event or (-1, 0)),
                *(int(launch.profile), preload, launch.binary.absolute(), _NAME, *launch.args),
            )
            finished = process.run(
                [*map(str, words)],
                limits=replace(
                    limits,
                    seconds=seconds + _SPARE_SECONDS,
                    output=max(limits.output, RUN_LIMITS.output),
                ),
                folder=launch.folder,
                stdin=launch.stdin,
                environment=_ENVIRONMENT | ({"TZ": _OTHER_ZONE} if launch.clock_skew else {}),
                grace=_SPARE_SECONDS,
            )
            report: Report = defaultdict(list)
            for word, *numbers in (line.split() for line in written if line.endswith("\n")):
                report[word].append([*map(int, numbers)])
        return finished, report

    @contextlib.contextmanager
    def _skew(self, launch: Launch) -> Iterator[str]:
        """The library to preload, if any."""
        if launch.clock_skew and _loads_libraries(launch.binary):
            # By number, since LD_PRELOAD can't hold a path with a space.
            with self._tools.skew.open("rb") as library:
                yield f"/proc/{os.getpid()}/fd/{library.fileno()}"
            return
        if launch.clock_skew:
            time.sleep(1.02 - time.time() % 1)  # At least time() will give another second.
        yield ""

    def _require_start(self, figures: Mapping[str, int], launch: Launch) -> None:
        if "no-start" in figures:
            raise FocusError(
                f"This machine can't run {launch.binary.name}: {os.strerror(figures['no-start'])}. "
                "Use a compiler for this machine, and a TMPDIR where programs may run."
            )
        if (error := figures.get("no-counter")) is not None:
            why = (
                "users may not count them; `sysctl kernel.perf_event_paranoid=2` allows it"
                if error in (errno.EACCES, errno.EPERM)
                else "it has no such counter, as most virtual machines don't"
            )
            raise FocusError(
                f"This machine can't count {self.unit}: {why}. Leave --parameter out to use the "
                "clock."
            )

    def _speed(self, figures: Mapping[str, int]) -> float:
        # Waiting while other programs have the processor is no fault of this one. Waits overlap,
        # so their sum may be too much, and the processor time sets a floor.
        elapsed = figures["elapsed"]
        own_time = max(elapsed - figures["held-up"], min(figures["processor"], elapsed))
        return figures.get("count", own_time) / self._meter.per_unit


def _ending(status: int, ended: bool, limits: Limits) -> tuple[Outcome, str]:
    if not ended:
        return Outcome.TIMEOUT, f"was stopped after {limits.seconds:.3g} s"
    if status == -signal.SIGXFSZ:
        return Outcome.TIMEOUT, f"was stopped after writing {limits.output / MEGABYTE:.3g} MB"
    if status < 0:
        return Outcome.CRASHED, f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return Outcome.OK, ""


def _loads_libraries(binary: Path) -> bool:
    with binary.open("rb") as stream:
        elf = ELFFile(stream)
        return elf.elfclass == 64 and any(True for _ in elf.iter_segments("PT_INTERP"))
