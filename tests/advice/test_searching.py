"""From a search to what it leaves: the store, build.sh, and a recipe for `focus cc`."""

import json
import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest
from rich.console import Console

import focus
from focus import evolving
from focus.advice.decisions import INLINE
from focus.advice.steps import advice_in, is_advice
from focus.errors import FocusError
from focus.models import Uniform
from focus.process import DEFAULT_LIMITS
from focus.recipe import Space
from focus.report.applying import apply
from focus.report.replay import Replay
from focus.report.script import build_script
from focus.report.summary import summary
from focus.report.tables import training_table
from focus.search import SEARCHERS
from focus.search.base import Brief
from focus.search.gp import SETTINGS, found, next_generation
from focus.toolchains.workshop import Workshop
from focus.tuning import Deadline

SPACE = Space(("gvn",), 5)
BLIND = {"target": "au1500", "model": "none"}


def shown(renderable):
    console = Console(width=500)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def searcher(name, steps, winners=()):
    return SEARCHERS[name](Brief(SPACE, Uniform(SPACE), Random(0), steps, winners))


def test_a_winner_is_shown_replayed_and_drawn_by_other_searches(project, tmp_path):
    out = tmp_path / "my out"
    result = focus.search(project, searcher="gp", evals=5, out=out, **BLIND)
    assert result.speedup > 1.1
    assert all(each.summary in shown(summary(result)) for each in advice_in(result.best.steps))
    assert focus.run(project, recipe=out).cost == result.best.cost

    (out / "tuned").unlink()
    subprocess.run([out / "build.sh"], check=True, capture_output=True)
    assert (out / "tuned").read_bytes() == result.best.binary
    with pytest.raises(FocusError, match="focus cc"):
        focus.export(out)

    (project / "mix.h").write_text("#define ROUNDS 400\nunsigned mix(unsigned x, int how);\n")
    stale = subprocess.run([out / "build.sh"], capture_output=True, text=True)
    assert stale.returncode == 1
    assert "mix.h is not as it was" in stale.stderr

    later = focus.search(project, target="au1500", model="iid", evals=3, shrink=False)
    drawn = {step for each in later.evaluations for step in each.evaluation.recipe}
    assert {*filter(is_advice, drawn)} == {*result.best.steps}


def test_a_script_replays_every_channel_and_a_second_inlining_pass(advising, program, tmp_path):
    recipe = ("inline-if:lt(edge_count,3)", "allocate-by:weight", "evict-by:nr_urgent", "again-O3")
    plan = advising.plan(program, "-O3", recipe)
    built = Workshop(tmp_path).keep(plan, DEFAULT_LIMITS)
    assert any(not each.question for each in built.exchanges)
    script, generated = build_script(plan, Replay.record(plan, program, built.path.read_bytes(), 1))
    (tmp_path / "generated").mkdir()
    for name, content in {"../build.sh": script.encode(), **generated}.items():
        (tmp_path / "generated" / name).write_bytes(content)
    subprocess.run(["sh", tmp_path / "build.sh"], check=True, capture_output=True)
    assert (tmp_path / "tuned").read_bytes() == built.path.read_bytes()


@pytest.mark.skipif(
    not all(map(shutil.which, ("clang-22", "ld.lld-22"))), reason="needs clang-22 and lld-22"
)
@pytest.mark.parametrize(("function", "kept"), [("true", False), ("false", True)])
def test_focus_cc_answers_in_the_user_s_own_build(project, write, monkeypatch, function, kept):
    steps = [f"inline-if:{function}", "evict-by:liverange_size"]
    recipe = write("recipe.json", json.dumps({"steps": steps}))
    monkeypatch.chdir(project)
    assert apply(recipe, ["clang-22", "-c", "mix.c"], project) == 0
    assert apply(recipe, ["clang-22", "main.c", "mix.o", "-o", "app"], project) == 0
    assert (b"\0mix\0" in (project / "app").read_bytes()) == kept
    assert subprocess.run(["./app"], capture_output=True, check=True).stdout.strip().isdigit()


def test_training_evolves_one_function_and_resumes(project, write):
    write("tiny.c", 'int printf(); volatile int n = 9; int main() { printf("%d", n * n); }')
    write("broken.c", "int main() { return nothing; }")
    evolved = focus.train(project.parent, searcher="gp", evals=51, **BLIND)
    (step,) = evolved.steps
    assert step.startswith("inline-if:")
    assert evolved.speedups["project"] > 1.1
    assert evolved.speedups["tiny"] == 1
    assert [*evolved.refused] == ["broken"]
    assert len(evolved.curve) == 2
    assert evolved.as_json()["formula"] in shown(training_table(evolved))
    assert focus.train(project.parent, searcher="gp", evals=51, **BLIND) == evolved


@pytest.mark.parametrize("finished", [0, 1])
def test_time_ends_training_within_a_generation(project, monkeypatch, finished):
    deadline, champion, begun = Deadline(None), evolving._champion, []

    def running_out(*given):
        if len(begun) == finished:
            deadline.stop.set()
        begun.append(given)
        return champion(*given)

    monkeypatch.setattr(evolving, "Deadline", lambda seconds: deadline)
    monkeypatch.setattr(evolving, "_champion", running_out)
    monkeypatch.setattr(evolving, "SETTINGS", replace(SETTINGS, size=4))
    options = {"searcher": "gp", "time": 600, **BLIND}
    if finished:
        evolved = focus.train(project.parent, **options)
        assert evolved.curve == (evolved.speedup,)
        assert evolved.speedup > 1.1
    else:
        with pytest.raises(FocusError, match="--time 600 ran out before the first generation"):
            focus.train(project.parent, **options)


def test_the_neighbours_winners_come_first(advising):
    won = ("gvn", "evict-by:nr_urgent", "inline-if:lt(edge_count,3)")
    first = searcher("gp", advising.steps, [won]).ask()[:4]
    assert {won[1:2], won[2:]} <= {*first}


def test_the_best_functions_for_different_decisions_are_combined(advising):
    evolution, tried = searcher("gp", advising.steps), {}
    for _ in range(3):
        for recipe in evolution.ask():
            gains = ("inline-if:true", "allocate-by:weight", "evict-by:use_def_density")
            tried[recipe] = 10 - len({*gains} & {*recipe})
            evolution.tell(recipe, tried[recipe])
    assert min(tried.values()) == 7


def test_of_those_that_tie_only_the_smallest_survives():
    population = found(INLINE, SETTINGS, rng := Random(0))
    for trial in population.ask():
        population.tell(trial, 1)
    members = next_generation(population, SETTINGS, rng).members
    assert [each.expression.size for each in members if each.age] == [1]
    assert len(members) == SETTINGS.size
    assert max(each.expression.size for each in members) <= SETTINGS.size_cap


def test_the_adaptive_inliner_finds_the_call_that_llvm_leaves(project):
    result = focus.search(project, searcher="inliner", evals=1, **BLIND)
    assert result.speedup > 1.1


@pytest.mark.parametrize("name", ["gp", "inliner"])
def test_a_toolchain_that_asks_nothing_is_refused(llvm, name):
    with pytest.raises(FocusError, match="LLVM 22"):
        searcher(name, llvm.steps)
