"""A study's tables on the terminal."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from focus.aestimo import wording
from focus.aestimo.result import Study
from focus.aestimo.saving import SCRIPT
from focus.report.page.text import legible
from focus.report.summary import facts
from focus.report.tables import table

_MOST_CUTS, _MOST_INPUTS = 8, 30


def tables(study: Study) -> RenderableType:
    return Group(facts(wording.facts(study)), *_parts(study))


def last_lines(study: Study, out: Path | None) -> str:
    """Plain text, since a command must stay on one line to be pasted."""
    if not (study.experiment and any(wording.advice(study))):
        return ""
    script = out and shlex.join(["sh", str(out / SCRIPT)])
    command = legible(script or study.experiment.search)
    return f"To tune on the representatives, and check on all:\n  {command}\n"


def _parts(study: Study) -> Iterator[RenderableType]:
    found = study.comparison
    headings, rows = wording.input_rows(study)
    yield from ("", _table(headings, [[*map(legible, row)] for row in rows]))
    if len(study.numbers) > 1:
        yield _heading("Difference", wording.DIFFERENCE)
        differences = zip(study.numbers, found.metrics.difference, strict=True)
        yield _Matrix(study.numbers, ([number, *row] for number, row in differences))
    if found.cuts:
        headings, rows = wording.cut_rows(study)
        shown = f"The first {_MOST_CUTS} of {len(found.cuts)}." * (len(found.cuts) > _MOST_CUTS)
        yield _heading("Cuts", f"By alignment, with both metrics computed anew. {shown}")
        yield _table(headings, rows[: 1 + 2 * _MOST_CUTS])
    if timed := wording.timed_rows(study):
        yield _heading("Speed-up", wording.SPEEDUP)
        cells = ([name, *(wording.cell_text(c).ljust(5) for c in row)] for name, row in timed)
        yield _Matrix(study.numbers, cells)
    for problem in wording.problems(study):
        yield Text("\n" + "\n".join(map(legible, problem.splitlines())))
    if advice := [*wording.advice(study)]:
        yield from (_heading("Advice", ""), *map(Text, advice))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> RenderableType:
    """Only the second column, of inputs, may be long. It wraps, so that the numbers stay whole."""
    built = table(headings, rows)
    for place, column in enumerate(built.columns):
        column.no_wrap = place != 1
    return built


def _heading(title: str, caption: str) -> Text:
    return Text.assemble("\n", (title, "bold"), f"  {caption}".rstrip())


@dataclass(frozen=True)
class _Matrix:
    """Columns that don't fit go on below."""

    numbers: Sequence[int]
    rows: Iterable[Sequence[object]]
    """Each begins with its name."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if len(self.numbers) > _MOST_INPUTS:
            yield Text("Too large to show. --out DIR saves it as a heat map and as CSV.")
            return
        numbers = ["", *map(str, self.numbers)]
        rows = [numbers, *([*map(str, row)] for row in self.rows)]
        width, margin = 1 + max(len(cell) for row in rows for cell in row), len(numbers[-1])
        fitting = max(1, (options.max_width - margin) // width)
        for start in range(1, len(numbers), fitting):
            for row in rows:
                cells = (cell.rjust(width) for cell in row[start : start + fitting])
                yield Text(row[0].rjust(margin) + "".join(cells), "" if row[0] else "bold")
