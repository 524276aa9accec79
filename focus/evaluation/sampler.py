"""Runs a binary on the inputs, and holds each result to the baseline's."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from focus.errors import FocusError
from focus.evaluation.bench import Bench
from focus.evaluation.runner import Observation
from focus.evaluation.screening import judge, unsteady
from focus.recipe import Outcome
from focus.targets.base import Launch

SLOWEST = 10
"""A candidate is given up once it has taken this many times the baseline's cycles or time."""
_LEAST_CYCLES = 1_000_000
_LEAST_SECONDS = 2

type Measurements = Mapping[str, float]


class WrongRun(Exception):
    def __init__(self, binary: Path, outcome: Outcome, cause: str) -> None:
        super().__init__(cause)
        self.binary, self.outcome, self.cause = binary, outcome, cause

    def as_refusal(self) -> FocusError:
        """For when it is a standard build that went wrong."""
        if self.outcome is Outcome.WRONG_OUTPUT:
            return unsteady(f"The baseline differs from its own first run: {self.cause}")
        return FocusError(f"The baseline ran well at first, but when run again {self.cause}.")


@dataclass(frozen=True)
class Sampler:
    bench: Bench
    expected: Sequence[Observation]
    """One for each input."""
    standard: frozenset[Path]
    """The standard builds, which only the user's own time limit applies to."""

    def places(self, *, held_back: bool) -> list[int]:
        inputs = enumerate(self.bench.program.inputs)
        return [place for place, given in inputs if given.held_back == held_back]

    def alone(self) -> contextlib.AbstractContextManager[None]:
        return self.bench.timing()

    def sample(
        self, binary: Path, places: Sequence[int], *, fresh: bool = False
    ) -> list[Measurements]:
        """One run on each of these inputs. Raises `WrongRun`.

        Where a file happens to lie in memory moves its timings for as long as it lasts. With
        `fresh`, a new copy is run, so that such luck becomes noise.
        """
        with self._copy(binary) if fresh else contextlib.nullcontext(binary) as runnable:
            return [self._run(binary, runnable, place) for place in places]

    def _run(self, binary: Path, runnable: Path, place: int) -> Measurements:
        bench, expected = self.bench, self.expected[place]
        launch = bench.launch(runnable)
        if binary not in self.standard:
            launch = _impatient(launch, expected)
        seen = bench.observe(launch, bench.program.inputs[place])
        if fault := judge(bench, expected, seen):
            raise WrongRun(binary, *fault)
        return seen.run.measurements

    @contextlib.contextmanager
    def _copy(self, binary: Path) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.bench.folder) as folder:
            yield Path(shutil.copy(binary, folder))


def _impatient(launch: Launch, expected: Observation) -> Launch:
    if (cycles := expected.run.measurements.get("total_cycles")) is not None:
        return replace(launch, max_cycles=max(_LEAST_CYCLES, SLOWEST * int(cycles)))
    seconds = min(launch.limits.seconds, max(_LEAST_SECONDS, SLOWEST * expected.seconds))
    return replace(launch, limits=replace(launch.limits, seconds=seconds))
