import gzip
import json
from dataclasses import replace

import pytest

from focus.recipe import Evaluation, Outcome
from focus.store.database import Store
from focus.store.records import Subject

SUBJECT = Subject(
    *("fir", "fir", "digest", "au1500", "llvm", "speed", {"depth": 2.5}),
    *("key", "clang 22", "-O3", {"speed": 1000, "size": 50}),
)


@pytest.fixture
def subject():
    return SUBJECT


@pytest.fixture
def searched(tmp_path):
    """Records a search in the store of that name: `costs` by recipe, None for a wrong output."""

    def record(name, costs, *, complete=True, **facts):
        with Store(tmp_path / name) as store:
            journal = store.begin(replace(SUBJECT, **facts), {})
            journal.record(
                Evaluation(tuple(recipe.split()), Outcome.OK, {"speed": cost}, f"binary {recipe}")
                if cost
                else Evaluation(tuple(recipe.split()), Outcome.WRONG_OUTPUT, cause="secret")
                for recipe, cost in costs.items()
            )
            journal.end({}, complete=complete)
        return tmp_path / name

    return record


@pytest.fixture
def archive(write):
    """Writes lines as an archive. Those that are not bytes are made JSON."""

    def pack(*lines):
        text = b"\n".join(x if isinstance(x, bytes) else json.dumps(x).encode() for x in lines)
        return write("given.jsonl.gz", gzip.compress(text))

    return pack


@pytest.fixture
def contents():
    """A store's evaluations as (imported, recipe, speed), in order."""

    def read(path):
        with Store(path) as store:
            return sorted(
                (history.subject.imported, " ".join(each.recipe), each.measurements.get("speed", 0))
                for history in store.histories()
                for each in history.evaluations()
            )

    return read
