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
        facts = (bench.program.digest, bench.toolchain.identity, bench.target.identity)
        self._name = f"precedents/{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}"
        self._goal = goal

    def heat(self, measured: Mapping[str, float] | None) -> dict[str, float] | None:
        """The first that was ever measured. It decides the features, and what is tuned."""
        if measured is None:
            return None

        def fill(folder: Path) -> None:
            (folder / "heat.json").write_text(json.dumps(measured))

        return dict(json.loads((cached(f"{self._name}-heat", fill) / "heat.json").read_text()))

    def level(self, alike: Sequence[str]) -> str:
        """Of levels that timing can't tell apart, best first: the last one chosen, or the best."""
        file = (
            cached(f"{self._name}-{self._goal}", lambda folder: (folder / "level").touch())
            / "level"
        )
        if (level := file.read_text(errors="replace")) not in alike:
            file.write_text(level := alike[0])
        return level
