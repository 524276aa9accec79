"""Pattern-based direct search (Qasem), for the numbers in steps: factors, sizes and thresholds.

The steps that differ only in their number, such as `c-tile-32` and `c-tile-64`, are one axis.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from focus.recipe import Recipe, Step
from focus.search.base import Brief
from focus.search.moves import shuffled
from focus.search.stepwise import Stepwise, Trying

type Axis = Sequence[str]
"""Steps by rising number."""
type Point = dict[int, int]
"""The place along each axis that the recipe uses."""

_OFF = -1
_NUMBERED = re.compile(r"(.+-)(\d+)(@.+)?")
_LADDER = sorted({1, 2, 3, *(base << shift for base in (4, 5, 6, 7) for shift in range(12))})
"""Four numbers to a doubling, since it is the ratio of two sizes that matters."""


def axes(names: Sequence[str], steps: Mapping[str, Step]) -> Iterator[Axis]:
    """An axis also has the ladder's numbers between those listed, if the toolchain takes them.

    A step with no number is an axis of its own, on or off.
    """
    numbers: dict[tuple[str, str], list[int]] = {}
    for name in names:
        if match := _NUMBERED.fullmatch(name):
            numbers.setdefault((match[1], match[3] or ""), []).append(int(match[2]))
        else:
            yield [name]
    for (stem, where), listed in numbers.items():
        between = (n for n in _LADDER if min(listed) < n < max(listed))
        taken = (n for n in between if f"{stem}{n}{where}" in steps)
        yield [f"{stem}{n}{where}" for n in sorted({*listed, *taken})]


class PatternSearch(Stepwise):
    """Each round starts from a recipe of the model's, and ends when its strides can't shrink."""

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self._axes = [*axes(brief.space.steps, brief.steps)]
        self._places = {
            step: (number, place)
            for number, axis in enumerate(self._axes)
            for place, step in enumerate(axis)
        }

    def round(self) -> Trying[None]:
        here = dict(self._places[step] for step in self.draw())
        strides = {number: max(1, len(self._axes[number]) // 3) for number in self._chosen(here)}
        while True:
            there = yield from self._explored(here, strides)
            if there != here:
                here = yield from self._best_point([there, self._onward(here, there)])
            elif max(strides.values()) > 1:
                strides = {number: max(1, stride // 2) for number, stride in strides.items()}
            else:
                return

    def _chosen(self, start: Point) -> list[int]:
        """The numbered axes, the start's own, and as many others as a recipe holds."""
        chances = self.model.odds(None).probabilities
        weights = {n: sum(chances.get(s, 0) for s in axis) for n, axis in enumerate(self._axes)}
        order = shuffled(weights, self.rng)
        others = [n for n in order if len(self._axes[n]) == 1 and n not in start]
        return [number for number in order if number not in others[self.space.length :]]

    def _explored(self, here: Point, strides: Mapping[int, int]) -> Trying[Point]:
        """A stride each way along each axis in turn, keeping what is better."""
        for number, stride in strides.items():
            around = (self._moved(here, {number: way * stride}) for way in (1, -1))
            here = yield from self._best_point([here, *around])
        return here

    def _onward(self, old: Point, new: Point) -> Point:
        """The pattern move: as far again in the direction that helped."""
        return self._moved(new, {number: new[number] - old.get(number, _OFF) for number in new})

    def _moved(self, point: Point, shifts: Mapping[int, int]) -> Point:
        moved = point | {
            number: min(point.get(number, _OFF) + shift, len(self._axes[number]) - 1)
            for number, shift in shifts.items()
        }
        moved = {number: place for number, place in moved.items() if place > _OFF}
        return moved if len(moved) <= self.space.length else point

    def _best_point(self, points: list[Point]) -> Trying[Point]:
        """Of equals the shortest, which leaves room for another axis, and then the first."""
        points = sorted(points, key=len)
        recipes = [*map(self._recipe, points)]
        return points[recipes.index((yield from self.best(recipes)))]

    def _recipe(self, point: Point) -> Recipe:
        """Numbers last, so that they apply to what the other steps make: fuse, then tile."""
        order = sorted(point, key=lambda number: len(self._axes[number]) > 1)
        return tuple(self._axes[number][point[number]] for number in order)
