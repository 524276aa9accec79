from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focus.models import MODELS, Iid, Markov, iid
from focus.models.base import Evidence, Example, sample
from focus.recipe import Space

SPACE = Space(("a", "b", "c", "d"), 6)


@pytest.mark.parametrize("name", MODELS)
@settings(derandomize=True, max_examples=30, database=None)
@given(recipes=st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6), max_size=5))
def test_every_step_stays_possible_and_the_odds_add_up(name, recipes):
    model = MODELS[name](Evidence(SPACE, [Example(tuple(r), 1 / len(recipes)) for r in recipes]))
    for previous in (None, *SPACE.steps):
        probabilities = model.odds(previous).probabilities
        assert probabilities.keys() == {*SPACE.steps}
        assert min(probabilities.values()) > 0
        assert sum(probabilities.values()) == pytest.approx(1)


def test_iid_is_the_smoothed_frequency_of_each_step():
    model = Iid(SPACE, [Example(("a", "a"), 0.5), Example(("a", "b"), 0.5)])
    floor, total = iid.SMOOTHING / 4, 1 + iid.SMOOTHING
    expected = {"a": 0.75 + floor, "b": 0.25 + floor, "c": floor, "d": floor}
    assert model.odds("b").probabilities == pytest.approx(
        {s: p / total for s, p in expected.items()}
    )
    drawn = Counter(sample(model, 20_000, Random(0)))
    assert drawn["a"] / 20_000 == pytest.approx(expected["a"] / total, abs=0.01)


def test_markov_learns_order_and_iid_does_not():
    examples = [Example(("a", "b", "a", "b"), 1)]
    markov, independent = Markov(SPACE, examples), Iid(SPACE, examples)
    for previous, step in [(None, "a"), ("a", "b"), ("b", "a")]:
        assert markov.odds(previous).probabilities[step] > 0.7
        assert independent.odds(previous).probabilities[step] < 0.5
    assert markov.odds("d").probabilities == independent.odds("d").probabilities
