import os
import tempfile
from pathlib import Path

import pytest

from focus.errors import FocusError
from focus.program import Input, inputs

MAIN = "int main(void) { return 0; }\n"


def file_names(program):
    return [name for name, _ in program.inputs[0].files]


@pytest.mark.parametrize(
    ("args", "stdin", "pairs"),
    [
        (("1", "2"), "ab", [(("1",), "a"), (("2",), "b")]),
        (("1 'x y'",), "ab", [(("1", "x y"), "a"), (("1", "x y"), "b")]),
        (("1", ""), "a", [(("1",), "a"), ((), "a")]),
        ((), "ab", [((), "a"), ((), "b")]),
    ],
)
def test_arguments_pair_with_standard_inputs(write, loaded, args, stdin, pairs):
    write({"p.c": MAIN, "a": "", "b": ""})
    program = loaded("p.c", args=args, stdin=tuple(map(Path, stdin)))
    assert [(each.args, each.stdin.name) for each in program.inputs] == pairs


def test_arguments_name_files_in_the_working_folder_or_else_the_programs(write, loaded, tmp_path):
    write(dict.fromkeys(["a", "p/a", "p/b", "set/x/1"], "") | {"p/p.c": MAIN})
    (tmp_path / "set/loop").symlink_to(tmp_path / "set")
    args = ("./a", "--table=b", "set/", "results/out.txt")
    files = (("a", tmp_path / "a"), ("b", tmp_path / "p/b"), ("set/x/1", tmp_path / "set/x/1"))
    assert loaded("p/p.c", args=(" ".join(args),)).inputs == (
        Input(args, None, files, ("results", "set", "set/x")),
    )


def test_paths_that_lead_outside_are_brought_in(write, loaded, tmp_path, monkeypatch):
    write({"p/p.c": MAIN, "data/in": "", "other/in": ""})
    monkeypatch.chdir("p")
    args = f"../data/in {tmp_path}/other/in --out={tmp_path}/data/new ../data/new"
    assert loaded("p/p.c", args=(args,)).inputs == (
        Input(
            args=("outside-1/in", "outside-2/in", "--out=outside-1/new", "outside-1/new"),
            files=(("outside-1/in", tmp_path / "data/in"), ("outside-2/in", tmp_path / "other/in")),
            folders=("outside-1", "outside-2"),
        ),
    )


def test_a_file_in_shared_memory_is_an_input_like_any_other(write, loaded):
    write({"p.c": MAIN})
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        (given,) = loaded("p.c", args=(file.name,)).inputs
    assert given.files == ((*given.args, Path(file.name).resolve()),)


def test_arguments_that_are_no_paths_stay_as_they_are(write, loaded):
    write({"p.c": MAIN})
    args = ("6", "/", "1/2.5", "/v", "/dev/null", "s/a/b/", "x" * 5000, "a://b/c.d", "--n=", "-")
    program = loaded("p.c", args=(" ".join(args),), stdin=(Path(os.devnull),))
    assert program.inputs == (Input(args),)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('fopen("in1.dat", "r");', ["in1.dat"]),
        ('#define DIR "data/"\nfopen(DIR "t.txt", "rb");', ["data/t.txt"]),
        ('sprintf(s, "in%d.dat", 1); fopen(s, "r");', ["in1.dat", "in22.dat"]),
        ('sprintf(s, "data/%s.txt", s); fopen(s, "r");', ["data/t.txt"]),
        ('fopen(".", "r"); puts("%s"); puts("data"); puts("data/%s"); puts("%s%s");', []),
        ('fopen("../secret", "r"); fopen("/etc/passwd", "r");', []),
        ('puts("in1.dat");', []),
        ('fopen("out", "w"); perror("out");', []),
        ('const char *name = "out"; fopen(name, "a");', []),
        ('sprintf(s, "in%d.dat", 1); fopen(s, "wb");', []),
        ('open("out", O_WRONLY | O_CREAT, 0600);', []),
        ('open("out", O_RDWR);', ["out"]),
        ('fopen("out", "r+");', ["out"]),
        ('fopen("out", "r"); fopen("out", "w");', ["out"]),
        ('restore("out"); fopen("out", "w");', ["out"]),
    ],
)
def test_files_named_in_the_sources(write, loaded, code, expected):
    files = ["p/in1.dat", "p/in22.dat", "p/inx.dat", "p/data/t.txt", "p/out", "secret"]
    write(dict.fromkeys(files, ""))
    write({"p/p.c": f"#include <stdio.h>\n#include <fcntl.h>\nchar s[9]; main() {{\n{code}\n}}"})
    assert file_names(loaded("p/p.c")) == expected


def test_a_named_output_gets_its_folder(write, loaded):
    write({"p.c": 'main() { fopen("results/out", "w"); }', "results/out": "stale"})
    assert loaded("p.c").inputs == (Input(folders=("results",)),)


def test_too_many_bytes_are_refused(write, loaded):
    write({"p.c": MAIN, "huge": ""})
    os.truncate("huge", inputs.MAX_BYTES + 1)
    for said in ({"args": ("huge",)}, {"stdin": (Path("huge"),)}):
        with pytest.raises(FocusError, match="huge, one input is over 256 MB"):
            loaded("p.c", **said)


def test_too_many_files_are_refused(write, loaded, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILES", 5)
    write({"p.c": MAIN} | {f"many/{number}": "" for number in range(6)})
    with pytest.raises(FocusError, match="5 files"):
        loaded("p.c", args=("many",))
