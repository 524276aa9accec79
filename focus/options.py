"""The options that the commands and the Python functions share."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from focus.errors import FocusError
from focus.process import Limits
from focus.program import Settings
from focus.targets.base import RUN_LIMITS

type StrPath = str | os.PathLike[str]

MOST_JOBS = 1024
LONGEST_RECIPE = 256


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the command line's option of the same name. docs/commands.md says what they mean."""

    target: str | None = None
    toolchain: str | None = None
    compiler: str | None = None
    parameters: Mapping[str, int] = field(default_factory=dict)

    cflags: str = ""
    args: str | Sequence[str] = ()
    stdin: StrPath | Sequence[StrPath] = ()
    held_back: Sequence[int] = ()
    function: str | None = None
    granularity: str | None = None

    ignore: str | Sequence[str] = ()
    tolerance: float | None = None
    check: str | None = None
    timeout: float = RUN_LIMITS.seconds

    objective: str = "speed"
    model: str = "auto"
    searcher: str = "random"
    space: str = "large"
    length: int | None = None
    evals: int = 20
    time: float | None = None
    held_out: bool = False
    seed: int = 0
    shrink: bool = True

    jobs: int | None = None
    scheduler: str | None = None
    cluster: str | None = None
    interface: str | None = None
    directive: str | Sequence[str] = ()
    store: StrPath | None = None

    def __post_init__(self) -> None:
        for name in ("length", "evals", "jobs", "time", "timeout"):
            value = getattr(self, name)
            if value is not None and not 0 < value < float("inf"):
                raise FocusError(f"--{name} must be more than 0, not {value}.")
        if (self.length or 0) > LONGEST_RECIPE:
            raise FocusError(f"--length may be {LONGEST_RECIPE} at most.")
        if (self.jobs or 0) > MOST_JOBS:
            raise FocusError(f"--jobs may be {MOST_JOBS} at most.")

    @property
    def settings(self) -> Settings:
        return Settings(
            cflags=self.cflags,
            args=(self.args,) if isinstance(self.args, str) else tuple(self.args),
            stdin=paths(self.stdin),
            held_back=tuple(self.held_back),
            ignore=(self.ignore,) if isinstance(self.ignore, str) else tuple(self.ignore),
            tolerance=self.tolerance,
            check=self.check,
        )

    @property
    def limits(self) -> Limits:
        return replace(RUN_LIMITS, seconds=self.timeout)

    @property
    def workers(self) -> int:
        """Builds at a time on this machine. With a cluster, `jobs` is about the cluster."""
        cores = len(os.sched_getaffinity(0))
        return cores if self.scheduler or self.cluster else self.jobs or cores

    @property
    def store_path(self) -> Path | None:
        return None if self.store is None else Path(self.store)


def paths(given: StrPath | Sequence[StrPath]) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | os.PathLike) else tuple(map(Path, given))
