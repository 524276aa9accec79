"""PBS and Slurm: the script of a job that is one worker, written by dask-jobqueue."""

import contextlib
import math
import shlex
import shutil
import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import dask
from distributed import Security

from focus.cluster import tls
from focus.cluster.engine import ClusterError
from focus.errors import choose
from focus.folders import scratch
from focus.options import Options

# Importing it would turn Ctrl-C into a silent exit, and fails outside the main thread.
with mock.patch("signal.signal"):
    from dask_jobqueue.core import Job
    from dask_jobqueue.pbs import PBSJob
    from dask_jobqueue.slurm import SLURMJob

LOOPBACK = "127.0.0.1"
DEFAULT_CORES = 16
"""In all, unless --jobs says."""
_CORES_A_JOB = 4
"""Small jobs start soonest, and one Python process keeps this many compilers busy."""
_GIGABYTES_A_CORE = 2
UNWATCHED = {"worker.profile.enabled": False, "admin.tick.interval": "500ms"}
"""Watching itself would cost each worker 2% of a core, and the scheduler 1%."""


class _Private(Job):
    gone: tuple[str, ...]
    """What the status command says, in lower case, when it fails because a job has ended."""

    @contextlib.contextmanager
    def job_file(self) -> Iterator[str]:
        """The script holds the cluster's key, and dask-jobqueue's own file is open to all."""
        with scratch() as folder:
            (file := folder / "job.sh").touch(0o600)
            file.write_text(Job.job_script(self))
            yield str(file)


class _Pbs(_Private, PBSJob):
    status_command = ("qstat",)
    gone = ("unknown job id", "job has finished")
    no_log = ("-j oe", "-o /dev/null")


class _Slurm(_Private, SLURMJob):
    status_command = ("squeue", "--noheader", "--jobs")
    gone = ("invalid job id",)
    no_log = ("-o /dev/null",)


QUEUES = {"pbs": _Pbs, "slurm": _Slurm}


@dataclass(frozen=True)
class Queue:
    """What the options ask of a batch system. Dask's `jobqueue` settings fill in the rest."""

    options: Options

    @property
    def kind(self) -> Any:
        return choose("cluster", self.options.cluster or "", QUEUES)

    @property
    def interface(self) -> str | None:
        return self.options.interface or self._setting("interface") or None

    @property
    def jobs(self) -> int:
        return math.ceil((self.options.jobs or DEFAULT_CORES) / self._cores)

    def require_usable(self) -> None:
        if not shutil.which(self.kind.submit_command):
            raise ClusterError(
                f"--cluster {self.options.cluster} needs {self.kind.submit_command}, which is not "
                "on PATH. Run focus where you submit jobs."
            )
        if self.interface:
            choose(
                "network interface",
                self.interface,
                {name: index for index, name in socket.if_nameindex()},
            )

    def job(self, name: str, scheduler: str, security: Security) -> Any:
        given = self.options.directive
        directives = [
            # A node may have no folder in common with the driver to write a log in.
            *(() if self._setting("log-directory") else self.kind.no_log),
            *(self._setting("job-extra-directives") or ()),
            *([given] if isinstance(given, str) else given),
        ]
        if any("\n" in directive for directive in directives):
            raise ClusterError("A --directive is one line. Repeat the option for more.")
        return self.kind(
            scheduler,
            name=name,
            job_name="focus",
            cores=self._cores,
            processes=self._setting("processes") or math.ceil(self._cores / _CORES_A_JOB),
            memory=self._setting("memory") or f"{_GIGABYTES_A_CORE * self._cores}GiB",
            python=self._setting("python") or shlex.quote(sys.executable),
            job_extra_directives=directives,
            job_script_prologue=[*self._setting("job-script-prologue"), *_exports(security)],
            # With no host, a worker listens on the network by which it reaches the scheduler.
            worker_extra_args=[
                *("--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"),
                *("--preload", tls.__name__),
                *(() if self.interface else ("--host", LOOPBACK)),
                *self._setting("worker-extra-args"),
            ],
        )

    def script(self) -> str:
        """As it would be submitted, but for what exists only once the cluster does."""
        keys = Security(tls_ca_file="<cert>", tls_worker_cert="<cert>", tls_worker_key="<key>")
        host = f"ADDRESS-OF-{self.interface}" if self.interface else LOOPBACK
        return f"{self.job('focus-0', f'tls://{host}:PORT', keys).job_script().rstrip()}\n"

    @property
    def _cores(self) -> int:
        """Of each job. They are made even, so that little more is asked for than is wanted."""
        wanted = self.options.jobs or DEFAULT_CORES
        return int(self._setting("cores") or math.ceil(wanted / math.ceil(wanted / _CORES_A_JOB)))

    def _setting(self, name: str) -> Any:
        return dask.config.get(f"jobqueue.{self.kind.config_name}.{name}")


def _exports(security: Security) -> list[str]:
    """The keys go in the environment: a file would need sharing, and a command line is public."""
    keys = security.get_tls_config_for_role("worker")
    settings = {
        "COMM__REQUIRE_ENCRYPTION": "True",
        "COMM__TLS__CA_FILE": keys["ca_file"],
        "COMM__TLS__WORKER__CERT": keys["cert"],
        "COMM__TLS__WORKER__KEY": keys["key"],
        "WORKER__HTTP__ROUTES": "[]",
        **{name.upper().replace(".", "__"): str(value) for name, value in UNWATCHED.items()},
    }
    return [f"export DASK_DISTRIBUTED__{n}={shlex.quote(value)}" for n, value in settings.items()]
