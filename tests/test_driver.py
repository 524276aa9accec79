"""The driver, and the suite that every searcher must pass, on a space that needs no compiler."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from focus.driver import Driver
from focus.models import Iid, Uniform
from focus.models.base import Example
from focus.recipe import Evaluation, Outcome, Space
from focus.search import SEARCHERS
from focus.search.base import Brief

LETTERS = Space(tuple("abcdefghijklmnopqrstuvwxyz"), 8)
HELPFUL = set("aeiou")

pytestmark = pytest.mark.parametrize("name", SEARCHERS)


class Landscape:
    """Each vowel saves 10, order doesn't matter, and `z` breaks the build."""

    standard_binaries = frozenset({"standard"})

    def __init__(self, jitter=0.0):
        self.evaluated = []
        self._jitter = jitter

    def canonical(self, recipe):
        return recipe

    def evaluate(self, recipe):
        self.evaluated.append(recipe)
        time.sleep(self._jitter * Random(str(recipe)).random())
        if "z" in recipe:
            return Evaluation(recipe, Outcome.BUILD_FAILED)
        speed = 100 - 10 * len(HELPFUL & {*recipe}) + sum(map(ord, {*recipe})) / 1e4
        return Evaluation(recipe, Outcome.OK, {"speed": speed}, "".join(sorted({*recipe})))

    def cost(self, evaluation):
        return evaluation.measurements.get("speed")


class Memory(dict):
    recall = dict.get

    def record(self, evaluations):
        self.update({evaluation.recipe: evaluation for evaluation in evaluations})


def drive(name, budget, *, space=LETTERS, model=None, seed=0, jobs=1, landscape=None, memory=None):
    searcher = SEARCHERS[name](Brief(space, model or Uniform(space), Random(seed)))
    with ThreadPoolExecutor(jobs) as pool:
        driver = Driver(
            landscape or Landscape(), Memory() if memory is None else memory, pool, jobs
        )
        driver.run(searcher, budget, lambda evaluation: None)
    return driver.evaluations


def best(evaluations):
    return min(e.measurements["speed"] for e in evaluations if e.outcome is Outcome.OK)


@pytest.mark.parametrize("budget", [1, 2, 13, 100])
def test_the_budget_is_exact_and_failures_use_it(name, budget):
    evaluations = drive(name, budget, jobs=3)
    assert len(evaluations) == budget
    assert budget < 100 or Outcome.BUILD_FAILED in {e.outcome for e in evaluations}


def test_no_work_is_done_past_the_budget(name):
    landscape = Landscape()
    evaluations = drive(name, 5, jobs=8, landscape=landscape)
    assert sorted(landscape.evaluated) == sorted(e.recipe for e in evaluations)


def test_equal_binaries_are_free_and_an_exhausted_space_ends_the_search(name):
    evaluations = drive(name, 50, space=Space(("a", "b"), 3))
    assert sorted(e.binary for e in evaluations) == ["a", "ab", "b"]


def test_the_seed_decides_and_the_jobs_do_not(name):
    alone = drive(name, 60)
    assert drive(name, 60, jobs=7, landscape=Landscape(jitter=0.003)) == alone
    assert drive(name, 60, seed=1) != alone


def test_a_search_resumes_without_repeating_work(name):
    memory, landscape = Memory(), Landscape()
    drive(name, 25, memory=memory)
    done = {*memory}
    assert drive(name, 60, memory=memory, landscape=landscape) == drive(name, 60)
    assert done.isdisjoint(landscape.evaluated)


def test_a_model_focuses_the_search(name):
    model = Iid(LETTERS, [Example(tuple("aeiou"), 1)])
    for seed in range(5):
        assert best(drive(name, 5, model=model, seed=seed)) < best(drive(name, 5, seed=seed))


def test_a_long_search_finds_most_of_the_gain(name):
    assert best(drive(name, 300)) < (51 if name == "ga" else 71)
