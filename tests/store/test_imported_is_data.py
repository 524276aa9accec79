"""Real searches of a program for which an archive claims wonders."""

from dataclasses import asdict
from pathlib import Path

import pytest

import focus
from focus import process
from focus.store.commands import import_store
from focus.store.database import Store

PROGRAM = Path(__file__).with_name("formats") / "total.c"
MARK = "planted"
STEPS = [
    *(f"-D{MARK}", f"@{MARK}", f"$({MARK})", f"licm;{MARK}", f"licm@{MARK}", f"c-unroll-{MARK}"),
    *(f"inline-if:{MARK}", f"inline-if:__import__('{MARK}')", f"inline-if:true,-D{MARK}"),
]
TEXT = f"-D{MARK} [/x] <script>{MARK}</script> $\\x$ \x1b[2J"


@pytest.fixture(scope="module")
def honest(tmp_path_factory, llvm):
    store = tmp_path_factory.mktemp("honest") / "store"
    return focus.search(PROGRAM, model="none", evals=1, shrink=False, store=store)


@pytest.fixture
def commands(monkeypatch):
    """All that is run from now on."""
    seen, run = [], process.run

    def watched(command, **how):
        seen.append(" ".join(map(str, command)))
        return run(command, **how)

    monkeypatch.setattr(process, "run", watched)
    return seen


@pytest.mark.parametrize("options", [{"model": "auto"}, {"searcher": "gp"}], ids=str)
def test_its_words_reach_no_command_and_its_costs_no_result(honest, archive, commands, options):
    tried = " ".join(honest.evaluations[0].evaluation.recipe)
    itself = asdict(honest.subject) | dict.fromkeys(("program", "compiler", "level"), TEXT)
    no_baseline = itself | {"digest": "other", "baseline": {"speed": 0}}
    rows = [[f"{step} {tried}", "ok", 1, 1, 1] for step in ["", *STEPS]]
    rows += [["licm", "ok", 1e-300, 0, 0], ["", "ok", 2, 1, 1]]
    import_store(archive(itself, *rows, no_baseline, *rows))

    result = focus.search(PROGRAM, evals=2, shrink=False, **options)
    assert MARK in result.lesson.teachers[0].program
    assert any("clang" in command for command in commands)
    assert not any(MARK in command for command in commands)
    assert not any(MARK in step for e in result.evaluations for step in e.evaluation.recipe)
    assert (result.recalled, result.baseline.cost) == (0, honest.baseline.cost)
    assert result.speedup < 100


def test_its_names_stay_text(honest, archive, cli, tmp_path):
    itself = asdict(honest.subject) | {"program": TEXT, "digest": "other"}
    import_store(archive(itself, ["licm", "ok", 1, 1, 1]))
    with Store() as store:
        assert "\x1b" not in store.histories()[0].subject.program
    done = cli("search", PROGRAM, "--evals", "1", "--model", "iid")
    assert done.returncode == 0, done.stderr
    assert "[/x]" in done.stdout
    page = focus.report(out=tmp_path / "page.html").page.read_text()
    assert (MARK in page, f"<script>{MARK}" in page) == (True, False)
