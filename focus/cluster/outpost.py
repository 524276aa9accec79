"""A worker's side of a search: the program set up again there, and proved to be the same."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from focus import rewrites
from focus.cluster.engine import Misinstalled, Unfit
from focus.cluster.moving import machine_file, move, pack
from focus.cluster.parcel import Mirror, Parcel
from focus.evaluation.baseline import Baseline, build_or_refuse
from focus.evaluation.bench import Bench, Work
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.image import read_image
from focus.evaluation.runner import total
from focus.evaluation.sampler import Sampler, WrongRun
from focus.evaluation.timing import Timer
from focus.options import Options
from focus.program.records import Program
from focus.progress import QUIET
from focus.recipe import Evaluation, Recipe
from focus.targets import TARGETS
from focus.targets.base import Noise
from focus.toolchains import TOOLCHAINS
from focus.tuner import Tuner


@dataclass(frozen=True)
class Report[Answer]:
    answer: Answer
    work: Work


@dataclass(frozen=True)
class Outpost:
    bench: Bench
    evaluator: Evaluator
    moved: Mirror
    measures: bool
    """Whether a run here stands for a run on the driver."""

    def evaluate(self, recipe: Recipe) -> Report[Evaluation | bytes]:
        """The evaluation, or the binary if it is for the driver to run."""
        with self.evaluator.build(recipe) as built:
            if isinstance(built, Evaluation):
                cause = built.cause.replace(str(self.moved.root), "")
                return self._report(replace(built, cause=cause))
            if self.measures:
                return self._report(self.evaluator.measure(recipe, built))
            return self._report(built.read_bytes())

    def binary(self, recipe: Recipe) -> Report[str | None]:
        return self._report(self.evaluator.binary(recipe))

    def _report[Answer](self, answer: Answer) -> Report[Answer]:
        return Report(answer, self.bench.tally.take())


@dataclass(frozen=True)
class Orders:
    """All that a worker needs, since it can see none of the driver's files."""

    options: Options
    machine: Path | None
    recorded: str | None
    tools: tuple[object, ...]
    target: str | None
    """The identity that a worker's target must have to run anything. None if none may."""
    program: Program
    parcel: Parcel
    baseline: Baseline
    timed: bool
    noise: Noise | None

    @classmethod
    def of(cls, tuner: Tuner, bench: Bench, baseline: Baseline) -> Orders:
        machine = machine_file(tuner)
        # The user's own commands may need anything on the driver, such as its one board.
        portable = tuner.target.name in TARGETS and not bench.program.check.command
        return cls(
            options=replace(tuner.options, scheduler=None, cluster=None, store=None, jobs=1),
            machine=machine,
            recorded=tuner.recorded,
            tools=_tools(tuner),
            target=tuner.target.identity if portable else None,
            program=bench.program,
            parcel=pack(bench.program, machine),
            baseline=replace(baseline, timer=None),
            timed=baseline.timer is not None,
            noise=bench.noise,
        )

    @contextlib.contextmanager
    def carry_out(self) -> Iterator[Outpost]:
        with self.parcel.unpacked() as moved:
            tuner = self._tuner(moved)
            program = move(self.program, moved, maps_prefixes=tuner.toolchain.name in TOOLCHAINS)
            with tuner.bench(program) as bench:
                bench.heed(self.noise)
                baseline = self._rebuild(bench)
                sampler = Sampler(bench, baseline.observations, frozenset({baseline.built.path}))
                measures = self.target == tuner.target.identity and _agrees(sampler, baseline)
                baseline = replace(baseline, timer=Timer(sampler) if self.timed else None)
                yield Outpost(bench, Evaluator(bench, baseline, tuner.objective), moved, measures)

    def _tuner(self, moved: Mirror) -> Tuner:
        options, machine = self.options, self.machine and moved(self.machine)
        if self.machine and Path(options.target or "").name == self.machine.name:
            options = replace(options, target=str(machine))
        tuner = Tuner(options, QUIET, machine, self.recorded)
        if (own := _tools(tuner)) != self.tools:
            raise Misinstalled(
                f"it has {own[0]}, the driver has {self.tools[0]}, and the two differ in their "
                "versions or steps. Install the same on both."
            )
        return tuner

    def _rebuild(self, bench: Bench) -> Baseline:
        built = build_or_refuse(bench, self.baseline.level)
        if read_image(built.path).digest != self.baseline.evaluation.binary:
            raise Unfit(
                f"the baseline of {self.program.name} builds to another binary than on the driver. "
                "Install the same compiler, linker and libraries on both."
            )
        if not all(source.tuned for source in bench.program.sources):
            # Every candidate links these objects of the sources that aren't tuned.
            build_or_refuse(bench, self.baseline.level.replace("-flto", "").strip())
        return replace(self.baseline, built=built)


def _tools(tuner: Tuner) -> tuple[object, ...]:
    """Not the toolchain's identity, which for GCC covers where and when it was installed."""
    toolchain = tuner.toolchain
    steps = [toolchain.steps[name] for name in tuner.space.steps]
    return f"focus {version('focus-compiler')} and {toolchain.compiler}", rewrites.VERSION, steps


def _agrees(sampler: Sampler, baseline: Baseline) -> bool:
    """Whether the baseline gives the driver's results here, and on an exact target its costs."""
    try:
        measured = sampler.sample(baseline.built.path, range(len(baseline.observations)))
    except WrongRun:
        return False
    expected = total(seen.run.measurements for seen in baseline.observations)
    return bool(sampler.bench.noise) or total(measured)["speed"] == expected["speed"]
