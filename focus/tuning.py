"""One search from start to end: baseline, model, the driver's loop, and the winner."""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from focus.cluster import Engine, open_engine
from focus.driver import Driver, Rescaled
from focus.errors import FocusError, Stopped
from focus.evaluation.baseline import Baseline, profile
from focus.evaluation.bench import Bench
from focus.evaluation.confirmation import CONFIRMING_SECONDS, FINALISTS
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.verdict import Judge, Verdict
from focus.learning import Lesson
from focus.models import BLIND
from focus.program import Program
from focus.recipe import Evaluation
from focus.result import Build, Ending, InputGain, Interrupted, Scored, SearchResult
from focus.store.database import Store
from focus.store.records import Subject
from focus.tuner import Tuner


class Deadline:
    """Sets `stop` when the time that the user allows is over."""

    def __init__(self, seconds: float | None) -> None:
        self.stop = threading.Event()
        self.ending = Ending.TIME
        """Of a search that is stopped."""
        self._seconds = min(seconds or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX)
        self._timer = threading.Timer(self._seconds, self.stop.set)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._ends = time.monotonic() + self._seconds
        self._timer.start()
        try:
            yield
        finally:
            self._timer.cancel()

    @property
    def left(self) -> float:
        return self._ends - time.monotonic()

    def interrupt(self) -> None:
        """What Ctrl-C does, for a search in another thread."""
        self.ending = Ending.INTERRUPTED
        self.stop.set()


def tune(tuner: Tuner, program: Program, store: Store) -> SearchResult:
    """Raises `Interrupted`, with the best so far, after Ctrl-C."""
    with open_engine(tuner.options, tuner.progress) as engine:
        return tune_on(engine, tuner, program, store, Deadline(tuner.options.time))


def tune_on(
    engine: Engine, tuner: Tuner, program: Program, store: Store, deadline: Deadline
) -> SearchResult:
    """The same, on an engine that other searches share."""
    with tuner.bench(program, deadline.stop) as bench, deadline.running():
        started = time.perf_counter()
        try:
            baseline, subject = tuner.examine(program, bench)
        except Stopped:
            if deadline.ending is Ending.INTERRUPTED:
                raise KeyboardInterrupt from None
            raise FocusError(
                f"--time {tuner.options.time:g} ran out before the baseline was measured."
            ) from None
        with engine.evaluator(tuner, bench, baseline) as evaluator:
            case = _Case(bench, baseline, subject, evaluator, started)
            result = _Search(tuner, case, engine, store, deadline).run()
    if result.ending is Ending.INTERRUPTED:
        raise Interrupted(result)
    return result


@dataclass(frozen=True)
class _Case:
    """A program that is ready to be searched."""

    bench: Bench
    baseline: Baseline
    subject: Subject
    evaluator: Evaluator
    started: float


class _Search:
    def __init__(
        self, tuner: Tuner, case: _Case, engine: Engine, store: Store, deadline: Deadline
    ) -> None:
        self._tuner, self._deadline = tuner, deadline
        self._options = options = tuner.options
        self._bench, self._evaluator, self._started = case.bench, case.evaluator, case.started
        self._baseline, self._subject = baseline, subject = case.baseline, case.subject
        self._judge = Judge(case.bench, baseline, self._evaluator, tuner.objective)
        # Not the budget: a longer search goes on from where a shorter one ended.
        names = ("objective", "model", "searcher", "space", "length", "held_out", "seed")
        self._journal = journal = store.begin(subject, {n: getattr(options, n) for n in names})
        self._memory = Rescaled.of(journal, baseline.evaluation) if baseline.timer else journal
        blind = options.model == BLIND
        self._lesson = Lesson() if blind else tuner.lesson(subject, journal.histories())
        self._pool = engine.pool()
        self._driver = Driver(self._evaluator, self._memory, self._pool, engine.jobs)
        self._verdict: Verdict | None = None

    def run(self) -> SearchResult:
        try:
            ending = self._explore()
            self._conclude()
        except Stopped:
            ending = self._deadline.ending
        except KeyboardInterrupt:
            ending = Ending.INTERRUPTED
        finally:
            self._deadline.stop.set()
            self._pool.shutdown(cancel_futures=True)
        self._driver.store_stragglers()
        result = self._result(ending)
        self._journal.end(result.as_json(), complete=ending in (Ending.BUDGET, Ending.EXHAUSTED))
        return result

    def _explore(self) -> Ending:
        title, budget = f"Searching {self._subject.program}", self._options.evals
        lowest = baseline = self._cost(self._baseline.evaluation)
        referee, most_set_aside = self._judge.referee, self._deadline.left / 2

        def must_confirm_now() -> bool:
            if referee is None or lowest == baseline:
                return False
            needed = 2 * referee.seconds_needed + FINALISTS * self._baseline.built.cpu_seconds
            # On a busy machine all takes longer, and a gain that isn't confirmed is lost.
            cautious = min(most_set_aside * 2 / 3, CONFIRMING_SECONDS)
            return self._deadline.left < min(max(needed, cautious), most_set_aside)

        with self._tuner.progress.stage(title, budget) as advance:

            def count(evaluation: Evaluation) -> bool:
                nonlocal lowest
                lowest = min(lowest, self._evaluator.cost(evaluation) or lowest)
                advance(f"{baseline / lowest:.3f}x" + (" unconfirmed" if referee else ""))
                return must_confirm_now()

            searcher = self._tuner.searcher(
                self._subject, self._lesson, self._bench, self._baseline
            )
            cut_short = self._driver.run(searcher, budget, count)
        if len(self._driver.evaluations) == budget:
            return Ending.BUDGET
        return Ending.TIME if cut_short else Ending.EXHAUSTED

    def _conclude(self) -> None:
        """Each stage adds to the verdict, so that what is known survives an interruption."""
        judge, pool, stage = self._judge, self._pool, self._tuner.progress.stage
        with stage("Timing the finalists again") if judge.referee else contextlib.nullcontext():
            self._verdict = judge.decide(self._driver.evaluations, self._deadline.left / 2, pool)
        if not self._verdict.winner.recipe:
            return
        with stage("Finding the steps that matter"):
            if self._options.shrink:
                self._verdict = judge.shrunk(self._verdict, pool)
                self._memory.record([self._verdict.winner])
            self._verdict = judge.with_profile(self._verdict)
            if self._options.shrink:
                self._verdict = judge.with_contributions(self._verdict, pool)

    def _cost(self, evaluation: Evaluation) -> float:
        return self._tuner.objective.value(evaluation.measurements)

    def _build(self, evaluation: Evaluation, costs: Mapping[str, float]) -> Build:
        plan = self._bench.plan(self._baseline.level, evaluation.recipe)
        binary = self._judge.rebuild(evaluation, replace(self._bench.build_limits, stop=None))
        return Build(evaluation, self._cost(evaluation), plan, binary.read_bytes(), costs)

    def _result(self, ending: Ending) -> SearchResult:
        baseline, tally, evaluations = self._baseline, self._bench.tally, self._driver.evaluations
        verdict = self._verdict or self._judge.at_once(evaluations)
        before = self._build(baseline.evaluation, profile(baseline.observations))
        return SearchResult(
            program=self._bench.program,
            subject=self._subject,
            options=self._options,
            unit=self._tuner.objective.unit(self._tuner.target.unit),
            baseline=before,
            best=self._build(verdict.winner, verdict.profile) if verdict.winner.recipe else before,
            levels={level: self._cost(found) for level, found in baseline.levels.items()},
            evaluations=tuple(Scored(e, self._evaluator.cost(e)) for e in evaluations),
            lesson=self._lesson,
            ending=ending,
            notes=(*baseline.notes, *self._lesson.notes),
            recalled=self._driver.recalled,
            builds=tally.counts["builds"],
            runs=tally.counts["runs"],
            seconds=time.perf_counter() - self._started,
            seconds_in=dict(tally.seconds),
            noise=baseline.timer.noise if baseline.timer else None,
            timed=verdict.timed,
            unconfirmed=verdict.unconfirmed,
            inputs=tuple(map(InputGain, self._bench.program.inputs, verdict.inputs, strict=False)),
            contributions=verdict.contributions,
        )
