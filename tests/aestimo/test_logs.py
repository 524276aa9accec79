import csv
import gzip
import io
import re
import subprocess

import pytest
from rich.console import Console

from focus.aestimo.logs import read_logs
from focus.aestimo.study import aestimo
from focus.aestimo.terminal import tables
from focus.aestimo.vectors import MOST_INPUTS
from focus.errors import FocusError

CALLS = """\
volatile int sink;
static void foo(void) { sink++; }
static inline __attribute__((always_inline)) void forced(void) { sink--; }
void bar(void) { foo(); forced(); }
int main(void) { while (sink) {
    foo();
    bar();
    bar();
}}
"""
LOOPS = """\
volatile int sink;
int a[1024], b[1024];
void unrolled(int n) {
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) sink = i;
}
void added(void) {
#pragma GCC unroll 1
    for (int i = 0; i < 1024; i++) a[i] += b[i];
}
"""


@pytest.fixture
def records(write):
    def compile_with(compiler, text, *flags):
        source = write(f"{compiler}{''.join(flags)}/p.c", text)
        command = [compiler, "-O3", "-fsave-optimization-record", *flags, "-c", "p.c"]
        subprocess.run(command, cwd=source.parent, check=True)
        return source.parent

    return compile_with


def log(path):
    vectors = read_logs(path)
    return dict(zip(vectors.decisions, vectors.values[0].tolist(), strict=True))


def test_inlining_is_logged_by_call_chain(records, compiler):
    assert log(records(compiler, CALLS)) == {
        "inline bar.foo at p.c:4:18": 1,
        "inline main.foo at p.c:6:5": 1,
        "inline main.bar at p.c:7:5": 1,
        "inline main.bar at p.c:8:5": 1,
        "inline main.bar.foo at p.c:7:5 > p.c:4:18": 1,
        "inline main.bar.foo at p.c:8:5 > p.c:4:18": 1,
    }


def test_gccs_late_inliner_gives_the_same_chains(records):
    late = log(records("gcc", CALLS, "-fno-early-inlining"))
    early = log(records("gcc", CALLS))
    assert {name for name in late if " main." in name} == {n for n in early if " main." in n}


def test_unrolling_is_a_factor_and_vectorising_a_bit(records, compiler):
    found = {name.partition(" at ")[0]: n for name, n in log(records(compiler, LOOPS)).items()}
    assert (found["unroll unrolled"], found["vectorise added"]) == (4, 1)


def test_a_users_own_builds_are_compared(records, compiler):
    inlined, plain = records(compiler, CALLS), records(compiler, CALLS, "-fno-inline")
    (file,) = inlined.glob("*.opt*")
    found = aestimo(logs=[inlined, plain, file]).as_json()
    assert found["difference"] == [[0, 6, 0], [6, 0, 6], [0, 6, 0]]
    nothing = aestimo(logs=[inlined, plain], only="unroll")
    assert nothing.notes == (
        "The logs hold no decision to unroll, so they can't tell the inputs apart.",
    )


def test_a_record_that_is_cut_short_is_refused(records, compiler):
    (file,) = records(compiler, CALLS).glob("*.opt*")
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(FocusError, match="not a whole optimisation record"):
        read_logs(file)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsite,a,b\r\nf.g,inline,call\r\nloop,8,\r\n",
        "\nsite;a;b;\n f.g ;Yes;NO;\n;;;\nloop;8\n",
        'site\ta\tb\n"f.g"\t1\t0\nloop\t8\t0',
    ],
)
def test_tables_as_people_save_them(write, text):
    vectors = read_logs(write("logs.csv", text))
    assert (vectors.labels, vectors.decisions) == (["a", "b"], ["f.g", "loop"])
    assert vectors.values.tolist() == [[1, 8], [0, 0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv:1: this is no table's heading"),
        ("a.csv", "f.g,inline,call\n", "must name the inputs"),
        ("a.csv", "f.g,1,0\nloop,8,4\n", "must name the inputs"),
        ("a.csv", 'site,a\n"f,1\ng,1\n', "unexpected end of data"),
        ("a.csv", "site,a\nf,maybe\n", "a.csv:2: 'maybe' is no decision"),
        ("a.csv", "site,a\nf,-1\n", "'-1' is no decision"),
        ("a.csv", "site,a\nf,65536\n", "from 0 to 65535"),
        ("a.csv", "site,a\nf,1\nf,0\n", "a.csv:3: 'f' has a row already"),
        ("a.csv", "site,a\nf,1,1\n", "longer than the heading"),
        ("a.csv", "site" + ",a" * (MOST_INPUTS + 1) + "\nf\n", "500 inputs at most"),
        ("a.json", '{"a": 1}', "not a whole optimisation record"),
        ("a.json.gz", gzip.compress(b"[{}, [], [1]]", mtime=0), "not a whole optimisation record"),
        ("a.yaml", "a: 1\n", "not a whole optimisation record"),
    ],
    ids=range(13),
)
def test_a_bad_log_is_refused(write, name, content, message):
    with pytest.raises(FocusError, match=message):
        aestimo(logs=write(name, content))


@pytest.mark.parametrize("heading", ["decision,0,yes", ",0,1", "site,1,2", "site,0,big"])
def test_logs_may_be_named_by_numbers(write, heading):
    vectors = read_logs(write("logs.csv", f"{heading}\nf,1,0\n"))
    assert (vectors.labels, vectors.values.tolist()) == (heading.split(",")[1:], [[1], [0]])


def test_long_names_leave_the_terminal_room_for_the_numbers(write):
    study = aestimo(logs=write("logs.csv", f"site,{'x' * 200},b\nf,1,1\ng,7,0\n"))
    Console(file=(shown := io.StringIO()), width=80).print(tables(study))
    assert re.search(r"\n1 +x+ +5\.667 +49\.0 +1\n", shown.getvalue())


def test_saved_tables_hold_the_numbers_and_names_stay_text(write, tmp_path):
    table = write("logs.csv", "site,=1+1,<script>\n@f,1,0\nloop,8,4\n")
    study = aestimo(logs=table, out=(out := tmp_path / "out"))

    def rows(name):
        return [*csv.reader((out / name).read_text().splitlines())]

    assert rows("difference.csv")[1:] == [["1", "0", "17"], ["2", "17", "0"]]
    assert rows("alignment.csv")[1][:3] == ["1", "'=1+1", str(97 / 13)]
    assert rows("decisions.csv")[1][0] == "'@f"
    page = (out / "aestimo.html").read_text()
    assert "<script>" not in page
    assert "2 &lt;script&gt;" in page
    again = aestimo(logs=out / "decisions.csv", out=out)
    assert again.as_json()["difference"] == study.as_json()["difference"]


def test_out_never_replaces_a_users_file(write, example):
    own = write("out/alignment.csv", "mine")
    with pytest.raises(FocusError, match="focus didn't write it"):
        aestimo(logs=example / "four-logs.csv", out=own.parent)
    assert own.read_text() == "mine"
