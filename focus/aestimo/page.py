"""A study as one self-contained HTML page, with heat maps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from focus.aestimo import wording
from focus.aestimo.result import Study
from focus.aestimo.timing import Cell
from focus.evaluation.ratio import Ratio
from focus.report.page.templating import render

_BLUE, _ORANGE = "#1763c6", "#c2570c"
_MOST_WITH_NUMBERS = 40
_FULL_COLOUR = 1.5
"""The speed-up, or the slow-down, at which a tile's colour is strongest."""
_DARK = 0.7


class _Tile(NamedTuple):
    text: str
    detail: str
    hue: str
    strength: float

    @property
    def colour(self) -> str:
        return f"{self.hue}{round(255 * self.strength):02x}"

    @property
    def dark(self) -> bool:
        return self.strength > _DARK


class _HeatMap(NamedTuple):
    title: str
    caption: str
    rows: Sequence[tuple[str, Sequence[_Tile]]]


def page(study: Study) -> str:
    made, metrics = study.experiment, study.comparison.metrics
    order = [row for rows in study.comparison.choice.representatives.values() for row in rows]
    names = [f"{number} {study.labels[number - 1]}" for number in study.numbers]

    def distance(row: int, column: int) -> _Tile:
        value, pair = int(metrics.difference[row, column]), study.numbered((row, column))
        strength = value / (metrics.whole.largest_difference or 1)
        return _Tile(f"{value:,}", "Inputs {} and {}".format(*pair), _BLUE, strength)

    distances = [(names[row], [distance(row, column) for column in order]) for row in order]
    maps = [_HeatMap("Difference", wording.DIFFERENCE, distances)]
    if made and made.speedups:
        timed = [(names[row], made.speedups[row]) for row in order]
        timed += [(f"{wording.TOGETHER} representatives", made.together)] if made.together else []
        speedups = [(name, [_speedup(row[column]) for column in order]) for name, row in timed]
        maps.append(_HeatMap("Speed-up", f"{wording.SPEEDUP} Blue is faster.", speedups))
    advice = [*wording.advice(study)]
    return render(
        "aestimo.html",
        {},
        name=made.program if made else "Logs",
        problems=wording.problems(study),
        advice=advice,
        facts=wording.facts(study),
        search=made and advice and made.search,
        inputs=wording.input_rows(study),
        cuts=wording.cut_rows(study),
        numbers=study.numbered(order),
        maps=maps,
        dense=len(order) > _MOST_WITH_NUMBERS,
    )


def _speedup(cell: Cell | None) -> _Tile:
    if not isinstance(cell, Ratio):
        return _Tile(wording.cell_text(cell), cell or "Not timed", _ORANGE, float(bool(cell)))
    detail = "{:.3f} to {:.3f}".format(*cell.interval) if cell.interval else "The same binary"
    strength = min(1, abs(math.log(cell.value, _FULL_COLOUR)))
    return _Tile(wording.cell_text(cell), detail, _BLUE if cell.value > 1 else _ORANGE, strength)
