import itertools
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from focus.frontend.platform import AU1500
from focus.process import Limits
from focus.program.records import Program, Source
from focus.progress import QUIET
from focus.targets.host import meters
from focus.toolchains.llvm import Llvm
from focus.toolchains.workshop import Workshop

# A busy machine or a garbage collection is no fault of an example.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")

# A script's background job ignores Ctrl-C, and so would every focus that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    """No test reads or writes the store of whoever runs it."""
    monkeypatch.setenv("FOCUS_STORE", str(tmp_path / "default-store" / "store.sqlite"))


@pytest.fixture
def any_run_can_be_timed(monkeypatch):
    """A fast machine would find a test's program too short."""
    monkeypatch.setattr(meters, "CLOCK", replace(meters.CLOCK, shortest=0))


@pytest.fixture(scope="session")
def corpus():
    return Path(__file__).parents[1] / "corpus"


@pytest.fixture(scope="session")
def llvm():
    toolchain = Llvm(AU1500)
    toolchain.set_up(QUIET)
    return toolchain


@pytest.fixture(scope="session")
def mips_binary(llvm, tmp_path_factory):
    """Builds C or assembly for the Au1500, at -O3 unless the flags name a level."""
    folder = tmp_path_factory.mktemp("mips")
    workshop = Workshop(folder)
    numbers = itertools.count()

    def build(text, suffix=".c", flags=()):
        path = folder / f"program{next(numbers)}{suffix}"
        path.write_text(text)
        level = " ".join(flag for flag in flags if flag.startswith("-O")) or "-O3"
        program = Program("program", "program", (Source(path, tuple(flags)),), digest="")
        return workshop.keep(llvm.plan(program, level, ()), Limits()).path

    return build


@pytest.fixture
def write(tmp_path):
    """Writes a file under the test's folder."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def command():
    """The real command line."""
    return [sys.executable, "-m", "focus"]


@pytest.fixture
def cli(command, tmp_path):
    def run(*words, **how):
        how = {"cwd": tmp_path, "input": "", **how}
        return subprocess.run([*command, *map(str, words)], capture_output=True, text=True, **how)

    return run
