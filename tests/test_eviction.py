"""Eviction comes as a process exits, so each test starts some, on a cache of its own."""

import os
import subprocess
import sys

import pytest

from focus.folders import MOST_KEPT

PRELUDE = """\
from focus import folders
folders.MOST_KEPT = {most}
def use(name):
    return folders.cached(name, lambda folder: print("filled", name))
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOCUS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def old(cache):
    """Makes entries that were last used long ago, in the order given."""

    def make(*names):
        run(f"for name in {names}: use(name)", most=len(names))
        age(*(cache / name for name in names))

    return make


def python(code, most):
    return [sys.executable, "-c", PRELUDE.format(most=most) + code]


def run(code, most):
    done = subprocess.run(python(code, most), capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


def age(*entries):
    for when, entry in enumerate(entries, start=1):
        for path in entry.parent.glob(f"{entry.name}*"):
            os.utime(path, (when, when))


def keys(kind):
    return {path.stem for path in kind.glob("[!.]*")}


def test_the_entries_that_were_used_last_are_kept(cache, old):
    old("kind/a", "kind/b", "kind/c", "kind/d")
    assert run("use('kind/a')", most=2) == ""
    assert keys(cache / "kind") == {"a", "d"}


def test_entries_of_the_past_week_are_kept_beyond_the_bound(cache, old):
    old("kind/a", "kind/b", "kind/c")
    now = cache.stat().st_mtime
    for key, days in (("a", 6), ("b", 8)):
        os.utime(cache / "kind" / key, (now, now - days * 24 * 3600))
    run("use('kind/new')", most=1)
    assert keys(cache / "kind") == {"a", "new"}


def test_toolchains_libraries_and_other_kinds_are_left_alone(cache, old):
    old("tic6x-elf-3", "runtime-a", "runtime-b", "other/a", "other/b", "kind/a")
    run("use('runtime-c'); use('kind/b')", most=1)
    assert keys(cache) == {"tic6x-elf-3", "runtime-a", "runtime-b", "runtime-c", "other", "kind"}
    assert (keys(cache / "other"), keys(cache / "kind")) == ({"a", "b"}, {"b"})


def test_an_entry_is_kept_for_as_long_as_its_user_lives(cache, old):
    old("kind/a", "kind/b")
    code = "use('kind/a'); print(flush=True); input()"
    with subprocess.Popen(python(code, 1), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout.readline() == b"\n"
        age(cache / "kind" / "a")
        run("use('kind/c')", most=1)
        assert keys(cache / "kind") == {"a", "c"}
        user.kill()
    run("use('kind/c')", most=1)
    assert keys(cache / "kind") == {"c"}


def test_resumed_work_does_not_evict_what_it_has_yet_to_reach(cache, old):
    old("kind/a", "kind/b", "kind/unused")
    assert run("use('kind/new'); use('kind/a'); use('kind/b')", most=1) == "filled kind/new\n"
    assert keys(cache / "kind") == {"new", "a", "b"}


def test_what_a_killed_fill_left_is_evicted(cache, write):
    write("cache/kind/a.lock", "")
    write("cache/kind/a.partial/half", "")
    age(cache / "kind" / "a")
    run("use('kind/b')", most=1)
    assert keys(cache / "kind") == {"b"}


def test_thousands_of_claims_fit_in_few_descriptors(cache, write):
    age(*(write(f"cache/kind/{key}.gz", "") for key in ("stale", "last")))
    code = f"""\
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
for number in range({MOST_KEPT - 1}):
    folders.claim(f"kind/{{number}}.gz").touch()
"""
    run(code, most=MOST_KEPT)
    assert keys(cache / "kind") == {"last", *map(str, range(MOST_KEPT - 1))}


def test_an_enumerations_states_are_evicted_unless_it_is_resumed(cache):
    notes = "from focus.enumeration.notes import Notes\n"
    run(notes + "for key in 'ab': Notes(key).add(('gvn',), key)", most=1)
    age(*(cache / "states-found" / key for key in "ab"))
    assert run(notes + "print(Notes('a').states)", most=1) == "{('gvn',): 'a'}\n"
    assert keys(cache / "states-found") == {"a"}
