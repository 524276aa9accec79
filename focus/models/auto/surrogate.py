"""Predicts what any recipe would gain on one program, from the recipes that were tried on it."""

import numpy as np
from numpy.typing import NDArray

from focus.models.encoding import Array, effects

MOST_ROWS = 256
"""A prediction's time grows with the rows kept."""
_NOISE = 0.05
_WORST_SHARE = 0.3


class Surrogate:
    """A Gaussian process's mean, in shares of the program's best gain."""

    def __init__(self, rows: Array, gains: Array) -> None:
        wanted = shares(gains, gains.max())
        self.effects = effects(rows, wanted)
        kept = telling(wanted)
        self._likeness, self._mean = Likeness(rows[kept], np.abs(self.effects)), wanted.mean()
        covariance = self._likeness.of(rows[kept]) + _NOISE * np.eye(len(kept))
        self._weights = np.linalg.solve(covariance, wanted[kept] - self._mean).astype(np.float32)

    def predict(self, rows: Array) -> Array:
        predicted: Array = self._likeness.of(rows) @ self._weights + self._mean
        return predicted


def shares(gains: Array, whole: float) -> Array:
    """Gains over `whole`. Losses level off: how bad a recipe is says little of good ones."""
    share: Array = gains / whole
    return np.where(share < 0, _WORST_SHARE * np.tanh(share / _WORST_SHARE), share)


class Likeness:
    """To some recipes: 1 for an equal one, and less for each relevant step in which two differ."""

    def __init__(self, others: Array, relevance: Array) -> None:
        # For zeros and ones the distance is linear in a row, so it takes one product.
        self._slopes = ((2 * others - 1) * relevance).T.astype(np.float32)
        self._offsets = (others @ relevance).astype(np.float32)

    def of(self, rows: Array) -> NDArray[np.float32]:
        exponent: NDArray[np.float32] = rows.astype(np.float32) @ self._slopes
        exponent -= self._offsets
        np.exp(exponent, out=exponent)
        return exponent


def telling(wanted: Array) -> np.ndarray:
    """The rows to keep: the best, and an even spread of the rest."""
    ranked = np.argsort(-wanted, kind="stable")
    if len(ranked) <= MOST_ROWS:
        return ranked
    best = MOST_ROWS // 4
    spread = np.linspace(best, len(ranked) - 1, MOST_ROWS - best).astype(int)
    return np.concatenate([ranked[:best], ranked[spread]])
