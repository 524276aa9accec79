"""A described target, with shell scripts for binaries and for the board."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from focus.errors import FocusError
from focus.recipe import Outcome
from focus.targets.base import RUN_LIMITS, Launch, Noise

COST = r"cost = '^cycles: (\S+)$'"
GOOD = "cat data; rm data; echo cycles: 7"
BOARD = """
here=$(dirname "$0")
if [ -e "$here/glitch" ]; then rm "$here/glitch"; echo lost > junk; exit 255; fi
if [ -e "$here/down" ]; then echo "no route to host" >&2; exit 255; fi
if [ -e "$here/hung" ]; then sleep 60; fi
exec "$@"
"""


@pytest.fixture
def board(machine, script, home):
    script(home / "board", BOARD)

    def open_board(keys=COST, run="./board {binary} {args}"):
        return machine(f'[target]\nname = "b"\nplatform = "au1500"\nrun = "{run}"\n{keys}')[0]

    return open_board


@pytest.fixture
def run(script, tmp_path):
    def run_script(target, text, seconds=30, **launch):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        (folder / "data").write_text("input\n")
        script(binary := folder.with_suffix(".sh"), text)
        limits = replace(RUN_LIMITS, seconds=seconds)
        done = target.run(Launch(binary, folder, limits=limits, **launch))
        assert {file.name for file in folder.iterdir()} <= {"data"}
        return done

    return run_script


@pytest.mark.parametrize(
    ("place", "redirection"), [("stdout", ""), ("stderr", ">&2"), ("sim.log", "> sim.log")]
)
def test_the_cost_is_found_and_left_out(board, run, place, redirection):
    text = rf"echo a; printf 'cycles: 1\ncycles: 2.5e3\r\n' {redirection}; echo b; exit 3"
    done = run(board(f'{COST}\ncost_in = "{place}"'), text)
    assert (done.outcome, done.status, done.measurements) == (Outcome.OK, 3, {"speed": 2500})
    assert (done.stdout, done.stderr) == (b"a\nb\n", b"")


def test_a_cost_with_separators_is_not_guessed_at(board, run):
    with pytest.raises(FocusError, match=r"target\.cost found '1,234'"):
        run(board(), "echo cycles: 1,234")


@pytest.mark.parametrize(
    ("keys", "noise"),
    [("", Noise(local=True)), ("remote = true", Noise(local=False)), ("exact = true", None)],
)
def test_a_cost_is_noisy_unless_it_is_said_to_be_exact(board, run, keys, noise):
    assert run(board(f"{COST}\n{keys}"), GOOD).noise == noise


def test_arguments_and_input_arrive_as_they_are(board, run, tmp_path):
    (stdin := tmp_path / "stdin").write_text("typed\n")
    args, text = ("a b", "$HOME", "{binary}", ""), r'cat; printf "[%s]" "$@"'
    assert run(board(""), text, args=args, stdin=stdin).stdout == b"typed\n[a b][$HOME][{binary}][]"
    quoted = board("", "{binary} {{x}}={args_line}")
    assert run(quoted, text, args=args[:2]).stdout == b"[{x}='a b' '$HOME']"
    with pytest.raises(FocusError, match=r"target\.run needs \{args\}"):
        run(board("", "{binary}"), text, args=args)


@pytest.mark.parametrize(
    ("text", "outcome", "cause"),
    [
        ("kill -SEGV $$", Outcome.CRASHED, "signal 11"),
        ("echo cycles: 7; exit 139", Outcome.CRASHED, "Segmentation fault"),
        ("exit 255", Outcome.CRASHED, "gave no cost"),
        ("echo cycles: 0", Outcome.CRASHED, "no number above 0"),
        ("echo cycles: nan", Outcome.CRASHED, "no number above 0"),
        ("sleep 60", Outcome.TIMEOUT, "was stopped"),
    ],
)
def test_a_binarys_own_failure_is_an_outcome(board, run, text, outcome, cause):
    target = board()
    run(target, GOOD)
    done = run(target, text, seconds=0.5 if outcome is Outcome.TIMEOUT else 30)
    assert done.outcome is outcome
    assert cause in done.cause


@pytest.mark.parametrize("keys", [COST, ""])
@pytest.mark.parametrize(("state", "said"), [("down", "no route to host"), ("hung", "was stopped")])
def test_a_board_that_fails_is_no_outcome(board, run, home, keys, state, said):
    target = board(keys)
    run(target, GOOD)
    (home / state).touch()
    with pytest.raises(FocusError, match=f"(?s)b has stopped working.*{said}"):
        run(target, GOOD, seconds=0.2 if state == "hung" else 30)


def test_a_passing_glitch_is_not_held_against_the_binary(board, run, home):
    target = board()
    run(target, GOOD)
    (home / "glitch").touch()
    done = run(target, GOOD.replace("7", "5"))
    assert (done.outcome, done.stdout, done.measurements) == (Outcome.OK, b"input\n", {"speed": 5})


def test_with_no_cost_a_tools_complaint_is_not_taken_for_output(board, run, home):
    (home / "down").touch()
    assert run(board(""), GOOD).cause == "failed: target.run exited with status 255"


def test_one_run_at_a_time_by_default(board, run, tmp_path):
    target = board()
    text = f"mkdir {tmp_path}/busy || touch {tmp_path}/clash; sleep 0.05; rmdir {tmp_path}/busy"
    with ThreadPoolExecutor(4) as pool:
        runs = [*pool.map(lambda _: run(target, f"{text}; echo cycles: 1"), range(4))]
    assert {done.outcome for done in runs} == {Outcome.OK}
    assert not (tmp_path / "clash").exists()


def test_jobs_lets_runs_overlap(board, run, tmp_path):
    target = board("jobs = 2")
    meet = "touch {0}/{1}; until [ -e {0}/{2} ]; do sleep 0.01; done"
    texts = [meet.format(tmp_path, *names) for names in ("ab", "ba")]
    with ThreadPoolExecutor(2) as pool:
        runs = [*pool.map(lambda text: run(target, text), texts)]
    assert {done.outcome for done in runs} == {Outcome.OK}


def test_identity_covers_the_table_and_the_script(board, script, home):
    first = board().identity
    assert board(f"{COST}\njobs = 2").identity == first
    assert board(f"{COST}\nexact = true").identity != first
    script(home / "board", "true")
    assert board().identity != first
