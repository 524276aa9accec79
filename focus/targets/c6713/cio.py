"""The host's side of TI's C I/O protocol.

The program leaves a request in `_CIOBUF_` and reaches `C$$IO$$`. A request is a length, a command,
eight bytes of parameters and data; the reply is a length, eight bytes of results and data.
Our additions use what TI's leaves unused: commands below 0xF0, and the last bytes of the results,
which carry `errno` or the rest of a time.
"""

import errno
import os
import struct
from collections.abc import Callable
from signal import Signals

from focus.targets.c6713.parameters import MEGAHERTZ
from focus.targets.simulation.clock import SECOND, Clock
from focus.targets.simulation.endings import Crashed
from focus.targets.simulation.memory import Memory
from focus.targets.simulation.sandbox import Sandbox

_REQUEST = struct.Struct("<IB8s")
_REPLY = struct.Struct("<I8s")
_MOST_DATA = 1024 + 32 - _REQUEST.size
_OPEN_FLAGS = {
    1: os.O_WRONLY,
    2: os.O_RDWR,
    8: os.O_APPEND,
    0x200: os.O_CREAT,
    0x400: os.O_TRUNC,
    0x800: os.O_EXCL,
}
_ERRORS = {errno.ENOSYS: 88, errno.ENOTEMPTY: 90, errno.ENAMETOOLONG: 91, errno.ELOOP: 92}
"""Where newlib's numbers are not Linux's. Up to ERANGE they agree."""
_SIGNALS = {number: Signals(number) for number in (1, 2, 3, 4, 5, 6, 8, 9, 11, 13, 14, 15)}
"""Those that newlib and Linux number alike."""

type Reply = tuple[bytes, bytes]


class Host:
    def __init__(self, memory: Memory, sandbox: Sandbox, clock: Clock) -> None:
        self._memory = memory
        self._sandbox = sandbox
        self._clock = clock
        self._cycles = 0

    def serve(self, buffer: int, cycles: int) -> None:
        self._cycles = cycles
        try:
            length, command, parameters = _REQUEST.unpack(self._memory.read(buffer, _REQUEST.size))
            if command not in _COMMANDS or length > _MOST_DATA:
                cause = f"made an unknown I/O request: command {command:#x} with {length} bytes"
                raise Crashed(Signals.SIGSYS, cause)
            data = self._memory.read(buffer + _REQUEST.size, length)
            results, data = self._answer(command, parameters, data)
            self._memory.write(buffer, _REPLY.pack(len(data), results) + data)
        except OSError:
            raise Crashed(Signals.SIGSEGV, "has no memory at _CIOBUF_") from None

    def _answer(self, command: int, parameters: bytes, data: bytes) -> Reply:
        try:
            return _COMMANDS[command](self, parameters, data)
        except OSError as error:
            number = error.errno or errno.EIO
            number = number if number <= errno.ERANGE else _ERRORS.get(number, errno.EIO)
            return struct.pack("<i2xh", -1, number), b""

    def _open(self, parameters: bytes, data: bytes) -> Reply:
        """TI's library chooses the descriptor itself. Ours passes -1, and leaves it to the host."""
        wanted, flags = struct.unpack_from("<hH", parameters)
        host_flags = sum(host for guest, host in _OPEN_FLAGS.items() if flags & guest)
        opened = self._sandbox.open(_paths(data)[0], host_flags)
        if wanted < 0 or wanted == opened:
            return _number(opened)
        try:
            return _number(self._sandbox.duplicate_to(opened, wanted))
        finally:
            self._sandbox.close(opened)

    def _close(self, parameters: bytes, _: bytes) -> Reply:
        self._sandbox.close(*struct.unpack_from("<h", parameters))
        return _number(0)

    def _read(self, parameters: bytes, _: bytes) -> Reply:
        descriptor, size = struct.unpack_from("<hH", parameters)
        data = self._sandbox.read(descriptor, min(size, _MOST_DATA))
        return _number(len(data), data)

    def _write(self, parameters: bytes, data: bytes) -> Reply:
        descriptor, size = struct.unpack_from("<hH", parameters)
        return _number(self._sandbox.write(descriptor, data[:size]))

    def _seek(self, parameters: bytes, _: bytes) -> Reply:
        descriptor, offset, whence = struct.unpack("<hih", parameters)
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise OSError(errno.EINVAL, "no such origin")
        return _number(self._sandbox.stream(descriptor).seek(offset, whence))

    def _unlink(self, _: bytes, data: bytes) -> Reply:
        self._sandbox.unlink(_paths(data)[0])
        return _number(0)

    def _rename(self, _: bytes, data: bytes) -> Reply:
        self._sandbox.rename(*_paths(data)[:2])
        return _number(0)

    def _status(self, parameters: bytes, data: bytes) -> Reply:
        """The mode and size of a path, or else of a descriptor."""
        if data:
            status = self._sandbox.status(_paths(data)[0])
        else:
            status = self._sandbox.stream(*struct.unpack_from("<h", parameters)).status()
        return _number(status.size, struct.pack("<I", status.mode))

    def _getenv(self, _: bytes, __: bytes) -> Reply:
        return b"", b"\0"

    def _date(self, _: bytes, __: bytes) -> Reply:
        seconds, nanoseconds = divmod(self._clock.date(self._cycles), SECOND)
        return struct.pack("<II", seconds & 0xFFFFFFFF, nanoseconds // 1000), b""

    def _cycle_count(self, _: bytes, __: bytes) -> Reply:
        return struct.pack("<Q", self._clock.used(self._cycles) * MEGAHERTZ // 1000), b""

    def _sleep(self, parameters: bytes, _: bytes) -> Reply:
        self._clock.sleep(1000 * struct.unpack_from("<2xI", parameters)[0])
        return _number(0)

    def _signal(self, parameters: bytes, _: bytes) -> Reply:
        signal = _SIGNALS.get(parameters[0], Signals.SIGTERM)
        raise Crashed(signal, "aborted" if signal == Signals.SIGABRT else "raised a signal")


_COMMANDS: dict[int, Callable[[Host, bytes, bytes], Reply]] = {
    0xE0: Host._signal,
    0xE1: Host._status,
    0xE2: Host._sleep,
    0xF0: Host._open,
    0xF1: Host._close,
    0xF2: Host._read,
    0xF3: Host._write,
    0xF4: Host._seek,
    0xF5: Host._unlink,
    0xF6: Host._getenv,
    0xF7: Host._rename,
    0xF8: Host._date,
    0xF9: Host._cycle_count,
}


def _number(result: int, data: bytes = b"") -> Reply:
    if result >= 1 << 31:
        raise OSError(errno.EFBIG, "past 32 bits")
    return struct.pack("<i", result), data


def _paths(data: bytes) -> list[str]:
    return os.fsdecode(data + b"\0").split("\0")
