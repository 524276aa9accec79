"""A cluster that focus starts: a scheduler in this process, and batch jobs that are kept coming."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Iterable, Iterator
from typing import Any, cast

import dask
from distributed import LocalCluster, Scheduler, SchedulerPlugin, Security

from focus import process
from focus.cluster.engine import ClusterError
from focus.cluster.queues import LOOPBACK, UNWATCHED, Queue
from focus.cluster.remote import RemoteEngine, connect
from focus.errors import FocusError
from focus.options import Options

_LOOK_SECONDS = 1
_LONGEST_SILENCE = 120
"""The queue is asked about a waiting job ever less often, down to once in this many seconds."""
_STATUS_LIMITS = process.Limits(seconds=60)


@contextlib.contextmanager
def start(options: Options) -> Iterator[RemoteEngine]:
    queue = Queue(options)
    queue.require_usable()
    security = Security.temporary()
    place = {"interface": queue.interface} if queue.interface else {"host": LOOPBACK}
    # Dask always opens a port for HTTP. This one is on loopback, and serves nothing.
    settings = {"scheduler.http.routes": [], **UNWATCHED}
    with dask.config.set({f"distributed.{name}": value for name, value in settings.items()}):
        cluster = LocalCluster(
            n_workers=0,
            protocol="tls://",
            security=security,
            scheduler_port=0,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            **place,
        )
    with cluster, connect(options, cluster.scheduler_address, security=security) as engine:
        jobs = _Jobs(queue, cluster, security)
        try:
            engine.keep_up(jobs.keep())
            yield engine
        finally:
            cluster.sync(jobs.cancel)


class _Arrivals(SchedulerPlugin):
    """Notes each worker as it joins, since one may come and go between two looks."""

    def __init__(self) -> None:
        self.names: set[object] = set()

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.names.add(scheduler.workers[worker].name)


class _Jobs:
    """Replaces each job that ends, since training outlasts a queue's time limit."""

    def __init__(self, queue: Queue, cluster: LocalCluster, security: Security) -> None:
        self._queue, self._security = queue, security
        self._scheduler = cast("Scheduler", cluster.scheduler)
        self._arrivals = _Arrivals()
        self._scheduler.add_plugin(self._arrivals)
        self._numbers = itertools.count()
        self._submitted: set[Any] = set()
        self._submitting = asyncio.Lock()
        self._cancelled = False

    async def keep(self) -> None:
        """Raises `ClusterError` once no job is left that could bring a worker."""
        reasons = await asyncio.gather(*(self._keep_one() for _ in range(self._queue.jobs)))
        raise ClusterError(reasons[0])

    async def cancel(self) -> None:
        # A submission that is under way has to finish, or its job would be left in the queue.
        async with self._submitting:
            self._cancelled = True
        await asyncio.gather(*map(self._cancel, [*self._submitted]))

    async def _keep_one(self) -> str:
        """Returns why it gave up."""
        while True:
            job = self._queue.job(
                f"focus-{next(self._numbers)}", self._scheduler.address, self._security
            )
            try:
                await self._submit(job)
            except (RuntimeError, ValueError, OSError) as error:
                said = str(error).rpartition("stderr:")[2].strip()
                return f"{job.submit_command} refused the job: {said}\n--dry-run shows its script."
            await self._follow(job)
            await self._cancel(job)
            if not _any_of(job, self._arrivals.names):
                return self._never_joined(job)

    async def _submit(self, job: Any) -> None:
        async with self._submitting:
            if self._cancelled:
                raise asyncio.CancelledError
            self._submitted.add(job)
            await job.start()

    async def _cancel(self, job: Any) -> None:
        with contextlib.suppress(OSError):
            await job.close()
        self._submitted.discard(job)

    async def _follow(self, job: Any) -> None:
        """Wait for the job to end."""
        silence, asked = _LOOK_SECONDS, time.monotonic()
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if _any_of(job, (worker.name for worker in self._scheduler.workers.values())):
                silence = _LOOK_SECONDS
            elif time.monotonic() > asked + silence:
                queued = await asyncio.to_thread(_is_queued, job)
                # While the queue can't say, only a worker that stays away tells of its job's end.
                stays_away = silence == _LONGEST_SILENCE and _any_of(job, self._arrivals.names)
                if queued is False or (queued is None and stays_away):
                    return
                silence, asked = min(2 * silence, _LONGEST_SILENCE), time.monotonic()

    def _never_joined(self, job: Any) -> str:
        reach = (
            f"reach {self._scheduler.address}"
            if self._queue.interface
            else "be this machine, unless --interface names a network to listen on"
        )
        return (
            f"Job {job.job_id} ended before its worker joined. A node must have this Python and "
            f"focus, and must {reach}. --directive='-o FILE' keeps the job's log."
        )


def _any_of(job: Any, workers: Iterable[object]) -> bool:
    """A job of several processes numbers its workers after its own name."""
    return any(f"{name}-".startswith(f"{job.name}-") for name in workers)


def _is_queued(job: Any) -> bool | None:
    """None if the queue can't say, as while its server restarts."""
    try:
        said = process.run([*job.status_command, job.job_id], limits=_STATUS_LIMITS)
    except FocusError:
        return None
    if said.status == 0:
        return bool(said.stdout.strip())
    return False if any(words in said.messages.lower() for words in job.gone) else None
