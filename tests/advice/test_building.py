"""Conversations with the real LLVM, and with stand-ins that break them off."""

import os
import pickle
import signal
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import pytest

from focus.advice.decisions import DECISIONS
from focus.advice.steps import Advice
from focus.errors import FocusError, Stopped
from focus.evaluation.image import read_image
from focus.priority.breeding import Breeder
from focus.process import Limits
from focus.program.records import Program, Source
from focus.targets.au1500.target import Au1500
from focus.targets.base import Launch
from focus.toolchains import memo
from focus.toolchains.channels import Channel, converse
from focus.toolchains.workshop import Workshop

LTO = "-O3 -flto"
LIMITS = Limits(seconds=120)
HEADER = """echo '{"features":[{"name":"x","type":"int64_t","shape":[1]}]}'"""
OBSERVATION = """echo '{"observation":0}'"""


@pytest.fixture
def build(advising, program, tmp_path):
    workshop = Workshop(tmp_path)

    def built(*recipe, level=LTO):
        with workshop.build(advising.plan(program, level, recipe), LIMITS) as binary:
            return read_image(binary.path).digest, binary.exchanges

    return built


@pytest.mark.parametrize("level", [LTO, "-O3"])
def test_llvm_s_own_decisions_give_the_standard_build_with_lto(build, level):
    digest, exchanges = build("inline-if:inlining_default", level=level)
    assert digest == build()[0]
    assert exchanges


def test_a_single_file_keeps_a_baseline_without_lto(advising, write, tmp_path):
    text = "static int f(int x) { return x * x; } int main(int n) { return f(n) + f(n + 1); }"
    single, workshop = Program("p", "p", (Source(write("p.c", text)),), ""), Workshop(tmp_path)
    standard, advised = (
        workshop.keep(advising.plan(single, "-O3", recipe), LIMITS)
        for recipe in ((), ("inline-if:inlining_default",))
    )
    assert read_image(advised.path) == read_image(standard.path)
    assert {each.base for each in advised.exchanges} == {"source0-inline-if"}


def test_a_call_across_files_is_the_function_s_to_decide(advising, program, tmp_path):
    def names(step):
        plan = advising.plan(program, "-O3", (step,))
        return Workshop(tmp_path).keep(plan, LIMITS).path.read_bytes()

    always, never = names("inline-if:true"), names("inline-if:false")
    assert b"\0mix\0" not in always
    assert b"\0mix\0" in never
    assert b"\0crowd\0" in never


def test_any_functions_give_a_right_binary(advising, program, tmp_path):
    rng, workshop, target = Random(0), Workshop(tmp_path, jobs=2), Au1500()
    outputs, digests = set(), set()
    for level in (LTO, "-O3") * 2:
        advice = (Advice(d, Breeder(d.signature, 30, rng).founder(4)) for d in DECISIONS.values())
        plan = advising.plan(program, level, tuple(each.name for each in advice))
        built = workshop.keep(pickle.loads(pickle.dumps(plan)), LIMITS)
        assert {each.base.partition("-")[2] for each in built.exchanges} == {*DECISIONS}
        outputs.add(target.run(Launch(built.path, tmp_path)).stdout)
        digests.add(read_image(built.path).digest)
    standard = workshop.keep(advising.plan(program, LTO, ()), LIMITS)
    assert outputs == {target.run(Launch(standard.path, tmp_path)).stdout}
    assert len(digests) > 2


def test_equal_answers_cost_no_second_command(build):
    first, asked = build("inline-if:true", "evict-by:liverange_size")
    assert asked
    alike = ("inline-if:lt(cost_estimate,99999)", "evict-by:mul(liverange_size,2)")
    assert build(*alike) == (first, ())
    other, asked = build("inline-if:true", "evict-by:sub(0,liverange_size)")
    assert other != first
    assert all(each.base.startswith("link-") for each in asked)


def test_a_full_memo_starts_afresh(build, monkeypatch):
    monkeypatch.setattr(memo, "MOST_BYTES", 0)
    first = build("inline-if:false")
    assert build("inline-if:false") == first


def test_a_source_that_is_not_tuned_is_asked_nothing(advising, program):
    main, mix = program.sources
    narrowed = replace(program, sources=(main, replace(mix, tuned=False)))
    tuned, untuned = advising.plan(narrowed, "-O3", ("inline-if:true",)).inputs
    assert tuned.channels
    assert untuned == [*advising.plan(narrowed, "-O3", ()).inputs][1]


@dataclass(frozen=True)
class Echo:
    fails: bool = False

    def answerer(self, header):
        return lambda question: 1 / 0 if self.fails else question[:8]


def talk(script, folder, adviser=None, limits=LIMITS):
    command = ["sh", "-c", f"exec 3< c.in > c.out; {script}"]
    return converse(command, [Channel("c", adviser or Echo())], limits=limits, folder=folder)


@pytest.mark.parametrize(
    "said",
    [
        ":",
        "printf '{\"feat'",
        HEADER,
        f"{HEADER}; {OBSERVATION}; printf 123",
        f"{HEADER}; {OBSERVATION}; echo 12345678",
    ],
)
def test_a_compiler_may_die_at_any_point(tmp_path, said):
    def held():
        return {*Path("/proc/self/fd").iterdir(), *threading.enumerate()}

    before = held()
    done, _ = talk(f"{said}; kill -SEGV $$", tmp_path)
    assert done.status == -11
    assert held() <= before  # What earlier tests left may go at any time.
    assert not [*tmp_path.iterdir()]


def test_a_compiler_that_hangs_in_a_question_is_stopped(tmp_path):
    script = f"{HEADER}; {OBSERVATION}; printf 123; sleep 600"
    assert talk(script, tmp_path, limits=Limits(seconds=0.2))[0].timed_out
    threading.Timer(0.1, (stop := threading.Event()).set).start()
    with pytest.raises(Stopped):
        talk(script, tmp_path, limits=Limits(stop=stop))


@pytest.mark.parametrize(
    "said",
    [
        f"{OBSERVATION}; printf 123",
        f"for _ in $(seq 9000); do {OBSERVATION}; echo 12345678; done",  # It hears no answer.
    ],
    ids=["mute", "deaf"],
)
def test_a_compiler_that_leaves_its_group_and_hangs_holds_nothing_up(tmp_path, write, said):
    write("stray", f"{HEADER}; {said}; echo $$ > pid; exec sleep 600")
    done, _ = talk("setsid sh stray & until [ -s pid ]; do sleep 0.01; done; exit 7", tmp_path)
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert done.status == 7


def test_a_compiler_is_not_left_waiting_for_a_listener_that_failed(tmp_path):
    with pytest.raises(ZeroDivisionError):
        talk(f"{HEADER}; {OBSERVATION}; echo 12345678; sleep 600", tmp_path, Echo(fails=True))
    with pytest.raises(FocusError, match="form that focus doesn't know"):
        talk("echo hello; sleep 600", tmp_path)
