"""Evaluates recipes against a baseline. Safe across threads."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from focus.evaluation.baseline import Baseline, measurements
from focus.evaluation.bench import Bench
from focus.evaluation.image import Image, read_image
from focus.evaluation.objective import Objective
from focus.evaluation.runner import total
from focus.evaluation.sampler import SLOWEST, Measurements, Sampler, WrongRun
from focus.recipe import Evaluation, Outcome, Recipe
from focus.toolchains.base import effective
from focus.toolchains.workshop import BuildFailed

SLOWEST_BUILD = 20
"""A compiler command is given up once it has taken this many times the baseline's CPU time."""
_LEAST_BUILD_SECONDS = 3
_CAUSE_LENGTH = 600


class Evaluator:
    def __init__(self, bench: Bench, baseline: Baseline, objective: Objective) -> None:
        self._bench = bench
        self._baseline = baseline
        self._objective = objective
        self._sampler = Sampler(bench, baseline.observations, frozenset())
        # A profile-guided build runs the program too.
        native = bench.noise and bench.noise.local
        training = SLOWEST * max(seen.seconds for seen in baseline.observations) if native else 0
        compiling = max(_LEAST_BUILD_SECONDS, SLOWEST_BUILD * baseline.built.cpu_seconds)
        self._build_limits = replace(bench.build_limits, cpu_seconds=max(compiling, training))
        self._measured = {known.binary: known for known in baseline.levels.values()}
        self._measuring: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lowest = objective.value(baseline.evaluation.measurements)
        self.standard_binaries = frozenset(self._measured)

    def canonical(self, recipe: Recipe) -> Recipe:
        return effective(recipe, self._bench.toolchain.steps)

    def cost(self, evaluation: Evaluation) -> float | None:
        return self._objective.cost(evaluation, self._baseline.evaluation.measurements)

    def evaluate(self, recipe: Recipe) -> Evaluation:
        """Build, and run unless an equal binary has been run."""
        evaluation = self._evaluate(recipe)
        self._bench.stamps.require_unchanged()
        return evaluation

    def binary(self, recipe: Recipe) -> str | None:
        """The digest of the recipe's binary, with no run. Nothing of it is built a second time."""
        plan = self._bench.plan(self._baseline.level, recipe)
        try:
            return read_image(self._bench.keep(plan, self._build_limits).path).digest
        except BuildFailed:
            return None

    @contextlib.contextmanager
    def build(self, recipe: Recipe) -> Iterator[Path | Evaluation]:
        """The binary, for as long as the `with` block, or the evaluation that says why not."""
        plan = self._bench.plan(self._baseline.level, recipe)
        with contextlib.ExitStack() as stack:
            try:
                built = stack.enter_context(self._bench.build(plan, self._build_limits))
            except BuildFailed as failure:
                yield Evaluation(recipe, Outcome.BUILD_FAILED, cause=str(failure)[:_CAUSE_LENGTH])
                return
            yield built.path

    def measure(self, recipe: Recipe, binary: Path) -> Evaluation:
        image = read_image(binary)
        with self._measuring[image.digest]:
            if image.digest not in self._measured:
                self._measured[image.digest] = self._measure(binary, image)
        return replace(self._measured[image.digest], recipe=recipe)

    def _evaluate(self, recipe: Recipe) -> Evaluation:
        with self.build(recipe) as built:
            return self.measure(recipe, built) if isinstance(built, Path) else built

    def _measure(self, binary: Path, image: Image) -> Evaluation:
        try:
            measured = self._run(binary, image)
            self._sampler.sample(binary, self._sampler.places(held_back=True))
        except WrongRun as wrong:
            if wrong.binary != binary:
                raise wrong.as_refusal() from wrong
            cause = wrong.cause[:_CAUSE_LENGTH]
            return Evaluation((), wrong.outcome, binary=image.digest, cause=cause)
        evaluation = self._evaluation(measured, image)
        self._lowest = min(self._lowest, self.cost(evaluation) or self._lowest)
        return evaluation

    def _run(self, binary: Path, image: Image) -> Measurements:
        baseline = self._baseline
        if baseline.timer is None:
            measured = total(self._sampler.sample(binary, self._sampler.places(held_back=False)))
            # One noisy run amid builds says nothing of speed.
            return {} if self._bench.noise else measured

        def wins(measured: Measurements) -> bool:
            cost = self.cost(self._evaluation(measured, image))
            return cost is not None and cost < self._lowest

        scale = baseline.evaluation.measurements
        return baseline.timer.against(baseline.built.path, scale, binary, wins)

    def _evaluation(self, measured: Measurements, image: Image) -> Evaluation:
        whole = measurements(measured, image, self._baseline.library_size)
        return Evaluation((), Outcome.OK, whole, image.digest)
