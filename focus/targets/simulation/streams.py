"""What a simulated program's file descriptor may stand for. Failures are OSErrors."""

import contextlib
import errno
import os
import select
import stat
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from focus.errors import FocusError

_POLL_MILLISECONDS = 50

type Charge = Callable[[int], None]
"""Takes bytes from what the program may write, or ends the run."""


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


@dataclass(frozen=True)
class Status:
    """What a program may know of a file. Nothing here varies from one run to the next."""

    mode: int
    size: int = 0
    inode: int = 1

    @staticmethod
    def of(found: os.stat_result, name: str) -> Status:
        kind, inode = stat.S_IFMT(found.st_mode), zlib.crc32(os.fsencode(name))
        if kind == stat.S_IFREG:
            return Status(kind | 0o644, found.st_size, inode)
        return Status(kind | 0o755, 0, inode)


class Stream:
    """By itself, this is /dev/null."""

    flags = os.O_RDWR

    def read(self, size: int) -> bytes:
        return b""

    def write(self, data: bytes) -> None:
        pass

    def seek(self, offset: int, whence: int) -> int:
        raise failure(errno.ESPIPE)

    def truncate(self, size: int) -> None:
        raise failure(errno.EINVAL)

    def status(self) -> Status:
        return Status(stat.S_IFCHR | 0o666)

    def close(self) -> None:
        pass

    @contextlib.contextmanager
    def at(self, offset: int) -> Iterator[None]:
        """Go to `offset` for a while."""
        position = self.seek(0, os.SEEK_CUR)
        self.seek(offset, os.SEEK_SET)
        try:
            yield
        finally:
            self.seek(position, os.SEEK_SET)


class Capture(Stream):
    """Standard output or standard error."""

    flags = os.O_WRONLY

    def __init__(self, charge: Charge) -> None:
        self._charge = charge
        self.data = bytearray()

    def write(self, data: bytes) -> None:
        self._charge(len(data))
        self.data += data

    def status(self) -> Status:
        return Status(stat.S_IFIFO | 0o600)


class HostFile(Stream):
    def __init__(self, handle: int, name: str, flags: int, charge: Charge) -> None:
        self._handle = handle
        self.name = name
        self.flags = flags
        self._charge = charge

    def read(self, size: int) -> bytes:
        return os.read(self._handle, size)

    def write(self, data: bytes) -> None:
        hole = self.seek(0, os.SEEK_CUR) - os.fstat(self._handle).st_size
        self._charge(len(data) + max(hole, 0))
        while data:
            data = data[os.write(self._handle, data) :]

    def seek(self, offset: int, whence: int) -> int:
        return os.lseek(self._handle, offset, whence)

    def truncate(self, size: int) -> None:
        self._charge(max(size - os.fstat(self._handle).st_size, 0))
        os.ftruncate(self._handle, size)

    def status(self) -> Status:
        return Status.of(os.fstat(self._handle), self.name)

    def close(self) -> None:
        os.close(self._handle)


class Input(Stream):
    """Standard input. It may be a pipe, so it is left alone until the program asks for it."""

    flags = os.O_RDONLY

    def __init__(self, path: Path, check_limits: Callable[[], None]) -> None:
        self._path = path
        self._check_limits = check_limits

    @cached_property
    def _handle(self) -> int:
        try:
            return os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            raise FocusError(f"Can't read the input {self._path}: {error.strerror}.") from error

    def read(self, size: int) -> bytes:
        # Reads are never short, so that the cycles don't depend on the writer's pace.
        data = bytearray()
        watch = select.poll()
        watch.register(self._handle, select.POLLIN)
        while len(data) < size:
            self._check_limits()
            if watch.poll(_POLL_MILLISECONDS):
                if not (more := os.read(self._handle, size - len(data))):
                    break
                data += more
        return bytes(data)

    def seek(self, offset: int, whence: int) -> int:
        return os.lseek(self._handle, offset, whence)

    def status(self) -> Status:
        return Status.of(os.fstat(self._handle), "/dev/stdin")

    def close(self) -> None:
        if "_handle" in vars(self):
            os.close(self._handle)
