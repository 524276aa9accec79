"""Faults in GCC's C67x code that focus must keep out of its builds."""

from pathlib import Path

import pytest

import focus
from focus.toolchains import tic6x

pytestmark = pytest.mark.skipif(not tic6x.installed(), reason="needs the C6713's compiler")


def test_a_load_waits_for_the_store_before_it_in_a_long_block():
    def output(**options):
        return focus.run(Path(__file__).with_name("long_block.c"), **options).stdout

    recipe = ["no-late-forwprop", "no-branch-guess"]
    peel = "--param=max-completely-peel-times=64 --param=max-completely-peeled-insns=600"
    right = output(target="au1500")
    assert output(target="c6713", recipe=recipe, cflags=peel) == right
    # GCC's own default shows that this program still meets the fault.
    default = f"{peel} --param=max-pending-list-length=32"
    assert output(target="c6713", recipe=recipe, cflags=default) != right


def test_a_conversion_before_a_branch_serves_both_arms():
    program = Path(__file__).with_name("widen_before_branch.c")
    assert focus.run(program, target="c6713").stdout == b"-9.5 42"


@pytest.mark.parametrize("name", ["total", "qsort"])
def test_size_has_no_zeros_and_no_namesake_from_the_library(write, name):
    program = write(
        "prog.c",
        f"""int printf(const char *, ...);
        int zeros[9000];
        __attribute__((noinline)) int {name}(int n) {{ return ++zeros[n] + zeros[n + 1]; }}
        int main(int n, char **v) {{ printf("%d", {name}(n)); return 0; }}""",
    )
    result = focus.search(program, target="c6713", objective="size", evals=1, shrink=False)
    assert 50 < result.baseline.cost < 400
