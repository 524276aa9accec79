import os
from collections import Counter

import pytest
from clang.cindex import CursorKind

from focus.errors import FocusError
from focus.frontend import libclang
from focus.frontend.parse import parse
from focus.frontend.platform import AU1500
from focus.frontend.source_file import SourceFile
from focus.frontend.tree import Category, Kind, Type


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.c"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return SourceFile(path, (), AU1500)

    return read


def nodes(function, kind):
    return [node for node in function.body.walk() if node.kind is kind]


def written(function, node):
    return node.extent and function.file.read_bytes()[node.extent.start : node.extent.end].decode()


@pytest.mark.parametrize("start", ["", "i = 0", "i++"])
@pytest.mark.parametrize("condition", ["", "i < n", "n = g()"])
@pytest.mark.parametrize("step", ["", "i = i + 1"])
def test_each_clause_of_a_for_keeps_its_place(read, start, condition, step):
    f = read(f"f(i, n) {{ for ({start}; /* ; */ {condition}; {step}); }}").function("f")
    (loop,) = nodes(f, Kind.LOOP)
    assert [written(f, part) or "" for part in loop.children] == [start, condition, step, ";"]


@pytest.mark.parametrize(
    ("header", "operators"),
    [
        ("; i < 9; i++", ["", "<", "x++"]),
        ("i = 0; ; i += 2", ["=", "", "+="]),
        ("i = 0; i < 9;", ["=", "<", ""]),
        ("; i < 9;", ["", "<", ""]),
        (";;", ["", "", ""]),
    ],
)
def test_a_loop_made_by_a_macro(read, header, operators):
    f = read(f"#define EACH(i) for ({header})\nf(k) {{ EACH(k) g(); }}").function("f")
    (loop,) = nodes(f, Kind.LOOP)
    assert [part.operator for part in loop.children[:3]] == operators


def test_while_and_do_have_the_same_parts_as_for(read):
    f = read("f(n) { while (n > 1) n--; do n++; while (n < 5); }").function("f")
    assert [[written(f, part) for part in loop.children] for loop in nodes(f, Kind.LOOP)] == [
        [None, "n > 1", None, "n--"],
        [None, "n < 5", None, "n++"],
    ]


def test_operators_and_constants_are_seen_through_macros(read):
    f = read("""
        #define MIX(a, b) (-(a) ^ (b) << 2)
        enum { N = 4 }; static const int M = 3;
        int f(int x) { return MIX(x, x) + (N * M + sizeof(long)); }
    """).function("f")
    assert [node.operator for node in nodes(f, Kind.BINARY)] == ["+", "^", "<<"]
    assert [node.operator for node in nodes(f, Kind.UNARY)] == ["-"]
    assert [node.value for node in nodes(f, Kind.CONSTANT)] == [2, 16]


def test_extents_keep_parentheses(read):
    f = read("f(a, b) { return (a + b) * (a - 1); }").function("f")
    extents = [written(f, node) for node in nodes(f, Kind.BINARY)]
    assert extents == ["(a + b) * (a - 1)", "(a + b)", "(a - 1)"]


def test_old_style_parameters_have_their_types(read):
    f = read("f(a, n, x) short a[]; double x; { return a[n] * x; }").function("f")
    assert [(symbol.name, symbol.type) for symbol in f.parameters] == [
        ("a", Type(Category.POINTER, 4)),
        ("n", Type(Category.INTEGER, 4)),
        ("x", Type(Category.FLOAT, 8)),
    ]
    assert [cast.type.category for cast in nodes(f, Kind.CAST)] == [
        Category.INTEGER,
        Category.FLOAT,
    ]


def test_a_symbol_is_a_declaration_and_not_a_name(read):
    file = read("extern int x; f() { x++; { int x = 0; x++; } } int x; g() { return x; }")
    outer, inner = (name.symbol for name in nodes(file.function("f"), Kind.NAME))
    assert (outer.is_static, inner.is_static) == (True, False)
    assert nodes(file.function("f"), Kind.DECLARATION)[0].symbol is inner
    assert nodes(file.function("g"), Kind.NAME)[0].symbol is outer


def test_only_the_programs_own_definitions_are_listed(read, tmp_path):
    (tmp_path / "own.h").write_text("static int helper(void) { return 1; }")
    file = read('#include <math.h>\n#include "own.h"\nint declared(void); int f() { return 0; }')
    assert {name: file.exports(name) for name in file.function_names} == {
        "helper": False,
        "f": True,
    }
    assert file.function("helper").file == tmp_path / "own.h"


def test_any_bytes_in_the_source_and_its_name(read, tmp_path):
    name = os.fsdecode(b"caf\xe9 'x'.c")
    text = b'\xef\xbb\xbf/* \xe9 */\r\nint d\xc3\xa9j\xc3\xa0(n) { for (; g("\xe9;");) n++; }\r\n'
    f = read(text, name).function("déjà")
    (loop,) = nodes(f, Kind.LOOP)
    assert f.file == tmp_path / name
    assert loop.children[1].callee == "g"
    assert written(f, loop.children[3]) == "n++"


def test_a_huge_initialiser_is_skipped(read):
    f = read(f"f(n) {{ int big[] = {{{'1,' * 5000}}}, small[] = {{n, 2}}; }}").function("f")
    assert [len(node.children) for node in nodes(f, Kind.DECLARATION)] == [0, 1]


def test_extensions_and_built_in_functions(read):
    f = read("""
        #include <stdarg.h>
        f(int n, ...) {
            va_list v; va_start(v, n); _Atomic int a = va_arg(v, int); int vla[n];
            __asm__("" : "+r"(n)); void *to = &&end; goto *to;
            end: return ({ for (;;) a++; __builtin_clz(n) ?: _Generic(n, int: 1); });
        }
    """).function("f")
    assert len(nodes(f, Kind.LOOP)) == 1
    assert "__builtin_clz" in [call.callee for call in nodes(f, Kind.CALL)]


def test_an_expression_too_deep_for_libclangs_own_stack(read):
    f = read(f"f(x) {{ return {'~' * 5000}x; }}").function("f")
    assert len(nodes(f, Kind.UNARY)) == 5000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"f(x) {{ return {'(' * 2100}x{')' * 2100}; }}", "maximum of 2048"),
        ('#include "absent.h"', "'absent.h' file not found"),
    ],
    ids=["brackets", "header"],
)
def test_a_file_that_cannot_be_read_to_its_end_is_refused(read, text, cause):
    with pytest.raises(FocusError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("last", "names"),
    [
        ("-1.5e+30f, 0x1p3", {}),
        ("HIDDEN", {"E": 1}),
        ("sizeof other", {"other": 1}),
        ("[2 * N - 1] = 1", {"N": 1}),
    ],
)
def test_a_name_in_a_large_table_is_found(read, last, names):
    start = "enum { E, N = 2000 }; int other;\n#define HIDDEN E\n"
    file = read(f"{start}float table[2 * N] = {{{'1,' * 2000} {last}}};")
    assert file.references() == Counter(["N"]) + Counter(names)


@pytest.mark.parametrize(("last", "visited"), [("{2}", 0), ('{sizeof "text"}', 2000)])
def test_only_a_table_of_numbers_is_passed_over(tmp_path, last, visited):
    (path := tmp_path / "a.c").write_text(f"struct {{ int a; }} t[] = {{{'{-1},' * 2000} {last}}};")
    unit = parse(path, (), AU1500)
    assert len(libclang.descendants(unit.cursor, {CursorKind.INTEGER_LITERAL.value})) == visited
