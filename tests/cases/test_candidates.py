"""Candidates that go wrong. The faults are injected as steps, and all else is real."""

import subprocess
from dataclasses import replace

import pytest
from rich.console import Console

import focus
from focus.learning import gains, good_recipes
from focus.options import Options
from focus.program import Settings, load
from focus.progress import QUIET
from focus.recipe import Outcome, Space, Step
from focus.report.summary import summary
from focus.store.database import Store
from focus.toolchains.llvm import Llvm
from focus.toolchains.step_table import StepTable
from focus.tuner import Tuner
from focus.tuning import tune

FAULTY = r"""
#include <stdlib.h>
#include <string.h>
#define TEN(x) x x x x x x x x x x
int main(void) {
#if defined CHEAT
    puts("0");
#elif defined SPIN
    while (size);
#elif defined CRASH
    *(volatile int *)(long)(size - 300) = 1;
#elif defined HOARD
    for (;;) *(volatile char *)malloc(1 << 24) = 1;
#elif defined BREAK
#error broken
#elif defined EXPLODE
    TEN(TEN(TEN(TEN(TEN(TEN(if (size) data[size]++;))))))
#else
    printf("%d\n", work());
#endif
    return 0;
}
"""


def search_with_faults(program, *faults):
    tuner = Tuner(Options(model="none", evals=len(faults)), QUIET)
    steps = {name: Step(name, "", (f"-D{name}",), "flag") for name in faults}
    llvm = Llvm(tuner.target.platform)
    llvm._table = StepTable(steps, ())
    tuner.toolchain, tuner.space = llvm, Space(faults, 1)
    with Store() as store:
        result = tune(tuner, load([program], Settings(), tuner.target.platform), store)
        gained = dict(pair for h in store.histories() for pair in gains(h, tuner.objective))
        return result, good_recipes(gained, tuner.space)


def test_each_fault_has_its_outcome_and_the_baseline_is_the_answer(kernel):
    expected = {
        "CHEAT": Outcome.WRONG_OUTPUT,
        "SPIN": Outcome.TIMEOUT,
        "CRASH": Outcome.CRASHED,
        "HOARD": Outcome.CRASHED,
        "BREAK": Outcome.BUILD_FAILED,
        "EXPLODE": Outcome.BUILD_FAILED,
    }
    result, good = search_with_faults(kernel(FAULTY), *expected)

    assert {s.evaluation.recipe[0]: s.evaluation.outcome for s in result.evaluations} == expected
    assert (result.speedup, result.best.steps, result.curve) == (1, (), [1] * 6)
    assert result.best.binary == result.baseline.binary
    assert good == ()
    console = Console(record=True, width=200)
    console.print(summary(result))
    assert "Every candidate failed, so the answer is the baseline" in console.export_text()


def test_a_candidate_equal_to_the_baseline_is_free_and_the_search_ends(kernel):
    result, _ = search_with_faults(kernel(FAULTY), "UNUSED")
    assert (result.evaluations, result.ending) == ((), "exhausted")


def test_the_winner_is_shrunk_and_is_rebuilt_by_its_script_and_its_recipe(kernel, tmp_path):
    program, out = kernel(), tmp_path / "out"
    result = focus.search(program, evals=6, out=out)
    assert result.speedup > 1.05
    assert (out / "baseline").read_bytes() == result.baseline.binary

    for _ in range(2):
        (out / "tuned").unlink()
        subprocess.run(["sh", out / "build.sh"], check=True, env={"PATH": "/usr/bin:/bin"})
        assert (out / "tuned").read_bytes() == result.best.binary
    assert focus.run(program, recipe=out / "recipe.json").cost == result.best.cost

    unshrunk = min((s for s in result.evaluations if s.cost), key=lambda s: s.cost)
    assert unshrunk.evaluation == replace(result.best.evaluation, recipe=unshrunk.evaluation.recipe)
    assert len(result.best.steps) < len(unshrunk.evaluation.recipe)


def test_out_overwrites_only_what_focus_wrote(kernel, write, tmp_path):
    program, out = kernel(name="project/prog.c"), tmp_path / "project" / "out"
    # --function puts an edited copy of the source into the folder, which is not another main.
    for _ in range(2):
        focus.search(program.parent, out=out, function="weigh", evals=1)
    for name in ("build.sh", "changes.diff", "generated/mine.c"):
        before = (out / name).read_bytes() if (out / name).exists() else None
        mine = write(f"project/out/{name}", "mine\n")
        with pytest.raises(focus.FocusError, match="didn't write it"):
            focus.search(program, out=out)
        assert mine.read_text() == "mine\n"
        mine.unlink() if before is None else mine.write_bytes(before)


def test_export_overwrites_only_what_focus_wrote(write):
    recipe = write("recipe.json", '{"steps": ["unroll-4"], "toolchain": "gcc", "target": "host"}')
    fragment = recipe.with_name("focus.mk")
    for _ in range(2):
        focus.export(recipe, "make", "gcc", fragment)
    assert "-funroll-loops" in fragment.read_text()
    with pytest.raises(focus.FocusError, match="didn't write it"):
        focus.export(recipe, "make", "gcc", write("Makefile", "all:\n"))


def test_a_recipe_says_when_it_was_found_for_another_build(kernel, tmp_path):
    program, out = kernel(), tmp_path / "out"
    result = focus.search(program, evals=1, cflags="-DN=2", parameters={"line_fill": 90}, out=out)
    same, other = focus.run(program, recipe=out, cflags="-DN=2"), focus.run(program, recipe=out)
    assert (same.cost, same.notes) == (result.best.cost, ())
    assert "other sources, flags" in other.notes[0]
