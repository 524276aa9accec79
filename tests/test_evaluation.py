from concurrent.futures import ThreadPoolExecutor

import pytest

import focus
from focus.errors import FocusError
from focus.evaluation.check import Result, first_difference
from focus.evaluation.objective import Objective
from focus.evaluation.shrink import shrink
from focus.program import Check
from focus.recipe import Evaluation, Outcome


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
        assert shrink(tuple("abcade"), holds, pool) == tuple(left)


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
