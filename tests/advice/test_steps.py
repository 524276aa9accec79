import json
import math
import struct
from random import Random

import pytest

from focus.advice import Advising
from focus.advice.decisions import ASKER, DECISIONS, EVICT, INLINE
from focus.advice.steps import Advice, parse, read
from focus.errors import FocusError
from focus.priority.breeding import Breeder
from focus.priority.simplify import simplify
from focus.report.recipe_file import read_recipe
from focus.toolchains.base import effective


def header(features):
    rows = [{"name": name, "type": kind, "shape": [1, n]} for name, kind, n in features]
    return json.dumps({"features": rows}).encode()


@pytest.mark.parametrize("decision", DECISIONS.values(), ids=DECISIONS)
def test_a_name_holds_the_whole_function_and_no_white_space(decision):
    breeder = Breeder(decision.signature, 40, Random(0))
    for _ in range(200):
        advice = Advice(decision, breeder.founder(5))
        assert advice.name.split() == [advice.name]
        assert parse(advice.name) == Advice(decision, simplify(advice.expression))


@pytest.mark.parametrize(
    "name",
    [
        "inline-if:",
        "inline-if:cost_estimate",
        "inline-if:lt(cost,1)",
        "inline-if:lt(li_size,1)",
        "inline-if:lt(1, 2)",
        "inline-if:lt(1,2))",
        "inline-if:lt(1,1e999)",
        "inline-if:true//",
        "inline-if:" + "not(" * 2000 + "true" + ")" * 2000,
        "evict-by:is_free",
        "allocate-by:darg($d0)",
    ],
    ids=lambda name: name[:30],
)
def test_a_malformed_name_is_no_step(advising, name):
    assert name not in advising.steps


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("inline-if:lt(cost,1)", "character 14: 'cost' is not .* cost_estimate"),
        ("inline-if:lt(1, 2)", "character 16: ' ' is not"),
        ("inline-if:and(true,edge_count)", "character 20: operand 2 of and must be Boolean"),
        ("evict-by:sqrt(progress", "character 23: expected '\\)'"),
        ("evict-by:is_free", "character 10: .* a real one is needed"),
    ],
)
def test_a_slip_in_a_recipe_gets_its_place_and_cause(write, step, said):
    with pytest.raises(FocusError, match=said):
        read_recipe(write("recipe.json", json.dumps({"steps": [step]})))


def test_a_step_shows_its_simplified_formula(advising):
    step = advising.steps["inline-if:and(true,lt(add(0,cost_estimate),500))"]
    assert step.summary == "Inline a call if cost_estimate < 500"


def test_the_last_function_for_a_decision_counts(advising):
    recipe = ("inline-if:true", "gvn", "evict-by:progress", "inline-if:false")
    assert effective(recipe, advising.steps) == recipe[1:]


def test_an_older_llvm_lacks_these_steps(llvm, monkeypatch):
    monkeypatch.setitem(vars(llvm), "compiler", "clang 19.1.7")
    assert "inline-if:true" not in Advising(llvm).steps


def test_priorities_keep_their_order_and_fit_an_unsigned():
    features = [("li_size", "int64_t", 1), ("stage", "int64_t", 1), ("weight", "float", 1)]
    answer = parse("allocate-by:weight").answerer(header(features))
    weights = [-math.inf, -1e20, -3, -0.001, math.nan, 0.001, 0.002, 1e9, 1.001e9, math.inf]
    ranks = [struct.unpack("f", answer(struct.pack("=qqf", 0, 0, w)))[0] for w in weights]
    assert ranks == sorted({*ranks})
    assert all(0 <= rank < 2**32 and rank.is_integer() for rank in ranks)


def test_eviction_takes_the_cheapest_that_the_mask_allows():
    names = [name for name in (*EVICT.reals, *EVICT.booleans) if name not in (ASKER, "progress")]
    features = [("mask", "int64_t", 4), *((n, "float", 4) for n in names), ("progress", "float", 1)]

    def evicted(function, mask, values):
        question = struct.pack(f"=4q{4 * len(names) + 1}f", *mask, *values * len(names), 0.5)
        answer = parse(f"evict-by:{function}").answerer(header(features))
        return struct.unpack("q", answer(question))[0]

    assert evicted("liverange_size", [1, 1, 1, 1], [3, 1, 2, 4]) == 1
    assert evicted("liverange_size", [1, 0, 1, 1], [3, 1, 2, 4]) == 2
    assert evicted("liverange_size", [0, 0, 0, 1], [0, 0, 0, math.inf]) == 3
    assert evicted("mul(progress,nr_urgent)", [0, 1, 1, 0], [0, 1, math.nan, 0]) == 2
    assert evicted("tern(is_asker,0,1)", [1, 1, 1, 1], [0] * 4) == 3
    assert evicted("tern(is_asker,0,1)", [0, 1, 1, 0], [0] * 4) == 1


def test_a_feature_that_llvm_does_not_send_is_named():
    features = [(name, "int64_t", 1) for name in INLINE.reals]
    with pytest.raises(FocusError, match="inlining_default"):
        parse("inline-if:inlining_default").answerer(header(features))


def test_a_damaged_name_is_read_or_refused_with_its_place():
    rng, outcomes = Random(0), set()
    for _ in range(500):
        name = Advice(INLINE, Breeder(INLINE.signature, 20, rng).founder(4)).name
        place = rng.randint(len("inline-if:"), len(name))
        damage = rng.choice(["", *"(),.-e9 \n$/é\u0663", "darg(", "1e999"])
        try:
            outcomes.add(type(read(name[:place] + damage + name[place + rng.randint(0, 3) :])))
        except FocusError as error:
            outcomes.add(str(error).partition(" at character ")[0])
    assert outcomes == {Advice, "The inline-if step is malformed"}
