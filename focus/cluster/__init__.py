"""Runs evaluations on this machine, or on a Dask cluster."""

import contextlib
from collections.abc import Iterator
from importlib.util import find_spec

from focus.cluster.engine import ClusterError, Engine, Unfit
from focus.options import Options
from focus.progress import QUIET, Progress
lazy from focus.cluster.batch import start
lazy from focus.cluster.queues import Queue
lazy from focus.cluster.remote import connect

__all__ = ["ClusterError", "Engine", "Unfit", "job_script", "open_engine"]

_EXTRA = ("distributed", "dask_jobqueue", "cryptography")


@contextlib.contextmanager
def open_engine(options: Options, progress: Progress = QUIET) -> Iterator[Engine]:
    """The engine that the options name. A cluster is handed over once it has a worker."""
    _check(options)
    if options.scheduler:
        opened, title = connect(options, options.scheduler), f"a worker at {options.scheduler}"
    elif options.cluster:
        opened, title = start(options), f"{options.cluster} to start a worker"
    else:
        yield Engine(options.workers)
        return
    with opened as engine:
        with progress.stage(f"Waiting for {title}"):
            engine.wait_for_a_worker()
        yield engine


def job_script(options: Options) -> str:
    """What `--cluster` submits for each worker."""
    if not options.cluster:
        raise ClusterError("A job script is for --cluster pbs or --cluster slurm. Give one.")
    _check(options)
    return Queue(options).script()


def _check(options: Options) -> None:
    if options.scheduler and options.cluster:
        raise ClusterError("Give --scheduler for a running cluster or --cluster, not both.")
    if (options.interface or options.directive) and not options.cluster:
        raise ClusterError("--interface and --directive are only for --cluster pbs or slurm.")
    if (options.scheduler or options.cluster) and not all(map(find_spec, _EXTRA)):
        raise ClusterError("A cluster needs Dask: pip install 'focus-compiler[cluster]'")
