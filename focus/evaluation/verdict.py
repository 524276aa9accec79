"""What a search may claim: the winner, how sure that is, and where its gain comes from."""

import contextlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

from focus.errors import FocusError
from focus.evaluation.baseline import Baseline, profile
from focus.evaluation.bench import Bench
from focus.evaluation.confirmation import FINALISTS, Referee
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.image import read_image
from focus.evaluation.objective import Objective
from focus.evaluation.ratio import FEWEST_PAIRS, Ratio
from focus.evaluation.sampler import WrongRun
from focus.evaluation.shrink import shrink
from focus.process import Limits
from focus.recipe import Evaluation, Outcome, Recipe
from focus.toolchains.workshop import BuildFailed

_CHEAP_SECONDS = 1
"""On a noisy target, what each step contributes is timed only if that takes no longer."""


@dataclass(frozen=True)
class Contribution:
    """What becomes of the winner, as it was evaluated, without one of its steps."""

    step: str
    cost: float | None
    """None if it then fails."""
    interval: tuple[float, float] | None = None
    """Of the cost, on a noisy target."""


@dataclass(frozen=True)
class Verdict:
    winner: Evaluation
    """The baseline, unless a candidate is known to be better."""
    timed: Ratio | None = None
    """The best finalist's speed-up in new timings, whether or not that made it the winner."""
    unconfirmed: Evaluation | None = None
    """What seemed best in a noisy search that was cut short before it could be timed again."""
    inputs: tuple[Ratio, ...] = ()
    """The winner's ratio of `speed` on each input, where that is known."""
    profile: Mapping[str, float] = field(default_factory=dict)
    lesser: tuple[Recipe, ...] = ()
    """For each step of a shrunk winner, what was built without it. Its run is the contribution."""
    contributions: tuple[Contribution, ...] = ()


class Judge:
    def __init__(
        self, bench: Bench, baseline: Baseline, evaluator: Evaluator, objective: Objective
    ) -> None:
        self._bench, self._baseline, self._evaluator = bench, baseline, evaluator
        self._objective = objective
        self._rebuilt: dict[Recipe, Path] = {(): baseline.built.path}
        self.referee = (
            Referee(baseline.timer, objective, baseline.built.path, baseline.evaluation)
            if baseline.timer
            else None
        )

    def finalists(self, evaluations: Sequence[Evaluation]) -> list[Evaluation]:
        """The few that seem better than the baseline, best first."""
        cost, to_beat = self._evaluator.cost, self._value(self._baseline.evaluation)
        better = [each for each in evaluations if (cost(each) or to_beat) < to_beat]
        return sorted(better, key=self._value)[:FINALISTS]

    def at_once(self, evaluations: Sequence[Evaluation]) -> Verdict:
        """What can be said with no more runs."""
        leader = next(iter(self.finalists(evaluations)), None)
        if self.referee or leader is None:
            return Verdict(self._baseline.evaluation, unconfirmed=leader)
        return Verdict(leader)

    def decide(self, evaluations: Sequence[Evaluation], seconds: float, pool: Executor) -> Verdict:
        if self.referee is None:
            return self.at_once(evaluations)
        finalists = self.finalists(evaluations)
        binaries = pool.map(self.rebuild, finalists)
        try:
            found = self.referee.confirm(dict(zip(binaries, finalists, strict=True)), seconds)
        except WrongRun as wrong:
            raise wrong.as_refusal() from wrong
        if found and found.speedup.is_gain and self._evaluator.cost(found.evaluation):
            return Verdict(found.evaluation, found.speedup, inputs=found.inputs)
        return Verdict(self._baseline.evaluation, found.speedup if found else None)

    def rebuild(self, evaluation: Evaluation, limits: Limits | None = None) -> Path:
        """Its binary. The objects are kept too, so a recipe that differs in the link only links."""
        if (recipe := evaluation.recipe) in self._rebuilt:
            return self._rebuilt[recipe]
        with contextlib.suppress(BuildFailed):
            binary = self._bench.keep(self._bench.plan(self._baseline.level, recipe), limits).path
            if read_image(binary).digest == evaluation.binary:
                return self._rebuilt.setdefault(recipe, binary)
        raise FocusError(
            "The winner no longer builds to the binary that was checked. If a source or the "
            "compiler changed during the search, run it again. If not, the build isn't repeatable, "
            "and `focus store prune` drops the program's stored evaluations."
        )

    def shrunk(self, verdict: Verdict, pool: Executor) -> Verdict:
        """With only the steps that the winner's binary needs."""
        winner = verdict.winner

        def plan(part: Recipe) -> str:
            return self._bench.plan(self._baseline.level, part).key

        # A step that changes no command and no source goes without a build.
        whole = plan(winner.recipe)
        planned = shrink(winner.recipe, lambda part: plan(part) == whole, pool).recipe
        self.rebuild(replace(winner, recipe=planned))
        shrunk = shrink(planned, lambda part: self._evaluator.binary(part) == winner.binary, pool)
        return replace(verdict, winner=replace(winner, recipe=shrunk.recipe), lesser=shrunk.lesser)

    def with_profile(self, verdict: Verdict) -> Verdict:
        """Run the winner once more, for its profile and, if exact, its gain on each input."""
        before = self._baseline.observations
        if not verdict.winner.recipe or (self._bench.noise and not self.referee):
            return verdict
        after = self._bench.observe_all(self.rebuild(verdict.winner))
        if any(seen.run.outcome is not Outcome.OK for seen in after):
            return verdict
        speeds = [[seen.run.measurements.get("speed") for seen in runs] for runs in (before, after)]
        ratios = (Ratio(a / b if a and b else 1.0) for a, b in zip(*speeds, strict=True))
        inputs = verdict.inputs or (tuple(ratios) if any(speeds[0]) else ())
        return replace(verdict, profile=profile(after), inputs=inputs)

    def with_contributions(self, verdict: Verdict, pool: Executor) -> Verdict:
        """A part that proves better is reported and not adopted, as it used up no evaluation."""
        steps = verdict.winner.recipe
        if self.referee and self.referee.timer.seconds * FEWEST_PAIRS * len(steps) > _CHEAP_SECONDS:
            return verdict
        lesser = [*pool.map(self._evaluator.evaluate, verdict.lesser)]
        timed = self._time(self.referee, lesser) if self.referee else {}
        if timed is None:
            return verdict
        contributions = (
            Contribution(step, *timed[each.binary])
            if each.binary in timed
            else Contribution(step, self._value(each) if each.outcome is Outcome.OK else None)
            for step, each in zip(steps, lesser, strict=True)
        )
        return replace(verdict, contributions=tuple(contributions))

    def _time(
        self, referee: Referee, evaluations: Sequence[Evaluation]
    ) -> dict[str, tuple[float, tuple[float, float] | None]] | None:
        """Each binary's cost and its interval. None if one proves unreliable."""
        baseline, build = self._baseline.evaluation, self._evaluator.build
        right = [e for e in evaluations if e.outcome is Outcome.OK and e.binary != baseline.binary]
        with contextlib.ExitStack() as stack:
            rivals = {}
            for each in {each.binary: each for each in right}.values():
                if not isinstance(built := stack.enter_context(build(each.recipe)), Path):
                    return None
                rivals[built] = each
            try:
                comparisons = referee.compare(rivals, FEWEST_PAIRS).values() if rivals else ()
            except WrongRun:
                return None
        cost = self._value(baseline)
        return {
            each.evaluation.binary: (
                cost / each.speedup.value,
                (interval := each.speedup.interval) and (cost / interval[1], cost / interval[0]),
            )
            for each in comparisons
        }

    def _value(self, evaluation: Evaluation) -> float:
        return self._objective.value(evaluation.measurements)
