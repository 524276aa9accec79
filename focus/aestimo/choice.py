"""Chooses the fewest inputs that represent a set, and finds those that are unlike the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp

from focus.aestimo.metrics import Metrics

_SHARE_OF_LARGEST = 0.2
_SHARE_OF_LOG = 0.02
"""Where all inputs are much the same, even the largest difference is no reason to keep two."""
_SOLVER_SECONDS = 2


@dataclass(frozen=True)
class Choice:
    within: float
    """Two inputs are alike if their difference is no more."""
    representatives: Mapping[int, tuple[int, ...]]
    """Each with the inputs that it stands for, which are all like it."""
    fewest: bool
    """False if there was no time to prove that fewer won't do."""
    outliers: tuple[int, ...]
    """Like no other input."""

    @cached_property
    def like(self) -> dict[int, int]:
        """Each input's representative."""
        return {each: chosen for chosen, group in self.representatives.items() for each in group}


def choose_inputs(metrics: Metrics, within: float | None = None) -> Choice:
    difference = metrics.difference
    if within is None:
        shortest = int(metrics.products.diagonal().min())
        within = int(max(_SHARE_OF_LARGEST * int(difference.max()), _SHARE_OF_LOG * shortest))
    alike = difference <= within
    chosen, fewest = _cover(alike)
    nearest = chosen[difference[chosen].argmin(axis=0)]
    groups = (np.flatnonzero(nearest == each) for each in np.unique(nearest))
    representatives = {_centre(group, difference, alike): tuple(group.tolist()) for group in groups}
    alone = np.flatnonzero(alike.sum(axis=1) == 1).tolist() if len(alike) > 1 else []
    return Choice(within, dict(sorted(representatives.items())), fewest, tuple(alone))


def _cover(alike: NDArray[np.bool_]) -> tuple[NDArray[np.intp], bool]:
    ones = np.ones(len(alike))
    solved = milp(
        ones,
        constraints=LinearConstraint(alike, lb=1),
        integrality=ones,
        bounds=Bounds(0, 1),
        options={"time_limit": _SOLVER_SECONDS},
    )
    return np.flatnonzero(ones if solved.x is None else solved.x.round()), bool(solved.success)


def _centre(
    group: NDArray[np.intp], difference: NDArray[np.int64], alike: NDArray[np.bool_]
) -> int:
    """Of the members that are like all the others, the one that differs least from them."""
    able = group[alike[np.ix_(group, group)].all(axis=1)]
    return int(able[difference[np.ix_(able, group)].sum(axis=1).argmin()])
