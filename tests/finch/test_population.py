import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from focus.priority.breeding import Breeder
from focus.priority.evaluator import as_function
from focus.priority.expression import NESTING_LIMIT, Kind, Signature
from focus.priority.population import Population, Settings
from focus.priority.subsets import Standing, choose_subset
from focus.priority.syntax import parse

SIGNATURE = Signature(2, 1)
SMALL = Settings(size=40, size_cap=25)


def error(trial):
    function = as_function(trial.expression)
    points = [(x, y) for x in (1, 2, 5) for y in (-1, 3)]
    return sum(abs(function((x, y), (True,)) - x * y - x - trial.benchmark) for x, y in points)


def measure(population, cost=error):
    for trial in population.ask():
        population.tell(trial, cost(trial))
    return [member for _, member in population.ranked()]


def generations(population, count, cost=error):
    for _ in range(count):
        yield measure(population, cost)
        population.advance()


def test_it_finds_a_function_and_the_best_never_rises():
    population = Population.founded(SIGNATURE, replace(SMALL, size=100, mortality=99), Random(0))
    curve = [ranked[0].costs[0] for ranked in generations(population, 8)]
    assert all(later <= earlier for earlier, later in pairwise(curve))
    assert curve[0] > curve[-1] == 0


@pytest.mark.parametrize("cap", [1, 2, 7, 60])
@pytest.mark.parametrize("signature", [SIGNATURE, Signature(0, 0), Signature(3, 0, Kind.BOOLEAN)])
def test_all_that_is_bred_fits_the_signature_and_the_cap(signature, cap):
    breeder = Breeder(signature, cap, Random(cap))
    bred = [breeder.founder(NESTING_LIMIT) for _ in range(10)]
    for _ in range(30):
        bred += [breeder.crossover(*breeder.rng.sample(bred, 2)), breeder.mutant(bred[-1])]
    assert all(each.size <= cap and not signature.misfit(each) for each in bred)


def test_breeding_keeps_within_the_nesting_limit():
    deep = parse("(sqrt " * 99 + "(darg $d0)" + ")" * 99)
    breeder = Breeder(SIGNATURE, 1000, Random(0))
    assert max(breeder.crossover(deep, deep).height for _ in range(20)) <= NESTING_LIMIT


def test_the_first_generation_is_the_seeds_and_then_ramped():
    seed = parse("(add (darg $d0) (dconst 123.25))")
    population = Population.founded(SIGNATURE, Settings(height=4), Random(0), seeds=[seed, seed])
    expressions = [trial.expression for trial in population.ask()]
    assert expressions[0] == seed
    assert {each.height for each in expressions} == {1, 2, 3, 4}
    assert len(population.generation.members) == 400


@pytest.mark.parametrize(
    ("mortality", "mutation", "elite", "survivors"),
    [(0, 0, 1, 40), (25, 0, 1, 30), (100, 0, 1, 1), (100, 100, 5, 5), (0, 10, 1, 36)],
)
def test_mortality_mutation_and_elitism(mortality, mutation, elite, survivors):
    settings = replace(SMALL, mortality=mortality, mutation=mutation, elite=elite)
    population = Population.founded(SIGNATURE, settings, Random(0))
    ranked = measure(population)
    population.advance()
    kept = [member.expression for member in population.generation.members if member.age == 1]
    assert len(kept) == survivors
    assert kept[:elite] == [member.expression for member in ranked[:elite]]
    assert not {trial.expression for trial in population.ask()} & {*kept}


@pytest.mark.parametrize("sunset", [0, 1, 3])
def test_a_former_best_lasts_until_its_sunset(sunset):
    settings = replace(SMALL, mortality=100, elite=0, sunset=sunset)
    population = Population.founded(SIGNATURE, settings, Random(0))

    def newer_is_better(trial):
        return -population.generation.number

    ages = [max(m.age for m in ranked) for ranked in generations(population, 5, newer_is_better)]
    assert max(ages) == sunset


def test_a_failure_ranks_last_and_the_smaller_wins_a_tie():
    population = Population.founded(SIGNATURE, SMALL, Random(0))
    measure(population, lambda trial: None if trial.expression.size == 1 else 0)
    scores, members = zip(*population.ranked(), strict=True)
    sizes = [member.expression.size for member in members if member.costs[0] == 0]
    assert sizes == sorted(sizes)
    assert scores == (1,) * len(sizes) + (math.inf,) * (SMALL.size - len(sizes))


def test_scores_weigh_benchmarks_alike_whatever_their_scale():
    one, other = parse("(darg $d0)"), parse("(darg $d1)")
    costs = {(one, 0): 1100, (one, 1): 0.5, (other, 0): 900, (other, 1): 1}
    population = Population.founded(
        SIGNATURE,
        Settings(size=2),
        Random(0),
        seeds=[other, one],
        benchmarks=2,
        baselines=[1000, 1],
    )
    measure(population, costs.get)
    assert [(score, m.expression) for score, m in population.ranked()] == [
        (0.8, one),
        (0.95, other),
    ]


def test_a_population_made_from_a_generation_carries_on_alike():
    settings = replace(SMALL, size=15, subset=2, sunset=2)
    population = Population.founded(SIGNATURE, settings, Random(1), benchmarks=5)
    list(generations(population, 2))
    for trial in population.ask()[::2]:
        population.tell(trial, error(trial))
    copy = Population(population.generation, settings)
    assert list(generations(copy, 3)) == list(generations(population, 3))


def test_subsets_favour_the_hard_and_the_neglected():
    standings = [Standing(100), Standing(0, age=5), *[Standing(10)] * 10]
    rng = Random(0)
    subsets = [choose_subset(standings, 3, rng) for _ in range(500)]
    counts = Counter(number for subset in subsets for number in subset)
    assert {len({*subset}) for subset in subsets} == {2, 3, 4}
    assert counts[1] > counts[0] > 3 * max(counts[number] for number in range(2, 12))
    assert choose_subset(standings, 12, rng) == tuple(range(12))


def test_a_benchmark_ages_until_it_is_chosen_and_then_gets_its_difficulty():
    population = Population.founded(
        SIGNATURE, replace(SMALL, subset=2), Random(0), benchmarks=6, baselines=[1] * 6
    )
    chosen = population.generation.subset
    members = measure(population, lambda trial: trial.expression.size)
    population.advance()
    worse = 100 * sum(member.expression.size > 1 for member in members) / len(members)
    assert population.generation.standings == tuple(
        Standing(worse, age=1) if number in chosen else Standing(age=2) for number in range(6)
    )
