"""What a search makes small: one measurement or a weighted mix, under optional bounds."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from focus.errors import FocusError
from focus.recipe import Evaluation, Outcome

MEASURES = ("speed", "size", "energy")

_NUMBER = r"\d+\.?\d*|\.\d+"
_TERM = re.compile(rf"(?:({_NUMBER})\*)?([a-z]+)")
_BOUND = re.compile(rf"([a-z]+)<=\+({_NUMBER})%")


@dataclass(frozen=True)
class Objective:
    text: str
    weights: tuple[tuple[str, float], ...]
    """They add up to 1. A mix is a weighted geometric mean, so that units don't matter."""
    bounds: tuple[tuple[str, float], ...] = ()
    """The most that a measurement may be, as a multiple of the baseline's."""

    @classmethod
    def parse(cls, text: str) -> Objective:
        """Read `speed`, `0.7*speed+0.3*size` or `speed,size<=+5%`."""
        mix, *limits = text.replace(" ", "").split(",")
        terms = [_TERM.fullmatch(term) for term in mix.split("+")]
        bounds = [_BOUND.fullmatch(limit) for limit in limits]
        weights = [(term[2], float(term[1] or 1)) for term in terms if term]
        most = [(bound[1], 1 + float(bound[2]) / 100) for bound in bounds if bound]
        total = sum(weight for _, weight in weights)
        if None in terms + bounds or not total or {*dict(weights + most)} - {*MEASURES}:
            raise FocusError(
                f"Can't read the objective {text!r}. Give one of {', '.join(MEASURES)}, a mix such "
                "as '0.7*speed+0.3*size', or a bound such as 'speed,size<=+5%'."
            )
        return cls(text, tuple((name, weight / total) for name, weight in weights), tuple(most))

    @property
    def measures(self) -> set[str]:
        return {name for name, _ in self.weights + self.bounds}

    @property
    def goal(self) -> str:
        """`size` or `speed`: whose standard builds compete to be the baseline."""
        return "size" if dict(self.weights).get("size", 0) > 0.5 else "speed"

    def unit(self, speed_unit: str) -> str:
        units = {"speed": speed_unit, "size": "bytes", "energy": "bit transitions"}
        return units[self.weights[0][0]] if len(self.weights) == 1 else "weighted cost"

    def value(self, measurements: Mapping[str, float]) -> float:
        if len(self.weights) == 1:
            return measurements[self.weights[0][0]]
        return math.prod(math.pow(measurements[name], weight) for name, weight in self.weights)

    def cost(self, evaluation: Evaluation, baseline: Mapping[str, float]) -> float | None:
        """None where the evaluation can't be the answer: it failed, or it breaks a bound."""
        measured = evaluation.measurements
        if evaluation.outcome is not Outcome.OK or any(
            measured[name] > most * baseline[name] for name, most in self.bounds
        ):
            return None
        return self.value(measured)
