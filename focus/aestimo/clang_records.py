"""Reads the YAML that clang writes with `-fsave-optimization-record`."""

import re
from typing import Any

import yaml

from focus.aestimo.decisions import UNROLL, VECTORISE, Call, Logbook, place, source_name

type _Record = dict[str, Any]

# Most records tell of what was not done, and parsing them would take most of the time.
_PASSED = re.compile(r"^--- !Passed\n(.*?)^\.\.\.$", re.MULTILINE | re.DOTALL)
_UNROLLINGS = {
    "PartialUnrolled": (UNROLL, "UnrollCount"),
    "FullyUnrolled": (f"{UNROLL} fully", "UnrollCount"),
    "Peeled": (f"{UNROLL} peeling", "PeelCount"),
}
_VECTORISERS = {"loop-vectorize": VECTORISE, "slp-vectorizer": f"{VECTORISE} block"}


def read(text: str) -> Logbook:
    if text and not (text.lstrip().startswith("--- !") and text.rstrip().endswith("\n...")):
        raise ValueError("it doesn't begin and end as clang's do")
    book = Logbook()
    sites: dict[str, str] = {}
    for document in _PASSED.finditer(text):
        record = yaml.load(document[1], yaml.CBaseLoader)
        words = [next(iter(argument.items())) for argument in record.get("Args", ())]
        values, function, at = dict(words), record["Function"], _place(record)
        if record["Pass"] in ("inline", "always-inline"):
            _inline(book, sites, record, "".join(text for _, text in words), values["Callee"])
        elif record["Pass"] == "loop-unroll" and record["Name"] in _UNROLLINGS:
            kind, amount = _UNROLLINGS[record["Name"]]
            book.transform(kind, function, (), at, int(values[amount]))
        elif record["Pass"] in _VECTORISERS and record["Name"] != "Interleaved":
            book.transform(_VECTORISERS[record["Pass"]], function, (), at)
        # Interleaving is the vectoriser's way to unroll.
        if (copies := int(values.get("InterleaveCount", 1))) > 1:
            book.transform(f"{UNROLL} interleaving", function, (), at, copies)
    return book


def _inline(
    book: Logbook, sites: dict[str, str], record: _Record, message: str, callee: str
) -> None:
    """The message ends `at callsite bar:0:24 @ main:3:5;`, with lines counted within functions.

    `sites` has the place of each such frame that has been the innermost of a record.
    """
    # Not by the record's name, which is AlwaysInline also where the profile shows a benefit.
    if "always inline attribute" in message:
        book.force(source_name(callee))
    frames = message.partition(" at callsite ")[2].rstrip(";").split(" @ ")[::-1]
    sites[frames[-1]] = _place(record)
    callees = [*(frame.partition(":")[0] for frame in frames[1:]), callee]
    calls = zip(callees, frames, strict=True)
    chain = tuple(Call(source_name(name), sites.get(frame, frame)) for name, frame in calls)
    book.inline(record["Function"], chain, callee)


def _place(record: _Record) -> str:
    at = record.get("DebugLoc")
    return place(at["File"], at["Line"], at["Column"]) if at else "?"
