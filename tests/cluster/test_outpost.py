"""A worker's side, in this process. The program's folder is gone by the time that it starts."""

import contextlib
import pickle
import shutil
from dataclasses import replace

import pytest

from focus import process
from focus.cluster import ClusterError, parcel
from focus.cluster.outpost import Orders
from focus.errors import FocusError
from focus.evaluation.evaluator import Evaluator
from focus.progress import QUIET
from focus.recipe import Outcome
from focus.tuner import open_program

MAIN = """\
#include <stdio.h>
unsigned hot(unsigned);
int main(int argc, char **argv) { printf("%u\\n", hot(ROUNDS + argc)); }
"""
HOT = """\
unsigned hot(unsigned n) {
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) sum = sum * 3 + (i ^ sum);
    return sum;
}
"""
BOARD = """\
[target]
name = "board"
run = "./run.sh {binary}"
cost = 'cycles: (\\d+)'
exact = true
[toolchain]
compiler = "gcc"
"""
RECIPE = ("unroll-8",)


@pytest.fixture
def sent(write):
    """Gives the orders as a worker gets them, and the evaluation that the driver makes."""
    folder = write("program/main.c", MAIN).parent
    write("program/hot.c", HOT)

    @contextlib.contextmanager
    def send(rounds=500, **options):
        tuner, program = open_program(folder, {"cflags": f"-DROUNDS={rounds}", **options}, QUIET)
        with tuner.bench(program) as bench:
            baseline, _ = tuner.examine(program, bench)
            orders = pickle.loads(pickle.dumps(Orders.of(tuner, bench, baseline)))
            evaluator = Evaluator(bench, baseline, tuner.objective)
            expected = evaluator.evaluate(RECIPE)
            shutil.rmtree(folder)
            yield orders, expected

    return send


def test_a_counted_function_in_one_tuned_file_measures_the_same(sent):
    with sent(function="hot", granularity="file") as (orders, expected):
        with orders.carry_out() as outpost:
            assert outpost.evaluate(RECIPE).answer == expected
        older = replace(orders, tools=("focus 0.0 and clang 3", *orders.tools[1:]))
        with pytest.raises(ClusterError, match=r"the driver has focus 0\.0"), older.carry_out():
            pass


def test_shrinking_compiles_once_and_then_only_links(sent, monkeypatch):
    with sent() as (orders, expected), orders.carry_out() as outpost:
        outpost.binary(("no-builtin", *RECIPE))
        assert outpost.binary(RECIPE).answer == expected.binary
        ran, run = [], process.run
        monkeypatch.setattr(process, "run", lambda c, **how: ran.append(c) or run(c, **how))
        outpost.binary(("no-builtin", *RECIPE, "indvars"))
        assert outpost.evaluate(RECIPE).answer == expected
    assert ["ld.lld" in command for command in ran] == [True]


def test_a_like_machine_times_against_its_own_run_of_the_baseline(sent, any_run_can_be_timed):
    with sent(4_000_000, target="host") as (orders, expected), orders.carry_out() as outpost:
        outpost.bench.tally.take()
        report = outpost.evaluate(RECIPE)
    assert (report.answer.outcome, report.answer.binary) == (Outcome.OK, expected.binary)
    assert report.work["runs"][0] >= 2


def test_a_board_is_left_to_the_driver(sent, write, tmp_path):
    write("program/focus.toml", BOARD)
    write("program/run.sh", f'#!/bin/sh\n"$1"; echo cycles: 9; echo >> {tmp_path}/runs').chmod(
        0o700
    )
    with sent() as (orders, _):
        (tmp_path / "runs").unlink()
        with orders.carry_out() as outpost:
            assert outpost.evaluate(RECIPE).answer.startswith(b"\x7fELF")
    assert not (tmp_path / "runs").exists()


def test_too_much_to_send_is_refused_unread(write):
    with (large := write("large", "")).open("wb") as file:
        file.truncate(parcel.LARGEST + 1)
    with pytest.raises(FocusError, match=r"limit is 1,024 MB\. The largest file is .*large"):
        parcel.Parcel.of([large, write("small", "x")])
