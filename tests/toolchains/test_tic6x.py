"""The installer. Tiny stand-ins replace the three sources, which take minutes to build."""

import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from focus import process
from focus.errors import FocusError
from focus.toolchains import tic6x
from focus.toolchains.tic6x import build, sources

CONFIGURE = """#!/bin/sh
test ! -e "{broken}" || {{ echo "no such luck" >&2; exit 1; }}
echo {name} >> "{log}"
prefix=${{1#--prefix=}}
printf '%%:\\n\\tmkdir -p %s && touch %s/{name}\\n' "$prefix" "$prefix" > Makefile
"""
GCC_FILES = {
    "libgcc/config/c6x/t-elf": "LIB2ADDEH = a.c \\\n  b.S\n\nKEPT = 1\n",
    "gcc/config/c6x/c6x.md": '"<plusminus_insn>2\\\\t%0"\n [(set_attr "units62" "l")\n',
    "gcc/common/config/c6x/c6x-common.cc": "kept\n  { OPT_freciprocal_math },\nkept\n",
    "gcc/config/c6x/c6x.cc": "case TYPE_MPY2:\n  if (kind == REG_DEP_OUTPUT)",
    "gcc/haifa-sched.cc": "priority (insn, true);",
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tarballs(tmp_path, cache, monkeypatch):
    if not shutil.which("make"):
        pytest.skip("the C6713 installer's stages: there is no make")
    monkeypatch.setattr(build, "missing_prerequisites", list)
    monkeypatch.setattr(build, "FREE_BYTES", 0)
    folder = tmp_path / "tarballs"
    folder.mkdir()
    for name in ("binutils", "gcc", "newlib"):
        script = CONFIGURE.format(
            name=name, log=tmp_path / "log", broken=tmp_path / f"break-{name}"
        )
        tree = tmp_path / f"{name}-1.0"
        write(tree, {"configure": script, **(GCC_FILES if name == "gcc" else {})})
        (tree / "configure").chmod(0o755)
        with tarfile.open(folder / f"{tree.name}.tar.gz", "w:gz") as archive:
            archive.add(tree, tree.name)
    return folder


def write(tree, files):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)


def test_without_the_toolchain_the_command_is_named(cache):
    assert tic6x.installed() is None
    with pytest.raises(FocusError, match="`focus toolchain install c6713`"):
        tic6x.compiler()


def test_missing_prerequisites_are_named_with_the_apt_line(cache, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert {"g++", "flex", "libmpc-dev"} <= set(tic6x.missing_prerequisites())
    with pytest.raises(FocusError, match=r"sudo apt-get install gcc g\+\+ make .* zlib1g-dev"):
        tic6x.install(None, 1, print)
    assert not cache.exists()


def test_a_failed_build_is_not_used_and_resumes_at_its_stage(tarballs, cache, tmp_path):
    (tmp_path / "break-newlib").touch()
    with pytest.raises(FocusError, match=r"(?s)Building newlib failed.*no such luck.*failure\.log"):
        tic6x.install(tarballs, 2, print)
    assert tic6x.installed() is None

    (tmp_path / "break-newlib").unlink()
    told = []
    home = tic6x.install(tarballs, 2, told.append)
    assert told[-2:] == ["[3/4] Building gcc: done before", "[4/4] Building newlib"]
    assert (tmp_path / "log").read_text().split() == ["binutils", "gcc", "newlib"]
    assert sorted(path.name for path in home.iterdir()) == ["binutils", "gcc", "newlib"]
    assert [path for path in cache.iterdir() if path.is_dir()] == [home] == [tic6x.installed()]


def test_installers_that_race_build_once(tarballs, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        homes = set(pool.map(lambda _: tic6x.install(tarballs, 1, print), range(3)))
    assert homes == {tic6x.installed()}
    assert (tmp_path / "log").read_text().split() == ["binutils", "gcc", "newlib"]


def test_a_missing_tarball_is_named(tarballs):
    (tarballs / "newlib-1.0.tar.gz").rename(tarballs / "newlib-1.0.tar.gz.sig")
    with pytest.raises(FocusError, match=r"lacks newlib-VERSION\.tar\.xz\."):
        tic6x.install(tarballs, 1, print)


@pytest.mark.parametrize(("name", "cause"), [("a b", "no spaces"), ("log/cache", "can write to")])
def test_an_unfit_cache_is_refused(tarballs, tmp_path, monkeypatch, name, cause):
    (tmp_path / "log").touch()
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / name))
    with pytest.raises(FocusError, match=cause):
        tic6x.install(tarballs, 1, print)


def test_mends_change_what_they_should_or_refuse(tmp_path):
    write(tmp_path, GCC_FILES)
    for mend in sources.MENDS:
        sources.apply(mend, tmp_path)
    assert [(tmp_path / name).read_text() for name in GCC_FILES] == [
        "LIB2ADDEH =\nLIB2_DIVMOD_EXCEPTION_FLAGS := -fno-exceptions\n\nKEPT = 1\n",
        '"<plusminus_insn>2\\\\t%0"\n [(set_attr "units62" "s")\n',
        "kept\nkept\n",
        "case TYPE_DP2: case TYPE_MPY2:\n  if (kind == REG_DEP_OUTPUT)",
        "if (QUEUE_INDEX (insn) != QUEUE_SCHEDULED) priority (insn, true);",
    ]
    with pytest.raises(FocusError, match="Use GCC 12"):
        sources.apply(sources.MENDS[0], tmp_path / "another")


@pytest.mark.skipif(
    not tic6x.installed(), reason="the C6713 compiler: run `focus toolchain install c6713`"
)
def test_the_compiler_adds_shorts_on_a_unit_that_the_c67x_has(tmp_path):
    source = tmp_path / "add.c"
    source.write_text("""typedef short pair __attribute__((vector_size(4)));
        pair add(pair a, pair b) { return a + b; }""")
    gcc = tic6x.compiler()
    process.run([gcc.command, *gcc.compile_flags, "-O2", "-c", source], folder=tmp_path).check()
    assert b"add2 .S" in process.run([gcc.tool("objdump"), "-d", tmp_path / "add.o"]).stdout
