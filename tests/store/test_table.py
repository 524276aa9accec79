import csv

import pandas

from focus.store.commands import export_store, read_store


def test_pandas_gets_the_same_from_the_store_and_from_its_csv(searched, tmp_path):
    searched("store", {"gvn licm": 800, "dce": None})
    store = searched("store", {"sroa": 500}, program='é, "b"', key="other")
    frame = read_store(store=store, features=True)
    assert frame["speedup"].fillna(0).tolist() == [1.25, 0, 2]
    assert frame["feature_depth"].tolist() == [2.5] * 3
    assert read_store("fir", store=store)["recipe"].tolist() == ["gvn licm", "dce"]
    assert read_store(store=store, imported=True)["speedup"].empty

    table = pandas.read_csv(export_store(store=store, out=tmp_path / "all.csv").out)
    shared = ["program", "imported", "recipe", "outcome", "speedup", "speed", "baseline_speed"]
    pandas.testing.assert_frame_equal(table[shared], frame[shared])


def test_no_cell_is_a_formula(searched, tmp_path):
    texts = {"program": "=1+1", "family": "\t@SUM(1)", "compiler": "'quoted", "level": "-O3"}
    export_store(store=searched("store", {"+gvn": 1}, **texts), out=tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    for column, text in (texts | {"recipe": "+gvn"}).items():
        assert row[column] == f"'{text}"
