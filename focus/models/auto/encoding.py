"""Recipes as rows of zeros and ones."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from focus.recipe import Recipe, Step

Array = NDArray[np.float64]


class Encoding:
    """A column for each step, and one for each group, so that `unroll-4` tells of `unroll-8`."""

    def __init__(self, names: Sequence[str], steps: Mapping[str, Step]) -> None:
        groups = [steps[name].group if name in steps else "" for name in names]
        shared = [group for group, size in Counter(groups).items() if group and size > 1]
        self.width = len(names) + len(shared)
        self._columns = {
            name: [place, len(names) + shared.index(group)] if group in shared else [place]
            for place, (name, group) in enumerate(zip(names, groups, strict=True))
        }

    def rows(self, recipes: Sequence[Recipe]) -> Array:
        """Steps that have no column are ignored."""
        rows = np.zeros((len(recipes), self.width))
        for row, recipe in zip(rows, recipes, strict=True):
            row[[column for step in recipe for column in self._columns.get(step, ())]] = 1
        return rows
