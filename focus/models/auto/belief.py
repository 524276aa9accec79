"""What a recipe may gain on this program: a Gaussian process whose prior is the neighbours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from focus.models.auto.surrogate import Likeness, Surrogate, shares, telling
from focus.models.base import Record
from focus.models.encoding import Array, Encoding, effects

KINSHIP = 0.5
"""The variance that comes from being more like some neighbours than others."""
SCALE = 0.25
"""The variance of the size of the gains."""
NOVELTY = 0.08
"""The variance of what no neighbour shows."""
NOISE = 0.003
MADE_UP = 0.6
"""The share of a watered-down effect that the mean gets back."""
FEWEST_ACTIVE = 0.03
"""Added to the weight of the neighbours in which a step is active, since a few prove little."""
HEADROOM, LEAST_REACH = 2.0, 0.1
"""The gain within reach is taken to be this many times the best so far, and at least this."""
RELEVANCE, EVEN_SHARE = 3.0, 0.2
"""The sum over all columns, and the share of it that is spread evenly."""
OWN_WEIGHT = 40
"""With this many evaluations, the program's own say as much as the prior of which steps matter."""


@dataclass(frozen=True)
class Points:
    """Recipes, with what the neighbours expect of them."""

    rows: Array
    mean: Array
    spread: Array
    """Its products give the covariance that the neighbours explain."""

    def __getitem__(self, chosen: np.ndarray) -> Points:
        return Points(self.rows[chosen], self.mean[chosen], self.spread[chosen])

    def __add__(self, other: Points) -> Points:
        parts = zip(vars(self).values(), vars(other).values(), strict=True)
        return Points(*map(np.concatenate, parts))


class Prior:
    def __init__(self, records: Sequence[Record], encoding: Encoding) -> None:
        self._neighbours = [
            Surrogate(encoding.rows([*record.gains]), np.array([*record.gains.values()]))
            for record in records
        ]
        weights = np.array([record.weight for record in records])
        self._weights = weights / weights.sum()
        each = np.array([n.effects for n in self._neighbours]).reshape(len(records), encoding.width)
        self.relevance = self._weights @ np.abs(each)

        # A neighbour in which a step is dormant waters its effect down, so that is made up for.
        active = encoding.all_but([record.dormant for record in records])
        missing = np.maximum(1 / (self._weights @ active + FEWEST_ACTIVE) - 1, 0)
        self._bonus = MADE_UP * missing * (self._weights @ (active * each))
        self._doubt = np.sqrt(KINSHIP * missing * (self._weights @ (active * each**2)))

    def at(self, rows: Array) -> Points:
        each = np.array([n.predict(rows) for n in self._neighbours])
        each = each.reshape(len(self._neighbours), len(rows)).T
        blend = each @ self._weights
        kinship = (each - blend[:, np.newaxis]) * np.sqrt(KINSHIP * self._weights)
        mean, doubt = blend + rows @ self._bonus, (rows * self._doubt)[:, self._doubt > 0]
        return Points(rows, mean, np.column_stack([kinship, math.sqrt(SCALE) * mean, doubt]))


class Belief:
    """The prior, given the gains measured so far. The first is the empty recipe's."""

    def __init__(self, prior: Prior, tried: Points, gains: Array, noise: float) -> None:
        reach = max(HEADROOM * gains.max(), LEAST_REACH)
        wanted = shares(gains, reach)
        self._noise = NOISE + (noise / reach) ** 2
        trust = len(gains) / (len(gains) + OWN_WEIGHT)
        own = np.abs(effects(tried.rows, wanted))
        learned = (1 - trust) * _unit(prior.relevance) + trust * _unit(own)
        self._relevance = RELEVANCE * ((1 - EVEN_SHARE) * learned + EVEN_SHARE / len(learned))
        kept = telling(wanted)
        self._fit(tried[kept], wanted[kept])

    def improvement(self, points: Points) -> Array:
        """The expected rise of the best gain, were each recipe tried next."""
        mean, deviation = self._forecast(points)
        lead = (mean - self._wanted.max()) / deviation
        below = 0.5 * np.array([math.erfc(-each / math.sqrt(2)) for each in lead])
        density = np.exp(-(lead**2) / 2) / math.sqrt(2 * math.pi)
        expected: Array = deviation * (lead * below + density)
        return expected

    def suppose(self, point: Points) -> None:
        """Take a recipe to have done as expected, so that the next one differs from it."""
        mean, _ = self._forecast(point)
        self._fit(self._tried + point, np.concatenate([self._wanted, mean]))

    def _fit(self, tried: Points, wanted: Array) -> None:
        self._tried, self._wanted = tried, wanted
        self._likeness = Likeness(tried.rows, self._relevance)
        covariance = tried.spread @ tried.spread.T + NOVELTY * self._likeness.of(tried.rows)
        self._inverse = np.linalg.inv(covariance + self._noise * np.eye(len(wanted)))

    def _forecast(self, points: Points) -> tuple[Array, Array]:
        alike = self._likeness.of(points.rows)
        covariance = points.spread @ self._tried.spread.T + NOVELTY * alike
        influence = covariance @ self._inverse
        mean = points.mean + influence @ (self._wanted - self._tried.mean)
        variance = (points.spread**2).sum(axis=1) + NOVELTY - (influence * covariance).sum(axis=1)
        # The same steps in another order nearly always give the same binary.
        repeats = alike.max(axis=1) > 1 - self._relevance.min() / 2
        mean[repeats], variance[repeats] = self._wanted.min(), 0
        return mean, np.sqrt(np.maximum(variance, 1e-12))


def _unit(weights: Array) -> Array:
    """Scaled to add up to 1. Zeros say nothing, so they become even."""
    lifted: Array = weights + 1e-9
    return lifted / float(lifted.sum())
