import shutil
import subprocess
from dataclasses import replace

import pytest

from focus.evaluation.image import read_image
from focus.frontend.platform import AU1500, HOST
from focus.process import Limits
from focus.program import Settings, load
from focus.rewrites import Rewriting
from focus.toolchains.base import effective
from focus.toolchains.llvm import Llvm
from focus.toolchains.workshop import Workshop

INSTALLED = next(filter(shutil.which, ["clang-19", "clang-22"]), None)
needs_clang = pytest.mark.skipif(not INSTALLED, reason="needs clang-19 or clang-22, and its LLD")
RECIPE = ("unroll-4", "inline-1000", "loop-flatten", "gvn", "licm")


@pytest.fixture
def build(tmp_path):
    workshop = Workshop(tmp_path)
    return lambda plan: workshop.keep(plan, Limits()).path


@pytest.fixture
def fir(corpus):
    return load([corpus / "dsp" / "fir.c"], Settings(), AU1500)


def test_the_spaces(llvm):
    large, small = Rewriting(llvm, AU1500).space("large"), llvm.space("small")
    assert (len(large.steps) >= 80, large.length) == (True, 20)
    assert (len(small.steps), small.length) == (14, 5)


def test_every_step_builds_and_steps_of_a_group_override_each_other(llvm, fir, build):
    steps = llvm.space("large").steps
    for start in range(12):
        assert build(llvm.plan(fir, "-O3", steps[start::12])).exists()
    recipe = ("unroll-2", "gvn", "unheard-of", "unroll-4", "gvn")
    assert effective(recipe, llvm.steps) == ("gvn", "unroll-4", "gvn")


@pytest.mark.parametrize("level", ["-O3 -flto", "-Oz -flto"])
def test_steps_with_nothing_to_do_give_the_standard_build(llvm, fir, build, level):
    standard = build(llvm.plan(fir, level, ())).read_bytes()
    assert build(llvm.plan(fir, level, ("merge-functions", "adce"))).read_bytes() == standard
    assert build(llvm.plan(fir, level, ("hide-stalls", "no-lsr"))).read_bytes() != standard


def test_unrolling_an_unrolled_chain_of_branches_stays_within_the_limit(llvm, corpus, tmp_path):
    adpcm = load([corpus / "dsp" / "adpcm.c"], Settings(), AU1500)
    plan = Rewriting(llvm, AU1500).plan(adpcm, "-O3", ("c-unroll-8", "unroll-offsets-8"))
    assert Workshop(tmp_path).keep(plan, Limits(cpu_seconds=10)).path.exists()


def test_a_source_that_is_not_tuned_is_compiled_as_in_the_standard_build(llvm, fir):
    cold = replace(fir.sources[0], tuned=False)
    program = replace(fir, sources=(cold, *fir.sources))
    tuned, standard = llvm.plan(program, "-O3 -flto", RECIPE), llvm.plan(program, "-O3", ())
    assert [a == b for a, b in zip(tuned.inputs, standard.inputs, strict=True)] == [True, False]


@pytest.mark.parametrize("compiler", [None, pytest.param(INSTALLED, marks=needs_clang)])
def test_host_binaries_run(corpus, build, compiler):
    toolchain = Llvm(HOST, compiler)
    program = load([corpus / "dsp" / "fft.c"], Settings(), HOST)
    plans = [toolchain.plan(program, "-O0", ()), toolchain.plan(program, "-O3", RECIPE)]
    outputs = [subprocess.check_output([build(plan)]) for plan in plans]
    assert outputs[0] == outputs[1] != b""
    assert len(toolchain.space("large").steps) >= 80


@needs_clang
def test_the_flags_give_the_same_code_in_a_plain_build(fir, build, tmp_path):
    toolchain, source = Llvm(HOST, INSTALLED), fir.sources[0].path
    flags = toolchain.flags("-O3", RECIPE)
    subprocess.run([INSTALLED, *flags.compile, "-c", source, "-o", tmp_path / "o.o"], check=True)
    subprocess.run([INSTALLED, *flags.link, "o.o", "-lm", "-o", "mine"], check=True, cwd=tmp_path)
    assert read_image(tmp_path / "mine") == read_image(build(toolchain.plan(fir, "-O3", RECIPE)))
