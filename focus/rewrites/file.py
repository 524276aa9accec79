"""One tuned source: its nests, found once, and its text after any steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from focus.frontend.tree import DECLARES_MORE, Extent, Function, Kind, Node, Symbol
from focus.rewrites.catalogue import Request, Stage
from focus.rewrites.context import Processor
from focus.rewrites.editing import Edit, edited, edits_of
from focus.rewrites.lifting import Lifter
from focus.rewrites.nests import Draft, Nests
from focus.rewrites.origins import Origins
from focus.rewrites.overlap import Overlap, spans
from focus.rewrites.ranking import Ranking
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.statements import Loop, free, loops
from focus.rewrites.text import Page, Text, extent, has_directive

MOST_NEIGHBOURS = 4
"""Nests that are rewritten together, so that they can be fused."""


@dataclass(frozen=True)
class Found:
    """A loop in the source."""

    name: str
    rank: int
    offset: int
    nests: Nests | None = None
    obstacle: str = ""
    """Why no rewrite applies, if it is in no nests."""


@dataclass(frozen=True)
class File:
    page: Page
    functions: Sequence[Function]
    origins: Origins
    ranking: Ranking
    paddings: Mapping[Symbol, Edit]
    processor: Processor
    obstacle: str
    """Why none of its loops can be rewritten, if so."""

    def find(self, function: Function) -> list[Found]:
        """The function's loops, in the order of the source."""
        return sorted(_Finder(self, function).loops(), key=lambda found: found.offset)

    def rewritten(self, chosen: Mapping[Nests, Sequence[Request]]) -> bytes | None:
        edits: set[Edit] = set()
        for nests, requests in chosen.items():
            whole = {r.rewrite.name for r in requests if r.rewrite.stage is Stage.WHOLE}
            draft = nests.rewritten([r for r in requests if r.rewrite.stage is not Stage.WHOLE])
            edits.update(edits_of(self.page, nests, draft, "restrict" in whole))
            if "pad" in whole:
                edits.update(self.padded(nests))
        return edited(self.page, edits) if edits else None

    def padded(self, nests: Nests) -> list[Edit]:
        symbols = (variable.symbol for variable in free(nests.original.body) if variable.symbol)
        return [self.paddings[symbol] for symbol in symbols if symbol in self.paddings]


class _Finder:
    def __init__(self, file: File, function: Function) -> None:
        self._file, self._function = file, function
        self._text = Text(file.page.content, function)
        self._overlap = Overlap(file.origins, function)
        self._lifter = Lifter(self._text, self._overlap, file.ranking.labels)
        whole = file.page.content[function.start : extent(function.body).end]
        self._is_movable = not has_directive(whole) and not any(
            node.text == DECLARES_MORE
            or (node.kind is Kind.DECLARATION and node.symbol and node.symbol.is_static)
            for node in function.body.walk()
        )

    def loops(self) -> Iterator[Found]:
        pending = [(self._function.body, self._file.obstacle)]
        while pending:
            parent, obstacle = pending.pop()
            if parent.kind is Kind.OTHER:
                obstacle = obstacle or "it is under a label, a pragma or an extension of C"
            run: list[tuple[Node, Loop, Extent]] = []
            for node in parent.children:
                lifted = None
                if node.kind is Kind.LOOP:
                    try:
                        require(not obstacle, obstacle)
                        lifted = node, self._lifter.nest(node), self._text.loop(node)
                    except Refusal as refusal:
                        yield Found(
                            *self._file.ranking.labels[node], extent(node).start, None, str(refusal)
                        )
                if run and not (
                    lifted and parent.kind is Kind.BLOCK and self._adjoins(run, lifted[2])
                ):
                    yield from self._gathered(run, parent)
                    run = []
                if lifted:
                    run.append(lifted)
                else:
                    pending.append((node, obstacle))
            yield from self._gathered(run, parent)

    def _adjoins(self, run: list[tuple[Node, Loop, Extent]], following: Extent) -> bool:
        """Not across a comment or a directive, which must stay where it is."""
        gap = self._file.page.content[run[-1][2].end : following.start]
        return len(run) < MOST_NEIGHBOURS and not gap.strip()

    def _gathered(self, run: list[tuple[Node, Loop, Extent]], parent: Node) -> Iterator[Found]:
        if not run:
            return
        file, body = self._file, tuple(loop for _, loop, _ in run)
        nodes = [node for root, _, _ in run for node in root.walk()]
        declared = {node.symbol for node in nodes if node.kind is Kind.DECLARATION}
        indices = (loop.variable.symbol for loop in loops(body))
        nests = Nests(
            Draft(body),
            tuple(where for _, _, where in run),
            replace(self._overlap, checkable=spans(body).keys()),
            file.ranking.hot,
            file.processor,
            frozenset(index for index in indices if index and index not in declared),
            is_in_block=parent.kind is Kind.BLOCK,
            is_movable=self._is_movable,
        )
        for node in nodes:
            if node.kind is Kind.LOOP:
                yield Found(*file.ranking.labels[node], extent(node).start, nests)
