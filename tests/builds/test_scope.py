from dataclasses import replace

import pytest

from focus.builds.scope import MOST_FILES_WHOLE, confine, narrow
from focus.errors import FocusError
from focus.frontend.platform import AU1500, HOST
from focus.process import Limits
from focus.toolchains import open_toolchain
from focus.toolchains.plan import OUTPUT, Task
from focus.toolchains.workshop import BuildFailed, Workshop

HEAT = {"twice": 2, "sum": 97, "main": 1, "memcpy": 1000}


def tuned(program):
    return [name for source in program.sources if source.tuned for name in source.functions]


def test_only_a_large_program_is_tuned_by_file_unasked(loaded):
    small = loaded(cflags="-DBIAS=1")
    assert narrow(small, HEAT, None, HOST) == replace(small, hot=("sum",))
    assert tuned(narrow(small, HEAT, "file", HOST)) == ["sum"]
    large = replace(small, sources=small.sources + small.sources[-1:] * MOST_FILES_WHOLE)
    assert tuned(narrow(large, HEAT, None, HOST)) == ["sum"]
    assert narrow(large, None, None, HOST) == large
    assert narrow(small, {"twice": 4, "sum": 5}, None, HOST).hot == ("sum", "twice")


def test_a_library_in_a_header_belongs_to_the_file_that_holds_its_code(project, loaded):
    (project / "include/lib.h").write_text(
        "static int inner(void) { return 1; }\nint outer(void) { return inner(); }"
    )
    (project / "lib/unused.c").write_text("#include <lib.h>")
    program = loaded(cflags="-DBIAS=1 -isystem include")
    assert sorted(tuned(narrow(program, {"inner": 1}, "file", HOST))) == ["inner", "outer"]
    with pytest.raises(FocusError, match="defined in headers"):
        narrow(program, {"inner": 1}, "function", HOST)


def test_what_cannot_be_done_is_refused(loaded):
    with pytest.raises(FocusError, match="needs a profile"):
        narrow(loaded(), None, "file", HOST)
    with pytest.raises(FocusError, match="program, file, function"):
        confine(open_toolchain("llvm", AU1500), "loop", AU1500)
    with pytest.raises(FocusError, match="can't apply steps to single functions"):
        confine(open_toolchain("llvm", AU1500), "function", AU1500)


def test_functions_get_only_the_steps_that_gcc_applies_to_them():
    gcc = open_toolchain("gcc", HOST)
    by_function = confine(gcc, "function", HOST)
    flags = {
        flag
        for name in by_function.space("large").steps
        for flag in by_function.steps[name].arguments
    }
    assert "-funroll-loops" in flags
    assert not any(flag.startswith("--param") for flag in flags)


def script(text, *inputs):
    return Task("out", ("sh", "-c", text, OUTPUT, *inputs))


def test_a_kept_build_runs_its_compiles_side_by_side_and_only_once(tmp_path):
    wait = 'touch {0}; until [ -e {1} ]; do sleep 0.01; done; echo {0} >> ../log; echo {0} > "$0"'
    parts = script(wait.format("a", "b")), script(wait.format("b", "a"))
    workshop, limits = Workshop(tmp_path, jobs=2), Limits(seconds=10)
    assert workshop.keep(script('cat "$@" > "$0"', *parts), limits).path.read_text() == "a\nb\n"
    with workshop.build(script('cat "$2" "$1" > "$0"', *parts), limits) as built:
        assert built.path.read_text() == "b\na\n"
    assert sorted((tmp_path / "log").read_text().split()) == ["a", "b"]
    with pytest.raises(BuildFailed, match="status 3"):
        workshop.keep(script('cat "$@" > "$0"', script("exit 3"), *parts), limits)
