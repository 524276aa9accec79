"""Plain records: steps, recipes, and what became of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

type Recipe = tuple[str, ...]
"""Step names, in order. The empty recipe is the toolchain's standard build."""


@dataclass(frozen=True)
class Step:
    """One named transformation."""

    name: str
    summary: str
    arguments: tuple[str, ...]
    """What the toolchain is given: options, or passes."""
    kind: str = "option"
    """Where in the build the arguments go. Each toolchain names its own kinds."""
    group: str = ""
    """Steps of one group set the same thing, so only the last in a recipe counts."""
    grows: bool = False
    """Whether it trades bytes for speed, so that a search for size leaves it out."""
    slows: bool = False
    """Whether it is of use only for size, so that a search for speed leaves it out."""


@dataclass(frozen=True)
class Space:
    """The steps that a search may use, and the most that a recipe holds."""

    steps: tuple[str, ...]
    length: int


class Outcome(StrEnum):
    OK = "ok"
    BUILD_FAILED = "build-failed"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    WRONG_OUTPUT = "wrong-output"


@dataclass(frozen=True)
class Evaluation:
    """One recipe tried on one program."""

    recipe: Recipe
    outcome: Outcome
    measurements: Mapping[str, float] = field(default_factory=dict)
    """All that was measured, such as `speed` and `size`. Empty unless the outcome is ok."""
    binary: str = ""
    """The digest of the binary, if one was built."""
    cause: str = ""
    """Why the outcome is not ok."""
