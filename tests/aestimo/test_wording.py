import io
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

from focus.aestimo import wording
from focus.aestimo.page import page
from focus.aestimo.result import Comparison, Experiment, Study
from focus.aestimo.terminal import tables
from focus.aestimo.vectors import Vectors
from focus.evaluation.ratio import Ratio

FASTER, UNSURE, SLOWER = Ratio(2, (1.9, 2.1)), Ratio(0.5, (0.2, 1.1)), Ratio(0.8, (0.7, 0.9))


@pytest.fixture
def study():
    """The first input has failed, so that rows and inputs differ."""
    vectors = Vectors([*"bcd"], ["inline f", "unroll g"], np.array([[1, 0], [1, 0], [0, 8]], "u2"))
    speedups = [[FASTER, FASTER, UNSURE], [FASTER, "crashed: it died", FASTER], [SLOWER] * 3]
    made = Experiment("p", "gcc", "-O3", [*"xyz"], speedups, [FASTER, SLOWER, UNSURE], "", 0, 0)
    return Study([*"abcd"], Comparison.of(vectors), failures={0: "it crashed"}, experiment=made)


def shown(study, width):
    Console(file=(text := io.StringIO()), width=width).print(tables(study))
    return [line.split() for line in text.getvalue().splitlines()]


def test_advice_counts_only_what_an_interval_shows_and_passes_over_wrong_builds(study):
    train, unlike, together, slowed, single, losses = wording.advice(study)
    assert (train[:21], unlike) == ("Train on inputs 2, 4.", "Unlike any other: input 4.")
    assert f"{0.8 ** (1 / 3):.3f}x, and the worst 0.500x" in together
    assert "slower on input 3." in slowed
    assert f"input, 2, gives {2 ** (1 / 3):.3f}x" in single
    assert "in 3 of 8 pairings. At worst, training on input 4 gives 0.800x on input 2" in losses


def test_the_terminal_marks_each_pairing_and_folds_what_is_too_wide(study):
    assert ["3", "2.00+", "!", "2.00+"] in shown(study, 100)
    assert ["R", "2.00+", "0.80-", "0.50"] in shown(study, 100)
    assert ["R", "2.00+", "0.80-"] in shown(study, 14)


def test_the_page_has_a_tile_for_each_pair(study):
    assert page(study).count('style="background:') == 3 * 3 + 4 * 3
    many = Vectors([*map(str, range(50))], ["f"], np.arange(50, dtype="u2")[:, None])
    large = replace(study, labels=many.labels, comparison=Comparison.of(many), failures={})
    assert page(replace(large, experiment=None)).count('style="background:') == 50 * 50
