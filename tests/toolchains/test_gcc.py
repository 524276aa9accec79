"""The gcc toolchain, with each real GCC that the machine has."""

import os
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from elftools.elf.elffile import ELFFile

from focus import process
from focus.errors import FocusError
from focus.evaluation.image import read_image
from focus.frontend.platform import C6713, HOST
from focus.program.records import Program, Source
from focus.rewrites import Rewriting
from focus.targets.base import Launch
from focus.targets.c6713 import C6713 as Simulator
from focus.toolchains import tic6x
from focus.toolchains.base import effective
from focus.toolchains.gcc import Gcc
from focus.toolchains.gcc.offer import EXCLUSIONS_FILE, STEPS_FILE
from focus.toolchains.workshop import Workshop

BOARD = replace(C6713, name="board")
ARM = "arm-none-eabi-gcc"
NEWER = [name for version in range(13, 20) if shutil.which(name := f"gcc-{version}")]

MAIN = """
#include <math.h>
#include <stdio.h>
int sum(const int *, int);
int values[300];
int main(int n, char **v) {
    for (int i = 0; i < 300; i++) values[i] = i * i * n;
    printf("%d %.3f\\n", sum(values, 299 + n), cbrt(n + 1.0));
}
"""
SUM = """
int sum(const int *v, int n) { int s = 0; while (n--) s += *v++; return s; }
int unused(int n) { return n * 77; }
"""
PRINTED = f"{sum(i * i for i in range(300))} {2 ** (1 / 3):.3f}\n".encode()


def need(compiler):
    if not (tic6x.installed() if compiler == "tic6x-elf-gcc" else shutil.which(compiler)):
        pytest.skip(f"there is no {compiler}")


def opened(compiler):
    need(compiler)
    if compiler == "tic6x-elf-gcc":
        return Gcc(C6713)
    return Gcc(BOARD if compiler == ARM else HOST, compiler)


@pytest.fixture(scope="module")
def native():
    return opened("gcc")


@pytest.fixture(scope="module", params=["gcc", "tic6x-elf-gcc", *NEWER])
def runnable(request):
    return opened(request.param)


def symbols(binary):
    with binary.open("rb") as stream:
        return {
            symbol.name for symbol in ELFFile(stream).get_section_by_name(".symtab").iter_symbols()
        }


def program(folder, flags=(), link_flags=(), **texts):
    folder.mkdir(exist_ok=True)
    texts = texts or {"main": MAIN, "sum": SUM}
    for name, text in texts.items():
        (folder / f"{name}.c").write_text(text)
    sources = tuple(Source(folder / f"{name}.c", flags) for name in texts)
    return Program("program", "program", sources, "", link_flags)


def build(gcc, program, level, *recipe):
    workshop = Workshop(program.sources[0].path.parent)
    return workshop.keep(gcc.plan(program, level, recipe), process.Limits()).path


def output(gcc, binary):
    if "tic6x" in gcc.compiler:
        return Simulator().run(Launch(binary, binary.parent)).stdout
    return process.run([binary]).check().stdout


def wrapper(folder, script):
    """The real gcc, but for the calls that the script answers."""
    need("gcc")
    path = folder / "wrapped-gcc"
    path.write_text(f'#!/bin/sh\ncase "$*" in {script};; esac\nexec {shutil.which("gcc")} "$@"\n')
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("compiler", ["gcc", "tic6x-elf-gcc", ARM, *NEWER])
def test_the_spaces_are_full(compiler):
    gcc = Rewriting(opened(compiler), HOST)
    assert len(gcc.space("large").steps) >= 80
    assert len(gcc.space("small").steps) == 14


def test_every_level_builds_and_drops_unused_code(runnable, tmp_path):
    for level in (*runnable.levels["speed"], *runnable.levels["size"]):
        binary = build(runnable, program(tmp_path), level)
        assert output(runnable, binary) == PRINTED
        assert "unused" not in symbols(binary)


def test_every_step_keeps_the_result(runnable, tmp_path):
    steps = [*runnable.steps]
    Random(0).shuffle(steps)
    for start in range(0, len(steps), 20):
        recipe = effective(tuple(steps[start : start + 20]), runnable.steps)
        binary = build(runnable, program(tmp_path), "-O3", *recipe)
        assert output(runnable, binary) == PRINTED, recipe


def test_classic_c_builds(runnable, tmp_path):
    main = 'shared; twice();\nmain() { shared = 4; printf("%d", twice(shared)); exit(0); }'
    other = "shared; bool = 2;\ntwice(n) { return bool * n; }"
    binary = build(runnable, program(tmp_path, ("-fcommon",), main=main, other=other), "-O3")
    assert output(runnable, binary) == b"8"


@pytest.mark.parametrize("level", ["-O3", "-O3 -flto"])
def test_the_empty_recipe_is_the_standard_build(native, tmp_path, level):
    binary = build(native, program(tmp_path), level)
    flags = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
    process.run(["gcc", *level.split(), *flags, "main.c", "sum.c", "-lm"], folder=tmp_path).check()
    assert read_image(binary) == read_image(tmp_path / "a.out")


def test_builds_are_the_same_in_any_folder(runnable, tmp_path):
    level = runnable.levels["speed"][0]
    first, second = (
        build(runnable, program(tmp_path / name, flags=("-g",)), level, "unroll-4").read_bytes()
        for name in ("here", "and élsewhere")
    )
    assert first == second


def test_flags_give_the_planned_build(native, tmp_path):
    level, recipe = "-O3 -flto", ("unroll-4", "no-vectorize", "align-loops-64")
    modern = program(tmp_path)
    tuned = read_image(build(native, modern, level, *recipe))
    flags = native.flags(level, recipe)
    process.run(["gcc", *flags.compile, "-c", "main.c", "sum.c"], folder=tmp_path).check()
    process.run(["gcc", *flags.link, "main.o", "sum.o", "-lm"], folder=tmp_path).check()
    assert read_image(tmp_path / "a.out") == tuned
    assert read_image(build(native, modern, level)) != tuned
    assert "-funroll-loops" in flags.link
    assert "-funroll-loops" in native.plan(modern, level, recipe).words


def test_a_source_that_is_not_tuned_keeps_its_standard_object(native, tmp_path):
    whole = program(tmp_path)
    narrow = replace(whole, sources=(replace(whole.sources[0], tuned=False), whole.sources[1]))
    cold, hot = native.plan(narrow, "-O3 -flto", ("unroll-4",)).inputs
    assert cold == next(native.plan(whole, "-O3", ()).inputs)
    assert "-funroll-loops" in hot.words
    assert native.plan(narrow, "-O3 -flto", ()) == native.plan(whole, "-O3 -flto", ())
    assert output(native, build(native, narrow, "-O3 -flto", "unroll-4")) == PRINTED


@pytest.mark.parametrize(
    ("flags", "fused"), [(("-mfma",), False), (("-mfma", "-ffp-contract=fast"), True)]
)
def test_products_are_fused_only_on_request(native, tmp_path, flags, fused):
    if os.uname().machine != "x86_64" or " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("there is no x86-64 processor with FMA")
    main = """#include <stdio.h>
    volatile double a = 1 + 0x1p-30, b = 1 - 0x1p-30;
    int main(void) { printf("%d", a * b - 1 != 0); }"""
    binary = build(native, program(tmp_path, flags, main=main), "-O3 -flto", "unroll-4")
    assert output(native, binary) == b"%d" % fused


def test_a_cross_compiler_links_the_libraries_of_the_programs_processor(tmp_path):
    gcc, processor = opened(ARM), ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard")
    firmware = program(tmp_path, processor, ("--specs=nosys.specs",))
    assert "cbrt" in symbols(build(gcc, firmware, "-Os -flto", "no-ivopts"))


def test_the_c6713_compiler_lacks_lto_and_the_steps_at_fault():
    gcc = opened("tic6x-elf-gcc")
    assert gcc.levels == {"speed": ("-O3",), "size": ("-Oz", "-Os")}
    assert gcc.steps.keys().isdisjoint({"lto", "align-loops-64", "long-memory-lists"})


def test_exclusions_name_real_steps():
    steps = tomllib.loads(STEPS_FILE.read_text())["flag"]
    for reasons in tomllib.loads(EXCLUSIONS_FILE.read_text()).values():
        assert {name for names in reasons.values() for name in names} <= steps.keys()


def test_a_compiler_is_asked_once_and_again_after_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / "cache"))
    log = tmp_path / "log"
    old = wrapper(tmp_path, f"*-Oz*|*-ftracer*) echo >> '{log}'; exit 1;; *probe.c*) exit 0")
    first, again = Gcc(HOST, old), Gcc(HOST, old)
    assert log.read_text() == "\n" * 2
    assert "tracer" not in again.steps
    assert again.levels["size"] == ("-Os -flto", "-Os")
    assert again.identity == first.identity
    upgraded = Gcc(HOST, wrapper(tmp_path, "*probe.c*) exit 0"))
    assert "tracer" in upgraded.steps
    assert upgraded.identity != first.identity


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("-dumpmachine) echo arm-none-eabi; exit", "builds for arm-none-eabi.*can't run that"),
        ("-dumpmachine) echo x86_64-w64-mingw32; exit", "can't run that"),
        ("-dumpfullversion*) echo 7.5.0; exit", "not GCC 8 or later"),
        ("-dM*) echo '#define __clang__ 1'; exit", "--toolchain llvm"),
        ("*crt1.o) echo crt1.o; exit", "libc6-dev"),
        ("*probe.c*) echo no cc1 >&2; exit 1", "no cc1"),
    ],
)
def test_an_unfit_compiler_is_refused(tmp_path, monkeypatch, script, message):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / "cache"))
    with pytest.raises(FocusError, match=message):
        Gcc(HOST, wrapper(tmp_path, script))


def test_an_absent_compiler_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path))
    with pytest.raises(FocusError, match="focus toolchain install c6713"):
        Gcc(C6713)
    with pytest.raises(FocusError, match="Can't find no-such-gcc"):
        Gcc(BOARD, "no-such-gcc")


def test_the_c6713_takes_no_other_processors_compiler():
    need("gcc")
    need("tic6x-elf-gcc")
    with pytest.raises(FocusError, match="which the C6713 can't run"):
        Gcc(C6713, "gcc")
