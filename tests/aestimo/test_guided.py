import gzip
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest

from focus.errors import FocusError
from focus.evaluation.image import read_image
from focus.guided import STEP
from focus.process import Limits
from focus.progress import QUIET
from focus.report.fragments import export
from focus.report.script import build_script
from focus.toolchains.workshop import Workshop
from focus.tuner import open_program

GUIDED = (STEP.name,)
MAIN = """\
#include <stdio.h>
#include <unistd.h>
int left(int), right(int);
int main(int argc, char **argv) {
    int sum = 0, side = argc > 1 ? getc(fopen(argv[1], "r")) : getchar();
    for (int i = 0; i < 100000 + getpid() % 1000; i++) sum ^= side == 'l' ? left(i) : right(i);
    return printf("%c\\n", side) < 0 && sum;
}
"""
SIDES = """\
volatile int steps = 40;
static int walk(int x, int n) { for (int i = 0; i < n; i++) x = x * 3 % 1001 + i; return x; }
int left(int x) { return walk(x, steps); }
int right(int x) { return walk(x + 1, steps) ^ 5; }
"""


@pytest.fixture
def sources(write):
    """Its counts differ from run to run, and one file has no code to count."""
    files = {"main.c": MAIN, "sides.c": SIDES, "data.c": "int data = 1;\n"}
    return [write(f"it's here/{name}", text) for name, text in files.items()]


def opened(sources, compiler, **options):
    tuner, program = open_program(sources, {"compiler": compiler, **options}, QUIET)
    return tuner.toolchain, program


def test_the_step_is_offered_where_a_profile_can_be_trained(sources, compiler):
    def offered(**options):
        return STEP.name in open_program(sources, options, QUIET)[0].space.steps

    assert offered(compiler=compiler)
    assert not offered(compiler=compiler, objective="size")
    assert not offered(target="host")
    assert not offered(target="au1500")


def test_only_the_inputs_that_are_tuned_on_train(sources, compiler, write, tmp_path):
    sides = [shlex.quote(str(write(f"-{side} $x", side))) for side in "lr"]
    workshop = Workshop(tmp_path)

    def hot(held_back):
        toolchain, program = opened(
            sources, compiler, args=sides, held_back=held_back, cflags="-Werror"
        )
        built = workshop.keep(toolchain.plan(program, "-O3", GUIDED), Limits())
        code = b"".join(path.read_bytes() for path in built.path.parent.glob("*sides.o"))
        return {*re.findall(rb"\.text\.hot\.(left|right)", code)}

    assert (hot([2]), hot([1])) == ({b"left"}, {b"right"})


def test_the_recipe_and_its_script_always_give_the_same_binary(sources, compiler, write, tmp_path):
    toolchain, program = opened(sources, compiler, stdin=write("side", "l"))
    program = replace(program, hot=("walk",))
    recipe = ("c-unroll-2", STEP.name)

    def built():
        return Workshop(tmp_path).keep(toolchain.plan(program, "-O3 -flto", recipe), Limits()).path

    trained, again = built(), built()
    assert read_image(trained) == read_image(again)
    script, generated = build_script(toolchain.plan(program, "-O3 -flto", recipe))
    assert "-fprofile-generate" not in script
    for name, content in generated.items():
        write(f"out/generated/{name}", content)
    subprocess.run(["sh", write("out/build.sh", script)], check=True)
    assert (tmp_path / "out" / "tuned").read_bytes() == again.read_bytes()


def test_a_damaged_profile_is_trained_anew(sources, write, tmp_path, cache):
    toolchain, program = opened(sources, "gcc", stdin=write("side", "r"))
    before = {*cache.glob("profiles/*.gz")}
    Workshop(tmp_path).keep(toolchain.plan(program, "-O2", GUIDED), Limits())
    (kept,) = {*cache.glob("profiles/*.gz")} - before
    kept.write_bytes(kept.read_bytes()[:-20])
    Workshop(tmp_path).keep(toolchain.plan(program, "-O2", GUIDED), Limits())
    assert b"focus-unit-1.gcda" in gzip.decompress(kept.read_bytes())


def test_a_users_own_build_trains_and_then_uses_its_profile(sources, compiler, write, monkeypatch):
    recipe = write("recipe.json", '{"steps": ["profile-guided"], "level": "-O3"}')
    folder = recipe.parent

    def build():
        exported = export(recipe, compiler=compiler)
        names = shlex.join(map(str, sources))
        script = f"{exported.text}\n{compiler} -Werror $CFLAGS -c {names}\n{compiler} $LDFLAGS *.o"
        subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
        return exported

    assert "this build has no profile" in export(recipe, compiler=compiler).notes[0]
    monkeypatch.setenv("FOCUS_TRAIN", str(folder / "profile"))
    assert "training build" in build().notes[0]
    monkeypatch.setenv("FOCUS_PROFILE", os.environ["FOCUS_TRAIN"])
    monkeypatch.delenv("FOCUS_TRAIN")
    with pytest.raises(FocusError, match="Run the training build") as refusal:
        build()
    subprocess.run(["./a.out"], input=b"l", cwd=folder, check=True, capture_output=True)
    if merge := str(refusal.value).partition("and then: ")[2]:
        subprocess.run(["sh", "-c", merge], check=True)
    guided = build()  # -Werror would refuse a missing profile.
    assert ("-fprofile-use=" in guided.text, guided.notes) == (True, ())
    shutil.rmtree(folder / "profile")
    subprocess.run(["./a.out"], input=b"l", cwd=folder, check=True, capture_output=True)
    assert not (folder / "profile").exists()


def test_a_profile_that_is_recalled_counts_as_used(sources, write, tmp_path, monkeypatch):
    toolchain, program = opened(sources, "gcc", stdin=write("side", "r"))
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / "cache"))
    Workshop(tmp_path).keep(toolchain.plan(program, "-O2", GUIDED), Limits())
    (kept,) = tmp_path.glob("cache/profiles/*.gz")
    os.utime(kept, (1, 1))
    toolchain.plan(program, "-O2", GUIDED)
    assert kept.stat().st_mtime > 1
