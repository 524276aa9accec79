import contextlib
import gzip
import sqlite3
from dataclasses import asdict

import pytest

from focus.errors import FocusError
from focus.store.archive import SHIPPED, read_archives
from focus.store.commands import export_store, import_store, list_store, merge_store
from focus.store.database import Store

ROW = ["gvn", "ok", 900, 40, None]


def test_merging_twice_or_back_again_adds_nothing(searched, contents):
    ours = searched("ours", {"gvn": 900, "licm": 800})
    theirs = searched("theirs", {"gvn": 1, "sroa": 700, "dce": None})
    before = theirs.read_bytes()

    first = merge_store(theirs, store=ours)
    assert (first.added, first.known, first.subjects) == (2, 1, 1)
    assert theirs.read_bytes() == before
    assert contents(ours) == [
        *((False, "gvn", 900), (False, "licm", 800), (True, "dce", 0), (True, "sroa", 700))
    ]
    merged = ours.read_bytes()
    assert merge_store(theirs, ours, store=ours).added == 0
    assert ours.read_bytes() == merged

    assert merge_store(ours, store=theirs).added == 1
    assert merge_store(theirs, store=ours).added == 0


def test_an_archive_carries_what_a_merge_does_and_no_output(searched, contents, tmp_path):
    theirs = searched("theirs", {f"step{n}": n or None for n in range(2500)})
    out = export_store(store=theirs, out=tmp_path / "new" / "theirs.jsonl.gz").out
    assert [*out.parent.iterdir()] == [out]
    text = gzip.decompress(out.read_bytes())
    assert b"secret" not in text

    assert import_store(out, store=tmp_path / "a").added == 2500
    merge_store(theirs, store=tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    (unpacked := tmp_path / "unpacked").write_bytes(
        b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\n")
    )
    assert import_store(unpacked, out.parent, store=tmp_path / "b").known == 5000


def test_a_shipped_archive_is_imported_as_it_is(tmp_path):
    path = min(SHIPPED.glob("au1500-llvm-speed/*"))
    import_store(path)
    with Store() as store:
        (history,) = store.histories()
        (shipped,) = (h for h in read_archives() if history.subject.key.endswith(h.subject.key))
        assert history.evaluations() == shipped.evaluations()


def test_timings_against_another_baseline_stay_apart(searched):
    slow = searched("slow", {"gvn": 1800}, baseline={"speed": 2000})
    merge_store(searched("quick", {"gvn": 900}), slow)
    found = [(h.subject.baseline["speed"], h.evaluations) for h in list_store().holdings]
    assert found == [(1000, 1), (2000, 1)]


def test_what_is_imported_is_learned_from_and_never_recalled(searched, subject):
    with Store() as store:
        earlier = store.begin(subject, {"seed": 0})
        merge_store(searched("theirs", {"gvn": 1}))
        later = store.begin(subject, {"seed": 1})
        assert [len(journal.histories()) for journal in (earlier, later)] == [0, 1]
        assert later.recall(("gvn",)) is None


def test_the_runs_of_finch_stay_at_home(searched, tmp_path):
    theirs = searched("theirs", {"0: (add (darg $d0))": 5}, goal="fitness", baseline={})
    assert (list_store(store=theirs).evaluations, merge_store(theirs).added) == (1, 0)
    with pytest.raises(FocusError, match="nothing"):
        export_store(store=theirs, out=tmp_path / "a.jsonl.gz")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"program,recipe", "line 3 is not JSON"),
        (b'["gvn", "ok", NaN, 1, 1]', "line 3, item 3"),
        (["gvn", "ok", -1, 1, 1], "item 3"),
        (["gvn", "ok", 10**400, 1, 1], "item 3"),
        (["gvn", "ok", "1", 1, 1], "item 3"),
        (["gvn", "fine", 1, 1, 1], "item 2"),
        (["gvn\x1b[2J", "ok", 1, 1, 1], "printable"),
        (["gvn " * 2000, "ok", 1, 1, 1], "1,024 steps"),
        (["gvn", "ok"], "item 3"),
        (["x" * 200_000, "ok", 1, 1, 1], "128 KB"),
        (b"[" * 100_000, "line 3"),
        (b"\xff", "line 3"),
        (7, "a subject was expected"),
        ({"command": "rm"}, "'command'"),
        ({"key": "../.."}, "'key'"),
        ({"program": "\ud800"}, "'program'"),
        ({"features": {"depth": 1e300}}, "'features'"),
        ({"baseline": {}}, "'baseline'"),
        ({"features": {f"f{n}": 0 for n in range(256)}}, "256 different features"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_one_bad_line_is_named_and_nothing_is_added(archive, subject, line, cause):
    line = asdict(subject) | line if isinstance(line, dict) else line
    with pytest.raises(FocusError, match=cause):
        import_store(archive(asdict(subject), ROW, line, ROW))
    assert list_store().holdings == ()


def test_the_wrong_kind_of_file_is_refused(archive, searched, subject, write, tmp_path):
    whole = archive(asdict(subject), ROW)
    for function, given, cause in [
        (import_store, write("cut.gz", whole.read_bytes()[:-9]), "cut short"),
        (import_store, write("empty", ""), "empty"),
        (import_store, searched("theirs", {"gvn": 1}), "focus store merge"),
        (import_store, write("folder/notes", "").parent, "no archive"),
        (import_store, tmp_path / "absent", "No such file"),
        (import_store, tmp_path / ("x" * 300), "name too long"),
        (merge_store, whole, "focus store import"),
        (merge_store, tmp_path, "not a plain file"),
    ]:
        with pytest.raises(FocusError, match=cause):
            function(given)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            "DROP TABLE evaluations; CREATE VIEW evaluations AS WITH RECURSIVE n(id) AS "
            "(SELECT 1 UNION ALL SELECT 1 FROM n) SELECT id, 2 search, 9 subject FROM n",
            "views or triggers",
        ),
        ("CREATE TRIGGER t AFTER INSERT ON subjects BEGIN SELECT 1; END", "views or triggers"),
        ("UPDATE evaluations SET measurements = '{'", "damaged"),
        ("UPDATE evaluations SET measurements = '[]'", "again"),
        ("UPDATE evaluations SET recipe = x'ff'", "again"),
        ("""UPDATE evaluations SET measurements = '{"speed": -1}'""", "item 3"),
        ("UPDATE subjects SET features = '7'", "'features'"),
        ("UPDATE subjects SET key = x'00'", "damaged"),
        ("DROP TABLE subjects", "no such table"),
        ("PRAGMA user_version = 99", "newer focus"),
    ],
)
def test_a_store_that_focus_did_not_write_is_refused(searched, script, cause):
    theirs = searched("theirs", {"gvn": 1})
    with contextlib.closing(sqlite3.connect(theirs)) as connection:
        connection.executescript(script)
    with pytest.raises(FocusError, match=cause):
        merge_store(theirs)


def test_an_export_replaces_nothing_unasked(searched, write):
    store, out = searched("store.csv", {"gvn": 1}), write("mine.csv", "mine")
    with pytest.raises(FocusError, match="--overwrite"):
        export_store(store=store, out=out)
    with pytest.raises(FocusError, match="the store itself"):
        export_store(store=store, out=store, overwrite=True)
    with pytest.raises(FocusError, match="Can't write"):
        export_store(store=store, out=out / "below.csv")
    assert out.read_text() == "mine"
    assert export_store(store=store, out=out, overwrite=True).evaluations == 1
