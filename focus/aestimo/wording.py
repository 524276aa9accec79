"""A study in words and rows, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import geometric_mean
from typing import TypeGuard

from focus.aestimo.metrics import Group
from focus.aestimo.result import Experiment, Study
from focus.aestimo.timing import Cell, Row
from focus.evaluation.ratio import Ratio
from focus.report.summary import amount

type Table = tuple[Sequence[str], list[Sequence[str]]]
"""Headings and rows. A heading that starts with > is of a column of numbers."""

TOGETHER = "R"
DIFFERENCE = "The squared distance between two inputs' decisions."
SPEEDUP = (
    "Over the build without a profile. Each row's build is trained on one input (R: on the "
    "representatives), and timed on each column's. A 99% interval that is wholly above 1 is marked "
    "+, one below 1 is marked -, and a wrong run is marked !."
)


def facts(study: Study) -> dict[str, str]:
    found, made = study.comparison, study.experiment
    parts = ", ".join(f"{name} {b:,} of {a:,}" for name, (a, b) in found.transformations.items())
    decisions = f"{found.vectors.disputed:,} of {len(found.vectors.decisions):,} differ"
    rows = {"Decisions": f"{decisions} ({parts})" if parts else decisions}
    if made is None:
        return rows
    return {
        "Program": f"{made.program}, built by {made.compiler} with {made.level}",
        **rows,
        "Binaries": f"{len({*made.binaries})} distinct of {len(made.binaries)}",
        "New work": f"{made.builds:,} builds, {made.runs:,} runs",
    }


def input_rows(study: Study) -> Table:
    found, made = study.comparison, study.experiment
    others = max(1, len(study.numbers) - 1)
    rows: list[Sequence[str]] = [
        (
            *(str(number), study.labels[number - 1], f"{found.metrics.whole.alignment[row]:.3f}"),
            f"{found.metrics.difference[row].sum() / others:,.1f}",
            str(study.numbers[found.choice.like[row]]),
            *(_timings(made.speedups[row]) if made and made.speedups else ()),
        )
        for row, number in enumerate(study.numbers)
    ]
    headings = (">#", "Input", ">Alignment", ">Mean difference", ">Like")
    return (*headings, ">Mean speed-up", ">Worst")[: len(rows[0])], rows


def cut_rows(study: Study) -> Table:
    def row(cut: str, group: Group) -> Sequence[str]:
        low, high = min(group.alignment), max(group.alignment)
        alignment = " to ".join(dict.fromkeys([f"{low:.3f}", f"{high:.3f}"]))
        differences = (f"{group.mean_difference:,.1f}", f"{group.largest_difference:,}")
        return cut, _listed(study, group.members), alignment, *differences

    rows = [row("none", study.comparison.metrics.whole)]
    for number, cut in enumerate(study.comparison.cuts, 1):
        rows += row(f"{number} high", cut.high), row(f"{number} low", cut.low)
    return ("Cut", "Inputs", ">Alignment", ">Mean difference", ">Largest"), rows


def timed_rows(study: Study) -> list[tuple[str, Row]]:
    """Each build's speed-ups, under the number of its training input."""
    if not (made := study.experiment):
        return []
    rows = [*zip(map(str, study.numbers), made.speedups, strict=False)]
    return [*rows, (TOGETHER, made.together)] if made.together else rows


def cell_text(cell: Cell | None) -> str:
    if isinstance(cell, Ratio):
        return f"{cell.value:.2f}{'+' if cell.is_gain else '-' if _is_loss(cell) else ''}"
    return "" if cell is None else "!"


def _is_loss(cell: Cell | None) -> TypeGuard[Ratio]:
    return isinstance(cell, Ratio) and cell.interval is not None and cell.interval[1] < 1


def problems(study: Study) -> Iterator[str]:
    for at, cause in study.failures.items():
        yield f"Input {at + 1} ({study.labels[at]}) is left out: {cause}"
    for name, row in timed_rows(study):
        if faults := {at: cell for at, cell in enumerate(row) if isinstance(cell, str)}:
            trainers = "the representatives" if name == TOGETHER else f"input {name}"
            yield (
                f"The build trained on {trainers} goes wrong on {_inputs(study, [*faults])}, which "
                f"suggests undefined behaviour. {faults[min(faults)]}"
            )
    yield from study.notes


def advice(study: Study) -> Iterator[str]:
    choice, made = study.comparison.choice, study.experiment
    if len(study.numbers) < 2 or not study.comparison.vectors.decisions:
        return
    several = len(choice.representatives) > 1
    least = ", and fewer won't do" if choice.fewest else ". Fewer might do"
    yield (
        f"Train on {_inputs(study, [*choice.representatives])}. Every input is within a difference "
        f"of {amount(choice.within)} of {'one of these' if several else 'it'}{least * several}."
    )
    yield f"Unlike any other: {_inputs(study, choice.outliers) if choice.outliers else 'none'}."
    if made and made.speedups:
        yield from _timing_advice(study, made)


def _timing_advice(study: Study, made: Experiment) -> Iterator[str]:
    right = {at: row for at, row in enumerate(made.speedups) if _ratios(row) and _is_right(row)}
    if made.together and _is_right(made.together):
        mean, worst = _timings(made.together)
        yield f"Trained on them together, the mean speed-up is {mean}, and the worst {worst}."
        if slowed := [at for at, cell in enumerate(made.together) if _is_loss(cell)]:
            yield (
                f"That build is slower on {_inputs(study, slowed)}. A few decisions can matter "
                "much: train on more inputs, or lower --within."
            )
    if right:
        best = max(right, key=lambda at: geometric_mean(_ratios(right[at])))
        mean, worst = _timings(right[best])
        yield f"The best single input, {study.numbers[best]}, gives {mean}, and at worst {worst}."
    losses = [
        (cell.value, trained, evaluated)
        for trained, row in zip(study.numbers, made.speedups, strict=True)
        for evaluated, cell in zip(study.numbers, row, strict=True)
        if _is_loss(cell)
    ]
    if losses:
        value, trained, evaluated = min(losses)
        yield (
            f"One input's profile makes the program slower in {len(losses)} of "
            f"{sum(len(_ratios(row)) for row in made.speedups)} pairings. At worst, training on "
            f"input {trained} gives {value:.3f}x on input {evaluated}."
        )


def _is_right(row: Row) -> bool:
    return not any(isinstance(cell, str) for cell in row)


def _ratios(row: Row) -> list[float]:
    return [cell.value for cell in row if isinstance(cell, Ratio)]


def _timings(row: Row) -> tuple[str, str]:
    ratios = _ratios(row)
    return (f"{geometric_mean(ratios):.3f}x", f"{min(ratios):.3f}x") if ratios else ("", "")


def _inputs(study: Study, rows: Sequence[int]) -> str:
    return f"input{'s' * (len(rows) > 1)} {_listed(study, rows)}"


def _listed(study: Study, rows: Sequence[int]) -> str:
    """Such as `1-4, 7`."""
    runs = groupby(enumerate(study.numbered(rows)), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{s[0]}-{s[-1]}" if len(s) > 2 else ", ".join(map(str, s)) for s in spans)
