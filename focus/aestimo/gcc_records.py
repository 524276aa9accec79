"""Reads the JSON that GCC writes with `-fsave-optimization-record`."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from focus.aestimo.decisions import UNROLL, VECTORISE, Call, Chain, Logbook, place, source_name

type _Record = dict[str, Any]

_INLINING = re.compile(r"\s*Inlin(ing|ed) $")
# For each message: the decision, and what turns its number into the copies of the loop's body.
_MESSAGES = (
    (re.compile(r"loop unrolled (\d+) times"), UNROLL, 1),
    (re.compile(r"loop with (\d+) iterations completely unrolled"), f"{UNROLL} fully", 0),
    (re.compile(r"loop vectorized"), VECTORISE, 1),
    (re.compile(r"basic block part vectorized"), f"{VECTORISE} block", 1),
)


def read(text: str) -> Logbook:
    _, _, records = json.loads(text, object_hook=_slimmed)
    book = Logbook()
    copies = _Copies()
    for record in _flattened(records):
        function, chain = _whereabouts(record)
        message = record.get("message") or [None]
        if not isinstance(message[0], str):
            # Some inlining has no record of its own, as of a function that is called once.
            book.inline(function, chain)
        elif _INLINING.match(message[0]):
            _inline(book, copies, record, chain)
        else:
            book.inline(function, chain)
            for pattern, kind, added in _MESSAGES:
                if found := pattern.match(message[0]):
                    amount = sum(map(int, found.groups())) + added
                    book.transform(kind, function, chain, _place(record.get("location")), amount)
    return book


class _Copies:
    """Where each inlined copy of a function is. GCC tells copies apart by a rising number."""

    def __init__(self) -> None:
        self._places: dict[int, tuple[str, Chain]] = {}
        self._first: dict[str, int] = {}

    def add(self, symbol: str, number: int, function: str, chain: Chain) -> None:
        self._places[number] = function, chain
        self._first.setdefault(symbol, number)

    def find(self, symbol: str, number: int) -> tuple[str, Chain] | None:
        """None for a copy that came along with its caller, since no record says where it is."""
        original = number <= self._first.get(symbol, number)
        return self._places.get(number, (symbol, ()) if original else None)


def _inline(book: Logbook, copies: _Copies, record: _Record, within: Chain) -> None:
    verb, inlined, _, into, remark, *_ = record["message"]
    (callee, number), caller = _node(inlined), _node(into)
    if "always_inline" in remark:
        book.force(source_name(callee))
    if found := copies.find(*caller):
        function, above = found
        chain = (*above, *within, Call(source_name(callee), _place(record.get("location"))))
        book.inline(function, chain, callee)
        if "Inlined" in verb:  # The early inliner, which says "Inlining", numbers no copies.
            copies.add(callee, number, function, chain)


def _node(item: _Record) -> tuple[str, int]:
    symbol, _, number = item["symtab_node"].rpartition("/")
    return symbol, int(number)


def _whereabouts(record: _Record) -> tuple[str, Chain]:
    """A frame's `site` is where it calls the frame before it."""
    frames = record.get("inlining_chain", [{"fndecl": record.get("function", "")}])[::-1]
    calls = (
        Call(source_name(callee["fndecl"]), _place(caller.get("site")))
        for caller, callee in pairwise(frames)
    )
    return frames[0]["fndecl"] if frames else "", tuple(calls)


def _place(location: _Record | None) -> str:
    return place(location["file"], location["line"], location["column"]) if location else "?"


def _flattened(records: list[_Record]) -> Iterator[_Record]:
    for record in records:
        yield record
        yield from _flattened(record.get("children", []))


def _slimmed(item: _Record) -> _Record:
    """Nearly all records are notes, and would take many times the file's size in memory."""
    if item.get("kind", "success") == "success":
        return item
    return {key: item[key] for key in ("inlining_chain", "children") if key in item}
