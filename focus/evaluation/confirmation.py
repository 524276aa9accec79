"""Decides whether the best of a noisy search is really better than the baseline.

The lowest of many noisy timings is mostly luck. So the finalists race each other, and the one that
wins meets the baseline in new timings, whose number is fixed beforehand.
"""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from focus.evaluation.objective import Objective
from focus.evaluation.ratio import FEWEST_PAIRS, Ratio
from focus.evaluation.runner import total
from focus.evaluation.sampler import Measurements, WrongRun
from focus.evaluation.timing import PRECISION, Timer
from focus.recipe import Evaluation

FINALISTS = 4
CONFIRMING_SECONDS = 30
"""Past this, the fewest timings that give an interval have to do."""
_USUAL_PAIRS, _MOST_PAIRS = 24, 40
"""With fewer than the usual, two wild timings can hide any gain."""
_ERRORS_IN_GAIN = 8
"""A gain is measured until it is about this many standard errors."""

type _Sample = Sequence[Measurements]
"""One run on each input."""


@dataclass(frozen=True)
class Comparison:
    evaluation: Evaluation
    """With the new timings, on the scale of the baseline's evaluation."""
    speedup: Ratio
    inputs: tuple[Ratio, ...]
    """The ratio of `speed` on each."""


@dataclass(frozen=True)
class Referee:
    timer: Timer
    objective: Objective
    binary: Path
    baseline: Evaluation

    @property
    def seconds_needed(self) -> float:
        """Roughly, for the shortest confirmation."""
        return self.timer.seconds * (3 * FINALISTS + 2 * FEWEST_PAIRS)

    def confirm(self, finalists: Mapping[Path, Evaluation], seconds: float) -> Comparison | None:
        """The best finalist against the baseline. None if each has gone wrong in some run."""
        deadline, left = time.monotonic() + min(seconds, CONFIRMING_SECONDS), {**finalists}
        while left:
            try:
                leader = self._leader(left, (deadline - time.monotonic()) / 3)
                pairs = self._pairs(left[leader], deadline - time.monotonic())
                return self.compare({leader: left[leader]}, pairs)[leader]
            except WrongRun as wrong:
                if left.pop(wrong.binary, None) is None:
                    raise
        return None

    def compare(self, rivals: Mapping[Path, Evaluation], pairs: int) -> dict[Path, Comparison]:
        """Time the rivals and the baseline in turn, on all inputs."""
        sampler = self.timer.sampler
        places = sorted(sampler.places(held_back=False) + sampler.places(held_back=True))
        samples: dict[Path, list[_Sample]] = {binary: [] for binary in (self.binary, *rivals)}
        for _ in range(pairs):
            with sampler.alone():
                for binary in self.timer.shuffled([*samples]):
                    samples[binary].append(sampler.sample(binary, places, fresh=True))
        return {
            binary: self._comparison(
                rival, [*zip(samples[self.binary], samples[binary], strict=True)]
            )
            for binary, rival in rivals.items()
        }

    def _leader(self, finalists: Mapping[Path, Evaluation], seconds: float) -> Path:
        if len(finalists) == 1:
            return next(iter(finalists))
        costs = {binary: partial(self._cost, each) for binary, each in finalists.items()}
        return self.timer.race(costs, seconds)[0][0]

    def _pairs(self, leader: Evaluation, seconds: float) -> int:
        value = self.objective.value
        gain = math.log(value(self.baseline.measurements) / value(leader.measurements))
        wanted = (self.timer.noise / max(gain / _ERRORS_IN_GAIN, PRECISION / 2)) ** 2
        affordable = seconds / (2 * self.timer.seconds)
        return max(FEWEST_PAIRS, int(min(max(wanted, _USUAL_PAIRS), affordable, _MOST_PAIRS)))

    def _comparison(
        self, rival: Evaluation, pairs: Sequence[tuple[_Sample, _Sample]]
    ) -> Comparison:
        tuned_on = self.timer.sampler.places(held_back=False)
        totals = [[total(sample[place] for place in tuned_on) for sample in pair] for pair in pairs]
        scale = self.baseline.measurements
        timed = {
            name: scale[name] / Ratio.of_pairs([(a[name], b[name]) for a, b in totals]).value
            for name in self.objective.measures & totals[0][0].keys() | {"speed"}
        }
        costs = [(self._cost(self.baseline, a), self._cost(rival, b)) for a, b in totals]
        inputs = (
            Ratio.of_pairs([(a[place]["speed"], b[place]["speed"]) for a, b in pairs])
            for place in range(len(pairs[0][0]))
        )
        return Comparison(
            replace(rival, measurements={**rival.measurements, **timed}),
            Ratio.of_pairs(costs),
            tuple(inputs),
        )

    def _cost(self, evaluation: Evaluation, timed: Measurements) -> float:
        return self.objective.value({**evaluation.measurements, **timed})
