"""Trains through a real Slurm of one node, and compares that with training locally.

    apt-get install slurmctld slurmd slurm-client munge
    python experiments/slurm.py --corpus DIR [--evals 12]

Run it as root. Slurm is set up in a temporary folder, listens on loopback, and is stopped again.
One job is cancelled midway, as its time limit would do.
"""

import argparse
import contextlib
import ipaddress
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

import focus
from focus import process
from focus.result import Training
from focus.store.database import Store

SETTINGS = """\
ClusterName=focus
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def ask(*command: str) -> str:
    return process.run(command).check().stdout.decode().strip()


@contextlib.contextmanager
def slurm(folder: Path) -> Iterator[None]:
    host = socket.gethostname().partition(".")[0]
    if not ipaddress.ip_address(socket.gethostbyname(host)).is_loopback:
        raise SystemExit(f"Slurm listens on {host}, so /etc/hosts must make that 127.0.0.1.")
    (folder / "slurm.conf").write_text(SETTINGS.format(host=host, folder=folder))
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    ask("mungekey", "--keyfile", f"{folder}/munge.key")
    munge = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    folder.chmod(0o755)  # munged wants its socket within everyone's reach.
    with contextlib.ExitStack() as stack, (folder / "log").open("w") as log:

        def start(*command: str) -> None:
            daemon = stack.enter_context(psutil.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)
            time.sleep(2)
            if daemon.poll() is not None:
                raise SystemExit((folder / "log").read_text())

        start("munged", "--foreground", f"--socket={folder}/munge.socket", *munge)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        yield


def listening(roots: list[psutil.Process]) -> set[str]:
    found = set()
    for each in (*roots, *(child for root in roots for child in root.children(recursive=True))):
        with contextlib.suppress(psutil.NoSuchProcess):
            found |= {c.laddr.ip for c in each.net_connections() if c.status == psutil.CONN_LISTEN}
    return found


def evaluations(training: Training) -> list[object]:
    return [scored.evaluation for result in training.results for scored in result.evaluations]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--evals", type=int, default=12)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, slurm(Path(name)), ThreadPoolExecutor() as pool:

        def train(store: str, **options: object) -> Training:
            kept = Path(name, store)
            return focus.train(given.corpus, evals=given.evals, shrink=False, store=kept, **options)

        remote = pool.submit(train, "there", cluster="slurm", jobs=2)
        with Store(Path(name, "there")) as store:
            while not store.histories() and not remote.done():
                time.sleep(0.2)
        if not remote.done():
            job = ask("squeue", "--noheader", "--format=%i")
            pids = ask("scontrol", "listpids", job).splitlines()[1:]
            in_job = [psutil.Process(int(line.split()[0])) for line in pids]
            print("listening on:", *listening([psutil.Process(), *in_job]))
            ask("scancel", job)
        there, here = evaluations(remote.result()), evaluations(train("here"))
        print(f"{ask('sinfo', '--version')}: {len(there)} evaluations, the same: {there == here}")
        print(ask("squeue", "--states=all", "--format=%i %j %T"))


if __name__ == "__main__":
    main()
