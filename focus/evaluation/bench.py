"""One program set up to be built and run, with a tally of the work done."""

import contextlib
import hashlib
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from focus.evaluation.gate import Gate
from focus.evaluation.pin import pin
from focus.evaluation.runner import Observation, Runner
from focus.evaluation.stamps import Stamps
from focus.process import Limits
from focus.program.records import Input, Program
from focus.recipe import Recipe
from focus.targets.base import Launch, Noise, Target
from focus.toolchains.base import Toolchain
from focus.toolchains.plan import Task
from focus.toolchains.workshop import Built, Workshop

type Work = Mapping[str, tuple[int, float]]
"""For builds and for runs: how many, and their seconds."""


class Tally:
    """How many builds and runs there have been, and how long they took. Safe across threads."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def add(self, kind: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            with self._lock:
                self.counts[kind] += 1
                self.seconds[kind] += time.perf_counter() - started

    def take(self) -> Work:
        """All that was added since it was last taken."""
        with self._lock:
            return {
                kind: (self.counts.pop(kind), self.seconds.pop(kind)) for kind in [*self.counts]
            }

    def merge(self, work: Work) -> None:
        with self._lock:
            for kind, (count, seconds) in work.items():
                self.counts[kind] += count
                self.seconds[kind] += seconds


class Bench:
    def __init__(
        self,
        program: Program,
        toolchain: Toolchain,
        target: Target,
        *,
        folder: Path,
        limits: Limits,
        function: str | None = None,
        jobs: int = 1,
    ) -> None:
        """`limits` are those of one run. Their `stop` event ends builds too."""
        self.program = pin(program, function, target.platform) if function else program
        self.toolchain = toolchain
        self.target = target
        self.function = function
        self.limits = limits
        self.build_limits = Limits(stop=limits.stop)
        self.tally = Tally()
        self.stamps = Stamps(program)
        self.folder = folder
        self.noise: Noise | None = None
        """What the target's runs have said of it. None until the first."""
        self._gate: Gate | None = None
        self._workshop = Workshop(folder, jobs)
        self._runner = Runner(self.program, target, folder)

    def plan(self, level: str, recipe: Recipe = ()) -> Task:
        return self.toolchain.plan(self.program, level, recipe)

    def keep(self, plan: Task, limits: Limits | None = None) -> Built:
        """Build a binary that lasts as long as the bench's folder."""
        limits = limits or self.build_limits
        with self._building(plan, limits):
            return self._workshop.keep(plan, limits)

    @contextlib.contextmanager
    def build(self, plan: Task, limits: Limits) -> Iterator[Built]:
        """Build a binary that lasts as long as the `with` block."""
        with contextlib.ExitStack() as stack:
            with self._building(plan, limits):
                built = stack.enter_context(self._workshop.build(plan, limits))
            yield built

    def launch(self, binary: Path) -> Launch:
        return Launch(binary, self.folder, limits=self.limits, function=self.function)

    def observe(self, launch: Launch, given: Input) -> Observation:
        with self._working(launch.limits, runs=True), self.tally.add("runs"):
            seen = self._runner.observe(launch, given)
        self.heed(seen.run.noise)
        return seen

    def heed(self, noise: Noise | None) -> None:
        """From now on, keep out of the way of the target's timings, if it has any."""
        if noise and self.noise is None:
            elsewhere = hashlib.sha256(self.target.identity.encode()).hexdigest()[:12]
            self._gate = Gate("local" if noise.local else elsewhere)
            self.noise = noise

    def observe_all(self, binary: Path, *, clock_skew: bool = False) -> list[Observation]:
        """Run on every input, with a profile."""
        launch = replace(self.launch(binary), profile=True, clock_skew=clock_skew)
        return [self.observe(launch, given) for given in self.program.inputs]

    def timing(self) -> contextlib.AbstractContextManager[None]:
        """Hold off whatever could disturb this thread's runs."""
        return self._gate.timing(self.limits) if self._gate else contextlib.nullcontext()

    @contextlib.contextmanager
    def cutting_short(self, pool: Executor) -> Iterator[Executor]:
        """After an error or Ctrl-C, the pool's running jobs stop, and those that wait never run."""
        try:
            yield pool
        except BaseException:
            if self.limits.stop:
                self.limits.stop.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    @contextlib.contextmanager
    def _building(self, plan: Task, limits: Limits) -> Iterator[None]:
        counted = contextlib.nullcontext() if self._workshop.has(plan) else self.tally.add("builds")
        with self._working(limits, runs=False), counted:
            yield

    def _working(self, limits: Limits, *, runs: bool) -> contextlib.AbstractContextManager[None]:
        if self._gate and self.noise and (runs or self.noise.local):
            return self._gate.working(limits)
        return contextlib.nullcontext()
