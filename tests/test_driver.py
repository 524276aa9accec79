"""The driver, and the suite that every searcher must pass, on a recorded space."""

import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from random import Random
from statistics import fmean

import pytest

from focus.advice import Advising
from focus.driver import Driver
from focus.enumeration.dag import shipped_dags
from focus.enumeration.landscape import optimum
from focus.enumeration.replay import Replay, brief
from focus.frontend.platform import AU1500
from focus.models import Iid, Uniform
from focus.models.base import Example
from focus.recipe import Evaluation, Outcome, Space
from focus.search import SEARCHERS, SEQUENCE_SEARCHERS
from focus.toolchains.llvm import Llvm

every_searcher = pytest.mark.parametrize("name", SEARCHERS)
of_sequences = pytest.mark.parametrize("name", SEQUENCE_SEARCHERS)

DAG = shipped_dags("c6713")["edge"]


class Recorded(Replay):
    """A replay that notes its work, and may be slow or break some binaries."""

    def __init__(self, jitter=0.0, failing=0.0):
        super().__init__(DAG)
        self.evaluated = []
        self._jitter, self._failing = jitter, failing

    def evaluate(self, recipe):
        self.evaluated.append(recipe)
        if self._jitter:
            time.sleep(self._jitter * chance(recipe))
        found = self._look_up(recipe)
        if recipe and chance(found.binary) < self._failing:
            return Evaluation(recipe, Outcome.WRONG_OUTPUT, binary=found.binary)
        return found

    def _look_up(self, recipe):
        return super().evaluate(recipe)


class Advised(Recorded):
    """No DAG can hold every priority function, so each gets the result of some recorded state."""

    def canonical(self, recipe):
        return recipe

    def _look_up(self, recipe):
        state = int(chance(recipe) * len(DAG.evaluations)) if recipe else 0
        return replace(DAG.evaluations[state], recipe=recipe)


class Memory(dict):
    recall = dict.get

    def record(self, evaluations):
        self.update({evaluation.recipe: evaluation for evaluation in evaluations})


def chance(thing):
    return zlib.crc32(repr(thing).encode()) / 2**32


@cache
def llvm_steps():
    return Advising(Llvm(AU1500)).steps


def replayer(name, **faults):
    return (Recorded if name in SEQUENCE_SEARCHERS else Advised)(**faults)


def drive(name, budget, *, space=DAG.space, model=None, seed=0, jobs=1, replay=None, memory=None):
    start = replace(brief(DAG, model or Uniform(space), Random(seed)), space=space)
    if name not in SEQUENCE_SEARCHERS:
        start = replace(start, steps=llvm_steps())
    memory = Memory() if memory is None else memory
    with ThreadPoolExecutor(jobs) as pool:
        driver = Driver(replay or replayer(name), memory, pool if jobs > 1 else None, jobs)
        driver.run(SEARCHERS[name](start), budget, lambda evaluation: None)
    return driver.evaluations


def gain(evaluations):
    """As a share of the optimum's."""
    best = min(e.measurements["speed"] for e in evaluations if e.outcome is Outcome.OK)
    return (DAG.baseline - best) / (DAG.baseline - optimum(DAG)[1])


@every_searcher
@pytest.mark.parametrize("budget", [1, 2, 13, 60])
def test_the_budget_is_exact(name, budget):
    evaluations = drive(name, budget, jobs=3)
    assert len(evaluations) == len({e.binary for e in evaluations}) == budget


@every_searcher
@pytest.mark.parametrize("failing", [0.4, 1.0])
def test_failures_use_the_budget_and_stop_no_search(name, failing):
    evaluations = drive(name, 30, replay=replayer(name, failing=failing))
    assert len(evaluations) == 30
    assert Outcome.WRONG_OUTPUT in {e.outcome for e in evaluations}


@every_searcher
def test_no_binary_is_made_past_the_budget(name):
    memory = Memory()
    evaluations = drive(name, 5, jobs=8, memory=memory)
    made = {e.binary for e in memory.values()} - replayer(name).standard_binaries
    assert made == {e.binary for e in evaluations}


@every_searcher
def test_the_seed_decides_and_the_jobs_do_not(name):
    alone = drive(name, 30)
    assert drive(name, 30, jobs=7, replay=replayer(name, jitter=0.001)) == alone
    assert drive(name, 60, seed=1) != drive(name, 60)


@every_searcher
def test_a_search_resumes_without_repeating_work(name):
    memory, replay = Memory(), replayer(name)
    drive(name, 15, memory=memory)
    done = {*memory}
    assert drive(name, 40, memory=memory, replay=replay) == drive(name, 40)
    assert replay.evaluated
    assert done.isdisjoint(replay.evaluated)


@of_sequences
@pytest.mark.parametrize("length", [1, 3])
def test_an_exhausted_space_ends_the_search(name, length):
    space = Space(("c-unroll-2", "c-unroll-3"), length)
    binaries = {DAG.evaluations[DAG.state((step,))].binary for step in space.steps}
    assert {e.binary for e in drive(name, 50, space=space)} == binaries


@of_sequences
def test_recipes_stay_within_the_length(name):
    replay = replayer(name)
    drive(name, 25, space=replace(DAG.space, length=2), replay=replay)
    assert max(map(len, replay.evaluated)) == 2


@of_sequences
def test_a_model_focuses_the_search(name):
    favoured = ("c-jam-2", "c-pointers")

    def share(model):
        found = (drive(name, 2, model=model, seed=seed) for seed in range(20))
        return fmean(step in favoured for each in found for e in each for step in e.recipe)

    assert share(Iid(DAG.space, [Example(favoured, 1)])) > 2 * share(None)


@of_sequences
def test_a_long_search_finds_most_of_the_gain(name):
    assert fmean(gain(drive(name, 150, seed=seed)) for seed in range(3)) > 0.8
