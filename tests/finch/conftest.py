import shutil
import subprocess
from pathlib import Path

import pytest

from focus.finch.library import build_libfinch

EXAMPLE = Path(__file__).parents[2] / "examples" / "finch"


@pytest.fixture(scope="session")
def link(tmp_path_factory):
    """Builds a C or C++ program with libfinch, with the system's compiler as a user would."""
    folder = tmp_path_factory.mktemp("libfinch")
    library = build_libfinch(folder)

    def linked(source, compiler="cc"):
        if not shutil.which(compiler):
            pytest.skip(f"needs {compiler}")
        program = folder / source.stem
        flags = ("-Wall", "-Wextra", "-Werror", "-I", library.header.parent)
        subprocess.run([compiler, *flags, source, library.archive, "-o", program], check=True)
        return program

    return linked


@pytest.fixture(scope="session")
def proxycomp(link):
    return link(EXAMPLE / "proxycomp.c")


@pytest.fixture
def example(proxycomp, tmp_path, monkeypatch):
    """The manual's set-up: the example's folder is both the current one and $FINCH_HOME."""
    folder = tmp_path / "it's my $folder"
    folder.mkdir()
    shutil.copy(EXAMPLE / "bench.spec", folder)
    shutil.copy(proxycomp, folder)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FINCH_HOME", str(folder))
    monkeypatch.setenv("LOG", str(folder / "log"))
    return folder


@pytest.fixture
def spec(example):
    """Writes a specification, with a benchmark for each text."""

    def written(*bodies):
        path = example / "own.spec"
        path.write_text("".join(f"newbench {{ {body} }}\n" for body in bodies))
        return path

    return written


@pytest.fixture(scope="session")
def damaged():
    """A few random cuts, copies and insertions."""
    pieces = [
        *"(){}[];,=\"'\\$#:.-+e019 \n\t\0é٣\udce9",
        "//",
        "9" * 400,
        "nan",
        "0x1",
        "$PWD",
        "(not",
    ]

    def damage(text, rng):
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randint(0, len(text)), rng.randint(0, len(text))
            new = rng.choice(["", rng.choice(pieces), text[other : other + rng.randint(1, 12)]])
            text = text[:at] + new + text[at + rng.choice([0, 0, 1, 5]) :]
        return text

    return damage
