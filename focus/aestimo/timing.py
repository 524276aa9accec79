"""Times every profile-guided build on one input, against the build without a profile."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from focus.aestimo.builds import Build, Builder, Unusable, fingerprint, input_key
from focus.evaluation.bench import Bench
from focus.evaluation.ratio import Ratio
from focus.evaluation.sampler import Sampler, WrongRun
from focus.folders import cached
from focus.program.records import Input

_FILE = "speedups.json"

type Cell = Ratio | str
"""The speed-up over the build without a profile, or what went wrong."""
type Row = Sequence[Cell | None]
"""One build on each input. None where the input is not timed."""


@dataclass(frozen=True)
class Method:
    pairs: int
    again: bool
    """Whether to drop the timings of earlier studies."""
    seed: int


class Stopwatch:
    def __init__(self, bench: Bench, builder: Builder, method: Method) -> None:
        self._bench, self._builder, self._method = bench, builder, method
        self._rng = Random(method.seed)

    def column(self, given: Input, builds: Sequence[Build]) -> dict[str, Cell]:
        """By digest, so that equal binaries are timed once. Raises `Unusable`."""
        baseline = self._builder.baseline
        rules = (self._bench.target.identity, self._bench.program.check, self._method.pairs)
        name = f"aestimo/timings-{fingerprint(*rules, baseline.digest, input_key(given))}"
        folder = cached(name, lambda empty: (empty / _FILE).touch())
        known = {} if self._method.again else _load(folder)
        cells: dict[str, Cell] = {baseline.digest: Ratio(1.0), **known}
        if missing := {each.digest: each.binary for each in builds if each.digest not in cells}:
            timed = self._time(given, missing)
            right = {digest: cell for digest, cell in timed.items() if isinstance(cell, Ratio)}
            _save(known | right, folder)
            cells |= timed
        return cells

    def _time(self, given: Input, binaries: Mapping[str, Path]) -> dict[str, Cell]:
        baseline = self._builder.baseline.binary
        sampler = self._sampler(given, baseline)
        speeds: dict[Path, list[float]] = {each: [] for each in (baseline, *binaries.values())}
        faults: dict[Path, str] = {}
        for _ in range(self._method.pairs):
            with sampler.alone():
                for binary in self._rng.sample([*speeds], len(speeds)):
                    try:
                        (measured,) = sampler.sample(binary, [0], fresh=True)
                        speeds[binary].append(measured["speed"])
                    except WrongRun as wrong:
                        if binary == baseline:
                            raise Unusable(str(wrong.as_refusal())) from wrong
                        faults[binary] = f"{wrong.outcome}: {wrong.cause}"
                        del speeds[binary]
        return {
            digest: faults.get(binary)
            or Ratio.of_pairs([*zip(speeds[baseline], speeds[binary], strict=True)])
            for digest, binary in binaries.items()
        }

    def _sampler(self, given: Input, baseline: Path) -> Sampler:
        bench, expected = self._bench, self._builder.observe(given)
        speed, noise = expected.run.measurements["speed"], expected.run.noise
        if noise and speed < noise.shortest:
            took = f"{speed:,.0f} {bench.target.unit}"
            raise Unusable(f"it takes {took}, and timing needs {noise.shortest:,.0f}.")
        bench.program = replace(bench.program, inputs=(given,))
        return Sampler(bench, [expected], frozenset([baseline]))


def _load(folder: Path) -> dict[str, Ratio]:
    try:
        rows = json.loads((folder / _FILE).read_text()).items()
    except ValueError:  # It is new, or damaged.
        return {}
    return {digest: Ratio(value, (low, high)) for digest, (value, low, high) in rows}


def _save(ratios: Mapping[str, Ratio], folder: Path) -> None:
    rows = {digest: [ratio.value, *(ratio.interval or ())] for digest, ratio in ratios.items()}
    with contextlib.suppress(OSError):  # The study has its timings, and the next takes them anew.
        (folder / _FILE).write_text(json.dumps(rows))
