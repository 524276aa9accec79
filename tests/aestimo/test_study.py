import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from focus.aestimo import wording
from focus.aestimo.study import aestimo
from focus.errors import FocusError
from focus.targets.host import Host

MOODY = """\
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char mood = argc > 1 ? argv[1][0] : getchar();
    if (mood == 'c') abort();
    if (mood == 'q') _exit(0);
    if (mood == 'p') printf("%d\\n", getpid());
    extern char etext;
    if (mood == 'l') printf("%td\\n", &etext - (char *)main);
    unsigned long sum = mood;
    for (int i = 0; i < 3000000 && mood != 'f'; i++) sum = sum * sum + i;
    printf("done %lu\\n", sum);
    return mood == 'e';
}
"""


@pytest.fixture(autouse=True)
def only_fast_is_too_short(monkeypatch):
    """Otherwise the machine's speed and load would decide which inputs can be timed."""
    run = Host.run

    def judged(host, launch):
        ran = run(host, launch)
        shortest = ran.measurements["speed"] * (2 if launch.args == ("fast",) else 0.5)
        return replace(ran, noise=replace(ran.noise, shortest=shortest))

    monkeypatch.setattr(Host, "run", judged)


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    (path := tmp_path_factory.mktemp("it's é") / "moody.c").write_text(MOODY)
    return path


@pytest.fixture(scope="module")
def inputs(example, tmp_path_factory):
    """Two of each kind, and the first again under another name."""
    folder = tmp_path_factory.mktemp("inputs")
    for name in ("signal-chirp", "signal-steps", "text-bread", "text-compilers"):
        shutil.copy(example / "inputs" / f"{name}.txt", folder)
    shutil.copy(folder / "signal-chirp.txt", folder / "z copy.txt")
    return folder


def test_the_first_cut_recovers_the_two_kinds(example, inputs, compiler):
    study = aestimo(example / "survey.c", inputs=inputs, args="{} 300", compiler=compiler, pairs=0)
    found = study.as_json()
    assert found["inputs"][-1] == "'z copy.txt' 300"
    assert sorted(side["inputs"] for side in found["cuts"][0].values()) == [[1, 2, 5], [3, 4]]
    assert found["difference"][0][4] == 0
    assert found["binaries"][0] == found["binaries"][4] != found["binaries"][2]
    assert all(counts["disputed"] for counts in found["transformations"].values())
    assert len(found["transformations"]) == 3


@pytest.mark.parametrize("only", ["inline", "unroll", "vectorise"])
def test_a_transformation_is_studied_alone(example, inputs, compiler, only, cache):
    before = {*cache.glob("aestimo/*/training.json")}
    args = f"{inputs / 'signal-chirp.txt'} 300"
    aestimo(example / "survey.c", args=args, compiler=compiler, only=only, pairs=0)
    # The whole log, since the study's own would leave out what the compiler still did.
    (kept,) = {*cache.glob("aestimo/*/training.json")} - before
    names = json.loads(kept.read_text())["log"]
    assert {name.split()[0] for name in names} == {only}


def test_equal_binaries_are_timed_once_and_a_second_study_does_what_is_missing(write, moody):
    source = write("moody.c", MOODY)

    def study(*args, **options):
        return aestimo(source, args=args, **options).as_json()

    first = study("a", "b")
    assert first["binaries"][0] == first["binaries"][1]
    assert first["speedup"][0] == first["speedup"][1]
    low, high = first["speedup"][0][1]["interval"]
    assert low <= first["speedup"][0][1]["value"] <= high
    # Each input: two runs for the expected result, and ten pairs of one binary and the baseline.
    assert (first["builds"], first["runs"]) == (4, 2 * 22)
    assert study("a", "b") == first | {"builds": 0, "runs": 0}
    more = study("a", "d", "b")
    assert (more["builds"], more["runs"]) == (2, 22)
    assert more["speedup"][0][2] == first["speedup"][0][1]
    again = study("a", retime=True)
    assert (again["builds"], again["runs"]) == (0, 21)
    source.write_text(MOODY.replace("done", "over"))
    assert study("a", pairs=0)["builds"] == 3


def test_inputs_that_go_wrong_are_named_and_the_others_kept(moody, tmp_path):
    args = ["crash", "a", "quit", "error", "pid", "fast"]
    found = aestimo(moody, args=args, out=tmp_path).as_json()
    crashed, quit = found["failures"]
    assert (crashed["input"], quit["input"]) == (1, 3)
    assert "killed by signal 6" in crashed["cause"]
    assert "wrote no profile" in quit["cause"]
    assert found["difference"][1][:5] == [None, 0, None, 0, 0]
    assert found["difference"][0] == [None] * 6
    assert [at for at, each in enumerate(found["alignment"], 1) if each is None] == [1, 3]
    assert [at for at, cell in enumerate(found["speedup"][1], 1) if cell] == [2, 4]
    notes = "\n".join(found["notes"])
    assert "Input 4 (error) exits with status 1" in notes
    assert "Input 5 (pid) is not timed: The output changes from run to run" in notes
    assert "Input 6 (fast) is not timed: it takes" in notes
    assert "--args a --args error --args pid --args fast --held-back 2 " in found["search"]
    assert "Input 1 (crash) is left out" in (tmp_path / "aestimo.html").read_text()


def test_a_build_that_gives_other_output_has_no_speedup(moody):
    study = aestimo(moody, args=["layout", "a"])
    wrong, right = study.as_json()["speedup"][0]
    assert wrong["failure"].startswith("wrong-output: standard output, line 1")
    assert right["value"] > 0
    assert "trained on input 1 goes wrong on input 1" in next(wording.problems(study))


def test_a_check_that_is_added_later_is_heeded(moody):
    assert not aestimo(moody, args=["fast", "error"], pairs=0).failures
    later = aestimo(moody, args=["fast", "error"], pairs=0, check="exit $FOCUS_STATUS", tolerance=0)
    assert [*later.failures] == [1]
    assert "--tolerance 0 " in later.experiment.search


def test_one_input_is_still_measured(moody, write):
    stream = write("streams/only", "a")
    found = aestimo(moody, stdin=stream.parent).as_json()
    assert (found["inputs"], found["difference"]) == (["< only"], [[0]])
    assert found["speedup"][0][0]["value"] > 0
    assert "One input has nothing to be compared with" in found["notes"][0]


def test_a_missing_profile_runtime_names_its_package(moody, write, tmp_path):
    if not shutil.which("clang-19"):
        pytest.skip("clang-19 is not installed")
    bare = write("clang", f'#!/bin/sh\nexec clang-19 -resource-dir={tmp_path} "$@"\n')
    bare.chmod(0o755)
    with pytest.raises(FocusError, match="install libclang-rt-19-dev"):
        aestimo(moody, args=["a", "b"], compiler=str(bare))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"args": ["crash"]}, r"No input trains a profile.\nInput 1 \(crash\)"),
        ({"toolchain": "llvm"}, "has no profile runtime. Use --toolchain gcc"),
        ({"target": "au1500"}, "trained on the host"),
        ({"only": "tile"}, "Choose from: inline, unroll, vectorise"),
        ({"pairs": 3}, "--pairs is 10 to 200"),
        ({"within": float("nan")}, "--within is a difference"),
        ({"logs": "a.csv"}, "either a program and its inputs, or logs"),
        ({"inputs": "missing"}, "Can't list the folder of inputs"),
        ({"inputs": ".", "args": ["a", "b"]}, "give --args once at most"),
        ({"args": ["a"] * 501}, "500 inputs at most"),
    ],
)
def test_a_wrong_call_is_refused(moody, options, message):
    with pytest.raises(FocusError, match=message):
        aestimo(moody, **options)


def test_the_command_shows_tables_and_advice(cli, example, inputs, tmp_path):
    words = ("aestimo", example / "survey.c", "--toolchain", "gcc", "--inputs", inputs)
    shown = cli(*words, "--args", "{} 300", "--pairs", 0, "--out", "out")
    assert shown.returncode == 0, shown.stderr
    assert all(part in shown.stdout for part in ("Alignment", "Cuts", "Train on inputs 1, "))
    assert shown.stdout.endswith("sh out/search.sh\n")
    searched = subprocess.run(
        ["sh", tmp_path / "out/search.sh", "--evals", "1", "--objective", "size", "--json"],
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
    )
    assert json.loads(searched.stdout)["target"] == "host", searched.stderr
    assert 'class="heat"' in (tmp_path / "out" / "aestimo.html").read_text()
    found = json.loads(cli("aestimo", "--log", "out/decisions.csv", "--json").stdout)
    assert len(found["alignment"]) == len(found["difference"]) == 5
