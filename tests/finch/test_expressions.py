import math
import pickle
import re
from random import Random

import numpy as np
import pytest

from focus.errors import FocusError
from focus.priority.arrays import evaluate_many
from focus.priority.breeding import Breeder
from focus.priority.evaluator import LARGEST, as_function, evaluate
from focus.priority.expression import NESTING_LIMIT, Kind, Signature
from focus.priority.formula import formula
from focus.priority.simplify import simplify
from focus.priority.syntax import parse

X, Y, B = "(darg $d0)", "(darg $d1)", "(barg $b0)"
AWKWARD = (0.0, -0.0, 1.0, -1.0, 2.5, 1e300, -1e300, 5e-324, math.inf, -math.inf, math.nan)


def random_expressions(count):
    rng = Random(0)
    return [Breeder(Signature(2, 1, rng.choice([*Kind])), 60, rng).founder(5) for _ in range(count)]


def nested(depth):
    return "(sqrt " * (depth - 1) + X + ")" * (depth - 1)


def test_the_manuals_expression():
    expression = parse("(cmul (barg $b0) (dconst 1.3) (darg $d1))")
    assert evaluate(expression, [7, 10], [True]) == 13
    assert evaluate(expression, [7, 10], [False]) == 10
    assert (
        formula(expression, ["num_ops", "num_branches"], ["is_predictable"])
        == "(1.3 if is_predictable else 1) * num_branches"
    )


@pytest.mark.parametrize(
    ("text", "x", "y", "value"),
    [
        (f"(add {X} {Y})", 6, 2, 8),
        (f"(sub {X} {Y})", 6, 2, 4),
        (f"(div {X} {Y})", 6, 2, 3),
        (f"(div {X} {Y})", 6, 0, 0),
        (f"(div {X} {Y})", 1, 5e-324, LARGEST),
        (f"(mul {X} {Y})", 1e300, -1e300, -LARGEST),
        (f"(sqrt {X})", -9, 0, 3),
        (f"(sub {X} {Y})", math.inf, math.inf, 0),
        (f"(add {X} {Y})", math.nan, 2, 2),
        (f"(tern (lt {X} {Y}) {X} {Y})", 6, 2, 2),
        (f"(and (gt {X} {Y}) (not (eq {X} {Y})))", 6, 2, 1),
        ("(or (bconst false) (bconst 0))", 0, 0, 0),
    ],
)
def test_values(text, x, y, value):
    assert evaluate(parse(text), [x, y]) == value


def test_arrays_scalars_and_simplified_forms_agree_and_are_finite():
    cases = [(x, y, b) for x in AWKWARD for y in AWKWARD for b in (False, True)]
    xs, ys, bs = np.array(cases).T
    for expression in random_expressions(150):
        simple = simplify(expression)
        function = as_function(expression)
        values = np.array([function([x, y], [b]) for x, y, b in cases])
        assert np.isfinite(values).all()
        for form in (expression, simple):
            assert evaluate_many(form, [xs, ys], [bs]).tobytes() == values.tobytes(), str(form)
        assert simple.size <= expression.size
        assert simplify(simple) == simple


def test_a_formula_means_what_its_expression_does():
    arguments = {"d0": 3.0, "d1": 0.7, "b0": True, "sqrt": lambda x: math.sqrt(abs(x))}
    for expression in random_expressions(150):
        if "div" not in str(expression) and "eq" not in str(expression):
            value = eval(formula(expression), arguments)
            assert value == pytest.approx(evaluate(expression, [3, 0.7], [True]), rel=1e-3)


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        (f"(add {Y} (mul (dconst 1) {X}))", "d0 + d1"),
        (f"(mul (sub {X} {X}) {Y})", "0"),
        (f"(tern (not {B}) {X} (tern {B} {Y} (dconst 9)))", "d1 if b0 else d0"),
        (f"(cmul (or {B} (not {B})) (add (dconst 1) (dconst 2)) {X})", "d0 * 3"),
        (f"(gt (dconst 2) {X})", "d0 < 2"),
        (f"(div {X} {X})", "d0 / d0"),
        (f"(sub {X} (sub {Y} (dconst 1)))", "d0 - (d1 - 1)"),
    ],
)
def test_simplification(text, simple):
    assert formula(parse(text)) == simple


def test_text_and_pickles_round_trip():
    for expression in [*random_expressions(50), parse(nested(NESTING_LIMIT))]:
        assert parse(str(expression)) == expression == pickle.loads(pickle.dumps(expression))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: expected '(' to start an expression, but found the end"),
        ("(pow 1 2)", "1:2: expected an opcode"),
        (f"// why\n(add {X}\n     {B})", "3:6: operand 2 of add must be real, not Boolean"),
        (f"(add {X})", "1:16: operand 2 of add is missing"),
        (f"(sqrt {X} {X})", "1:18: expected ')' to end sqrt, but found '('"),
        ("(darg $b0)", "1:7: expected an argument such as $d0, but found '$b0'"),
        ("(darg $d10000)", "1:7: there may be only 10000 arguments"),
        ("(dconst nan)", "1:9: expected a number"),
        ("(dconst 1e999)", "1:9: this number is too large"),
        (f"{X} {X}", "1:12: expected nothing after the expression"),
        (nested(100_000), "1:601: expressions may be nested only 100 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_malformed_text_gets_line_column_and_cause(text, message):
    with pytest.raises(FocusError, match=re.escape(f"best.l:{message}")):
        parse(text, "best.l")


def test_an_expression_must_fit_its_signature():
    with pytest.raises(FocusError, match=r"uses \(darg \$d1\), but the number of real .* is 1"):
        parse(Y, signature=Signature(1, 0))
    with pytest.raises(FocusError, match="it is real, and a Boolean one is needed"):
        parse(X, signature=Signature(1, 0, Kind.BOOLEAN))


def test_the_deepest_expression_can_be_used():
    expression = parse(nested(NESTING_LIMIT))
    assert evaluate(simplify(expression), [1]) == evaluate_many(expression, [1]) == 1
    assert formula(expression).count("sqrt") == NESTING_LIMIT - 1
