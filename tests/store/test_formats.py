"""formats/ has a store of each version, from `focus search total.c --evals 4 --model none`."""

import shutil
from pathlib import Path

import pytest

import focus
from focus.store.commands import merge_store
from focus.store.database import Store
from focus.store.schema import VERSION

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_store_of_each_format_is_read_merged_and_searched_with(version, tmp_path):
    path = Path(shutil.copy(FORMATS / f"{version}.sqlite", tmp_path))
    before = path.read_bytes()
    assert int.from_bytes(before[60:64]) == version
    assert merge_store(path).added == 5
    assert focus.report(store=path, out=tmp_path / "page.html").program == "total"
    assert path.read_bytes() == before

    with Store(path) as store:
        (history,) = store.histories()
        best = min(history.evaluations(), key=lambda each: each.measurements["speed"])
        assert (history.subject.baseline["speed"], best.measurements["speed"]) == (53_930, 35_000)
        assert store.begin(history.subject, {}).recall(best.recipe) == best
