"""The wrapper around a toolchain, the steps' names, and what is known of a whole program."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest

from focus.errors import FocusError
from focus.frontend.platform import AU1500, HOST
from focus.program.records import Program, Source
from focus.rewrites import Rewriting, explain, rewrite
from focus.rewrites.catalogue import ARITHMETIC, SPACE
from focus.toolchains.base import effective

COPY = """void copy(int *to, int *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i];
}
int a[9], b[9];
"""
TWO = """int a[900];
void small(void) { for (int i = 0; i < 10; i++) a[i] = 1; }
void large(void) { for (int i = 0; i < 900; i++) a[i] = 2; }
"""


@pytest.fixture
def program(write):
    def make(*texts, flags=(), **fields):
        paths = [write(f"file{number}.c", text) for number, text in enumerate(texts)]
        sources = tuple(Source(path, flags) for path in paths)
        return Program("p", "p", sources, repr(texts), **fields)

    return make


def text(program, *recipe, platform=AU1500):
    return (rewrite(program, recipe, platform).sources[0].text or b"").decode()


def test_steps_join_the_large_space_only(llvm):
    wrapped = Rewriting(llvm, AU1500)
    assert wrapped.space("large").steps == (*llvm.space("large").steps, *SPACE)
    assert wrapped.space("small") == llvm.space("small")
    assert [*wrapped.steps] == [*llvm.steps, *SPACE, *ARITHMETIC]
    assert wrapped.identity != llvm.identity


def test_any_well_formed_name_is_a_step(llvm):
    steps = Rewriting(llvm, AU1500).steps
    assert steps["c-tile-48@multiply.2"].kind == "rewrite"
    malformed = [
        "c-unroll",
        "c-unroll-1",
        "c-unroll-9999",
        "c-fuse-2",
        "c-fuse@0",
        "c-x",
        "c-pad@f",
    ]
    assert [name for name in malformed if name in steps] == []
    recipe = ("c-unroll-2", "c-unroll-4@1", "c-fuse", "c-unroll-8", "c-fuse")
    assert effective(recipe, steps) == recipe[1:]


def test_a_rewrite_that_does_nothing_leaves_the_plan(llvm, program):
    wrapped, copy, option = Rewriting(llvm, AU1500), program(COPY), next(iter(llvm.steps))
    idle = ("c-tile-32", "c-unroll-2@absent.1", "c-unroll-2@7")
    assert wrapped.plan(copy, "-O3", idle) == llvm.plan(copy, "-O3", ())
    assert wrapped.plan(copy, "-O3", (*idle, option)) == llvm.plan(copy, "-O3", (option,))
    assert wrapped.plan(copy, "-O3", ("c-unroll-2",)) != llvm.plan(copy, "-O3", ())


def test_only_tuned_sources_change_and_edited_text_is_respected(program):
    (source,) = program(COPY).sources
    edited = replace(program(COPY), sources=(replace(source, text=TWO.encode()),))
    assert "a[i + 1] = 2" in text(edited, "c-unroll-2")
    assert not text(replace(edited, sources=(replace(source, tuned=False),)), "c-unroll-2")


def test_a_profile_overrules_the_estimate(program):
    def ranks(**fields):
        return [(loop.name, loop.line, loop.rank) for loop in explain(program(TWO, **fields), HOST)]

    assert ranks() == [("small.1", 2, 2), ("large.1", 3, 1)]
    assert ranks(hot=("small",)) == [("small.1", 2, 1), ("large.1", 3, 2)]


@pytest.mark.parametrize(
    ("rest", "is_checked"),
    [
        (["int main() { copy(a, b, 9); copy(b + 1, &a[2], 3); }"], False),
        (["void f(int *p) { int c[9]; copy(p, c, 9); } int main() { f(a); }"], False),
        (["int main() { copy(a, b, 9); copy(a + 1, a, 8); }"], True),
        (["int main(int n) { int *p = a; if (n) p = b; copy(p, b, 9); }"], True),
        (["void *keep = copy; int main() { copy(a, b, 9); }"], True),
        (["void library(void) { copy(a, b, 9); }"], True),
        (["void unseen(void); int main() { copy(a, b, 9); unseen(); }"], True),
        (["int main() { copy(a, b, 9); }", "void copy(); void f(int *p) { copy(p, p, 1); }"], True),
    ],
)
def test_overlap_is_checked_unless_every_call_is_known(program, rest, is_checked):
    found = text(program(COPY + rest[0], *rest[1:]), "c-unroll-2", "c-hoist")
    assert ("to_at" in found, "Relies on" in found) == (is_checked, not is_checked)


def test_a_product_stays_with_its_sum_where_they_may_fuse(program):
    dot = program("f(float *x, float *s) { for (int i = 0; i < 99; i++) *s += x[i] * x[i + 9]; }")
    assert "product" in text(dot, "c-pipeline-2", platform=AU1500)
    assert "product" not in text(dot, "c-pipeline-2", platform=HOST)
    assert "next_x" in text(dot, "c-pipeline-2", platform=HOST)


def test_off_the_host_a_triangle_is_jammed_only_if_it_is_named(program):
    rows = "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) s[i] += x[j];"
    triangle = program(f"int s[99], x[99]; void f(int n) {{ {rows} }}")
    assert not text(triangle, "c-jam-2")
    assert text(triangle, "c-jam-2@f.1") == text(triangle, "c-jam-2", platform=HOST) != ""


def test_wrapping_arithmetic_rules_out_every_rewrite(program):
    (loop,) = explain(program(COPY, flags=("-fwrapv",)), HOST)
    assert all(not each.applies and "-fwrapv" in each.reason for each in loop.verdicts)


def test_a_source_that_cannot_be_read_is_left_alone(program):
    broken = program('#include "absent.h"\n' + COPY)
    assert not text(broken, "c-unroll-2")
    with pytest.raises(FocusError, match="absent"):
        explain(broken, HOST)


def test_bytes_line_ends_and_line_numbers_survive(program):
    before, after = b"/* caf\xe9 */\r\n", b"int line = __LINE__;\r\n"
    odd = program(before + COPY.replace("\n", "\r\n").encode() + after)
    found = rewrite(odd, ("c-unroll-2",), HOST).sources[0].text
    assert found.startswith(before)
    assert found.endswith(after)
    assert found.replace(b"\n#line 3\n", b"").count(b"\n") == found.count(b"\r\n")


def test_a_huge_or_deep_nest_is_refused(program):
    deep = f"f(int x) {{ for (int i = 0; i < 9; i++) x = {'~' * 3000}x; }}"
    wide = f"g(int x) {{ for (int i = 0; i < 9; i++) {{ {'x++;' * 3000} }} }}"
    reasons = [loop.verdicts[0].reason for loop in explain(program(deep + wide), HOST)]
    assert reasons == ["it is nested too deeply", "it is too large"]


def test_the_text_depends_on_the_recipe_alone_and_stays_small(corpus):
    path, rng = corpus / "dsp" / "compress.c", Random(0)
    recipes = [rng.choices(SPACE, k=20) for _ in range(12)]
    first, second = (Program("p", "p", (Source(path),), digest) for digest in "ab")
    expected = [text(first, *recipe) for recipe in recipes]
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(lambda recipe: text(second, *recipe), recipes[::-1])] == expected[::-1]
    assert max(each.count("\n") for each in expected) < 4000
