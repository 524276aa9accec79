"""Says, loop by loop, which rewrites apply and why the others don't."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from focus.program.records import Program
from focus.rewrites.catalogue import REWRITES, Request, Rewrite, Stage
from focus.rewrites.file import File, Found
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.restricting import outline
from focus.rewrites.survey import Survey

_SAMPLE_AMOUNTS = {"unroll-full": 64, "tile": 32, "pipeline": 2}
_SAME_WHEN_NAMED = ("jam-outer", "swap")


@dataclass(frozen=True)
class Verdict:
    rewrite: str
    step: str
    """The step that was tried, which a recipe can hold as it is."""
    applies: bool
    reason: str
    """Why it doesn't apply, or what it needs when it does."""


@dataclass(frozen=True)
class LoopReport:
    name: str
    file: Path
    line: int
    rank: int
    is_hot: bool
    """Whether the steps that name no loop apply to it."""
    verdicts: tuple[Verdict, ...]


def reports(program: Program, survey: Survey) -> Iterator[LoopReport]:
    rewrites = [
        each
        for name, each in REWRITES.items()
        if name not in _SAME_WHEN_NAMED and each.stage is not Stage.ARITHMETIC
    ]
    for place, file, found in survey.loops():
        yield LoopReport(
            found.name,
            program.sources[place].path,
            file.page.content.count(b"\n", 0, found.offset) + 1,
            found.rank,
            found.rank in file.ranking.hot,
            tuple(_verdict(file, found, rewrite) for rewrite in rewrites),
        )


def _verdict(file: File, found: Found, rewrite: Rewrite) -> Verdict:
    amount = _SAMPLE_AMOUNTS.get(rewrite.name, rewrite.amounts.start)
    step = f"c-{rewrite.name}{f'-{amount}' if amount else ''}@{found.name}"
    try:
        is_checked = _attempt(file, found, Request(rewrite, amount, loop=found.name))
    except Refusal as refusal:
        return Verdict(rewrite.name, step, False, str(refusal))
    return Verdict(rewrite.name, step, True, "behind a run-time check for overlap" * is_checked)


def _attempt(file: File, found: Found, request: Request) -> bool:
    """Whether the rewrite needs a check at run time."""
    nests = found.nests
    if nests is None:
        raise Refusal(found.obstacle)
    if request.rewrite.name == "pad":
        require(file.padded(nests), "it uses no array whose rows collide and can be lengthened")
        return False
    if request.rewrite.name == "restrict":
        overlap = nests.fresh_overlap()
        outline(file.page, nests, nests.original.body, overlap)
        return bool(overlap.checked)
    return bool(nests.attempt(request).checked)
