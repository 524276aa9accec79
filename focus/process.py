"""The one place that starts subprocesses: argument lists, limits, group kill, bounded output."""

import contextlib
import ctypes
import fcntl
import math
import os
import resource
import select
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from focus.errors import FocusError, Stopped
from focus.folders import NO_ROOM, DiskFull, require_room

MEGABYTE = 1 << 20
_STOP_CHECK_SECONDS = 0.05
_HIGH_DESCRIPTOR = 200
"""What a child inherits from here on doesn't change the numbers that its own files get."""
_LIBC = ctypes.CDLL(None, use_errno=True)
_PIDFD_OPEN = 434
"""The number of the system call, which came with Linux 5.3."""
_STARTS_UNDER_WAY: set[threading.Event] = set()
os.register_at_fork(after_in_child=_STARTS_UNDER_WAY.clear)  # A fork lacks the other threads.

type Command = Sequence[str | Path]


@dataclass(frozen=True)
class Limits:
    """What one build or run may use."""

    seconds: float = 600
    cpu_seconds: float | None = None
    """Unlike `seconds`, this hardly depends on what else the machine is doing."""
    memory: int = 8192 * MEGABYTE
    output: int = 1024 * MEGABYTE
    """Bytes in any one file, standard output and standard error included."""
    stop: threading.Event | None = None
    """Once this is set, the work is killed and `Stopped` is raised."""

    def raise_if_stopped(self) -> None:
        if self.stop is not None and self.stop.is_set():
            raise Stopped


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class Finished:
    command: tuple[str, ...]
    status: int
    """The exit status, or minus the signal that ended the process."""
    stdout: bytes
    stderr: bytes
    seconds: float
    cpu_seconds: float
    timed_out: bool

    @property
    def ending(self) -> str:
        """How the process ended, to follow its name in a sentence."""
        if self.timed_out:
            return f"was stopped after {self.seconds:.3g} s"
        if self.status < 0:
            return f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"exited with status {self.status}"

    @property
    def messages(self) -> str:
        return self.stderr.decode(errors="replace").strip()

    def check(self) -> Finished:
        """This record if the process succeeded; otherwise an error that tells all about it."""
        if self.status != 0:
            raise FocusError(f"{shlex.join(self.command)}\n{self.ending}:\n{self.messages}")
        return self


def run(
    command: Command,
    *,
    limits: Limits = DEFAULT_LIMITS,
    folder: Path | None = None,
    stdin: Path | None = None,
    environment: Mapping[str, str] | None = None,
    grace: float = 0,
) -> Finished:
    """Run a command to its end or to a limit. Its process group never outlives the call.

    That holds even if focus is killed. A full disk raises `DiskFull`, however the command ended.
    With `grace`, a command that is cut short gets SIGTERM first, and that many seconds to clear up.
    """
    words = tuple(map(str, command))
    limits.raise_if_stopped()
    with (
        (stdin or Path(os.devnull)).open("rb") as source,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
        _pipe() as (lifeline, _),
        _pipe() as (leave, granting),
    ):
        try:
            with _starting():
                started = time.perf_counter()
                child = subprocess.Popen(
                    _waiting_for(leave, words),
                    stdin=source,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    env=environment,
                    start_new_session=True,
                    pass_fds=[lifeline, leave],
                )
        except OSError as error:
            raise FocusError(f"Can't run {words[0]}: {error.strerror}.") from error
        try:
            _tie(lifeline, child.pid, signal.SIGTERM if grace else signal.SIGKILL)
            _restrict(child.pid, limits)
            os.write(granting, b"\n")
            ended = _wait(child.pid, started + limits.seconds, limits)
            seconds = time.perf_counter() - started
        finally:
            if grace:
                os.kill(child.pid, signal.SIGTERM)
                _wait(child.pid, time.perf_counter() + grace, DEFAULT_LIMITS)
            # The leader is not reaped yet, so its number can't belong to another group.
            os.killpg(child.pid, signal.SIGKILL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        finished = Finished(
            command=words,
            status=child.returncode,
            stdout=_read(stdout, limits),
            stderr=_read(stderr, limits),
            seconds=seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            timed_out=not ended or child.returncode == -signal.SIGXCPU,
        )
        _require_room(finished, folder)
    return finished


@contextlib.contextmanager
def _starting() -> Iterator[None]:
    """Waits for the children that other threads are starting.

    Until its exec, a child holds each file that any thread was writing when it was forked, and
    Linux refuses to run such a file.
    """
    for other in _STARTS_UNDER_WAY.copy():
        other.wait()
    own = threading.Event()
    try:
        _STARTS_UNDER_WAY.add(own)
        yield
    finally:
        own.set()
        _STARTS_UNDER_WAY.discard(own)


@contextlib.contextmanager
def _pipe() -> Iterator[tuple[int, int]]:
    """The reading end is for a child. Only this process ever holds the writing end."""
    with contextlib.ExitStack() as stack:
        reading, writing = os.pipe()
        stack.callback(os.close, writing)
        most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        try:
            high = fcntl.fcntl(reading, fcntl.F_DUPFD_CLOEXEC, min(_HIGH_DESCRIPTOR, most // 2))
        finally:
            os.close(reading)
        stack.callback(os.close, high)
        yield high, writing


def _waiting_for(leave: int, words: tuple[str, ...]) -> tuple[str, ...]:
    """A shell command may hang for ever, so it starts only once it is tied to focus and limited."""
    match words:
        case ("sh" | "/bin/sh" as shell, "-c", script, *arguments):
            return shell, "-c", f"read _ </proc/self/fd/{leave} || exit; {script}", *arguments
    return words


def _tie(lifeline: int, group: int, ending: signal.Signals) -> None:
    """Have the kernel signal the group when the pipe breaks, as it does however focus dies."""
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, ending)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _require_room(finished: Finished, folder: Path | None) -> None:
    """A full disk cuts output short and fails builds, and either would be stored for good."""
    require_room(Path(tempfile.gettempdir()))
    if finished.status and folder and folder.is_dir():
        require_room(folder)
        # Neither a quota shows in the free space, nor a large file that the tool has removed.
        if any(os.strerror(number).encode() in finished.stderr for number in NO_ROOM):
            raise DiskFull(folder)


def _restrict(pid: int, limits: Limits) -> None:
    # Set from outside, since preexec_fn is unsafe with threads. There is always a CPU limit, so
    # that a spinning child ends even if it has dropped its lifeline and focus is killed.
    cpu = math.ceil(limits.cpu_seconds or limits.seconds * (os.cpu_count() or 1) + 1)
    for kind, soft, hard in (
        (resource.RLIMIT_CPU, cpu, cpu + 1),
        (resource.RLIMIT_DATA, limits.memory, limits.memory),
        (resource.RLIMIT_FSIZE, limits.output, limits.output),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        # Refused if the child has ended already, or if the user's own limit is lower.
        with contextlib.suppress(ProcessLookupError, PermissionError, ValueError):
            resource.prlimit(pid, kind, (soft, hard))


def _wait(pid: int, deadline: float, limits: Limits) -> bool:
    """Whether the process has ended, which is awaited until the deadline."""
    handle = _pidfd_open(pid)
    try:
        watch = select.poll()
        watch.register(handle, select.POLLIN)
        while (left := deadline - time.perf_counter()) > 0:
            if watch.poll(1000 * min(left, _STOP_CHECK_SECONDS)):
                return True
            limits.raise_if_stopped()
        return bool(watch.poll(0))  # It may be this thread that was held up.
    finally:
        os.close(handle)


def _pidfd_open(pid: int) -> int:
    """Pythons that were built for old kernels, such as conda's, lack `os.pidfd_open`."""
    handle: int = _LIBC.syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0)))
    if handle < 0:
        raise FocusError(f"Can't watch a process: {os.strerror(ctypes.get_errno())}.")
    return handle


def _read(stream: IO[bytes], limits: Limits) -> bytes:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return stream.read(min(size, limits.output))
