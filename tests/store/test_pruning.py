import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from focus.cli.store import app
from focus.errors import FocusError
from focus.recipe import Evaluation, Outcome
from focus.store.commands import list_store, merge_store, prune_store
from focus.store.database import Store
from focus.store.inventory import Selection, take_inventory
from focus.store.pruning import prune
from focus.store.searches import Searches


@pytest.fixture
def store(searched):
    """Its subjects have 1, 2, 3, 4 and 5 evaluations."""

    def costs(count):
        return {f"step{n}": 900 for n in range(count)}

    path = searched("store", costs(1), key="old")
    with Store(path) as opened, opened.writing() as connection:
        connection.execute("UPDATE searches SET ended = '2020-01-01T00:00:00.000Z'")
    searched("store", costs(2), key="new")
    searched("store", costs(3), key="dsp", target="c6713", toolchain="gcc")
    searched("store", costs(4), key="cut", program="aes[1]", complete=False)
    merge_store(searched("theirs", costs(5), key="theirs"), store=path)
    return path


def sizes(holdings):
    return {holding.evaluations for holding in holdings}


@pytest.mark.parametrize(
    ("programs", "selection", "gone"),
    [
        (["fir"], {}, {1, 2, 3, 5}),
        (["*"], {"imported": False}, {1, 2, 3}),
        (["aes[1]"], {"unfinished": True}, {4}),
        ([], {"superseded": True}, {1}),
        ([], {"older_than": 30}, {1}),
        ([], {"imported": True}, {5}),
        (["f*"], {"target": "c6713"}, {3}),
        ([], {"target": "c6*", "toolchain": "g*"}, {3}),
        ([], {"toolchain": "gcc", "imported": True}, set()),
    ],
)
def test_only_what_was_shown_goes_and_only_when_told(store, programs, selection, gone):
    before = store.read_bytes()
    assert sizes(prune_store(*programs, store=store, **selection).holdings) == gone
    assert store.read_bytes() == before
    assert sizes(prune_store(*programs, store=store, yes=True, **selection).holdings) == gone
    assert sizes(list_store(store=store).holdings) == {1, 2, 3, 4, 5} - gone


def test_a_vague_or_mistyped_call_removes_nothing(store):
    for programs, selection, cause in [
        ([], {}, "Say what"),
        (["fir", "fri"], {}, "no program called 'fri'"),
        ([], {"target": "au150"}, "'au1500', 'c6713'"),
        ([], {"older_than": float("nan")}, "--older-than"),
    ]:
        with pytest.raises(FocusError, match=cause):
            prune_store(*programs, store=store, yes=True, **selection)
    assert prune_store(store=store, yes=True, compact=True).holdings == ()
    assert list_store(store=store).evaluations == 15


def test_compacting_gives_the_space_back(searched):
    store = searched("store", {f"step{n}": 1 for n in range(3000)})
    before = store.stat().st_size
    prune_store("*", store=store, yes=True, compact=True)
    assert store.stat().st_size < before / 4


def test_a_running_search_is_spared_or_else_goes_on_under_its_own_name(searched, subject):
    with Store(searched("store", {"gvn": 1})) as store:
        selected = take_inventory(store, Selection())
        running = store.begin(subject, {"seed": 1})
        assert len(prune(store, selected, yes=True, unfinished=False).spared) == 1
        assert running.recall(("gvn",))

        prune(store, selected, yes=True, unfinished=True)
        other = store.begin(replace(subject, key="other"), {})
        running.record([Evaluation(("licm",), Outcome.CRASHED)])
        assert (running.recall(("gvn",)), other.recall(("licm",))) == (None, None)
        assert [history.subject for history in store.histories()] == [subject]


def test_work_that_is_finished_with_no_summary_goes_and_is_no_search_to_report(searched, subject):
    path = searched("store", {"gvn": 1})
    with Store(path) as store:
        store.begin(subject, {"enumerate": []}).finish()
    with Searches(path) as store:
        assert len(store.ended()) == 1
    assert sizes(prune_store(store=path, older_than=0).holdings) == {1}


def test_the_commands(store, tmp_path):
    def run(*words, store=store):
        done = CliRunner().invoke(app, [*map(str, words), "--store", str(store)])
        assert done.exit_code == 0, done.exception
        return done.stdout

    out, other = tmp_path / "own.jsonl.gz", tmp_path / "other"
    assert "aes[1]" in run("list", "aes*")
    assert json.loads(run("list", "--own", "--json"))["evaluations"] == 10
    assert "10 evaluations of 4 subjects" in run("export", "--own", "--out", out)
    assert json.loads(run("import", out, "--json", store=other))["added"] == 10
    assert json.loads(run("merge", store, "--json", store=other))["added"] == 5
    assert "--unfinished: aes[1]" in run("prune", "*")
    assert json.loads(run("prune", "--superseded", "--yes", "--json"))["evaluations"] == 1
