"""The engine that is a Dask cluster."""

import asyncio
import contextlib
import logging
import pickle
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent import futures
from typing import Any

import dask
from distributed import Client
from distributed.utils import silence_logging_cmgr

from focus.cluster import tls
from focus.cluster.dispatch import Dispatcher
from focus.cluster.engine import Call, ClusterError, Engine, Opener
from focus.cluster.evaluator import RemoteEvaluator
from focus.cluster.outpost import Orders
from focus.cluster.roster import DEPTH
from focus.cluster.station import Station
from focus.errors import Stopped
from focus.evaluation.baseline import Baseline
from focus.evaluation.bench import Bench
from focus.evaluation.evaluator import Evaluator
from focus.options import Options
from focus.tuner import Tuner

CONNECT_SECONDS = 10
_STOP_CHECK_SECONDS = 0.2
_THREADS_TO_COME = 16
"""A search that starts on the first worker is ready to use at least this many threads."""


class RemoteEngine(Engine):
    is_cluster = True

    def __init__(self, client: Client, options: Options) -> None:
        self._options = options
        self._loop: asyncio.AbstractEventLoop = client.sync(_running_loop)
        self._dispatcher = Dispatcher(client, options.jobs if options.scheduler else None)
        self._duties: list[futures.Future[None]] = []
        self.keep_up(self._dispatcher.watch())

    @property
    def jobs(self) -> int:
        threads = sum(self._dispatcher.roster.threads.values())
        return DEPTH * (self._options.jobs or max(threads, _THREADS_TO_COME))

    def keep_up(self, duty: Coroutine[Any, Any, None]) -> None:
        """Run something that the cluster can't do without. If it raises, so does every call."""
        self._duties.append(asyncio.run_coroutine_threadsafe(duty, self._loop))

    def wait_for_a_worker(self) -> None:
        async def joined() -> None:
            while not self._dispatcher.roster.threads:
                await asyncio.sleep(_STOP_CHECK_SECONDS / 4)

        self._wait(joined())

    def close(self) -> None:
        for duty in self._duties:
            duty.cancel()

    def has_room(self, searches: int) -> bool:
        roster = self._dispatcher.roster
        # A search that has no calls out is at its baseline or its winner, on this machine.
        return roster.wants_more and searches - roster.active < self._options.workers

    @contextlib.contextmanager
    def evaluator(self, tuner: Tuner, bench: Bench, baseline: Baseline) -> Iterator[Evaluator]:
        with self.station(Orders.of(tuner, bench, baseline).carry_out, bench.limits.stop) as call:
            yield RemoteEvaluator(bench, baseline, tuner.objective, call, self._options.workers)

    @contextlib.contextmanager
    def station[State](
        self, opener: Opener[State], stop: threading.Event | None = None
    ) -> Iterator[Call[State]]:
        post = self._wait(self._dispatcher.open(pickle.dumps(Station(pickle.dumps(opener)))))

        def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            request = pickle.dumps((function, args, kwargs))
            reply = self._wait(self._dispatcher.call(post, request), stop)
            if reply.error:
                raise reply.error
            return reply.answer

        try:
            yield call
        finally:
            asyncio.run_coroutine_threadsafe(self._dispatcher.close(post), self._loop)

    def _wait[Result](
        self, work: Coroutine[Any, Any, Result], stop: threading.Event | None = None
    ) -> Result:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not futures.wait([future], _STOP_CHECK_SECONDS).done:
                if stop and stop.is_set():
                    raise Stopped
                for duty in filter(futures.Future.done, self._duties):
                    duty.result()
            return future.result()
        finally:
            future.cancel()


async def _running_loop() -> asyncio.AbstractEventLoop:
    return asyncio.get_running_loop()


@contextlib.contextmanager
def connect(options: Options, address: str, **how: Any) -> Iterator[RemoteEngine]:
    tls.isolate_failures()
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False, **how)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = str(error.__cause__ or error).rpartition(">: ")[2]  # Less the repr of a socket.
        raise ClusterError(
            f"Can't reach a Dask scheduler at {address}: {cause}. Give the address that "
            "`dask scheduler` prints, and for tls:// its keys in Dask's settings."
        ) from error
    # A program's files go to the scheduler once, and Dask would warn of their size.
    quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
    with (
        # It logs a lost scheduler as tracebacks, and `ClusterError` says the same in a line.
        silence_logging_cmgr(logging.CRITICAL),
        client,
        dask.config.set(quiet),
        contextlib.closing(RemoteEngine(client, options)) as engine,
    ):
        yield engine
