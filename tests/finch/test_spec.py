import re
from pathlib import Path

import pytest

from focus.errors import FocusError
from focus.finch.spec import digest, parse_spec, read_spec, spec_text
from focus.priority.subsets import Standing

MANUAL = r"""
newbench {
    $time      = "/usr/bin/time --output=fitness --format=%U ";
    $bench     = "aps";
    $rootdir   = "/home/bench/$bench";
    $srcs      = "$rootdir/APS.f";
    $clean     = "rm -f *";
    clean      = "$clean";
    setup      = "$clean", "ln -s $rootdir/API9 .";
    profile    = "";
    compile    = "gcc -o $bench.o -c -O3 $srcs";
    link       = "gcc -o $bench $bench.o";
    run        = "$time $bench";
    check      = "grep -w VALID APV";
}
"""


def parsed(text):
    return parse_spec(text, "bench.spec")


def test_the_manuals_specification():
    (benchmark,) = parsed(MANUAL)
    assert benchmark.title == "0 (aps)"
    assert [*benchmark.commands.items()] == [
        ("setup", ("rm -f *", "ln -s /home/bench/aps/API9 .")),
        ("compile", ("gcc -o aps.o -c -O3 /home/bench/aps/APS.f",)),
        ("link", ("gcc -o aps aps.o",)),
        ("run", ("/usr/bin/time --output=fitness --format=%U  aps",)),
        ("check", ("grep -w VALID APV",)),
        ("clean", ("rm -f *",)),
    ]


def test_variables_supersede_the_environment_within_their_own_benchmark():
    first, second = parsed(
        r"""newbench { $HOME = "/mine"; $PATH = "/x:$PATH"; # a comment
                       run = "$HOME ${HOME}s $HOMES $PATH \$HOME $$HOME $1 \"a\\b\""; }
            newbench { run = "$HOME"; } // another"""
    )
    assert first.text == r'/mine /mines $HOMES /x:$PATH \$HOME $$HOME $1 "a\b"'
    assert second.text == "$HOME"


def test_the_subset_state_is_a_specification_of_the_same_benchmarks():
    benchmarks = parsed(MANUAL + r'newbench { run = "echo \"$HOME\" \\\" $PWD \$PWD"; }')
    standings = [Standing(12.5, 3), Standing(0, 1)]
    again = parsed(spec_text(benchmarks, standings))
    assert digest(again) == digest(benchmarks)
    assert [(each.name, each.standing) for each in again] == [
        *zip(["aps", ""], standings, strict=True)
    ]


def test_windows_files_and_other_encodings_read_alike(write):
    path = write("bench.spec", b"\xef\xbb\xbf// caf\xe9" + MANUAL.replace("\n", "\r\n").encode())
    assert read_spec(path) == parsed(MANUAL)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1:1: expected newbench, but found the end"),
        ("newbench { }", "1:1: this benchmark has no command"),
        ('newbench {\n  compil = "cc"; }', "2:3: expected a $variable, a phase (setup, profile"),
        ('newbench {\n  run = "a"\n}', "3:1: expected ';', but found '}'"),
        ('newbench {\n  run = "a;\n}', "2:9: this quote is not closed"),
        ("newbench { run = a; }", "1:18: expected text in double quotes, but found 'a'"),
        ('newbench { run = "a"; run = "b"; }', "1:23: run is given twice"),
        ('newbench { run = "$late"; $late = "b"; }', "1:18: $late is used before it is set"),
        ('newbench { run = "a"; age = 0; }', "1:29: age must be from 1 to"),
        ('newbench { run = "a\0"; }', "1:20: a command can't hold a NUL"),
        ('newbench { run = "a";', "1:22: expected a $variable"),
        ('newbench { $a = "aa";\n' + '$a = "$a$a";\n' * 99, "17:6: this text expands to more"),
        (f'newbench {{ $a = "{"a" * 90_000}";\n' + '$b = "$a";\n' * 99, "47:6: the specification"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_malformed_text_gets_line_column_and_cause(text, message):
    with pytest.raises(FocusError, match=re.escape(f"bench.spec:{message}")):
        parsed(text)


def test_an_endless_file_is_refused():
    with pytest.raises(FocusError, match="the limit is 4 MB"):
        read_spec(Path("/dev/zero"))
