"""What sets each searcher apart, on landscapes whose shape is known."""

import math
from itertools import islice, pairwise
from random import Random

import pytest

from focus.models import Uniform
from focus.recipe import Space, Step
from focus.rewrites.catalogue import Steps
from focus.search import SEARCHERS
from focus.search.base import Brief
from focus.search.leaf import Leaves
from focus.search.pattern import axes

LETTERS = Space(tuple("abcdefghij"), 6)


def start(space=LETTERS, seed=0, **more):
    return Brief(space, Uniform(space), Random(seed), **more)


def batches(name, cost, brief=None):
    searcher = SEARCHERS[name](brief or start())
    while batch := [*searcher.ask()]:
        for recipe in batch:
            searcher.tell(recipe, cost(recipe))
        yield batch


def proposals(name, cost, count, brief=None):
    return [*islice((recipe for batch in batches(name, cost, brief) for recipe in batch), count)]


def apart(one, other):
    return sum(a != b for a, b in zip(one, other, strict=True))


def bowl(recipe):
    return 100 + apart(recipe, "badcab")


def test_steepest_descent_tries_every_neighbour_and_moves_to_the_best():
    def cost(recipe):
        return 100 + sum(ord(step) for step in recipe)

    (first,), around, onward = islice(batches("hill-steepest", cost), 3)
    assert len({*around}) == 6 * 9
    assert {apart(first, each) for each in around} == {1}
    best = min(around, key=cost)
    assert {apart(best, each) for each in onward} == {1}


@pytest.mark.parametrize(("name", "tried"), [("hill", 6), ("hill-random", 54)])
def test_a_descent_starts_again_after_its_share_of_the_neighbours(name, tried):
    first, *rest = proposals(name, lambda recipe: 1, tried + 2)
    assert [apart(first, each) == 1 for each in rest] == [True] * tried + [False]


@pytest.mark.parametrize("name", ["hill-random", "hill-steepest", "anneal", "ga-50"])
def test_it_reaches_the_bottom_of_a_bowl_of_a_million_recipes(name):
    assert tuple("badcab") in proposals(name, bowl, 1500)


@pytest.mark.parametrize(("rise", "wanders"), [(1.001, True), (2, False)])
def test_annealing_goes_a_little_uphill_but_not_far(rise, wanders):
    (first,) = proposals("anneal", bowl, 1)
    tried = proposals("anneal", lambda recipe: rise ** apart(recipe, first), 25)
    assert (max(apart(first, each) for each in tried) > 1) == wanders


def test_greedy_grows_at_both_ends_at_the_cost_that_cooper_gives():
    def cost(recipe):
        word = "".join(recipe)
        return 100 - len(word) * (word in "badcjb" and "d" in word)

    rounds = [*islice(batches("greedy", cost), 7)]
    assert [len(batch) for batch in rounds] == [1, 10, 19, 20, 20, 20, 20]
    assert min(rounds[-1], key=cost) == tuple("badcjb")


@pytest.mark.parametrize("seed", range(5))
def test_wide_greedy_follows_ties_and_goes_back_on_a_step(seed):
    costs = {"a": 9, "b": 9, "c": 9, "cd": 8, "ed": 7}
    tried = batches("greedy-wide", lambda r: costs.get("".join(r), 10), start(seed=seed))
    assert tuple("ed") in [recipe for batch in islice(tried, 5) for recipe in batch]


def test_ga_50_keeps_five_and_never_repeats_a_recipe():
    generations = [*islice(batches("ga-50", bowl), 20)]
    assert [len(each) for each in generations] == [50] + [45] * 19
    assert len({recipe for each in generations for recipe in each}) == 50 + 45 * 19


def test_an_axis_has_the_numbers_between_only_if_the_toolchain_takes_them():
    names = ["c-tile-8", "c-fuse", "c-tile-16", "inline-1000", "inline-0", "c-jam-2@1", "c-jam-4@1"]
    assert [*axes(names, Steps({}))] == [
        ["c-fuse"],
        [f"c-tile-{size}" for size in (8, 10, 12, 14, 16)],
        ["inline-0", "inline-1000"],
        ["c-jam-2@1", "c-jam-3@1", "c-jam-4@1"],
    ]


@pytest.mark.parametrize("seed", range(5))
def test_pattern_search_finds_numbers_that_no_step_lists(seed):
    def cost(recipe):
        numbers = dict(step.rsplit("-", 1) for step in recipe)
        tile, unroll = (int(numbers.get(stem, 1)) for stem in ("c-tile", "c-unroll"))
        return 10 + math.log(tile / 40) ** 2 + math.log(unroll / 6) ** 2 - ("c-fuse" in recipe)

    space = Space(("c-fuse", "c-tile-4", "c-tile-256", "c-unroll-2", "c-unroll-16"), 3)
    tried = proposals("pattern", cost, 40, start(space, seed, steps=Steps({})))
    assert sorted(min(tried, key=cost)) == ["c-fuse", "c-tile-40", "c-unroll-6"]


def state(recipe):
    """`a` and `b` act once, `c` only after `a`, `d` undoes `b`, and the others do nothing."""
    done = set()
    for step in recipe:
        done |= {step} & {"a", "b", "c" * ("a" in done)}
        done -= {"b" * (step == "d")}
    return "".join(sorted(done))


def test_a_leaf_has_only_active_steps_and_leaves_none_out():
    leaves = Leaves(start(state=state))
    for recipe in (leaves.leaf() for _ in range(50)):
        passed = [state(recipe[:end]) for end in range(len(recipe) + 1)]
        assert all(one != other for one, other in pairwise(passed))
        assert all(state((*recipe, step)) in passed for step in LETTERS.steps)
    assert leaves.leaf(tuple("cjaacb"))[:3] == tuple("acb")


def test_a_leaf_keeps_to_the_cap_and_to_one_step_of_a_group():
    steps = {name: Step(name, "", (), group="vowel" * (name in "aei")) for name in LETTERS.steps}
    leaves = Leaves(start(steps=steps))
    for recipe in (leaves.leaf() for _ in range(50)):
        assert len(recipe) == LETTERS.length
        assert sum(step in "aei" for step in recipe) <= 1


def test_the_leaf_ga_proposes_only_leaves():
    brief = start(state=state)
    tried = proposals("leaf-ga", len, 50, brief)
    assert tried
    assert all(Leaves(brief).leaf(recipe) == recipe for recipe in tried)
