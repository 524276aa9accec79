"""A search as the store keeps it: the object that `focus search --json` printed."""

from pydantic import BaseModel

from focus.recipe import Outcome
from focus.result import Ending

type Interval = tuple[float, float]


class Candidate(BaseModel, frozen=True):
    steps: list[str]
    outcome: Outcome
    cost: float | None
    measurements: dict[str, float] = {}
    cause: str = ""


class Build(BaseModel, frozen=True):
    name: str = ""
    steps: list[str] = []
    cost: float
    measurements: dict[str, float]
    profile: dict[str, float] = {}
    """The costliest functions only."""


class Neighbour(BaseModel, frozen=True):
    program: str
    distance: float
    weight: float


class Contribution(BaseModel, frozen=True):
    step: str
    cost: float | None
    """The winner's without this step. None if it then fails."""
    interval: Interval | None = None


class FrontPoint(BaseModel, frozen=True):
    steps: list[str]
    speed: float
    size: float


class InputGain(BaseModel, frozen=True):
    name: str
    held_back: bool
    speedup: float
    interval: Interval | None = None


class Record(BaseModel, frozen=True):
    """What has a default here may be absent, as it is from an older focus's search."""

    program: str
    target: str
    toolchain: str
    compiler: str
    objective: str
    unit: str
    function: str | None
    model: str
    searcher: str
    seed: int
    baseline: Build
    levels: dict[str, float]
    best: Build
    speedup: float
    curve: list[float]
    evaluations: list[Candidate]
    neighbours: list[Neighbour]
    seen: bool
    ending: Ending
    notes: list[str]
    recalled: int
    builds: int
    runs: int
    seconds: float
    interval: Interval | None = None
    confidence: float | None = None
    noise: float | None = None
    unconfirmed: list[str] | None = None
    inputs: list[InputGain] = []
    contributions: list[Contribution] = []
    pareto: list[FrontPoint] = []

    @property
    def gained(self) -> bool:
        return self.speedup > 1

    @property
    def noisy(self) -> bool:
        return self.noise is not None
