"""`--cluster`. PBS can't be installed, so `qsub`, `qstat` and `qdel` are stand-ins."""

import contextlib
import json
import os
import signal
from functools import partial

import pytest

from focus.cluster import ClusterError, job_script, open_engine
from focus.errors import FocusError
from focus.options import Options

dask = pytest.importorskip("dask")
psutil = pytest.importorskip("psutil")
pytest.importorskip("focus.cluster.queues")

UNKNOWN = 'echo "qstat: Unknown Job Id $1" >&2; exit 153'
STAND_INS = {
    "qsub": """\
cd "$(dirname "$0")"
stat --format=%a "$1" > mode
script=$(mktemp job.XXXX) && cat "$1" > "$script"
setsid bash "$script" > /dev/null 2>&1 &
echo $! | tee -a submitted | sed 's/$/.server/'
""",
    "qstat": f'grep State "/proc/$1/status" | grep -v zombie || {{ {UNKNOWN}; }}\n',
    "qdel": 'echo "$1" >> "$(dirname "$0")/deleted"; kill -KILL "-$1"\n',
}


@pytest.fixture
def pbs(write, monkeypatch):
    def install(**changed):
        for name, text in (STAND_INS | changed).items():
            (tool := write(f"pbs/{name}", f"#!/bin/sh\n{text}")).chmod(0o700)
        monkeypatch.setenv("PATH", f"{tool.parent}:{os.environ['PATH']}")
        monkeypatch.setenv("TMPDIR", str(tool.parent))
        return tool.parent

    return install


def test_pbs_workers_use_tls_on_loopback_and_are_replaced_and_deleted(pbs, eventually):
    folder = pbs()
    with (
        open_engine(Options(cluster="pbs", jobs=1)) as engine,
        engine.station(partial(contextlib.nullcontext, "/proc/self")) as call,
    ):
        first = psutil.Process(int(call(os.readlink)))
        listening = [
            connection.laddr.ip
            for process in (psutil.Process(), first, first.parent())
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        assert {*listening} == {"127.0.0.1"}
        os.killpg(os.getpgid(first.pid), signal.SIGKILL)  # As at the end of its wall time.
        second = int(call(os.readlink))
    assert second != first.pid
    assert len(submitted := (folder / "submitted").read_text().split()) == 2
    assert (folder / "deleted").read_text().split() == submitted
    assert (folder / "mode").read_text() == "600\n"
    assert all(" tls://127.0.0.1:" in script.read_text() for script in folder.glob("job.*"))
    assert eventually(lambda: not psutil.pid_exists(second))


def test_a_job_whose_worker_comes_and_goes_unwatched_is_replaced(pbs):
    alive = 'grep State "/proc/$1/status" | grep -qv zombie'
    pbs(qstat=f'touch "$TMPDIR/asked"; while {alive}; do sleep 0.05; done; {UNKNOWN}')
    held_back = 'until [ -e "$TMPDIR/asked" ]; do sleep 0.05; done'
    with (
        dask.config.set({"jobqueue.pbs.job-script-prologue": [held_back]}),
        open_engine(Options(cluster="pbs", jobs=1)) as engine,
        engine.station(partial(contextlib.nullcontext, "/proc/self")) as call,
    ):
        first = int(call(os.readlink))
        os.killpg(os.getpgid(first), signal.SIGKILL)
        assert int(call(os.readlink)) != first


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"qsub": "echo 'Unknown queue' >&2; exit 1"}, "qsub refused the job: Unknown queue"),
        ({"qsub": "echo 7", "qstat": UNKNOWN, "qdel": ""}, "Job 7 ended before .* --interface"),
    ],
)
def test_a_job_that_brings_no_worker_is_reported(pbs, changed, message):
    pbs(**changed)
    with pytest.raises(ClusterError, match=message), open_engine(Options(cluster="pbs", jobs=1)):
        pass


def test_a_job_is_not_given_up_while_the_queue_cannot_be_reached(pbs):
    outage = """cd "$(dirname "$0")"; echo "$1" >> asked
[ "$(wc -l < asked)" = 1 ] && { echo 'qstat: cannot connect to server' >&2; exit 255; }
echo "qstat: $1 Job has finished, use -x or -H" >&2; exit 35"""
    folder = pbs(qsub="echo 7", qstat=outage, qdel="")
    with (
        pytest.raises(ClusterError, match="Job 7 ended"),
        open_engine(Options(cluster="pbs", jobs=1)),
    ):
        pass
    assert (folder / "asked").read_text().split() == ["7", "7"]


def test_a_dry_run_prints_the_script_and_submits_nothing(cli, pbs):
    folder = pbs()
    words = ("--cluster", "pbs", "--jobs", "6", "--directive", "-q short", "--dry-run", "--json")
    lines = json.loads(cli("train", "--corpus", ".", *words).stdout)["script"].splitlines()
    assert {"#PBS -q short", "#PBS -l select=1:ncpus=3:mem=6144MB"} <= {*lines}
    assert not (folder / "submitted").exists()


def test_ctrl_c_is_left_alone():
    job_script(Options(cluster="slurm"))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_dasks_settings_shape_the_job():
    with dask.config.set({"jobqueue.slurm.cores": 32, "jobqueue.slurm.queue": "long"}):
        script = job_script(Options(cluster="slurm", interface="ib0"))
    assert {"#SBATCH --cpus-per-task=32", "#SBATCH -p long"} <= {*script.splitlines()}
    assert "--nthreads 4 " in script
    assert "--host" not in script


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "lsf"}, "Choose from: pbs, slurm"),
        ({"cluster": "pbs", "scheduler": "tcp://127.0.0.1:1"}, "not both"),
        ({"interface": "lo"}, "only for --cluster"),
        ({"cluster": "pbs", "interface": "nowhere0"}, "no network interface called"),
        ({"cluster": "pbs", "directive": "-q a\n-q b"}, "one line"),
        ({"scheduler": "nonsense://"}, "Can't reach a Dask scheduler"),
    ],
)
def test_a_wrong_call_names_its_cause(pbs, options, message):
    pbs()
    with pytest.raises(FocusError, match=message), open_engine(Options(**options)):
        pass
