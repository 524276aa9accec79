import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

DASK = [sys.executable, "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


class Cluster:
    """Real Dask processes. To the workers `hidden` is empty, and the processor is another."""

    def __init__(self, folder, hidden):
        self.folder, self.hidden = folder, hidden
        self.workers, self._processes = [], []
        file = folder / "scheduler.json"
        self._start([*DASK, "scheduler", *ON_LOOPBACK, "--port", "0", "--scheduler-file", file])
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        (folder / "cpuinfo").write_text("model name : another\n")

    def add_worker(self):
        home = self.folder / f"worker{len(self._processes)}"
        home.mkdir()
        mounts = 'mount -t tmpfs none "$0" && mount --bind ../cpuinfo /proc/cpuinfo && exec "$@"'
        worker = [*DASK, "worker", self.address, *ON_LOOPBACK, "--no-nanny", "--nthreads", "1"]
        self.workers.append(
            self._start([*OWN_MOUNTS, "sh", "-c", mounts, self.hidden, *worker], home)
        )
        return home

    def wait_for_workers(self):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == len(self.workers))

    def homes(self):
        return [Path(f"/proc/{worker.pid}/cwd").resolve() for worker in self.workers]

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, words, home=None):
        home = home or self.folder
        with (home / "log").open("w") as log:
            environment = {**os.environ, "TMPDIR": str(home)}
            process = subprocess.Popen(words, cwd=home, env=environment, stdout=log, stderr=log)
        self._processes.append(process)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, llvm):
    pytest.importorskip("distributed")
    if subprocess.run([*OWN_MOUNTS, "true"], capture_output=True).returncode:
        pytest.skip("unshare can't make a mount namespace")
    made = Cluster(tmp_path_factory.mktemp("cluster"), tmp_path_factory.mktemp("driver"))
    try:
        made.add_worker()
        made.add_worker()
        made.wait_for_workers()
        yield made
    finally:
        made.close()


@pytest.fixture
def eventually():
    return until
