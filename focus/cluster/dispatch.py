"""Gets each call answered through Dask, whichever workers come and go.

All of it runs in the Dask client's event loop, so it needs no locks.
"""

import asyncio
import contextlib
import operator
import pickle
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any

from distributed import Client, Future, KilledWorker

from focus.cluster.engine import ClusterError, Misinstalled, Unfit
from focus.cluster.roster import Line, Roster
from focus.cluster.station import Reply
from focus.errors import FocusError

MOST_DEATHS = 5
"""A call that this many workers died under is taken to be what kills them."""
_LOOK_SECONDS = 1
_LOST = (
    "The connection to the Dask scheduler is lost. Start it again, and the same command goes on "
    "from here."
)

type _Task = Future[Any]
_Turn = asyncio.Future[str]
"""Gives a waiting call its worker."""


@dataclass(frozen=True, eq=False)
class Post:
    """One station, as the driver sees it."""

    pickled: _Task
    """A task and not scattered data, so that Dask can make it again when its holder dies."""
    line: Line[_Turn] = field(default_factory=Line)
    stations: dict[str, _Task] = field(default_factory=dict)
    """By worker."""


class Dispatcher:
    def __init__(self, client: Client, most: int | None) -> None:
        self.roster = Roster[_Turn](most)
        self._client = client
        self._sent: dict[_Task, str] = {}

    async def watch(self) -> None:
        """Follow the workers as they join and leave. It ends only by raising `ClusterError`."""
        with contextlib.suppress(OSError):
            while self._client.status == "running":
                self.roster.threads = threads = await self._client.nthreads()
                # Dask would keep these until a worker of the same address came back.
                if stranded := [sent for sent, at in self._sent.items() if at not in threads]:
                    await self._client.cancel(stranded)
                self._assign()
                await asyncio.sleep(_LOOK_SECONDS if threads else _LOOK_SECONDS / 10)
        raise ClusterError(_LOST)

    async def open(self, station: bytes) -> Post:
        post = Post(self._submit(bytes, station))
        self.roster.lines.append(post.line)
        return post

    async def close(self, post: Post) -> None:
        self.roster.lines.remove(post.line)
        for future in (post.pickled, *post.stations.values()):
            future.release()

    async def call(self, post: Post, request: bytes) -> Reply:
        line, deaths = post.line, 0
        while deaths < MOST_DEATHS:
            worker = await self._turn(line)
            try:
                reply = await self._send(post, worker, request)
                if reply is None:
                    deaths += 1
                elif isinstance(reply.error, Unfit):
                    line.unfit[worker] = reply.error
                else:
                    return reply
            finally:
                self.roster.finish(line, worker)
                self._assign()
        raise FocusError(
            f"{MOST_DEATHS} workers in turn died during one evaluation. Give them more memory or "
            "time; their logs tell which."
        )

    async def _turn(self, line: Line[_Turn]) -> str:
        turn = _Turn()
        line.waiting.append(turn)
        self._assign()
        try:
            return await asyncio.shield(turn)
        except asyncio.CancelledError:
            if not turn.done():
                line.waiting.remove(turn)
            elif not turn.exception():
                self.roster.finish(line, turn.result())
            raise

    def _assign(self) -> None:
        for turn, worker in self.roster.assign():
            turn.set_result(worker)
        for line in self.roster.lines:
            while line.unfit and line.waiting and self.roster.is_hopeless(line):
                worker, why = next(reversed(line.unfit.items()))
                refusal = type(why)(f"No worker can do the work. On {worker}: {why}")
                line.waiting.pop().set_exception(refusal)

    async def _send(self, post: Post, worker: str, request: bytes) -> Reply | None:
        """None if the worker died."""
        if worker not in post.stations:
            post.stations[worker] = self._submit(pickle.loads, post.pickled, on=worker)
        sent = self._submit(operator.call, post.stations[worker], request, on=worker)
        self._sent[sent] = worker
        try:
            # Dask fetches several replies in one task, so cancelling one wait would end the others.
            reply: Reply = pickle.loads(await asyncio.shield(sent))
        except KilledWorker, futures.CancelledError:
            post.stations.pop(worker, None)
            return None
        except (ImportError, AttributeError) as error:
            return Reply(error=Misinstalled(f"{error}. Install the same focus there as here."))
        finally:
            del self._sent[sent]
            sent.release()
        return reply

    def _submit(
        self, function: Callable[..., object], *args: object, on: str | None = None
    ) -> _Task:
        if self._client.status != "running":
            raise ClusterError(_LOST)
        sent: _Task = self._client.submit(function, *args, workers=on and [on], pure=False)
        return sent
