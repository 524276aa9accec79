import contextlib
import shutil
import sqlite3

import pytest

from focus.errors import FocusError
from focus.recipe import Evaluation, Outcome
from focus.store import schema
from focus.store.database import Store
from focus.store.records import Subject
from focus.store.searches import Searches

SUBJECT = Subject(
    *("it's; --", "fir", "digest", "au1500", "llvm", "speed", {"depth": 2.5}),
    *("key", "clang 22", "-O3", {"speed": 1000}),
)
RIGHT = Evaluation(("gvn", "licm"), Outcome.OK, {"speed": 900, "size": 40}, "binary")
WRONG = Evaluation(("gvn",), Outcome.WRONG_OUTPUT, binary="other", cause="line 1: 'é'")


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


def visible(journal):
    return [e for history in journal.histories() for e in history.evaluations()]


def test_what_is_recorded_comes_back_whole(tmp_path):
    with Store(tmp_path / "store") as store:
        store.begin(SUBJECT, {"seed": 0}).record([RIGHT, WRONG, RIGHT])
    with Store(tmp_path / "store") as store:
        (history,) = store.histories()
        assert (history.subject, history.evaluations()) == (SUBJECT, [RIGHT, WRONG])
        journal = store.begin(SUBJECT, {"seed": 1})
        assert (journal.recall(("gvn",)), journal.recall(("licm",))) == (WRONG, None)


def test_a_search_learns_neither_from_itself_nor_from_what_came_while_it_was_unfinished():
    with Store() as store:
        store.begin(SUBJECT, {"seed": 0}).record([RIGHT])
        store.begin(SUBJECT, {"seed": 1}).record([WRONG])
        resumed = store.begin(SUBJECT, {"seed": 0})
        assert visible(resumed) == []
        resumed.end({}, complete=True)
        assert visible(store.begin(SUBJECT, {"seed": 0})) == [WRONG]


def newer(path):
    Store(path).close()
    execute(path, f"PRAGMA user_version = {schema.VERSION + 1}")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (newer, "newer focus"),
        (lambda path: execute(path, "CREATE TABLE notes (text)"), "another program's"),
        (lambda path: path.write_text("int main(void) { return 0; }\n"), "not a database"),
        (lambda path: path.write_text("x"), "not a database"),
    ],
)
def test_a_file_that_is_no_store_of_ours_is_refused_and_untouched(tmp_path, make, cause):
    path = tmp_path / "file"
    make(path)
    before = path.read_bytes()
    with pytest.raises(FocusError, match=cause):
        Store(path)
    assert path.read_bytes() == before


def test_a_migration_is_applied_whole_or_not_at_all(tmp_path, monkeypatch):
    path = tmp_path / "store"
    with Store(path) as store:
        store.begin(SUBJECT, {}).record([RIGHT])
    before, current, added = path.read_bytes(), schema.MIGRATIONS, "CREATE TABLE added (x)"
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)

    monkeypatch.setattr(schema, "MIGRATIONS", (*current, (added, "NO SQL")))
    with pytest.raises(FocusError):
        Store(path)
    assert path.read_bytes() == before

    monkeypatch.setattr(schema, "MIGRATIONS", (*current, (added,)))
    with Store(path) as store:
        assert store.read("PRAGMA user_version") == [(schema.VERSION,)]
        assert store.histories()[0].evaluations() == [RIGHT]


def test_a_reader_undoes_what_a_killed_writer_left_half_done(tmp_path):
    with Store(tmp_path / "store") as store:
        store.begin(SUBJECT, {}).record([RIGHT])
        with store.writing() as connection:
            connection.execute("PRAGMA cache_size = 1")  # So that it writes before it commits.
            connection.execute("UPDATE evaluations SET cause = hex(zeroblob(1000000))")
            for name in ("store", "store-journal"):
                shutil.copy(tmp_path / name, tmp_path / f"killed-{name}")
    with Searches(tmp_path / "killed-store") as store:
        assert store.histories()[0].evaluations() == [RIGHT]
