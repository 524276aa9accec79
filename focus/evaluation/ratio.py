"""A speed-up and its confidence interval, from timings taken in pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations_with_replacement
from statistics import median

CONFIDENCE = 0.99
FEWEST_PAIRS = 10
"""With fewer than eight, no interval reaches the confidence."""


@dataclass(frozen=True)
class Ratio:
    value: float
    interval: tuple[float, float] | None = None
    """None where the value is exact."""

    @classmethod
    def of_pairs(cls, pairs: Sequence[tuple[float, float]]) -> Ratio:
        """First over second: Hodges and Lehmann's estimate, with Wilcoxon's signed-rank interval.

        It assumes nothing of the noise but that the order within each pair was drawn by lot.
        """
        logs = [math.log(first / second) for first, second in pairs]
        means = sorted((a + b) / 2 for a, b in combinations_with_replacement(logs, 2))
        outside = _critical_rank_sum(len(logs))
        interval = (math.exp(means[outside]), math.exp(means[-1 - outside]))
        return cls(math.exp(median(means)), interval)

    @property
    def is_gain(self) -> bool:
        return (self.interval[0] if self.interval else self.value) > 1


def _critical_rank_sum(pairs: int) -> int:
    """The largest sum of ranks that chance stays at or below no more often than one tail allows."""
    ways = [1]
    for rank in range(1, pairs + 1):
        ways = [a + b for a, b in zip(ways + [0] * rank, [0] * rank + ways, strict=True)]
    tail = (1 - CONFIDENCE) / 2 * 2**pairs
    return sum(so_far <= tail for so_far in accumulate(ways)) - 1
