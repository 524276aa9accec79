"""Whole searches on the host. Where a test needs known timings, it dictates them."""

import contextlib
import math
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from rich.console import Console

import focus
from focus.evaluation import gate, precedent, verdict
from focus.evaluation.image import read_image
from focus.folders import cached
from focus.program import load
from focus.progress import QUIET, Progress
from focus.report.summary import summary
from focus.result import Interrupted
from focus.store.database import Store
from focus.targets.host import Host
from focus.tuner import Tuner

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
unsigned data[512];
int main(int count, char **words) {
    unsigned x = 1, n = count > 1 ? atoi(words[1]) : 9;
    for (unsigned round = 0; round < n; round++) {
        for (unsigned i = 0; i < n; i++) data[i & 511] += i * x;
        for (unsigned i = 0; i < n; i++) x = x & 1 ? x * 7 + data[i & 511] : x / 3 + i;
    }
    printf("%u\n", x);
    /* more */
    return 0;
}
"""
HOST = {"target": "host", "model": "none", "searcher": "random", "evals": 2, "shrink": False}


@pytest.fixture(autouse=True)
def private_state(monkeypatch, tmp_path):
    """No test waits for another's timings, or follows another's precedent."""
    for module in (gate, precedent):
        monkeypatch.setattr(module, "cached", lambda name, fill: cached(tmp_path / name, fill))


@pytest.fixture
def program(write):
    return lambda more="": write("p.c", PROGRAM.replace("/* more */", more))


class Clock(Progress):
    """Gives every binary that is new after the baseline's stage `gain` times its speed."""

    def __init__(self, monkeypatch):
        self.pace, self.gain, self.interrupt = 10_000, lambda args: 1.25, None
        self._standard, self.title, rng, run = set(), "", Random(0), Host.run

        def dictated(host, launch):
            digest = read_image(launch.binary).digest
            if self.title.startswith("Measuring"):
                self._standard.add(digest)
            gain = 1 if digest in self._standard else self.gain(launch.args)
            speed = self.pace / gain * rng.uniform(0.999, 1.001)
            # In so short a run, chance decides whether any sample falls in main.
            profile = {"main": speed} if launch.profile else {}
            return replace(run(host, launch), measurements={"speed": speed}, profile=profile)

        monkeypatch.setattr(Host, "run", dictated)

    def stage(self, title, total=None):
        self.title = title
        if title == self.interrupt:
            raise KeyboardInterrupt
        return contextlib.nullcontext(lambda standing: None)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def shown(result):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(summary(result))
    return capture.get()


def test_a_gain_comes_with_its_interval_and_its_inputs(program, clock):
    clock.gain = lambda args: 1.25 if args == ("9",) else 0.5
    options = HOST | {"args": ["9", "8"], "held_back": [2]}
    result = focus.search(program(), progress=clock, **options)
    found = result.as_json()
    assert 1.24 < found["interval"][0] < found["speedup"] < found["interval"][1] < 1.26
    assert max(found["curve"]) == found["curve"][-1] == found["speedup"]
    gains = [
        (each["name"], each["held_back"], round(each["speedup"], 2)) for each in found["inputs"]
    ]
    assert gains == [("9", False, 1.25), ("8", True, 0.5)]
    assert "8 (held back)" in shown(result)
    assert min(point["speed"] for point in found["pareto"]) == pytest.approx(8000, rel=0.01)


def test_each_step_of_a_timed_winner_is_timed(program, clock, monkeypatch):
    monkeypatch.setattr(verdict, "_CHEAP_SECONDS", math.inf)
    result = focus.search(program(), progress=clock, **HOST | {"length": 6, "shrink": True})
    assert tuple(each.step for each in result.contributions) == result.best.steps != ()
    timed = [each for each in result.contributions if each.interval]
    assert timed
    assert all(each.cost == pytest.approx(result.best.cost, rel=0.01) for each in timed)


def test_a_gain_that_does_not_last_leaves_the_baseline(program, clock):
    clock.gain = lambda args: 1.25 if clock.title.startswith("Searching") else 0.99
    result = focus.search(program(), progress=clock, **HOST)
    assert (result.speedup, result.best.steps, result.curve) == (1, (), [1, 1])
    assert result.interval[0] < 1
    assert "when timed again" in shown(result)


def test_an_interruption_claims_nothing_and_a_slower_day_resumes_it(program, clock):
    clock.interrupt = "Timing the finalists again"
    with pytest.raises(Interrupted) as interruption:
        focus.search(program(), progress=clock, **HOST)
    early = interruption.value.result
    assert (early.speedup, early.curve, early.interval) == (1, [1, 1], None)
    assert " ".join(early.unconfirmed.recipe[:2]) in shown(early)

    clock.interrupt, clock.pace = None, 30_000
    later = focus.search(program(), progress=clock, **HOST | {"evals": 3})
    assert later.recalled >= 2
    assert [s.cost for s in later.evaluations] == pytest.approx([24_000] * 3, rel=0.01)
    with Store() as store:
        (history,) = store.histories()
        speeds = [each.measurements["speed"] for each in history.evaluations()]
    assert {round(history.subject.baseline["speed"] / speed, 2) for speed in speeds} == {1, 1.25}


def test_a_short_run_cannot_be_timed_but_can_be_made_smaller(program, clock):
    clock.pace = 300
    with pytest.raises(focus.FocusError, match=r"too short to time.*larger input"):
        focus.search(program(), progress=clock, **HOST)
    result = focus.search(program(), progress=clock, objective="size", **HOST)
    assert result.noise is None
    assert "speed" not in result.best.evaluation.measurements


@pytest.mark.parametrize("printed", ["(long)time(NULL)", "(long)clock() / CLOCKS_PER_SEC"])
def test_a_printed_time_is_noticed_before_the_search(program, printed):
    with pytest.raises(focus.FocusError, match=r"(?s)from run to run.*seen.*--ignore"):
        focus.search(program(f'printf("seen %ld\\n", {printed});'), **HOST)


def test_a_printed_address_is_noticed_before_the_search(program):
    with pytest.raises(focus.FocusError, match=r"(?s)from run to run.*0x"):
        focus.search(program('printf("%p\\n", (void *)&x);'), **HOST)


def test_contributions_are_the_cost_without_each_step(corpus, monkeypatch):
    shrunk, shrink = [], verdict.shrink
    monkeypatch.setattr(verdict, "shrink", lambda *how: shrunk.append(shrink(*how)) or shrunk[-1])
    fir = corpus / "dsp" / "fir.c"
    result = focus.search(fir, **HOST | {"target": "au1500", "evals": 12, "shrink": True})
    steps = result.best.steps
    assert tuple(each.step for each in result.contributions) == steps
    assert result.curve[-1] == result.speedup
    assert result.best.cost == sum(result.best.profile.values())
    tuner = Tuner(result.options, QUIET)
    with tuner.bench(load((fir,), result.options.settings, tuner.target.platform)) as bench:
        tuner.examine(bench.program, bench)
        for lesser, contribution in zip(shrunk[-1].lesser, result.contributions, strict=True):
            assert Counter(steps) - Counter(lesser) == {contribution.step: 1}
            built = bench.keep(bench.plan(result.subject.level, lesser))
            (seen,) = bench.observe_all(built.path)
            assert contribution.cost == seen.run.measurements["speed"]
            assert read_image(built.path).digest != result.best.evaluation.binary
    sizes, speeds = ([e.measurements[name] for e in result.pareto] for name in ("size", "speed"))
    assert (sizes, speeds) == (sorted({*sizes}), sorted({*speeds}, reverse=True))


def test_a_search_resumes_though_only_its_second_run_is_profiled(program, clock, monkeypatch):
    with monkeypatch.context() as unprofiled:
        unprofiled.setattr("focus.evaluation.baseline.heat", lambda observations: None)
        first = focus.search(program(), progress=clock, **HOST)
    again = focus.search(program(), progress=clock, **HOST)
    assert (again.subject.key, again.recalled) == (first.subject.key, len(first.evaluations))


def test_contributions_take_no_builds_beyond_those_that_shrink(corpus, monkeypatch, tmp_path):
    options = HOST | {"target": "au1500", "evals": 3, "length": 8, "shrink": True}
    explained = focus.search(corpus / "dsp" / "fir.c", **options)
    monkeypatch.setattr(verdict.Judge, "with_contributions", lambda judge, found, pool: found)
    plain = focus.search(corpus / "dsp" / "fir.c", **options, store=tmp_path / "other")
    assert len(explained.contributions) > 1
    assert explained.builds == plain.builds
