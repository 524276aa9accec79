"""Answers the questions that a running LLVM asks over its interactive channels.

LLVM reads `BASE.in` and writes `BASE.out`: a line of JSON that names the features, and then for
each question a line of JSON, the features' raw values and a newline. It waits for the raw answer.
"""

import contextlib
import io
import json
import math
import os
import select
import struct
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from focus import process
from focus.errors import FocusError
from focus.process import Finished, Limits

_CODES = {"int64_t": "q", "float": "f"}
_LOOK_MILLISECONDS = 50


class Tensor(NamedTuple):
    """One feature's values in a question."""

    code: str
    """As `struct` has it."""
    length: int

    @property
    def size(self) -> int:
        return struct.calcsize(self.code) * self.length


type Answerer = Callable[[bytes], bytes]
"""From the raw values of a question's features to the raw answer."""


class Adviser(Protocol):
    """Plain data, whose `repr` tells it from every other."""

    def answerer(self, header: bytes) -> Answerer:
        """For the questions that follow this header."""


@dataclass(frozen=True)
class Channel:
    base: str
    """The path that the compiler's options name, from the folder that it runs in."""
    adviser: Adviser


class Exchange(NamedTuple):
    base: str
    header: bytes
    question: bytes
    """Empty where the compiler opened the channel once more, for another pass."""
    answer: bytes


def tensors(header: bytes) -> dict[str, Tensor]:
    """Each feature, in the order of its values."""
    return {
        each["name"]: Tensor(_CODES[each["type"]], math.prod(each["shape"]))
        for each in json.loads(header)["features"]
    }


def converse(
    command: process.Command,
    channels: Sequence[Channel],
    *,
    limits: Limits,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> tuple[Finished, list[Exchange]]:
    """Run a command, and answer whatever it asks. The exchanges are in the order of asking."""
    exchanges: list[Exchange] = []
    stop = _Stop(limits.stop)
    with ThreadPoolExecutor(len(channels) or 1) as pool, contextlib.ExitStack() as stack:
        # These run last, so that a listener's failure is raised in place of the stop that it set.
        listeners = stack.enter_context(contextlib.ExitStack())
        for channel in channels:
            ends = stack.enter_context(_opened((folder or Path()) / channel.base))
            listeners.callback(pool.submit(_answer, channel, *ends, exchanges, stop).result)
        limits = replace(limits, stop=stop) if channels else limits
        done = process.run(command, limits=limits, folder=folder, environment=environment)
    return done, exchanges


class _Stop(threading.Event):
    """Set by a listener that gives up, since the compiler would wait for it for ever."""

    def __init__(self, outer: threading.Event | None) -> None:
        super().__init__()
        self._outer = outer

    def is_set(self) -> bool:
        return super().is_set() or bool(self._outer and self._outer.is_set())


class _Questions(io.FileIO):
    """They end once `over` is set, even if a process that left its group still holds the pipe."""

    def __init__(self, pipe: int, over: threading.Event) -> None:
        super().__init__(pipe)
        self._over, self._watch = over, select.poll()
        self._watch.register(pipe, select.POLLIN)

    def readinto(self, buffer: Any, /) -> int:
        while not self._watch.poll(_LOOK_MILLISECONDS):
            # The last words may have come after the poll.
            if self._over.is_set() and not self._watch.poll(0):
                return 0
        return super().readinto(buffer)


@contextlib.contextmanager
def _opened(base: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The questions and the answers. The questions end when the `with` block does.

    The files are links to pipes without a name. Opening a named pipe waits for the other side, so
    a compiler that dies would hang focus, and a focus that is killed would hang the compiler.
    """
    questions, asking = os.pipe()
    hearing, answers = os.pipe()
    os.set_blocking(answers, False)  # Only a compiler that doesn't listen lets the pipe fill.
    with contextlib.ExitStack() as stack:
        stack.callback((over := threading.Event()).set)
        for end, suffix in ((hearing, "in"), (asking, "out")):
            stack.callback(os.close, end)
            link = Path(f"{base}.{suffix}")
            link.symlink_to(Path("/proc/self").resolve() / "fd" / str(end))
            stack.callback(link.unlink)
        yield io.BufferedReader(_Questions(questions, over)), os.fdopen(answers, "wb", buffering=0)


def _answer(
    channel: Channel, questions: BinaryIO, answers: BinaryIO, heard: list[Exchange], stop: _Stop
) -> None:
    try:
        with questions, answers, contextlib.suppress(BrokenPipeError):
            header = questions.readline()
            while header.endswith(b"\n"):
                if header := _answer_one_pass(channel, header, questions, answers, heard):
                    heard.append(Exchange(channel.base, header, b"", b""))
    except BaseException:
        stop.set()
        raise


def _answer_one_pass(
    channel: Channel, header: bytes, questions: BinaryIO, answers: BinaryIO, heard: list[Exchange]
) -> bytes:
    """Returns the next pass's header, or nothing once the compiler has ended."""
    size, answerer = _question_size(header), channel.adviser.answerer(header)
    for line in questions:
        if line.startswith(b'{"observation"'):
            if len(question := questions.read(size + 1)) <= size:
                break  # The compiler has died, and its own status will say how.
            heard.append(Exchange(channel.base, header, question, answer := answerer(question)))
            answers.write(answer)
        elif not line.startswith(b'{"context"'):
            return line
    return b""


def _question_size(header: bytes) -> int:
    try:
        return sum(tensor.size for tensor in tensors(header).values())
    except (ValueError, LookupError, TypeError) as error:
        raise FocusError(
            f"The compiler asks for advice in a form that focus doesn't know: {header[:80]!r}. "
            "Leave out --compiler, to build with focus's own LLVM."
        ) from error
