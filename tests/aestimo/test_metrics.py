from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from focus.aestimo.choice import choose_inputs
from focus.aestimo.decisions import LARGEST
from focus.aestimo.metrics import Metrics
from focus.aestimo.study import aestimo
from focus.aestimo.vectors import Vectors

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def matrices(largest):
    shapes = st.tuples(st.integers(1, 7), st.integers(0, 9))
    return arrays(np.uint16, shapes, elements=st.integers(0, largest), fill=st.nothing())


def test_the_papers_four_logs(example):
    # v1 = 1000, v2 = 0011, v3 = 1011 and v4 = 0111, so T = (2, 1, 3, 3) and |T| = 9.
    found = aestimo(logs=example / "four-logs.csv").as_json()
    assert found["difference"] == [[0, 3, 2, 4], [3, 0, 1, 1], [2, 1, 0, 2], [4, 1, 2, 0]]
    assert found["alignment"] == pytest.approx([2 / 9, 6 / 9, 8 / 9, 7 / 9])
    # Without the first, T = (1, 1, 3, 3).
    high, low = found["cuts"][0]["high"], found["cuts"][0]["low"]
    assert (high["inputs"], low["inputs"]) == ([2, 3, 4], [1])
    assert high["alignment"] == pytest.approx([6 / 8, 7 / 8, 7 / 8])
    assert high["mean_difference"] == pytest.approx(4 / 3)


def test_the_papers_second_log_stands_for_all_but_the_first(example):
    found = aestimo(logs=example / "four-logs.csv", within=1).as_json()
    assert (found["representatives"], found["outliers"]) == ([1, 2], [1])
    assert (found["represented"], found["held_back"]) == ([[1], [2, 3, 4]], [3, 4])


@quick
@given(matrices(LARGEST))
def test_the_metrics_are_their_definitions(values):
    metrics, rows = Metrics.of(values), values.astype(object)
    total = rows.sum(axis=0)
    assert metrics.difference.tolist() == [[((a - b) ** 2).sum() for b in rows] for a in rows]
    expected = [(total * row).sum() / (total.sum() or 1) for row in rows]
    assert metrics.whole.alignment == pytest.approx(expected)


@quick
@given(matrices(1))
def test_the_laws_for_bits(values):
    metrics = Metrics.of(values)
    d, alignment = metrics.difference, np.array(metrics.whole.alignment)
    assert (d == (values[:, None] != values).sum(axis=2)).all()
    assert (d[:, None, :] <= d[:, :, None] + d[None, :, :]).all()
    assert ((alignment >= 0) & (alignment <= 1)).all()
    takes_every_decision = (values == values.max(axis=0)).all(axis=1) & values.any()
    assert ((alignment == 1) == takes_every_decision).all()


@quick
@given(matrices(9), st.randoms(use_true_random=False))
def test_order_and_absent_decisions_change_nothing(values, rng):
    logs = [
        Vectors.of(
            "", {str(at): row[at] for at in rng.sample(range(len(row)), len(row)) if row[at]}
        )
        for row in values
    ]
    order = rng.sample(range(len(logs)), len(logs))
    before, after = Metrics.of(values), Metrics.of(Vectors.joined(logs[at] for at in order).values)
    assert (after.difference == before.difference[np.ix_(order, order)]).all()
    assert after.whole.alignment == tuple(before.whole.alignment[at] for at in order)


@quick
@given(matrices(4), st.integers(0, 30))
def test_cuts_follow_alignment_and_end_in_groups_that_are_alike(values, within):
    metrics = Metrics.of(values)
    cuts, groups = metrics.cuts(within)
    assert sorted(at for group in groups for at in group.members) == [*range(len(values))]
    assert all(group.largest_difference <= within for group in groups)
    for cut in cuts:
        whole = metrics.group(cut.high.members + cut.low.members).alignment
        assert min(whole[: len(cut.high.members)]) >= max(whole[len(cut.high.members) :])
        assert cut.low.alignment == Metrics.of(values[[*cut.low.members]]).whole.alignment


@quick
@given(matrices(3), st.integers(0, 15))
def test_no_fewer_inputs_represent_the_set(values, within):
    metrics = Metrics.of(values)
    choice, alike = choose_inputs(metrics, within), metrics.difference <= within
    assert sorted(choice.like) == [*range(len(values))]
    assert all(alike[pair] for pair in choice.like.items())
    fewer = combinations(range(len(values)), len(choice.representatives) - 1)
    assert not any(alike[[*some]].any(axis=0).all() for some in fewer)
    assert {*choice.outliers} <= {*choice.representatives}


def test_two_kinds_that_are_equally_aligned_are_told_apart():
    metrics = Metrics.of(np.array([[1, 0], [0, 1]] * 3, np.uint16))
    (cut,), _ = metrics.cuts(0)
    assert {cut.high.members, cut.low.members} == {(0, 2, 4), (1, 3, 5)}


def test_the_largest_quantities_stay_exact_over_many_decisions():
    values = np.full((2, 3_000_000), LARGEST, np.uint16)
    values[1, -1] -= 1
    assert Metrics.of(values).difference.tolist() == [[0, 1], [1, 0]]


def test_one_decision_in_a_thousand_makes_no_outlier():
    values = np.ones((3, 1000), np.uint16)
    values[2, 0] = 0
    choice = choose_inputs(Metrics.of(values))
    assert (choice.representatives, choice.outliers) == ({0: (0, 1, 2)}, ())
