"""Decides which worker takes which call.

Each worker that joins a program builds its baseline, analyses its loops and runs binaries that
others have run. Dask would spread every program over every worker, so the choice is made here: a
worker stays with what it knows while that has work, and then takes what the fewest others know.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

DEPTH = 2
"""Calls given out for each thread, so that a thread never waits for the network."""
_MANY_CALLS = 512
"""Each call that waits holds one of the driver's threads, so past this no reserve is kept."""


@dataclass(eq=False)
class Line[Call]:
    """The calls for one station."""

    waiting: deque[Call] = field(default_factory=deque)
    running: int = 0
    familiar: set[str] = field(default_factory=set)
    """The workers that have been given any."""
    unfit: dict[str, Exception] = field(default_factory=dict)
    """Those that can't take them, with the reason."""


class Roster[Call]:
    def __init__(self, most: int | None = None) -> None:
        """`most` limits the calls that run at a time."""
        self.lines: list[Line[Call]] = []
        """The oldest first, which is the order in which they are served."""
        self.threads: Mapping[str, int] = {}
        """Of each worker."""
        self._load: dict[str, int] = {}
        self._most = most or float("inf")
        self._running = 0

    @property
    def wants_more(self) -> bool:
        """One line is kept in reserve, so that an idle worker needn't join another's."""
        calls = self._running + sum(len(line.waiting) for line in self.lines)
        has_reserve = any(line.waiting and not line.familiar for line in self.lines)
        return not has_reserve and calls < max(DEPTH * sum(self.threads.values()), _MANY_CALLS)

    @property
    def active(self) -> int:
        """How many lines have any calls."""
        return sum(bool(line.running or line.waiting) for line in self.lines)

    def is_hopeless(self, line: Line[Call]) -> bool:
        return bool(self.threads) and self.threads.keys() <= line.unfit.keys()

    def assign(self) -> Iterator[tuple[Call, str]]:
        """Each call that can start now, with its worker."""
        lines = [line for line in self.lines if line.waiting]
        free = [worker for worker in self.threads if self._has_room(worker, DEPTH)] if lines else []
        # Only a worker that would otherwise be idle opens another station.
        for depth, familiar in ((1, True), (1, False), (DEPTH, True)):
            for worker in free:
                if not self._has_room(worker, depth):
                    continue
                for line in lines if familiar else sorted(lines, key=lambda x: len(x.familiar)):
                    if worker not in line.unfit and (worker in line.familiar) == familiar:
                        while line.waiting and self._has_room(worker, depth):
                            yield self._give(line, worker), worker

    def finish(self, line: Line[Call], worker: str) -> None:
        self._count(line, worker, -1)

    def _has_room(self, worker: str, depth: int) -> bool:
        load = self._load.get(worker, 0)
        return load < depth * self.threads[worker] and self._running < self._most

    def _give(self, line: Line[Call], worker: str) -> Call:
        line.familiar.add(worker)
        self._count(line, worker, 1)
        return line.waiting.popleft()

    def _count(self, line: Line[Call], worker: str, change: int) -> None:
        self._load[worker] = self._load.get(worker, 0) + change
        self._running += change
        line.running += change
