"""From held-out errors to a balanced error, its interval and a verdict."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Verdict = Literal["good", "weak", "not good", "undecided"]

GOOD_BELOW = 0.25
CHANCE = 0.5
# However many items prove it better than a coin, a pair of classes with this error is not told apart.
MERGED_FROM = 0.35


@dataclass(frozen=True)
class Estimate:
    """A balanced error and its 95% interval."""

    error: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        if self.high < GOOD_BELOW:
            return "good"
        if self.high < CHANCE:
            return "weak"
        return "not good" if self.low > GOOD_BELOW else "undecided"

    @property
    def is_near_chance(self) -> bool:
        """A wide interval around a small error shows too few labels, not classes that merge."""
        return self.error >= MERGED_FROM or (self.error >= GOOD_BELOW and self.high >= CHANCE)


def balancing_weights(is_positive: np.ndarray) -> np.ndarray:
    """Weights that give each side a half."""
    positives = int(is_positive.sum())
    return np.where(is_positive, 0.5 / max(positives, 1), 0.5 / max(len(is_positive) - positives, 1))


def estimate(error: float, weights: np.ndarray, groups: np.ndarray | None) -> Estimate:
    """`weights` are each row's weight in `error`."""
    return Estimate(error, *interval(error, effective_size(weights, groups)))


def effective_size(weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent items a weighted mean is worth. Rows of one group may all err together."""
    if groups is not None:
        weights = np.bincount(np.unique(groups, return_inverse=True)[1], weights)
    return 1 / float(weights @ weights)


def interval(error: float, size: float) -> tuple[float, float]:
    """Every t with |error - t| <= 1.96 sqrt(t (1 - t) (1 + 2 min(t, 1 - t)) / n).

    This is Wilson's interval, widened towards t = 1/2 because cross-validated errors scatter more than a binomial.
    """
    t = np.linspace(0.0, 1.0, 10_001)
    kept = t[is_in_interval(t, error, size)]
    return float(kept.min(initial=error)), float(kept.max(initial=error))


def is_in_interval(t: np.ndarray | float, error: np.ndarray | float, size: np.ndarray | float) -> np.ndarray:
    return (error - t) ** 2 * size <= 1.96**2 * t * (1 - t) * (1 + 2 * np.minimum(t, 1 - t))
