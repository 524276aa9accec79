"""Tells the steps that earned a program's gain from those that only came along.

Most of a good recipe's twenty steps do little. A model that counts them all is nearly uniform.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from focus.recipe import Recipe

LEAST_SHARE = 0.06
"""Of the program's best gain, for a step to be credited."""
FEWEST_EVALUATIONS = 30
"""Fewer can't tell steps apart, so all are credited."""
MOST_STEPS = 512
"""More than any toolchain has. Imported recipes may name any number."""
_RIDGE = 3.0
_WORST_GAIN = -0.1
"""How much slower than this a recipe is says little about which steps help."""


def credited(gained: Sequence[tuple[Recipe, float]]) -> set[str]:
    """By a ridge regression of each recipe's gain on the steps that it holds."""
    counts = Counter(chain.from_iterable(recipe for recipe, _ in gained))
    steps = sorted(step for step, _ in counts.most_common(MOST_STEPS))
    if len(gained) < FEWEST_EVALUATIONS:
        return {*steps}
    column = {step: place for place, step in enumerate(steps)}
    holds = np.zeros((len(gained), len(steps)))
    for row, (recipe, _) in enumerate(gained):
        holds[row, [column[step] for step in recipe if step in column]] = 1
    holds -= holds.mean(axis=0)
    gains = np.maximum([gain for _, gain in gained], _WORST_GAIN)
    effects = np.linalg.solve(holds.T @ holds + _RIDGE * np.eye(len(steps)), holds.T @ gains)
    earners = {step for step in steps if effects[column[step]] > LEAST_SHARE * gains.max()}
    # A gain that no one step explains is still a gain.
    return earners or {*steps}
