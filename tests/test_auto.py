from math import exp
from random import Random

import pytest

from focus.models.auto import Auto
from focus.models.base import Evidence, Record
from focus.recipe import Space

SPACE = Space(tuple("abcdefghijklmnopqrstuvwxyz"), 4)


def liking(wanted):
    """A program on which each wanted step gains, and all others cost a little."""
    return lambda recipe: sum(0.1 if step in wanted else -0.01 for step in {*recipe})


def record(wanted, weight=1.0):
    rng = Random(wanted)
    recipes = [tuple(rng.sample(SPACE.steps, 4)) for _ in range(200)]
    return Record({recipe: liking(wanted)(recipe) for recipe in [(), *recipes]}, weight)


def search(wanted, budget, seed=0, **evidence):
    model, rng, tried = Auto(Evidence(SPACE, **evidence)), Random(seed), []
    while len(tried) < budget:
        for recipe in model.choose(rng):
            model.hear(recipe, exp(-liking(wanted)(recipe)))
            tried.append(recipe)
    return tried[:budget]


def test_the_first_recipe_joins_steps_that_the_neighbour_never_tried_together():
    neighbour = record("abcd")
    assert not any({*recipe} == {*"abcd"} for recipe in neighbour.gains)
    assert {*search("abcd", 1, records=[neighbour])[0]} == {*"abcd"}


@pytest.mark.parametrize("wanted", ["abcd", "efgh", "ijkl"])
def test_results_show_which_neighbour_the_program_is_like(wanted):
    tried = search(wanted, 6, records=[record("abcd"), record("efgh"), record("ijkl")])
    assert {*wanted} in map(set, tried)


def test_the_nearer_neighbour_is_followed_first():
    (first,) = search("", 1, records=[record("abcd"), record("efgh", weight=5)])
    assert {*first} == {*"efgh"}


@pytest.mark.parametrize("records", [[], [record("abcd")]], ids=["blind", "misled"])
def test_a_long_search_finds_what_no_neighbour_shows(records):
    tried = search("wxyz", 60, records=records)
    assert {*"wxyz"} in map(set, tried)
    assert len({*tried}) == len(tried)
    assert max(map(len, tried)) <= SPACE.length


def test_the_programs_own_best_recipe_comes_first():
    assert search("", 1, records=[record("abcd")], known=("z", "y")) == [("z", "y")]


def test_dormant_steps_take_no_place_in_a_recipe():
    tried = search("abcd", 10, records=[record("abcd")], dormant=frozenset("ab"))
    assert {*"cd"} <= {step for recipe in tried for step in recipe} <= {*SPACE.steps} - {*"ab"}


def test_the_seed_decides():
    assert search("abc", 12) == search("abc", 12) != search("abc", 12, seed=1)


def test_a_space_with_nothing_left_gives_no_recipes():
    model = Auto(Evidence(Space(("a",), 1)))
    assert model.choose(Random(0)) == [("a",)]
    model.hear(("a",), None)
    assert model.choose(Random(0)) == []


def test_a_step_is_judged_by_the_neighbours_in_which_it_does_anything():
    def first_recipe(dormant):
        many = Record(record("abcd").gains, 9, frozenset(dormant))
        strong = {r: gain + 0.5 * ("z" in r) for r, gain in record("").gains.items()}
        return search("", 1, records=[many, Record(strong, 1)])[0]

    assert "z" in first_recipe(dormant="z")
    assert "z" not in first_recipe(dormant="")
