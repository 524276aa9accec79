"""Pruning against brute force, a DAG's statistics, the shipped DAGs, and `focus enumerate`."""

import json
import lzma
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from focus.enumeration.dag import SHIPPED, read_dag, shipped_dags, write_dag
from focus.enumeration.exploring import enumerate_space
from focus.enumeration.landscape import survey
from focus.enumeration.notes import Notes
from focus.enumeration.pruning import merged, states_by_length, successors
from focus.enumeration.replay import brief, replay
from focus.errors import FocusError
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.states import States, in_build_order
from focus.models import Uniform
from focus.progress import QUIET
from focus.recipe import Evaluation, Outcome, Step
from focus.search import SEARCHERS
from focus.tuner import open_program

KERNEL = """
#include <stdio.h>
int a[24][24], x[24], y[24];
int main(int count, char **words) {
    for (int i = 0; i < 576; i++) a[i / 24][i % 24] = x[i % 24] = i * count;
    for (int i = 0; i < 24; i++)
        for (int j = 0; j < 24; j++) y[i] += a[i][j] * x[j];
    printf("%d\\n", y[3] + y[20]);
    return 0;
}
"""
STEPS = {
    name: Step(name, "", (), kind, group)
    for name, kind, group in [
        ("o1", "option", "o"),
        ("o2", "option", "o"),
        ("b", "before", ""),
        ("p", "after", ""),
        ("q", "after", ""),
    ]
}
FIR = shipped_dags("au1500")["fir"]


def recipes(steps, length):
    return [each for size in range(length + 1) for each in product(steps, repeat=size)]


def made_up_compiler(seed):
    """Each step leaves the code alone or makes one of a few other forms, as the option decides."""

    def state(recipe):
        option, code = "", 0
        for step in in_build_order(recipe, STEPS):
            if STEPS[step].kind == "option":
                option = step
            else:
                code = Random(f"{seed} {option} {code} {step}").choice([code] * 4 + [0, 1, 2, 3])
        return f"{option}{code}"

    return state


def made_up_dag(seed, length):
    """With each state's number as its cost."""
    following, state = successors(STEPS, length), made_up_compiler(seed)
    states = states_by_length(following, STEPS, lambda asked: map(state, asked))
    names = [*dict.fromkeys(states.values())]
    nodes = merged(following, {recipe: names.index(s) for recipe, s in states.items()}, length)
    costs = Random(seed).choices([1, 2, 3, 4, 5, 6, None], k=len(names) - 1)
    evaluations = [
        Evaluation((), Outcome.OK if cost else Outcome.CRASHED, {"speed": cost}, name)
        for name, cost in zip(names, [4, *costs], strict=True)
    ]
    return replace(FIR, steps=STEPS, length=length, nodes=nodes, evaluations=evaluations)


@pytest.mark.parametrize("seed", range(12))
def test_pruning_keeps_every_recipes_state_though_dormant_steps_wake(seed):
    dag, state = made_up_dag(seed, 4), made_up_compiler(seed)
    assert all(dag.evaluations[dag.state(r)].binary == state(r) for r in recipes(STEPS, 4))
    assert len(dag.nodes) < 781 / 8


@pytest.mark.parametrize("seed", range(8))
def test_the_statistics_are_those_of_a_plain_count(seed):
    dag = made_up_dag(seed, 3)
    costs = {recipe: dag.cost(recipe) or float("inf") for recipe in product(STEPS, repeat=3)}

    def around(r):
        return [(*r[:i], s, *r[i + 1 :]) for i in (2, 1, 0) for s in STEPS if s != r[i]]

    def walk(recipe):
        best = min([recipe, *around(recipe)], key=costs.get)
        return [recipe] if best == recipe else [recipe, *walk(best)]

    found, walks = survey(dag), [*map(walk, costs)]
    assert found.cost == min(filter(None, map(dag.cost, recipes(STEPS, 3))))
    assert found.recipes == 156
    assert found.optimal == [*costs.values()].count(found.cost)
    assert found.local_minima == sum(len(w) == 1 and costs[w[0]] < 9 for w in walks)
    assert found.strict_minima == sum(all(costs[r] < costs[n] for n in around(r)) for r in costs)
    assert found.mean_distance == pytest.approx(sum(len(w) - 1 for w in walks) / 125)
    assert found.reach_optimum == sum(costs[w[-1]] == found.cost for w in walks)


@pytest.fixture
def kernel(write):
    return write("kernel.c", KERNEL)


def test_real_builds_cost_what_the_dag_says_and_nothing_is_done_twice(kernel):
    steps = ["unroll-4", "c-jam-2", "licm", "adce", "gvn"]
    first = enumerate_space(kernel, steps=steps, length=2)
    tuner, program = open_program(kernel, {}, QUIET)
    with tuner.bench(program) as bench:
        baseline, _ = tuner.examine(program, bench)
        evaluator, state = Evaluator(bench, baseline, tuner.objective), States(bench, baseline)
        standard = dict(bench.tally.counts)
        for recipe in recipes(steps, 2):
            assert evaluator.cost(evaluator.evaluate(recipe)) == first.dag.cost(recipe), recipe
        assert state(("licm", "adce")) == state(("licm",)) != state(("licm", "unroll-4"))
        assert state(("licm", "c-fuse")) == state(("licm",)) != state(("licm", "c-jam-2"))
        assert state(("licm", "no-divide-check")) != state(("licm",))
    assert 2 < first.landscape.binaries <= len(first.dag.nodes) < 25
    again = enumerate_space(kernel, steps=steps, length=2, jobs=1)
    assert again.dag == first.dag
    assert {"builds": again.builds, "runs": again.runs} == standard


def test_the_command_reports_and_writes_a_dag_that_replays(cli, kernel, tmp_path):
    words = ("enumerate", kernel, "--steps", "unroll-2, unroll-8,adce", "--length", 2)
    found = json.loads(cli(*words, "--json", "--out", "kernel.dag.xz").stdout)
    assert found["recipes"] == 13
    assert found["speedup"] == found["baseline"]["cost"] / found["best"]["cost"] > 1
    dag = read_dag(tmp_path / "kernel.dag.xz")
    searcher = SEARCHERS["random"](brief(dag, Uniform(dag.space), Random(0)))
    assert replay(dag, searcher, 100).best[-1] == found["best"]["cost"]
    assert f"{found['speedup']:.3f}x" in cli(*words).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": "large"}, "too many to enumerate"),
        ({"length": 6}, "Lower --length"),
        ({"steps": ["gvn", "unrol"]}, "no step called 'unrol'"),
        ({"out": "/no/such/folder/a.dag.xz"}, "Can't write"),
    ],
)
def test_what_cannot_work_is_refused_at_once(kernel, options, message):
    with pytest.raises(FocusError, match=message):
        enumerate_space(kernel, **options)


def test_a_file_that_is_no_dag_is_not_written_over(kernel):
    with pytest.raises(FocusError, match="is no DAG"):
        enumerate_space(kernel, steps=["gvn"], length=1, out=kernel)
    assert kernel.read_text() == KERNEL


def test_a_torn_note_is_dropped_and_spoils_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path))
    Notes("key").add((), "first")
    Notes("key").add(("gvn", "licm"), "second")
    (path,) = tmp_path.glob("*/key/notes")
    path.write_text(path.read_text().removesuffix(" licm ."))
    Notes("key").add(("adce",), "third")
    assert Notes("key").states == {(): "first", ("adce",): "third"}


def test_a_dag_survives_its_file_and_other_files_are_refused(tmp_path, write):
    write_dag(FIR, tmp_path / "fir")
    assert read_dag(tmp_path / "fir") == FIR
    for content in (b"", b"text", lzma.compress(b"[1]"), lzma.compress(b'{"format": 1}')):
        with pytest.raises(FocusError, match="not a DAG"):
            read_dag(write("other", content))


def test_a_replay_counts_the_builds_up_to_each_evaluation():
    class Listed:
        def __init__(self):
            self._batches = iter(
                [[("adce",), ("unroll-2",), ("unroll-2",), ("unroll-8",), ("gvn",)]]
            )

        def ask(self):
            return next(self._batches, ())

        def tell(self, recipe, cost):
            assert cost == FIR.cost(recipe)

    assert replay(FIR, Listed(), 10).builds[:2] == [2, 3]


def test_a_recipe_outside_the_space_is_refused():
    with pytest.raises(FocusError, match="no step 'Oz'"):
        FIR.cost(("Oz",))
    with pytest.raises(FocusError, match="enumerated to length"):
        FIR.cost(("gvn",) * 6)


@pytest.mark.parametrize("target", ["au1500", "c6713"])
def test_the_dsp_programs_are_shipped(target, corpus):
    dags = shipped_dags(target)
    assert {*dags} == {path.stem for path in (corpus / "dsp").glob("*.c")}
    assert all(len(dag.steps) == 14 and dag.length >= 4 for dag in dags.values())
    assert sum(dag.length == 5 for dag in dags.values()) >= 4
    for dag in dags.values():
        assert [dag.state(e.recipe) for e in dag.evaluations] == [*range(len(dag.evaluations))]
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.xz")) < 2_000_000
