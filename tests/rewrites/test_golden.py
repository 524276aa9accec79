"""Each rewrite's output and each refusal. `UPDATE_GOLDEN=1 pytest` rewrites the expected files."""

import os
from pathlib import Path

import pytest

from focus import process
from focus.frontend.platform import C6713, HOST
from focus.program.records import Program, Source
from focus.rewrites import explain, rewrite
from focus.rewrites.catalogue import REWRITES, parse

HERE = Path(__file__).parent
CASES = sorted((HERE / "golden").glob("*.c"))


def first_line(case):
    """A case opens with a comment that holds its flags and its steps."""
    words = case.read_text().partition("*/")[0].split()[1:]
    return tuple(w for w in words if w.startswith("-")), tuple(w for w in words if parse(w))


def compare(found, path):
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(found)
    assert found == path.read_text()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_output(case):
    flags, recipe = first_line(case)
    program = Program("case", "case", (Source(case, flags),), case.read_text())
    expected = case.with_suffix(".expected")
    platform = HOST if case.stem.startswith("host_") else C6713
    compare(rewrite(program, recipe, platform).sources[0].text.decode(), expected)
    strict = ("-pedantic-errors", "-fsyntax-only", "-xc")
    process.run(["gcc", "-std=c99", *flags, *strict, str(expected)]).check()


def test_every_rewrite_has_a_case():
    shown = {parse(step).rewrite.apply or step for case in CASES for step in first_line(case)[1]}
    assert shown >= {each.apply or f"c-{name}" for name, each in REWRITES.items() if name != "swap"}


def test_refusals():
    path = HERE / "refused.c"
    program = Program("refused", "refused", (Source(path),), path.read_text())
    lines = []
    for loop in explain(program, C6713):
        function, _, number = loop.name.partition(".")
        if number == "1":
            (verdict,) = (each for each in loop.verdicts if function.endswith(f"_{each.rewrite}"))
            assert not verdict.applies, function
            assert rewrite(program, (verdict.step,), C6713) == program
            lines.append(f"{function}: {verdict.reason}\n")
    compare("".join(lines), path.with_suffix(".expected"))
