"""Predicts what any recipe would gain on one program, from the recipes that were tried on it."""

import numpy as np

from focus.models.auto.encoding import Array

MOST_ROWS = 256
"""A prediction's time grows with the rows kept."""
_RIDGE = 3.0
_NOISE = 0.05
_WORST_SHARE = 0.3


class Surrogate:
    """A Gaussian process's mean, in shares of the program's best gain."""

    def __init__(self, rows: Array, gains: Array) -> None:
        wanted = shares(gains, gains.max())
        self.relevance = relevance(rows, wanted)
        kept = telling(wanted)
        self._rows, self._mean = rows[kept], wanted.mean()
        covariance = likeness(self._rows, self._rows, self.relevance) + _NOISE * np.eye(len(kept))
        self._weights = np.linalg.solve(covariance, wanted[kept] - self._mean)

    def predict(self, rows: Array) -> Array:
        predicted: Array = likeness(rows, self._rows, self.relevance) @ self._weights + self._mean
        return predicted


def shares(gains: Array, whole: float) -> Array:
    """Gains over `whole`. Losses level off: how bad a recipe is says little of good ones."""
    share: Array = gains / whole
    return np.where(share < 0, _WORST_SHARE * np.tanh(share / _WORST_SHARE), share)


def relevance(rows: Array, wanted: Array) -> Array:
    """How much each column matters: the size of its effect in a ridge regression."""
    centred = rows - rows.mean(axis=0)
    normal = centred.T @ centred + _RIDGE * np.eye(rows.shape[1])
    return np.abs(np.linalg.solve(normal, centred.T @ wanted)).astype(np.float64)


def likeness(some: Array, others: Array, relevance: Array) -> Array:
    """1 for equal recipes, and less for each relevant step in which two differ."""
    weighted = (some * (2 * relevance)).astype(np.float32)
    exponent = weighted @ others.T.astype(np.float32)
    exponent -= (some @ relevance).astype(np.float32)[:, np.newaxis]
    exponent -= (others @ relevance).astype(np.float32)
    return np.exp(exponent, out=exponent).astype(np.float64)


def telling(wanted: Array) -> np.ndarray:
    """The rows to keep: the best, and an even spread of the rest."""
    ranked = np.argsort(-wanted, kind="stable")
    if len(ranked) <= MOST_ROWS:
        return ranked
    best = MOST_ROWS // 4
    spread = np.linspace(best, len(ranked) - 1, MOST_ROWS - best).astype(int)
    return np.concatenate([ranked[:best], ranked[spread]])
