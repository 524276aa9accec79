"""The host target, on real processes."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from focus.errors import FocusError, Stopped
from focus.frontend.platform import HOST
from focus.process import MEGABYTE, Limits
from focus.program.records import Program, Source
from focus.progress import QUIET
from focus.recipe import Outcome
from focus.targets.base import Launch
from focus.targets.host import Host, machine
from focus.targets.host.tools import tools
from focus.toolchains import open_toolchain
from focus.toolchains.workshop import Workshop

ACTOR = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
extern char **environ;
volatile unsigned sink;
void heavy(void) { for (int i = 0; i < 900000; i++) sink = sink * 3 + 1; }
void light(void) { for (int i = 0; i < 100000; i++) sink = sink * 3 + 1; }
static void hide_a_grandchild(void) {
    if (fork() == 0) {
        setsid();
        if (fork()) _exit(0);
        FILE *file = fopen("new", "w");
        fprintf(file, "%d", getpid());
        fclose(file);
        rename("new", "pid");
        sleep(60);
        _exit(0);
    }
    while (access("pid", F_OK)) usleep(1000);
}
#define ON(word) if (!strcmp(v[1], word))
int main(int c, char **v) {
    struct timeval now;
    time_t fixed = 1000000000;
    ON("echo") { printf("%s %s %c", v[0], v[2], getchar()); fputs("aside", stderr); return 3; }
    ON("environment") for (char **each = environ; *each; each++) puts(*each);
    ON("work") for (int i = 0; i < atoi(v[2]); i++) heavy(), light();
    ON("sleep") usleep(400000);
    ON("crash") raise(SIGSEGV);
    ON("spin") for (;;) sink++;
    ON("stop") raise(SIGSTOP);
    ON("eat") for (;;) memset(malloc(1 << 20), 1, 1 << 20);
    ON("write") for (;;) puts("and more");
    ON("hide") { hide_a_grandchild(); if (c > 2) sleep(60); }
    ON("time") printf("%ld", (long)time(NULL) / 86400 / 365);
    ON("gettimeofday") gettimeofday(&now, NULL), printf("%ld", (long)now.tv_sec / 86400 / 365);
    ON("clock") printf("%ld", (long)(-clock() + clock()) / CLOCKS_PER_SEC);
    ON("zone") puts(ctime(&fixed));
    return 0;
}
"""


@pytest.fixture(scope="module")
def actor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    (folder / "actor.c").write_text(ACTOR)
    toolchain = open_toolchain("llvm", HOST)
    toolchain.set_up(QUIET)
    tools()  # On a cold cache, this could use up a test's wait for the actor.
    program = Program("actor", "actor", (Source(folder / "actor.c"),), digest="")
    return Workshop(folder).keep(toolchain.plan(program, "-O0", ()), Limits()).path


@pytest.fixture
def run(actor, tmp_path):
    def run_actor(*args, parameters=(), **how):
        return Host(dict(parameters)).run(Launch(actor, tmp_path, args, **how))

    return run_actor


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def hidden(folder):
    return Path("/proc", (folder / "pid").read_text())


def test_a_run_has_its_input_and_a_constant_name(run, write):
    ran = run("echo", "two words", stdin=write("input", "x"))
    assert (ran.outcome, ran.status) == (Outcome.OK, 3)
    assert (ran.stdout, ran.stderr) == (b"program two words x", b"aside")
    assert ran.noise.local


def test_the_users_environment_stays_out(run, monkeypatch):
    before = run("environment").stdout
    monkeypatch.setenv("TZ", "ELSE-3")
    monkeypatch.setenv("SECRET", "1")
    assert run("environment").stdout == before


@pytest.mark.parametrize(
    ("act", "limit", "outcome", "cause"),
    [
        ("crash", {}, Outcome.CRASHED, "signal 11"),
        ("spin", {"seconds": 0.1}, Outcome.TIMEOUT, "after 0.1 s"),
        ("stop", {"seconds": 0.1}, Outcome.TIMEOUT, "after 0.1 s"),
        ("eat", {"memory": 32 * MEGABYTE}, Outcome.CRASHED, "signal 11"),
        ("write", {"output": MEGABYTE}, Outcome.TIMEOUT, "writing 1 MB"),
    ],
)
def test_a_runaway_is_ended(run, act, limit, outcome, cause):
    ran = run(act, limits=replace(Limits(seconds=30), **limit))
    assert ran.outcome is outcome
    assert cause in ran.cause


def test_a_child_that_leaves_the_group_ends_with_the_run(run, tmp_path):
    assert run("hide").outcome is Outcome.OK
    assert not hidden(tmp_path).exists()


def test_a_stopped_run_leaves_no_child(run, tmp_path):
    stop = threading.Event()
    threading.Thread(target=lambda: (eventually((tmp_path / "pid").exists), stop.set())).start()
    with pytest.raises(Stopped):
        run("hide", "and wait", limits=Limits(stop=stop))
    assert not hidden(tmp_path).exists()


def test_no_child_outlives_a_killed_focus(actor, tmp_path):
    script = (
        "import sys, pathlib, focus.targets.host as h, focus.targets.base as b\n"
        "h.Host({}).run(b.Launch(*map(pathlib.Path, sys.argv[1:]), ('hide', 'and wait')))"
    )
    with subprocess.Popen([sys.executable, "-c", script, actor, tmp_path]) as focus:
        started = eventually((tmp_path / "pid").exists)
        os.kill(focus.pid, signal.SIGKILL)
    assert started
    assert eventually(lambda: not hidden(tmp_path).exists())


def test_the_clock_counts_a_sleep_and_a_counter_does_not(run):
    try:
        counted = run("sleep", parameters={"task-clock": 1}).measurements["speed"]
    except FocusError as refusal:
        pytest.skip(str(refusal))
    assert 0 < 10 * counted < run("sleep").measurements["speed"]


def test_a_hardware_counter_counts_or_says_what_to_do(run):
    try:
        counted = run("work", "2", parameters={"instructions": 1}).measurements["speed"]
    except FocusError as refusal:
        counted = str(refusal)
    assert "Leave --parameter out" in counted if isinstance(counted, str) else counted > 2_000_000


@pytest.mark.parametrize("given", [{"cache": 1}, {"cycles": 2}, {"cycles": 1, "instructions": 1}])
def test_a_wrong_parameter_gets_the_choices(given):
    with pytest.raises(FocusError, match="cycles=1"):
        Host(given)


def test_the_identity_covers_the_machine_and_the_counter(monkeypatch):
    identity = Host({}).identity
    assert Host({}).identity == identity != Host({"cycles": 1}).identity
    monkeypatch.setattr(machine, "memory", lambda: 2**50)
    assert Host({}).identity != identity


def test_the_profile_shares_the_cost_among_functions(run):
    ran = run("work", "200", profile=True)
    assert max(ran.profile, key=ran.profile.get) == "heavy"
    assert sum(ran.profile.values()) == pytest.approx(ran.measurements["speed"])


@pytest.mark.parametrize("act", ["time", "gettimeofday", "clock", "zone"])
def test_a_skewed_run_sees_other_clocks(run, act):
    skewed = run(act, clock_skew=True)
    assert skewed.stdout != run(act).stdout
    assert (skewed.outcome, skewed.stderr) == (Outcome.OK, b"")


def test_one_function_cannot_be_timed(run):
    with pytest.raises(FocusError, match="whole process"):
        run("work", "1", function="heavy")


def test_a_binary_for_another_machine_is_named_as_the_cause(write, tmp_path):
    foreign = write("foreign", b"\x7fELF")
    foreign.chmod(0o755)
    with pytest.raises(FocusError, match="can't run foreign"):
        Host({}).run(Launch(foreign, tmp_path))
