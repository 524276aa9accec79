"""Runs evaluations on this machine, or on a Dask cluster."""

import contextlib
from collections.abc import Iterator

from focus.cluster.engine import ClusterError, Engine, Unfit
from focus.options import Options
from focus.progress import QUIET, Progress

__all__ = ["ClusterError", "Engine", "Unfit", "open_engine"]


@contextlib.contextmanager
def open_engine(options: Options, progress: Progress = QUIET) -> Iterator[Engine]:
    """The engine that the options name."""
    yield Engine(options.workers)
