"""Dynamic subset selection: a generation meets a few benchmarks, the hard and the neglected."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

_AGE_EXPONENT = 3.5
"""Age outweighs any difficulty after four generations, so no benchmark is left out for long."""


@dataclass(frozen=True)
class Standing:
    """What decides whether a benchmark is chosen."""

    difficulty: float = 100
    """The percentage of expressions that did worse than the reference, when it was last chosen."""
    age: int = 1
    """Generations since then."""

    @property
    def weight(self) -> float:
        return float(self.difficulty + self.age**_AGE_EXPONENT)


def choose_subset(standings: Sequence[Standing], size: int, rng: Random) -> tuple[int, ...]:
    """The numbers of `size` benchmarks, give or take one; or of all, if there are no more."""
    if size >= len(standings):
        return tuple(range(len(standings)))
    # The first to finish a race of exponential times are a weighted sample without replacement.
    times = [rng.expovariate(each.weight) for each in standings]
    order = sorted(range(len(standings)), key=times.__getitem__)
    return tuple(sorted(order[: max(1, size + rng.randint(-1, 1))]))
