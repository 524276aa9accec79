"""Times binaries on a noisy target, always as ratios to one that ran moments before or after."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import median

from focus.evaluation.runner import total
from focus.evaluation.sampler import Measurements, Sampler

PRECISION = 0.005
"""No more runs are spent on a ratio whose standard error is this small."""
_CLEARLY = 2.5
"""Standard errors behind the leader, at which a binary drops out of a race."""
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 15
_MOST_PAIRS = 4
_REFERENCE_SECONDS, _REFERENCE_USES = 0.5, 3
"""For how long, and how many candidates, one timing of the baseline stands."""
_JITTERS_KEPT = 100
_MEDIAN_TO_DEVIATION = 1.4826

type Rounds = Sequence[Measurements]
"""One binary's measurements in each round."""


class Timer:
    """Safe across threads, since all that it keeps changes only while it has the target alone."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self.seconds = 0.0
        """How long the last timing of one binary took."""
        self._tuned_on = sampler.places(held_back=False)
        self._rng = Random(0)
        self._jitters: deque[float] = deque(maxlen=_JITTERS_KEPT)
        self._latest: dict[Path, Measurements] = {}
        self._reference_ends, self._reference_uses = 0.0, 0

    @property
    def noise(self) -> float:
        """Of late, the standard deviation of the logarithm of the ratio of two timings."""
        return _MEDIAN_TO_DEVIATION * median(self._jitters.copy() or [0.0])

    def race(
        self, costs: Mapping[Path, Callable[[Measurements], float]], seconds: float
    ) -> tuple[list[Path], dict[Path, Rounds]]:
        """Time binaries in turn until one is clearly best, or the leaders are clearly alike.

        Returns those still in the race, best first, and every timing.
        """
        rounds: dict[Path, list[Measurements]] = {binary: [] for binary in costs}

        def behind(binary: Path, other: Path) -> float:
            pairs = zip(rounds[binary], rounds[other], strict=True)
            return median(math.log(costs[binary](a) / costs[other](b)) for a, b in pairs)

        running, deadline = [*costs], time.monotonic() + seconds
        for number in range(1, _MOST_ROUNDS + 1):
            with self.sampler.alone():
                for binary in self.shuffled(running):
                    rounds[binary].append(self._time(binary, fresh=True))
            if number < _FEWEST_ROUNDS:
                continue
            running = sorted(running, key=lambda one: sum(behind(one, other) for other in running))
            error = self.noise / math.sqrt(number)
            margin = _CLEARLY * max(error, PRECISION)
            running = [binary for binary in running if behind(binary, running[0]) <= margin]
            if len(running) == 1 or error <= PRECISION or time.monotonic() > deadline:
                break
        return running, {**rounds}

    def against(
        self,
        baseline: Path,
        scale: Measurements,
        binary: Path,
        wins: Callable[[Measurements], bool],
    ) -> Measurements:
        """A candidate's measurements, had the baseline measured `scale` at the same moment.

        It is timed again only while it might win, were it one standard error faster.
        """
        with self.sampler.alone():
            own = [self._time(binary)]
            references = [self._reference(baseline)]
            while len(own) < _MOST_PAIRS:
                error = self.noise / math.sqrt(len(own))
                measured = relative(own, references, scale)
                hoped = {name: value * math.exp(-error) for name, value in measured.items()}
                if not wins(hoped) or (len(own) > 1 and error <= 2 * PRECISION):
                    break
                timed = {each: self._time(each) for each in self.shuffled([binary, baseline])}
                own.append(timed[binary])
                references.append(timed[baseline])
            del self._latest[binary]
        return relative(own, references, scale)

    def shuffled(self, binaries: Sequence[Path]) -> list[Path]:
        return self._rng.sample(binaries, len(binaries))

    def _reference(self, baseline: Path) -> Measurements:
        if self._reference_uses >= _REFERENCE_USES or time.monotonic() > self._reference_ends:
            self._time(baseline)
            self._reference_ends, self._reference_uses = time.monotonic() + _REFERENCE_SECONDS, 0
        self._reference_uses += 1
        return self._latest[baseline]

    def _time(self, binary: Path, *, fresh: bool = False) -> Measurements:
        started = time.monotonic()
        measured = total(self.sampler.sample(binary, self._tuned_on, fresh=fresh))
        self.seconds = time.monotonic() - started
        if before := self._latest.get(binary):
            self._jitters.append(abs(math.log(measured["speed"] / before["speed"])))
        self._latest[binary] = measured
        return measured


def typical(rounds: Rounds) -> dict[str, float]:
    return {name: median(measured[name] for measured in rounds) for name in rounds[0]}


def relative(own: Rounds, references: Rounds, scale: Measurements) -> dict[str, float]:
    """Typical of `own`, had the reference measured `scale` in every round that both ran in."""
    pairs = zip(own, references, strict=False)
    return typical([rescale(measured, reference, scale) for measured, reference in pairs])


def rescale(measured: Measurements, old: Measurements, new: Measurements) -> dict[str, float]:
    """From a time when the baseline measured `old` to one when it measured `new`."""
    return {
        name: value * (new[name] / old[name]) if old.get(name) and name in new else value
        for name, value in measured.items()
    }
