"""Recipes as rows of zeros and ones, to regress their gains on."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from focus.recipe import Recipe, Step

type Array = NDArray[np.float64]

_RIDGE = 3.0


class Encoding:
    """A column for each step, and one for each group, so that `unroll-4` tells of `unroll-8`."""

    def __init__(self, names: Sequence[str], steps: Mapping[str, Step]) -> None:
        groups = [steps[name].group if name in steps else "" for name in names]
        shared = [group for group, size in Counter(groups).items() if group and size > 1]
        self.width = len(names) + len(shared)
        self._places = {name: place for place, name in enumerate(names)}
        pairs = [
            (place, len(names) + shared.index(group) if group in shared else place)
            for place, group in enumerate(groups)
        ]
        self._columns = np.array(pairs, np.intp).reshape(len(names), 2)
        """Each step's own, and its group's or its own again."""

    def rows(self, recipes: Sequence[Recipe]) -> Array:
        """Steps that have no column are ignored."""
        steps = chain.from_iterable(recipes)
        places = np.fromiter(map(self._places.get, steps, repeat(-1)), np.intp)
        owners = np.repeat(np.arange(len(recipes)), np.fromiter(map(len, recipes), np.intp))
        rows, known = np.zeros((len(recipes), self.width)), places >= 0
        rows[owners[known], self._columns[places[known]].T] = 1
        return rows

    def all_but(self, left_out: Sequence[Container[str]]) -> Array:
        """For each set of steps, the row that holds every other step."""
        return self.rows([tuple(n for n in self._places if n not in each) for each in left_out])


def effects(rows: Array, wanted: Array) -> Array:
    """Of each column on `wanted`, by a ridge regression."""
    centred = rows - rows.mean(axis=0)
    normal = centred.T @ centred + _RIDGE * np.eye(rows.shape[1])
    return np.linalg.solve(normal, centred.T @ wanted).astype(np.float64)
