import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import focus
from focus.driver import Driver
from focus.errors import FocusError
from focus.evaluation.check import Result, first_difference
from focus.evaluation.objective import Objective
from focus.evaluation.shrink import shrink
from focus.evaluation.stamps import Stamps
from focus.program import Check
from focus.program.records import Program, Source
from focus.progress import Progress
from focus.recipe import Evaluation, Outcome
from focus.store.database import Store


@pytest.mark.parametrize(
    ("expected", "actual", "check", "same"),
    [
        (b"1.5\n", b"1.50\n", Check(), False),
        (b"done\n", b"done", Check(), False),
        (b"\xff", b"\xfe", Check(), False),
        (b"x = 1.0001\n", b"x = 1.0002\n", Check(tolerance=1e-3), True),
        (b"x =  9.9999\n", b"x = 10\n", Check(tolerance=1e-3), True),
        (b"1e-9 -0.0", b"2e-9 0.0", Check(tolerance=1e-6), True),
        (b"x = 1.0\n", b"x = 1.1\n", Check(tolerance=1e-3), False),
        (b"x = 1.0\n", b"y = 1.0\n", Check(tolerance=1e-3), False),
        (b"1.0", b"nan", Check(tolerance=1e-3), False),
        (b"sum 1000000", b"sum 1000001", Check(tolerance=1e-3), False),
        (b"a\ntime 1\nb", b"a\ntime 2\nb", Check(ignore=("^time",)), True),
        (b"a\ntime 1\nb", b"a\ntime 2\nc", Check(ignore=("^time",)), False),
    ],
)
def test_outputs_are_compared_by_the_rules(expected, actual, check, same):
    results = [Result(0, output, b"", {}) for output in (expected, actual)]
    assert (first_difference(*results, check) is None) == same


def test_a_difference_late_in_a_long_line_is_shown():
    results = [Result(0, b"." * 5000 + end, b"", {}) for end in (b"left", b"right")]
    difference = first_difference(*results, Check())
    assert "left" in difference
    assert "right" in difference
    assert len(difference) < 300


BASELINE = {"speed": 400, "size": 100}


@pytest.mark.parametrize(
    ("text", "goal", "cost"),
    [
        ("speed", "speed", 100),
        ("size", "size", 104),
        ("speed + size", "speed", (100 * 104) ** 0.5),
        ("0.25*speed+0.75*size", "size", 100**0.25 * 104**0.75),
        ("speed,size<=+5%", "speed", 100),
        ("speed,size<=+3%", "speed", None),
    ],
)
def test_objectives(text, goal, cost):
    objective = Objective.parse(text)
    candidate = Evaluation(("step",), Outcome.OK, {"speed": 100, "size": 104})
    assert (objective.goal, objective.cost(candidate, BASELINE)) == (goal, pytest.approx(cost))
    assert objective.cost(Evaluation(("step",), Outcome.CRASHED), BASELINE) is None


@pytest.mark.parametrize(
    "text", ["", "fast", "0*speed", "speed+", "speed,size<5", "speed,ram<=+1%"]
)
def test_a_wrong_objective_shows_the_forms(text):
    with pytest.raises(FocusError, match="a mix such as"):
        Objective.parse(text)


@pytest.mark.parametrize(
    ("holds", "left"),
    [
        (lambda steps: {"b", "d"} <= {*steps}, "bd"),
        (lambda steps: "a" in steps, "a"),
        (lambda steps: "e" in steps and bool({"b", "c"} & {*steps}), "ce"),
        (lambda steps: True, ""),
    ],
)
def test_shrinking_keeps_just_what_is_needed(holds, left):
    with ThreadPoolExecutor(2) as pool:
        shrunk = shrink(tuple("abcade"), holds, pool)
    assert shrunk.recipe == tuple(left)
    for step, lesser in zip(left, shrunk.lesser, strict=True):
        assert {*left} - {*lesser} == {step}
        assert not holds(lesser)


def test_what_finishes_after_a_search_is_cut_short_is_stored():
    started, released, stored = threading.Event(), threading.Event(), []

    def evaluate(recipe):
        if recipe == ("slow",):
            started.set()
        assert (released if recipe == ("slow",) else started).wait(60)
        return Evaluation(recipe, Outcome.BUILD_FAILED)

    evaluator = SimpleNamespace(
        standard_binaries=(), canonical=tuple, evaluate=evaluate, cost=lambda evaluation: None
    )
    journal = SimpleNamespace(recall=lambda recipe: None, record=stored.extend)
    searcher = SimpleNamespace(ask=lambda: [("quick",), ("slow",)], tell=lambda recipe, cost: None)
    with ThreadPoolExecutor(2) as pool:
        driver = Driver(evaluator, journal, pool, 2)
        driver.run(searcher, 2, lambda evaluation: True)
        released.set()
    driver.store_stragglers()
    assert [each.recipe for each in stored] == [("quick",), ("slow",)]


def test_a_run_that_writes_too_much_in_all_is_not_read(write):
    source = write(
        "sparse.c",
        """#include <stdio.h>
        int main(void) {
            for (char name[] = "a"; *name < 'g'; ++*name) {
                FILE *file = fopen(name, "w");
                fseek(file, 200 << 20, SEEK_SET), fputc(1, file), fclose(file);
            }
        }""",
    )
    once = focus.run(source, target="host", toolchain="gcc")
    assert (once.outcome, once.files) == (Outcome.CRASHED, {})
    assert "1,024 MB in all" in once.cause


@pytest.mark.parametrize("edited", ["p.c", "n.h", "given.txt"])
def test_nothing_is_stored_once_a_file_has_changed(edited, write, tmp_path):
    write("n.h", "#define N 9\n")
    text = '#include <stdio.h>\n#include "n.h"\nint main(void) { printf("%d", N + getchar()); }'
    source, given = write("p.c", text), write("given.txt", "a")

    class Editor(Progress):
        def stage(self, title, total=None):
            if title.startswith("Searching"):
                write(edited, "no longer the same")
            return super().stage(title, total)

    options = {"model": "none", "space": "small", "evals": 1, "store": tmp_path / "store"}
    with pytest.raises(FocusError, match=f"{edited} changed during the search"):
        focus.search(source, stdin=given, progress=Editor(), **options)
    with Store(options["store"]) as store:
        assert not [each for history in store.histories() for each in history.evaluations()]


def test_only_a_change_of_content_counts(write):
    source = write("p.c", "int a;")
    stamps = Stamps(Program("p", "p", (Source(source),), ""))
    os.utime(source, (1, 1))
    stamps.require_unchanged()
    write("saved", "int a;").replace(source)
    os.utime(source, (1, 1))
    stamps.require_unchanged()

    os.utime(backup := write("backup", "int b;"), (1, 1))
    for change in (lambda: backup.replace(source), source.unlink):
        change()
        with pytest.raises(FocusError, match="changed during the search"):
            stamps.require_unchanged()


def test_a_source_s_flags_may_rename_its_main(write, tmp_path):
    write("a.c", "int main(void) { return 42; }")
    write("b.c", '#include <stdio.h>\nint old(void);\nint main(void) { printf("%d", old()); }')
    lines = ("cc -Dmain=old -c a.c", "cc -c b.c")
    commands = [{"directory": str(tmp_path), "command": c, "file": c[-3:]} for c in lines]
    write("compile_commands.json", json.dumps(commands))
    setup = write("focus.toml", '[build]\nlink = "cc a.o b.o -o app"')
    result = focus.search(setup, objective="size", model="none", space="small", evals=1)
    assert 0 < result.baseline.cost < 1000
