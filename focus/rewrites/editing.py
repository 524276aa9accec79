"""Turns a draft into edits of the source, which leave all other text as it is."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from focus.rewrites.growth import sealed
from focus.rewrites.nests import Draft, Nests
from focus.rewrites.overlap import check
from focus.rewrites.printing import Printer, Style
from focus.rewrites.refusal import Refusal
from focus.rewrites.restricting import outline
from focus.rewrites.statements import Body, free
from focus.rewrites.text import Page


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def edited(page: Page, edits: Iterable[Edit]) -> bytes:
    content, parts, done, line = page.content, [], 0, 1
    for start, end, text in sorted(edits):
        parts += [content[done:start], text]
        line += content.count(b"\n", done, end)
        done = end
        if b"__LINE__" in page.words:
            parts.append(f"\n#line {line}\n".encode())
    return b"".join([*parts, content[done:]])


@lru_cache(maxsize=1024)
def edits_of(page: Page, nests: Nests, draft: Draft, restricts: bool) -> tuple[Edit, ...]:
    original = nests.original.body
    body = sealed(draft.body, original, nests.overlap.origins)
    if restricts:
        with suppress(Refusal):
            return _Change(
                page, nests, original, nests.extents[0].start, nests.extents[-1].end
            ).restricted(replace(draft, body=body))
    if draft is nests.original:
        return ()
    first, last = 0, len(original)
    while last - first > 1 and body and body[0] is original[first]:
        first, body = first + 1, body[1:]
    while last - first > 1 and body and body[-1] is original[last - 1]:
        last, body = last - 1, body[:-1]
    start, end = nests.extents[first].start, nests.extents[last - 1].end
    return (_Change(page, nests, original[first:last], start, end).edit(replace(draft, body=body)),)


@dataclass(frozen=True)
class _Change:
    page: Page
    nests: Nests
    original: Body
    start: int
    end: int

    def restricted(self, draft: Draft) -> tuple[Edit, ...]:
        overlap = self.nests.fresh_overlap()
        function = outline(self.page, self.nests, draft.body, overlap)
        call = Draft(
            (function.call,), draft.checked | overlap.checked, draft.trusted | overlap.trusted
        )
        printer = Printer(self._style(), free(draft.body), ())
        lines = [function.header, "{", *printer.indented(printer.lines(draft.body)), "}", "", ""]
        at = overlap.function.start
        return Edit(at, at, self.page.newline.join(lines).encode()), self.edit(call)

    def edit(self, draft: Draft) -> Edit:
        style, margin = self._style(), self.page.margin(self.start)
        printer = Printer(style, free(self.original) | free(draft.body), self.nests.outer_indices)
        declarations, condition = check(self.original, draft.checked)
        if condition is None:
            lines = printer.lines(draft.body)
        else:
            source = self.page.content[self.start : self.end].decode(errors="surrogateescape")
            fallback = [line.removesuffix("\r").removeprefix(margin) for line in source.split("\n")]
            lines = printer.versions(declarations, condition, draft.body, fallback)
        # Outside a block, a bare `if` could take an `else` that follows.
        bare = ("for (", "if (") if self.nests.is_in_block else ("for (",)
        if condition or len(draft.body) != 1 or not lines[0].startswith(bare):
            lines = ["{", *printer.indented(lines), "}"]
        if names := sorted({base.variable.name for pair in draft.trusted for base in pair}):
            note = f"/* Relies on what the program passes: no overlap among {', '.join(names)}. */"
            lines.insert(1, style.indent + note)
        text = (self.page.newline + margin).join(lines)
        return Edit(self.start, self.end, text.encode(errors="surrogateescape"))

    def _style(self) -> Style:
        return Style(self.page.indent(self.start, self.end), not self.page.is_c89, self.page.words)
