"""A few neighbouring nests of one function, and what a sequence of steps makes of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from focus.frontend.tree import Extent, Symbol
from focus.rewrites.catalogue import Request
from focus.rewrites.context import Context, Processor
from focus.rewrites.growth import weight
from focus.rewrites.overlap import Overlap, Pair
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.splitting import fuse
from focus.rewrites.statements import Body, Loop, Statement, loops

LARGEST = 2000
"""How many nodes the steps may add to the nests, unless they name their loops."""


@dataclass(frozen=True, eq=False)
class Draft:
    """The nests after some steps, and what those steps took to be apart."""

    body: Body
    checked: frozenset[Pair] = frozenset()
    trusted: frozenset[Pair] = frozenset()


@dataclass(frozen=True, eq=False)
class Nests:
    original: Draft
    extents: tuple[Extent, ...]
    """Of each of the original loops."""
    overlap: Overlap
    hot: Collection[int]
    """The ranks that a step applies to when it names none."""
    processor: Processor
    outer_indices: frozenset[Symbol]
    """The indices that are declared before the nests."""
    is_in_block: bool
    is_movable: bool
    """Whether the nests would mean the same ahead of their function."""

    def fresh_overlap(self) -> Overlap:
        return replace(self.overlap, checked=set(), trusted=set())

    def chooses(self, request: Request, loop: Loop) -> bool:
        if request.loop:
            return loop.name == request.loop
        ranks = (request.rank,) if request.rank else self.hot
        return loop.height in request.rewrite.heights and any(
            each.rank in ranks for each in loops((loop,))
        )

    def rewritten(self, requests: Sequence[Request]) -> Draft:
        draft = self.original
        for request in requests:
            draft = _apply(self, draft, request)
        return draft

    def attempt(self, request: Request) -> Draft:
        """What one step makes of the original. It raises the refusal if that is nothing."""
        attempt = _Attempt(self, self.original, request)
        draft = attempt.run()
        require(
            draft.body != self.original.body,
            next(iter(attempt.refusals), "no loop follows it directly"),
        )
        return draft


@lru_cache(maxsize=2048)
def _apply(nests: Nests, draft: Draft, request: Request) -> Draft:
    return _Attempt(nests, draft, request).run()


@dataclass
class _Attempt:
    nests: Nests
    draft: Draft
    request: Request
    refusals: list[str] = field(default_factory=list)
    growth: int = 0
    """What this step has added so far, which the draft doesn't show yet."""

    def run(self) -> Draft:
        body = self._body(self.draft.body)
        return self.draft if body == self.draft.body else replace(self.draft, body=body)

    def _body(self, body: Body) -> Body:
        result: list[Statement] = []
        for statement in body:
            if isinstance(statement, Loop) and self.request.rewrite.name != "fuse":
                result += self._loop(statement)
            else:
                result.append(
                    statement.with_bodies(self._body) if statement.has_loop else statement
                )
        return self._fused(result) if self.request.rewrite.name == "fuse" else tuple(result)

    def _loop(self, loop: Loop) -> Body:
        # Tiling takes the largest nest that it can. The others work from the inside out.
        if self.request.rewrite.name == "tile":
            return self._try(loop) or (loop.with_bodies(self._body),)
        is_chosen = self.nests.chooses(self.request, loop)
        loop = loop.with_bodies(self._body)
        if not is_chosen and self.request.rewrite.name != "unroll-full":
            return (loop,)
        changed = self._try(loop)
        return (loop,) if changed is None else changed

    def _fused(self, body: list[Statement]) -> Body:
        result: list[Statement] = []
        for statement in body:
            last = result[-1] if result else None
            if (
                isinstance(last, Loop)
                and isinstance(statement, Loop)
                and (fused := self._try(last, statement))
            ):
                result[-1] = fused[0].with_bodies(lambda inner: self._fused([*inner]))
            else:
                result.append(statement)
        return tuple(result)

    def _try(self, loop: Loop, following: Loop | None = None) -> Body | None:
        request, rewrite = self.request, self.request.rewrite
        pair = [loop, following] if following and not request.loop else [loop]
        if not any(self.nests.chooses(request, each) for each in pair):
            return None
        overlap = self.nests.fresh_overlap()
        context = Context(request.amount, overlap, bool(request.loop), self.nests.processor)
        try:
            is_tiles = loop.is_tiles or (following and following.is_tiles)
            require(
                rewrite.mark not in loop.done and not is_tiles, "it has been rewritten so already"
            )
            if following:
                changed = fuse(loop, following, context)
            else:
                assert rewrite.apply
                changed = rewrite.apply(loop, context)
            before, after = (loop, *self.nests.original.body), self.draft.body + changed
            growth = self.growth + weight(after, overlap.origins) - weight(before, overlap.origins)
            require(
                growth <= LARGEST * (16 if request.loop else 1), "the nest would grow too large"
            )
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return None
        self.growth += weight(changed, overlap.origins) - weight((loop,), overlap.origins)
        draft = self.draft
        self.draft = Draft(
            draft.body, draft.checked | overlap.checked, draft.trusted | overlap.trusted
        )
        return changed
