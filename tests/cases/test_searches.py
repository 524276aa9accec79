"""Searches that are repeated, cut short, or run side by side."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import threading
import time

import pytest

import focus
from focus.progress import Progress
from focus.search import SEARCHERS

QUICK = {"evals": 3, "shrink": False}


def stored(path):
    if not path.exists():
        return 0
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection:
        try:
            return connection.execute("SELECT count(*) FROM evaluations").fetchone()[0]
        except sqlite3.OperationalError:
            return 0


def trail(result):
    return [(found["steps"], found["outcome"], found["cost"]) for found in result["evaluations"]]


def test_the_json_object(cli, kernel):
    done = cli("search", kernel(), "--model", "markov", "--evals", "4", "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert [result[key] for key in ("program", "target", "toolchain", "objective")] == [
        *("prog", "au1500", "llvm", "speed")
    ]
    baseline, costs = result["baseline"]["cost"], [found["cost"] for found in result["evaluations"]]
    assert result["curve"] == [baseline / min([baseline, *costs[:n]]) for n in range(1, 5)]
    assert result["speedup"] == result["curve"][-1] == baseline / result["best"]["cost"]
    assert result["builds"] > result["runs"] > 4
    assert len(result["neighbours"]) > 1
    assert not result["seen"]


# So small a kernel never runs out of registers, which leaves gp-evict nothing to decide.
@pytest.mark.parametrize("searcher", [name for name in SEARCHERS if name != "gp-evict"])
def test_one_evaluation_is_one_evaluation(kernel, searcher):
    assert len(focus.search(kernel(), searcher=searcher, evals=1, shrink=False).evaluations) == 1


def test_the_result_depends_on_the_seed_and_not_on_the_jobs(kernel, tmp_path):
    def search(seed, jobs):
        options = {"searcher": "ga", "evals": 16, "seed": seed, "jobs": jobs, "shrink": False}
        return focus.search(kernel(), store=tmp_path / f"{seed}-{jobs}", **options).evaluations

    assert search(1, 1) == search(1, 4) != search(2, 4)


def test_the_model_says_when_it_has_seen_the_program(corpus, llvm, write):
    fir = corpus / "dsp" / "fir.c"
    for program in (fir, write("renamed.c", fir.read_bytes())):
        assert focus.describe(program).lesson.seen
        hidden = focus.describe(program, held_out=True).lesson
        assert not hidden.seen
        assert "fir" not in [teacher.program for teacher in hidden.teachers]


def test_training_teaches_the_next_search(kernel, tmp_path):
    kernel(name="suite/mine.c")
    focus.train(tmp_path / "suite", model="iid", **QUICK)
    similar = kernel('int main(void) { printf("result %d\\n", work()); }', "other.c")
    assert focus.search(similar, **QUICK).lesson.teachers[0].program == "mine"


@pytest.mark.parametrize("option", ["out", "store"])
def test_an_unwritable_place_fails_before_any_build(write, llvm, option):
    never_builds = write("prog.c", "int absent(void); int main(void) { return absent(); }")
    with pytest.raises(focus.FocusError, match=f"--{option}"):
        focus.search(never_builds, **{option: never_builds / "below a file"})


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_search_that_is_cut_short_goes_on(command, kernel, tmp_path, how):
    store, temporary = tmp_path / "store", tmp_path / "temporary"
    temporary.mkdir()
    words = [*command, "search", kernel(), "--evals", "20", "--jobs", "1", "--json", "--store"]
    options = {"stdout": subprocess.PIPE, "env": {**os.environ, "TMPDIR": str(temporary)}}

    with subprocess.Popen([*words, store], **options) as first:
        while stored(store) < 7 and first.poll() is None:
            time.sleep(0.01)
        first.send_signal(how)
        printed = first.communicate()[0]
    finished = stored(store)
    resumed = json.loads(subprocess.run([*words, store], check=True, **options).stdout)
    whole = focus.search(kernel(), evals=20, store=tmp_path / "other", shrink=False).as_json()

    assert 7 <= finished == resumed["recalled"]
    assert trail(resumed) == trail(whole)
    assert [*temporary.iterdir()] == []
    if how == signal.SIGINT:
        so_far = json.loads(printed)
        assert first.returncode == 130
        assert trail(so_far) == trail(whole)[: len(so_far["curve"])] != []


def test_the_time_limit_ends_a_search_with_the_best_so_far(kernel, monkeypatch):
    evaluated = threading.Event()

    class Watcher(Progress):
        def stage(self, title, total=None):
            searching = title.startswith("Searching")
            return contextlib.nullcontext(lambda standing: searching and evaluated.set())

    class FromTheFirstEvaluation(threading.Timer):
        """No limit is both short and sure to outlast the baseline, as on a cold cache."""

        def run(self):
            while not (evaluated.is_set() or self.finished.wait(0.01)):
                pass
            super().run()

    monkeypatch.setattr(threading, "Timer", FromTheFirstEvaluation)
    result = focus.search(kernel(), evals=100_000, time=0.2, model="none", progress=Watcher())
    assert result.ending == "time"
    assert 0 < len(result.evaluations) < 100_000


def test_measurements_are_recalled_only_while_nothing_has_changed(kernel, write):
    write("scale.h", "#define SCALE 2\n")
    given = write("given.txt", "5")
    main = '#include "scale.h"\nint main(void) { printf("%d\\n", SCALE * work() + getchar()); }'
    program = kernel(main)

    def recalled(**options):
        return focus.search(program, stdin=given, model="none", **QUICK | options).recalled

    assert recalled() == 0
    assert recalled() >= 3
    assert recalled(parameters={"load_delay": 2}) == 0
    for name, text in [("scale.h", "#define SCALE 3\n"), ("given.txt", "6")]:
        write(name, text)
        assert recalled() == 0
    kernel(main + "\nint more;")
    assert recalled() == 0


def test_four_searches_and_a_reader_share_a_store(command, kernel, tmp_path):
    store = tmp_path / "store"
    words = [*command, "search", kernel(), "--evals", "4", "--json", "--store", store, "--seed"]
    searches = [subprocess.Popen([*words, str(n)], stdout=subprocess.PIPE) for n in range(4)]
    while any(search.poll() is None for search in searches):
        stored(store)
        time.sleep(0.05)
    results = [json.loads(search.communicate()[0]) for search in searches]

    with contextlib.closing(sqlite3.connect(store)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        kept = {recipe for (recipe,) in connection.execute("SELECT recipe FROM evaluations")}
    tried = [" ".join(found["steps"]) for result in results for found in result["evaluations"]]
    assert len(tried) == 16
    assert kept >= {*tried}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--evals", "0"], "--evals"),
        (["--timeout", "nan"], "--timeout"),
        (["--model", "best"], "markov"),
        (["--target", "vax"], "au1500"),
        (["--objective", "beauty"], "speed"),
        (["--parameter", "load_delay"], "NAME=N"),
    ],
)
def test_a_wrong_call_gets_its_cause(cli, kernel, words, cause):
    done = cli("search", kernel(), *words)
    assert done.returncode == 2
    assert cause in done.stderr


def test_run_gives_the_programs_own_output_and_status(cli, kernel):
    program = kernel('int main(int n, char **v) { printf("%s %c", v[1], getchar()); return 3; }')
    done = cli("run", program, "--args", "'a b'", input="x")
    assert (done.returncode, done.stdout) == (3, "a b x")
    assert "simulated cycles" in done.stderr


def test_a_finished_target_is_shown_though_the_next_is_refused(cli, kernel):
    both = ("--target", "au1500", "--target", "host")
    done = cli("search", kernel(), *both, "--function", "weigh", "--evals", "1", "--json")
    assert done.returncode == 2
    assert [result["target"] for result in json.loads(done.stdout)["targets"]] == ["au1500"]
