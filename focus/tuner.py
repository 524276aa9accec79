"""Turns options into the target, toolchain, model and searcher that they name."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from threadpoolctl import threadpool_limits

from focus import features
from focus.advice import Advising
from focus.advice.steps import advice_in
from focus.builds.scope import confine, narrow
from focus.described import open_machine, setup_file
from focus.errors import choose
from focus.evaluation.baseline import Baseline, establish
from focus.evaluation.bench import Bench
from focus.evaluation.objective import Objective
from focus.evaluation.states import States
from focus.folders import scratch
from focus.frontend.platform import HOST
from focus.guided import guide
from focus.learning import Lesson, learn
from focus.models import MODELS
from focus.models.base import Evidence
from focus.options import Options, StrPath, paths
from focus.program import Program, load
from focus.progress import Progress
from focus.recipe import Space
from focus.rewrites import Rewriting
from focus.rewrites.dormancy import dormant
from focus.search import SEARCHERS
from focus.search.base import Brief, Searcher
from focus.store.archive import read_archives
from focus.store.records import History, Portrait, Subject
from focus.targets.base import SetsLimits


class Tuner:
    """The options, checked and turned into the objects that they name."""

    def __init__(
        self,
        options: Options,
        progress: Progress,
        setup: Path | None = None,
        recorded: str | None = None,
    ) -> None:
        """`setup` is the program's focus.toml, and `recorded` the compiler of its own build."""
        self.options = options
        self.progress = progress
        self.setup, self.recorded = setup, recorded
        self.objective = Objective.parse(options.objective)
        self.target, plain = open_machine(
            setup, options.target, options.toolchain, options.compiler, options.parameters, recorded
        )
        platform = self.target.platform
        if platform is HOST and self.target.name == HOST.name and options.granularity != "function":
            plain = guide(plain, progress)
        self.toolchain = Rewriting(
            confine(Advising(plain), options.granularity, platform), platform
        )
        self.space = self._space()
        self._model = choose("model", options.model, MODELS)
        self._searcher = choose("searcher", options.searcher, SEARCHERS)

    def _space(self) -> Space:
        """The toolchain's, without the steps that work against the objective."""
        whole = self.toolchain.space(self.options.space)
        steps = [self.toolchain.steps[name] for name in whole.steps]
        if self.objective.goal == "size":
            steps = [step for step in steps if not step.grows]
        elif "size" not in self.objective.measures:
            steps = [step for step in steps if not step.slows]
        return Space(tuple(step.name for step in steps), self.options.length or whole.length)

    @cached_property
    def shipped(self) -> list[History]:
        return read_archives(toolchain=self.toolchain.name)

    @contextlib.contextmanager
    def bench(self, program: Program, stop: threading.Event | None = None) -> Iterator[Bench]:
        self.toolchain.set_up(self.progress)
        limits = self.target.limits if isinstance(self.target, SetsLimits) else self.options.limits
        # The models' matrices are small, and BLAS's idle threads spin on cores that builds need.
        with scratch() as folder, threadpool_limits(1, "blas"):
            yield Bench(
                program,
                self.toolchain,
                self.target,
                folder=folder,
                limits=replace(limits, seconds=self.options.timeout, stop=stop),
                function=self.options.function,
                jobs=self.options.workers,
            )

    def portrait(self, program: Program, heat: Mapping[str, float] | None) -> Portrait:
        root = self.options.function or "main"
        return Portrait(
            program=program.name,
            family=program.family,
            digest=program.digest,
            target=self.target.name,
            toolchain=self.toolchain.name,
            goal=self.objective.goal,
            features=features.extract(program, self.target.platform, heat, main_function=root),
        )

    def examine(self, program: Program, bench: Bench) -> tuple[Baseline, Subject]:
        """Measure the baseline, describe the program, and narrow the bench to what is tuned."""
        with self.progress.stage(f"Measuring the baseline of {program.name}"):
            baseline = establish(bench, self.objective)
            portrait = self.portrait(program, baseline.heat)
        bench.program = narrowed = narrow(
            bench.program,
            baseline.heat,
            self.options.granularity,
            self.target.platform,
        )
        facts = (
            *(program.digest, self.toolchain.identity, self.target.identity),
            *(self.objective.goal, baseline.level, baseline.evaluation.binary),
            *(self.options.function, float(self.options.timeout)),
            *(narrowed.hot, [source.tuned for source in narrowed.sources], bool(baseline.timer)),
        )
        return baseline, Subject(
            **vars(portrait),
            key=hashlib.sha256(repr(facts).encode()).hexdigest(),
            compiler=self.toolchain.compiler,
            level=baseline.level,
            baseline=baseline.evaluation.measurements,
            dormant=dormant(narrowed, self.toolchain.space("large").steps, self.target.platform),
        )

    def lesson(self, subject: Portrait, stored: Sequence[History]) -> Lesson:
        histories = [*self.shipped, *stored]
        return learn(subject, histories, self.objective, self.space, held_out=self.options.held_out)

    def evidence(self, subject: Subject, lesson: Lesson, baseline: Baseline) -> Evidence:
        space, steps = self.space, self.toolchain.steps
        if self.options.space == "large":
            evolved = (each.name for winner in lesson.winners for each in advice_in(winner))
            offered = filter(steps.__contains__, dict.fromkeys(evolved))
            space = replace(space, steps=(*space.steps, *offered))
        return Evidence(
            space,
            lesson.examples,
            lesson.records,
            steps,
            known=lesson.known,
            dormant=frozenset(subject.dormant),
            baseline=self.objective.value(subject.baseline),
            noise=baseline.timer.noise if baseline.timer else 0.0,
        )

    def searcher(
        self, subject: Subject, lesson: Lesson, bench: Bench, baseline: Baseline
    ) -> Searcher:
        evidence = self.evidence(subject, lesson, baseline)
        model, rng = self._model(evidence), seeded(self.options.seed, subject)
        state = States(bench, baseline)
        return self._searcher(
            Brief(evidence.space, model, rng, evidence.steps, lesson.winners, state)
        )


def seeded(seed: int, subject: Subject) -> Random:
    """Each program gets other recipes, or training would try the same few on all of them."""
    return Random(f"{seed} {subject.digest}")


def open_program(
    program: StrPath | Sequence[StrPath], options: Mapping[str, Any], progress: Progress
) -> tuple[Tuner, Program]:
    """Load a program, with the tuner that the options and its own set-up call for."""
    named, chosen = paths(program), Options(**options)
    tuner = Tuner(chosen, progress, setup_file(named))
    loaded = load(named, chosen.settings, tuner.target.platform)
    if loaded.compiler is None:
        return tuner, loaded
    # The program has a build of its own, whose compiler may call for another target.
    own = Tuner(chosen, progress, setup_file(named), loaded.compiler)
    if own.target.platform != tuner.target.platform:
        loaded = load(named, chosen.settings, own.target.platform)
    return own, loaded
