import math
import os
import subprocess
from pathlib import Path
from random import Random

import pytest

from focus.errors import FocusError
from focus.priority.breeding import Breeder
from focus.priority.evaluator import LARGEST, as_function
from focus.priority.expression import OPCODES, Kind, Signature
from focus.priority.syntax import parse

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1500)) // 10
AWKWARD = (0.0, -0.0, 1.0, -1.0, 0.1, 1e200, -LARGEST, 5e-324, math.inf, -math.inf, math.nan)


@pytest.fixture(scope="module")
def oracle(link):
    return link(Path(__file__).with_name("oracle.cc"), "c++")


@pytest.fixture
def ask(oracle, write, tmp_path):
    def answers(text, lines=""):
        write("evaluate/pfun.l", os.fsencode(text))
        how = {"env": {"FINCH_HOME": tmp_path}, "capture_output": True, "errors": "replace"}
        return subprocess.run([oracle], input=lines, **how)

    return answers


def test_it_agrees_with_python_to_the_bit(ask):
    rng, opcodes = Random(0), set()
    for _ in range(ROUNDS):
        expression = Breeder(Signature(3, 2, rng.choice([*Kind])), 80, rng).founder(6)
        opcodes |= {node.opcode for _, node in expression.nodes()}
        values = [*AWKWARD, *(rng.uniform(-9, 9) for _ in AWKWARD)]
        cases = [(rng.choices(values, k=3), rng.choices((0, 1), k=2)) for _ in range(30)]
        lines = "".join(f"{' '.join(map(float.hex, r))} {b[0]} {b[1]}\n" for r, b in cases)
        function, answers = as_function(expression), ask(str(expression), lines).stdout.splitlines()
        for case, answer in zip(cases, answers, strict=True):
            wanted, (listed, array, *truths) = function(*case), answer.split()
            assert {float.fromhex(listed).hex(), float.fromhex(array).hex()} == {wanted.hex()}
            assert truths == [str(int(wanted != 0))] * 2
    assert opcodes == {*OPCODES}


def test_it_accepts_just_the_texts_that_python_does(ask, damaged):
    sample = "(tern (or (barg $b0) (bconst true)) // c\n (dconst -1.5e3) (sqrt (darg $d2)))"
    rng, statuses = Random(0), set()
    deep = ["(not " * depth + "(bconst 1)" + ")" * depth for depth in (99, 100, 100_000)]
    for text in [*deep, *(damaged(sample, rng).replace("\0", "") for _ in range(ROUNDS))]:
        try:
            status = 0 if parse(text) else None
        except FocusError:
            status = 2
        assert ask(text).returncode == status, text
        statuses.add(status)
    assert statuses == {0, 2}


def test_a_function_saved_on_windows_reads_alike(ask):
    answer = ask("\ufeff// mine\r\n(darg $d1)\r\n", "1 2 3 0 1").stdout
    assert float.fromhex(answer.split()[0]) == 2


def test_the_first_evaluation_writes_the_config(ask, tmp_path):
    ask("(dconst 1)", "1 2 3 0 1")
    assert (tmp_path / "config").read_text() == "3 2 real\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(add (darg $d0)\n  (barg $b0))", "pfun.l:2:3: this operand must be real."),
        ("(darg $d3)", "needs 4 real and 0 Boolean arguments, but a call gives 3 and 2."),
    ],
)
def test_a_wrong_function_ends_the_compiler_with_the_cause(ask, text, message):
    ended = ask(text, "1 2 3 0 1")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert message in ended.stderr


def test_a_missing_function_is_explained(oracle, tmp_path):
    for environment, message in [
        ({}, "set FINCH_HOME"),
        ({"FINCH_HOME": tmp_path}, "Copy a best.l"),
    ]:
        assert (
            message
            in subprocess.run([oracle], env=environment, capture_output=True, text=True).stderr
        )
