"""Keeps noise from changing how a program is set up, so that its stored evaluations still serve."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from focus.evaluation.bench import Bench
from focus.folders import cached


class Precedent:
    """What earlier searches chose. It is in the cache: losing it costs only new evaluations."""

    def __init__(self, bench: Bench, goal: str) -> None:
        machine = (bench.toolchain.identity, bench.target.identity)
        facts = (bench.program.digest, *machine, float(bench.limits.seconds or 0))
        self._name = f"precedents/{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}"
        self._goal = goal

    def heat(self, measured: Mapping[str, float] | None) -> dict[str, float] | None:
        """The first search's, even if that got none. It decides the features, and what is tuned."""

        def fill(folder: Path) -> None:
            (folder / "heat.json").write_text(json.dumps(measured))

        file = cached(f"{self._name}-heat", fill) / "heat.json"
        first: dict[str, float] | None = json.loads(file.read_text())
        return first

    def level(self, alike: Sequence[str]) -> str:
        """Of levels that timing can't tell apart, best first: the last one chosen, or the best."""
        file = (
            cached(f"{self._name}-{self._goal}", lambda folder: (folder / "level").touch())
            / "level"
        )
        if (level := file.read_text(errors="replace")) not in alike:
            file.write_text(level := alike[0])
        return level
