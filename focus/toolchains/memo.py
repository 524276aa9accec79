"""Spares a command whose questions would get the same answers as they once did.

A compiler's next question depends only on its input and on the answers so far. So other advisers
can be put through the recorded questions, and if no answer differs, neither does the output. Most
of an evolving population answer alike.
"""

import hashlib
import threading
from collections.abc import Sequence
from functools import cache

from focus.toolchains.channels import Answerer, Channel, Exchange

MOST_BYTES = 32 << 20
"""When it holds more, it starts afresh."""
_ENTRY_BYTES = 300


class Memo:
    """Safe across threads."""

    def __init__(self) -> None:
        self._next: dict[bytes, Exchange | bytes] = {}
        """After a command and some answers: the next question, or the output."""
        self._bytes = 0
        self._lock = threading.Lock()

    def recall(self, command: bytes, channels: Sequence[Channel]) -> bytes | None:
        """`command` is equal for commands that differ in nothing but their advisers."""
        advisers = {channel.base: channel.adviser for channel in channels}

        @cache
        def answerer(base: str, header: bytes) -> Answerer:
            return advisers[base].answerer(header)

        state = command
        while isinstance(found := self._next.get(state), Exchange):
            state = _after(state, answerer(found.base, found.header)(found.question))
        return found

    def record(self, command: bytes, exchanges: Sequence[Exchange], output: bytes) -> None:
        entries: dict[bytes, Exchange | bytes] = {}
        state = command
        for exchange in exchanges:
            if exchange.question:
                entries[state] = exchange
                state = _after(state, exchange.answer)
        entries[state] = output
        with self._lock:
            if self._bytes > MOST_BYTES:
                self._next, self._bytes = {}, 0
            for state in entries.keys() - self._next.keys():
                entry = self._next[state] = entries[state]
                held = entry.question if isinstance(entry, Exchange) else entry
                self._bytes += _ENTRY_BYTES + len(held)


def _after(state: bytes, answer: bytes) -> bytes:
    return hashlib.blake2b(state + answer, digest_size=16).digest()
