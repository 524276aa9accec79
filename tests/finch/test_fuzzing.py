"""Damaged text either parses and round-trips, or is refused with a place inside the text.

FUZZ_ROUNDS makes it longer.
"""

import os
import re
from random import Random

import pytest

from focus.errors import FocusError
from focus.finch.spec import digest, parse_spec, spec_text
from focus.finch.state import parse_state
from focus.priority.syntax import parse

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1500))
EXPRESSION = "(tern (or (barg $b0) (bconst true)) // c\n (dconst -1.5e3) (sqrt (darg $d12)))"
SPEC = (
    'newbench { $a = "x \\"$PWD\\""; // c\n run = "$a ${a}", "\'$PWD\' \\\\";\n'
    'age = 2; difficulty = 1.5; } # d\nnewbench { clean = "a"; }'
)


def check_expression(text):
    expression = parse(text, "text")
    assert parse(str(expression)) == expression


def check_spec(text):
    benchmarks = parse_spec(text, "text")
    written = spec_text(benchmarks, [each.standing for each in benchmarks])
    assert digest(parse_spec(written, "written")) == digest(benchmarks)


def check_state(text):
    assert parse_state(text, "text").expressions


@pytest.mark.parametrize(
    ("sample", "check"),
    [
        (EXPRESSION, check_expression),
        (SPEC, check_spec),
        (f"// 0 : [1,1]\n[ 0:1.5 1:failed ]\n{EXPRESSION}\n[ ]\n(darg $d0)", check_state),
    ],
    ids=["expression", "spec", "state"],
)
def test_damaged_text(sample, check, damaged):
    rng, refusals = Random(0), []
    for _ in range(ROUNDS):
        text = damaged(sample, rng)
        try:
            check(text)
        except FocusError as error:
            refusals.append((text, str(error)))
    assert 0 < len(refusals) < ROUNDS
    for text, message in refusals:
        line, column = map(int, re.match(r"text:(\d+):(\d+): \S", message).groups())
        assert 1 <= column <= len(text.split("\n")[line - 1]) + 1
