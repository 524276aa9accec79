"""What the store knows about a program, and the form in which evaluations are written down."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from focus.recipe import Evaluation, Outcome

IMPORTED = "imported:"
"""Starts the key of all that came from elsewhere. No search has such a key, so none recalls it."""

OUTCOMES = {outcome.value: outcome for outcome in Outcome}
"""Ten times as quick as calling `Outcome`."""

compact_json = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Portrait:
    """What is needed to find a program's neighbours."""

    program: str
    family: str
    digest: str
    """The program's."""
    target: str
    toolchain: str
    goal: str
    """`speed` or `size`: which standard builds the baseline is the best of."""
    features: Mapping[str, float]


@dataclass(frozen=True)
class Subject(Portrait):
    """One program under one toolchain, target and baseline."""

    key: str
    """Covers all that can change an evaluation, so equal keys may share measurements."""
    compiler: str
    level: str
    baseline: Mapping[str, float]
    dormant: Sequence[str] = field(default_factory=list)
    """The rewrites that have nothing to do in it. Its evaluations say nothing of those."""

    @property
    def imported(self) -> bool:
        return self.key.startswith(IMPORTED)

    @property
    def teaches(self) -> bool:
        """Finch's runs are stored too, and have no baseline that a model could compare with."""
        return bool(self.baseline)


@dataclass(frozen=True)
class History:
    """A subject, and the way to its evaluations. Only a neighbour's are ever read."""

    subject: Subject
    evaluations: Callable[[], list[Evaluation]]
