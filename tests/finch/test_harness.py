import json
import re
import signal
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from focus.errors import FocusError
from focus.evaluation.objective import Objective
from focus.finch.harness import evolve
from focus.finch.options import Evolution
from focus.finch.spec import PHASES, read_spec
from focus.finch.state import read_state
from focus.learning import learn
from focus.priority.evaluator import LARGEST, as_function
from focus.priority.expression import Kind
from focus.priority.syntax import parse
from focus.recipe import Space
from focus.store.commands import list_store
from focus.store.database import Store
from focus.store.records import Portrait

PROXY = 'compile = "../proxycomp";'
TINY = {"gens": 1, "popsize": 3}


def without_token(path):
    """A state file, less the name of its run in the store, and the seal that covers it."""
    return re.sub(r'"token":"\w+"| \w+\n$', "", path.read_text())


def test_the_defaults_are_the_manuals():
    manual = {"dsssize": 6, "elitist": 1, "gens": 100, "gensize": 180, "height": 3, "mutate": 8}
    manual |= {"mortality": 22, "popsize": 400, "seed": 42, "sunset": 1, "tournament": 7}
    assert Evolution() == Evolution(classifier=False, savepop="", **manual)


def test_the_example_with_every_option_of_the_manual(example, cli):
    options = (
        "-gens 3 -popsize 20 -height 4 -gensize 60 -mortality 99 -dsssize 2 -elitist 2 -mutate 10 "
        "-quantize 2 -savepop _pop -seed 7 -sunset 2 -tournament 3 --names i,j,b --json"
    )
    ended = cli("finch", *options.split(), "bench.spec", cwd=example)
    found = json.loads(ended.stdout)
    best = parse((example / "best.l").read_text())
    function, points = as_function(best), [(i, j) for i in range(10) for j in range(10)]
    error = sum(
        (function((i, j), (0,)) - (i * j - j * j + 2)) ** 2 + (function((i, j), (1,)) - i * i) ** 2
        for i, j in points
    )
    assert found["best"] == str(best)
    assert found["curve"][-1] == found["fitnesses"]["0"] == pytest.approx(error)
    assert all(later <= earlier for earlier, later in pairwise(found["curve"]))
    assert "Generation 2: best fitness" in ended.stderr

    state = (example / "_state_2").read_text()
    assert re.match(rf"// 0 : \[[\d.]+,\d\]\n\[ 0:[\d.]+ \]\n{re.escape(str(best))}\n", state)
    assert (example / "_pop2").read_text() == state
    assert read_spec(example / "_dssstate") == read_spec(example / "bench.spec")
    counts = [line.split() for line in (example / "_fitnesses").read_text().splitlines()[1:]]
    assert sum(int(count) for _, _, count in counts) == found["measured"]


def test_a_killed_run_restarts_to_the_same_end(example, spec, command):
    # The benchmarks differ, so that the choice of subsets matters.
    scaled = "awk '{ print $1 % NUMBER }' fitness > f && mv f fitness"
    fuse = "if [ -e ../armed -a -e ../cut/_state_2 ]; then kill -KILL $PPID; fi"
    path = spec(
        *(f'{PROXY} run = "{scaled.replace("NUMBER", n)}", "{fuse}";' for n in ("97", "89", "83"))
    )
    options = {"gens": 4, "popsize": 8, "dsssize": 1, "mortality": 50, "sunset": 2}
    whole = evolve(path, out="whole", jobs=1, **options)

    (example / "armed").touch()
    (example / "cut").mkdir()
    words = [word for name, value in options.items() for word in (f"-{name}", str(value))]
    killed = subprocess.run([*command, "finch", *words, "--out", "cut", path], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert not (example / "cut/_state_3").exists()
    (example / "armed").unlink()

    restarts = [
        evolve("cut/_dssstate", initial="cut/_state_2", out="cut", jobs=3),
        evolve(path, initial="cut/_state_1", out="elsewhere", store="another.sqlite"),
    ]
    for restarted, folder in zip(restarts, ("cut", "elsewhere"), strict=True):
        assert (restarted.best, restarted.curve) == (whole.best, whole.curve)
        for name in ("_state_3", "_dssstate", "best.l"):
            assert without_token(example / folder / name) == without_token(example / "whole" / name)
    assert [*whole.fitnesses] == [0, 1, 2]
    assert not [*example.glob("focus-scratch-*")]


def test_ctrl_c_gives_the_best_so_far_and_the_way_to_go_on(example):
    said = []

    def say(line):
        said.append(line)
        if line.startswith("Generation 1"):
            raise KeyboardInterrupt

    assert evolve("bench.spec", popsize=4, say=say).interrupted
    assert said[-1] == "To go on from here, give -initial _state_1"
    assert len(evolve("bench.spec", initial="_state_1", gens=3).curve) == 3


def test_phases_run_in_order_each_evaluation_in_a_home_of_its_own(example, spec, monkeypatch):
    monkeypatch.setenv("GREETING", "hello; there")
    (example / "input").write_text("7")
    phases = {phase: rf'"echo $FINCH_HOME {phase} $GREETING >> \"$LOG\""' for phase in PHASES}
    phases["setup"] += ', "rm -f *"'
    phases["compile"] += ', "../proxycomp"'
    phases["run"] += r', "cmp ../input \"$FINCH_HOME/input\" && cp ../input fitness"'
    phases["clean"] += ', "rm -rf * ../*"'
    path = spec(" ".join(f"{phase} = {phases[phase]};" for phase in reversed(PHASES)))
    evolved = evolve(path, jobs=3, **TINY)
    homes = {}
    for line in (example / "log").read_text().splitlines():
        home, phase = re.fullmatch(r"(.*) (\w+) hello; there", line).groups()
        homes.setdefault(Path(home), []).append(phase)
    assert [*homes.values()] == [[*PHASES]] * (1 + evolved.measured)
    assert all(home.is_relative_to(example) and not home.exists() for home in homes)
    assert evolved.curve == [7]
    assert (example / "input").exists()


def test_it_deletes_only_what_it_made(example, write):
    theirs = [write(example / name, "mine") for name in ("config", "notes", "srate", "evaluate/a")]
    before = {*example.rglob("*")}
    evolve("bench.spec", **TINY)
    assert {path.name for path in before ^ {*example.rglob("*")}} == {
        "_dssstate",
        "_state_0",
        "best.l",
    }
    assert {path.read_text() for path in theirs} == {"mine"}


@pytest.mark.parametrize(
    "bindir", ["$PWD/../../bin", "../../bin", "$FINCH_HOME/../bin", "$PWD/../../../finch/bin"]
)
def test_a_set_up_like_the_manuals(bindir, proxycomp, write, monkeypatch):
    path = write(
        "finch/testdir/bench.spec",
        f"""newbench {{ setup = "cp ../*.in ."; compile = "{bindir}/$MACHTYPE/proxycomp";
                        run = "cp a.in $PWD/fitness"; clean = "rm -f $PWD/*"; }}""",
    )
    data = write("finch/testdir/a.in", "7")
    write("finch/bin/i686/proxycomp", proxycomp.read_bytes()).chmod(0o700)
    monkeypatch.chdir(path.parent)
    monkeypatch.setenv("FINCH_HOME", str(path.parent))
    monkeypatch.setenv("MACHTYPE", "i686")
    assert evolve(path, **TINY).curve == [7]
    assert data.read_text() == "7"


def test_pwd_is_the_starting_folder_if_the_compiler_is_only_there(proxycomp, write, monkeypatch):
    text = 'newbench { $bin = "$PWD"; compile = "$bin/cc"; run = "cp \\"$PWD/a.in\\" fitness"; }'
    path = write("it's/bench.spec", text)
    data = write("it's/a.in", "7")
    write("it's/cc", proxycomp.read_bytes()).chmod(0o700)
    monkeypatch.chdir(path.parent)
    assert evolve(path, **TINY).curve == [7]

    path.write_text(text.replace("}", 'clean = "rm -f $PWD/*"; }'))
    with pytest.raises(FocusError, match="PWD is"):
        evolve(path, out="again", **TINY)
    assert data.exists()


def test_equal_expressions_are_measured_once_and_a_new_run_measures_anew(example, spec):
    path = spec(rf'{PROXY} run = "cat pfun.l >> \"$LOG\"";')
    (example / "seeds").write_text(
        "// 3 : [0.741433,1]\n[ 0:1975087.856500 ]\n(tern (barg $b0) (darg $d1) (darg $d1))\n"
        "(darg $d1) (add (dconst 0) (darg $d1))"
    )
    for runs in (1, 2):
        said = []
        assert evolve(path, initial="seeds", say=said.append, **TINY).measured == 1
        assert (example / "log").read_text().count("$d1") == runs
        assert "A new run starts from 3 of the expressions" in said[0]


def test_an_edited_state_or_other_benchmarks_start_a_new_run(example, spec):
    evolve("bench.spec", gens=2, popsize=3)
    state = example / "_state_1"
    said = []
    evolve(spec(PROXY), initial=state, gens=1, out="other", say=said.append)
    assert said[0].endswith("since the benchmarks' commands have changed.")
    with pytest.raises(FocusError, match="Give -gens more than 1"):
        evolve("bench.spec", initial=state, gens=1)
    state.write_text("(dconst 5)\n" + state.read_text())
    assert read_state(state).restart is None


def test_its_rows_teach_no_model(example):
    evolved = evolve("bench.spec", gens=2, popsize=5)
    with Store() as store:
        (history,) = histories = store.histories()
        assert len(history.evaluations()) == evolved.measured
        program = Portrait("fir", "fir", "0", "au1500", "llvm", "speed", {"loops": 1})
        lesson = learn(program, histories, Objective.parse("speed"), Space(("gvn",), 1))
    assert lesson.teachers == ()


def test_a_run_that_has_ended_can_be_pruned(example):
    evolve("bench.spec", **TINY)
    (holding,) = list_store(older_than=0).holdings
    assert not holding.unfinished


def test_a_classifier_is_boolean_and_a_binary_call_needs_one(spec):
    path = spec('run = "echo 2 1 binary > ../config; wc -c < pfun.l > fitness";')
    assert evolve(path, classifier=True, **TINY).best.kind is Kind.BOOLEAN
    with pytest.raises(FocusError, match="Evolve one with -classifier"):
        evolve(path, **TINY)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            f'$bench = "aps"; {PROXY} check = "echo bad $nosuch >&2; exit 3";',
            "Benchmark 1 (aps), phase check: `echo bad $nosuch >&2; exit 3` exited with status 3.\n"
            "bad\nNeither the benchmark nor the environment sets $nosuch.\n"
            "The priority function was (",
        ),
        (f'{PROXY} clean = "false";', "Benchmark 1, phase clean: `false` exited with status 1."),
        ('run = "true";', "Benchmark 1: $FINCH_HOME/evaluate/fitness is missing or empty."),
        ('run = "echo 1,5 > fitness";', "fitness holds '1,5'. A phase must write one number"),
        ('run = "$PWD/proxycomp";', "$PWD is $FINCH_HOME/evaluate, where commands run."),
    ],
    ids=["check", "clean", "no fitness", "no number", "PWD"],
)
def test_a_failure_halts_the_run_and_names_benchmark_and_phase(spec, body, message):
    with pytest.raises(FocusError, match=re.escape(message)):
        evolve(spec(PROXY, body), **TINY)


def test_a_command_that_hangs_is_stopped(spec):
    with pytest.raises(FocusError, match=r"phase run: `sleep 60` was stopped after .*\n--timeout"):
        evolve(spec('run = "sleep 60";'), timeout=0.05, **TINY)


def test_keep_going_ranks_failures_last(example, spec):
    path = spec(f'{PROXY} check = "grep -q darg pfun.l";')
    evolved = evolve(path, gens=2, popsize=8, keep_going=True)
    assert evolved.failed
    assert "darg" in str(evolved.best)
    assert "[ 0:failed ]" in (example / "_state_0").read_text()
    assert evolve(path, initial="_state_0").curve == evolved.curve


@pytest.mark.parametrize(
    ("written", "fitness"),
    [("inf", LARGEST), ("-nan", LARGEST), ("1e999", LARGEST), (f"{1e300:f}", 1e300), ("-.5", -0.5)],
    ids=lambda value: str(value)[:8],
)
def test_fitnesses_as_c_prints_them(spec, written, fitness):
    path = spec(*[f'{PROXY} run = "echo {written} > fitness";'] * 3)
    assert evolve(path, gens=1, popsize=1).curve == [fitness]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mortality": 101}, "-mortality must be from 0 to 100, not 101"),
        ({"popsize": 0}, "-popsize must be from 1"),
        ({"names": "i,j"}, "passes 2 real and 1 Boolean"),
        ({"initial": "nowhere"}, "Can't read nowhere"),
        ({"initial": "bench.spec"}, "bench.spec:3:1: expected '('"),
        ({"initial": "wide"}, "Expression 0 of -initial doesn't suit the compiler"),
        ({"out": "bench.spec"}, "Can't write bench.spec/_state_0"),
        ({"usepbs": True, "cluster": "slurm"}, "-usepbs means --cluster pbs"),
    ],
)
def test_wrong_calls(example, options, message):
    (example / "wide").write_text("(darg $d3)")
    with pytest.raises(FocusError, match=re.escape(message)):
        evolve("bench.spec", **TINY | options)


def test_a_compiler_without_libfinch_is_explained(spec):
    with pytest.raises(FocusError, match="Link the compiler with libfinch"):
        evolve(spec('run = "echo 1 > fitness";'), **TINY)


def test_finch_home_is_optional_but_must_be_a_folder(example, monkeypatch):
    monkeypatch.setenv("FINCH_HOME", "nowhere")
    with pytest.raises(FocusError, match=r"FINCH_HOME is .*nowhere"):
        evolve("bench.spec", **TINY)
    monkeypatch.delenv("FINCH_HOME")
    assert evolve("bench.spec", **TINY).measured


def test_a_cluster_evolves_the_same_function_and_reports_failures(example, spec):
    distributed = pytest.importorskip("distributed")
    options = {"gens": 2, "popsize": 4}
    here = evolve("bench.spec", **options)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(
        n_workers=1, processes=False, scheduler_kwargs={"dashboard": False}, **loopback
    ) as cluster:
        there = evolve("bench.spec", scheduler=cluster.scheduler_address, **options)
        with pytest.raises(FocusError, match="Benchmark 0, phase link: `false`"):
            evolve(spec('link = "false";'), scheduler=cluster.scheduler_address, **options)
    assert (there.best, there.curve, there.measured) == (here.best, here.curve, here.measured)


def test_usepbs_submits_pbs_jobs(cli):
    pytest.importorskip("dask_jobqueue")
    assert "#PBS" in cli("finch", "-usepbs", "--dry-run", "bench.spec").stdout


@pytest.mark.parametrize(("name", "option"), [("out", "--out"), ("savepop", "-savepop")])
def test_a_file_that_cannot_be_written_is_blamed_on_its_own_option(example, name, option):
    below_a_file = str(example / "bench.spec" / "saved")
    with pytest.raises(FocusError, match=f"Give {option} another place"):
        evolve("bench.spec", gens=1, popsize=4, **{name: below_a_file})
