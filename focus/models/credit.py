"""Tells the steps that earned a program's gain from those that only came along.

Most of a good recipe's twenty steps do little. A model that counts them all is nearly uniform.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from focus.models.encoding import Encoding, effects
from focus.recipe import Recipe

LEAST_SHARE = 0.06
"""Of the program's best gain, for a step to be credited."""
FEWEST_EVALUATIONS = 30
"""Fewer can't tell steps apart, so all are credited."""
MOST_STEPS = 512
"""More than any toolchain has. Imported recipes may name any number."""
_WORST_GAIN = -0.1
"""How much slower than this a recipe is says little about which steps help."""


def credited(gained: Sequence[tuple[Recipe, float]]) -> set[str]:
    """By a ridge regression of each recipe's gain on the steps that it holds."""
    counts = Counter(chain.from_iterable(recipe for recipe, _ in gained))
    steps = sorted(step for step, _ in counts.most_common(MOST_STEPS))
    if len(gained) < FEWEST_EVALUATIONS:
        return {*steps}
    holds = Encoding(steps, {}).rows([recipe for recipe, _ in gained])
    gains = np.maximum([gain for _, gain in gained], _WORST_GAIN)
    earners = {*compress(steps, effects(holds, gains) > LEAST_SHARE * gains.max())}
    # A gain that no one step explains is still a gain.
    return earners or {*steps}
