"""Searches on real `dask scheduler` and `dask worker` processes."""

import contextlib
import operator
import os
import signal
import subprocess
import tempfile
import threading
from functools import partial
from pathlib import Path

import pytest

import focus
from focus.cluster import open_engine
from focus.errors import FocusError, Stopped
from focus.options import Options
from focus.progress import QUIET, Progress
from focus.recipe import Outcome
from focus.store.database import Store
from focus.targets.host import Host
from focus.tuner import open_program

SUM = """\
#include <stdio.h>
int data[64];
int main(int argc, char **argv) {
    unsigned sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < 63 + argc; i++) sum = sum * 3 + (data[i] += i ^ sum);
    printf("%u\\n", sum);
}
"""

SCATTERED = {
    "shared/checked.h": "#include <assert.h>\n"
    "static int checked(int n) { assert(n > 0); return n; }\n",
    "include/sizes.h": "#define COUNT 50\n",
    "forced.h": "#define START 7\n",
    "numbers.txt": "11\n",
    "piped.txt": "13\n",
    "src/mix.c": "int mix(int a, int b) { return a * 31 + b; }\n",
    "src/main.c": """\
#include <stdio.h>
#include <sizes.h>
#include "linked.h"
int mix(int, int);
int main(int argc, char **argv) {
    int a, b, sum = START;
    if (fscanf(fopen(argv[1], "r"), "%d", &a) + scanf("%d", &b) != 2) return 1;
    for (int i = 0; i < COUNT * checked(a); i++) sum = mix(sum, b + i) & 0xffff;
    printf("%d\\n", sum);
}
""",
}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def evaluations(result):
    return [scored.evaluation for scored in result.evaluations]


def test_workers_cannot_see_the_drivers_folder(cluster):
    secret = lay_out(cluster.hidden, {"secret": ""}) / "secret"
    with (
        open_engine(Options(scheduler=cluster.address)) as engine,
        engine.station(partial(contextlib.nullcontext, secret)) as call,
    ):
        assert (secret.exists(), call(Path.exists)) == (True, False)


def test_sources_headers_and_inputs_travel(cluster, tmp_path, monkeypatch):
    folder = lay_out(cluster.hidden / "a project", SCATTERED)
    (folder / "src/linked.h").symlink_to("../shared/checked.h")
    (folder / "include/sizes.h").write_text('#define COUNT 50\n#include "../shared/where.h"\n')
    (folder / "shared/where.h").write_text(
        "__attribute__((used, retain)) static char at[] = __FILE__;\n"
    )
    monkeypatch.chdir(folder)
    given = {"cflags": "-Iinclude -include forced.h", "args": "numbers.txt", "stdin": "piped.txt"}
    search = partial(focus.search, "src", model="none", evals=3, shrink=False, **given)
    there = search(scheduler=cluster.address, store=tmp_path / "there")
    assert evaluations(there) == evaluations(search(store=tmp_path / "here"))
    assert {each.outcome for each in evaluations(there)} == {Outcome.OK}
    assert there.builds >= 3 + len(there.levels)


def test_an_unlike_machine_builds_but_never_times(cluster, monkeypatch, any_run_can_be_timed):
    source = lay_out(cluster.hidden, {"timed.c": SUM}) / "timed.c"
    options = {"target": "host", "cflags": "-DROUNDS=60000", "scheduler": cluster.address}
    tuner, program = open_program(source, options, QUIET)
    with open_engine(tuner.options) as engine, tuner.bench(program) as bench:
        baseline, _ = tuner.examine(program, bench)
        ran_here, run = [], Host.run
        monkeypatch.setattr(Host, "run", lambda *args: ran_here.append(args) or run(*args))
        monkeypatch.setattr(bench, "build", None)
        before = bench.tally.counts["runs"]
        with engine.evaluator(tuner, bench, baseline) as evaluator:
            evaluation = evaluator.evaluate(("unroll-8",))
    assert evaluation.outcome is Outcome.OK
    assert bench.tally.counts["runs"] - before == len(ran_here) > 0


def test_a_worker_that_builds_another_baseline_is_refused(cluster, tmp_path):
    # No source includes this file, so it doesn't travel.
    blob = lay_out(cluster.hidden, {"blob": "data"}) / "blob"
    text = f'#if __has_include("{blob}")\n#undef ROUNDS\n#define ROUNDS 9\n#endif\n'
    source = lay_out(cluster.hidden, {"other.c": text + SUM}) / "other.c"
    store = tmp_path / "store"
    with pytest.raises(FocusError, match=r"No worker can .* builds to another binary"):
        focus.search(
            source, cflags="-DROUNDS=5", model="none", scheduler=cluster.address, store=store
        )
    with Store(store) as opened:
        assert not opened.histories()


def test_an_unfit_worker_is_passed_over(cluster):
    (cluster.homes()[1] / "marker").write_text("fit")
    with (
        open_engine(Options(scheduler=cluster.address)) as engine,
        engine.station(partial(open, "marker")) as call,
        engine.pool() as pool,
    ):
        assert {*pool.map(call, [operator.attrgetter("name")] * 8)} == {"marker"}


def test_a_workers_error_reaches_the_caller_and_its_folder_goes(cluster, eventually):
    with (
        open_engine(Options(scheduler=cluster.address)) as engine,
        engine.station(tempfile.TemporaryDirectory) as call,
    ):
        folder = call(Path)
        with pytest.raises(FileExistsError):
            call(os.mkdir)
    assert eventually(lambda: not folder.exists())


def test_a_stopped_call_waits_for_no_worker(cluster, write):
    held = write("held", "")
    wait = ["timeout", "60", "sh", "-c", 'while [ -e "$0" ]; do sleep 0.01; done', held]
    stop = threading.Event()
    stop.set()
    with (
        open_engine(Options(scheduler=cluster.address)) as engine,
        engine.station(partial(contextlib.nullcontext, wait), stop) as call,
        pytest.raises(Stopped),
    ):
        call(subprocess.run)
    held.unlink()


class Midway(Progress):
    """Does something at one evaluation, and notes how many searches overlap."""

    def __init__(self, evaluation, action):
        self.left, self.action, self.open, self.most_open = evaluation, action, 0, 0
        self._counting = threading.Lock()

    @contextlib.contextmanager
    def stage(self, title, total=None):
        def advance(standing):
            with self._counting:
                self.left -= title.startswith("Searching")
                if self.left == 0:
                    self.left = -1
                    self.action()

        with self._counting:
            self.open += (own := title.startswith(("Measuring", "Searching")))
            self.most_open = max(self.most_open, self.open)
        try:
            yield advance
        finally:
            with self._counting:
                self.open -= own


@pytest.fixture
def train(cluster):
    files = {f"sum{n}.c": SUM.replace("ROUNDS", str(n)) for n in (3, 20)}
    corpus = lay_out(cluster.hidden / "corpus", {**files, "broken.c": "int main(void) { no }"})
    return partial(focus.train, corpus, evals=14, seed=3, shrink=False)


def test_ctrl_c_ends_every_search_and_keeps_what_is_done(cluster, train):
    ctrl_c = Midway(2, partial(signal.raise_signal, signal.SIGINT))
    training = train(scheduler=cluster.address, progress=ctrl_c, evals=10_000)
    assert (training.interrupted, ctrl_c.open) == (True, 0)
    with Store(training.store) as store:
        assert sum(len(history.evaluations()) for history in store.histories()) >= 2


def test_no_search_spends_its_time_limit_waiting_behind_another(cluster, train):
    watcher = Midway(-1, None)
    training = train(scheduler=cluster.address, progress=watcher, evals=1, time=600)
    assert (len(training.results), watcher.most_open) == (2, 1)


def test_training_gives_the_local_evaluations_though_a_worker_is_killed(
    cluster, train, tmp_path, eventually
):
    victim = cluster.workers.pop()
    killer = Midway(6, victim.kill)
    there = train(scheduler=cluster.address, store=tmp_path / "there", progress=killer)
    here = train(store=tmp_path / "here")
    assert victim.poll() == -9
    assert killer.most_open > 1
    assert [*map(evaluations, there.results)] == [*map(evaluations, here.results)]
    assert ([len(each.evaluations) for each in there.results], [*there.refused]) == (
        [14, 14],
        ["broken"],
    )
    (survivor,) = cluster.homes()
    assert eventually(lambda: not [*survivor.glob("focus-scratch-*")])
