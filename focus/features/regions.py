"""Splits a function into regions, and estimates how often each runs.

A region is one loop without the loops inside it, or the function's code outside any loop.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from focus.features.counting import Counting, count, written_variable
from focus.features.odds import Lookup, branch_odds, case_odds
from focus.frontend.tree import Function, Kind, Node, Symbol

UNKNOWN_TRIPS = 32
"""The guess for a loop whose trip count is not a constant."""
MOST_RUNS = 1e18
"""Keeps estimates finite however deep loops and calls nest."""


@dataclass(eq=False)
class Region:
    loop: Node | None = None
    outer: Region | None = field(default=None, repr=False)
    depth: int = 0
    before: Node | None = None
    """The statement before the loop."""
    odds: dict[Node, float] = field(default_factory=dict)
    """The region's nodes, operands first, and the odds that one pass through it runs each."""
    inner: list[Region] = field(default_factory=list, repr=False)
    writes: dict[Symbol, list[Node]] = field(default_factory=dict)
    """The nodes of `odds` that give each variable a value."""
    counting: Counting = field(default_factory=Counting)
    runs: float = 1.0
    """Passes through the region for each call of its function."""


def split(function: Function, lookup: Lookup) -> list[Region]:
    """The function's regions, outer ones first. Code that can't run, or fails, is left out."""
    regions = [Region()]
    previous: dict[Node, Node] = {}
    pending = [(function.body, regions[0], 1.0)]
    while pending:
        node, region, odds = pending.pop()
        region.odds[node] = odds
        if node.kind is Kind.BLOCK:
            previous.update((second, first) for first, second in pairwise(node.children))
        if is_loop(node):
            inner = Region(node, region, region.depth + 1, previous.get(node))
            region.inner.append(inner)
            regions.append(inner)
            start, condition, step, body = node.children
            pending.append((start, region, odds))
            pending += ((part, inner, 1.0) for part in (condition, body, step))
        else:
            pending += ((child, region, odds * share) for child, share in _parts(node, lookup))
    for region in regions:
        region.odds = dict(reversed(region.odds.items()))
        for node in region.odds:
            if variable := written_variable(node):
                region.writes.setdefault(variable, []).append(node)
    return regions


def estimate_runs(regions: list[Region], known: Mapping[Symbol, int]) -> None:
    """Fills in `counting` and `runs`, given the parameters whose values are known."""
    for region in regions:
        if region.loop and region.outer:
            region.counting = count(region.loop, region.before, region.writes, known)
            trips = UNKNOWN_TRIPS if region.counting.trips is None else region.counting.trips
            entries = region.outer.runs * region.outer.odds[region.loop]
            region.runs = min(entries * trips, MOST_RUNS)


def is_loop(node: Node) -> bool:
    """False for the `do ... while (0)` that macros wrap statements in."""
    return node.kind is Kind.LOOP and not (node.operator == "do" and node.children[1].value == 0)


def _parts(node: Node, lookup: Lookup) -> Iterator[tuple[Node, float]]:
    """The children that may run, and each one's odds when the node does."""
    shares: tuple[float, ...] = (1.0,) * len(node.children)
    if node.kind is Kind.IF:
        shares = (1.0, *branch_odds(node, lookup))
    elif node.kind is Kind.SWITCH:
        shares = (1.0, case_odds(node))
    return ((child, share) for child, share in zip(node.children, shares, strict=False) if share)
