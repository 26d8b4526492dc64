"""Whether one method really did better than another on the same held-out items."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from simlearn.evaluate.intervals import CHANCE, Estimate, effective_size, estimate, widening
from simlearn.results.metrics import Metric

_PER_TRAINED_IN_FIVE_FOLDS = 1.25


class Direction(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "no real difference"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Change:
    """A fall in error, and its 95% interval."""

    gain: float
    low: float
    high: float

    @property
    def direction(self) -> Direction:
        return Direction.BETTER if self.low > 0 else Direction.WORSE if self.high < 0 else Direction.SAME

    @property
    def in_points(self) -> str:
        name, sign = ("loss", -1) if round(self.gain, 3) < 0 else ("gain", 1)
        low, size, high = sorted(round(100 * sign * value, 1) + 0.0 for value in (self.low, self.gain, self.high))
        return f"a {name} of {size} points (95% interval {low} to {high})"

    def in_metric(self, metric: Metric) -> str:
        if metric.is_share:
            return self.in_points
        return f"a change of {metric.text(self.gain)} (95% interval {metric.span(self.low, self.high)})"


@dataclass(frozen=True, eq=False)
class Mistakes:
    """Each held-out item's share of an error, and its weight in it. Guessing has the error `chance`."""

    shares: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    scored_per_trained: float
    chance: float = CHANCE

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(min(float(self.shares.sum()), 1.0), self.weights, self.groups, self.chance)

    def gain_over(self, other: "Mistakes", tries: int = 1) -> Change:
        """On the same items."""
        gains, error = other.shares - self.shares, self.estimate.error
        return paired_change(gains, self.weights, self.groups, error, self.scored_per_trained, tries, self.chance)


def paired_change(
    gains: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray | None,
    error: float,
    per_trained: float,
    tries: int = 1,
    chance: float = CHANCE,
) -> Change:
    """`gains` are each item's share of the fall in error, `weights` its weight, and `error` that of either method.

    The variance is taken about zero, as in McNemar's test, and counts one disagreement more than was seen, so that a
    handful never looks real. It is widened for cross-validation as the interval of an error is.

    `per_trained` is the items scored for each that a fit was trained on. Past that of five folds, the noise of a small
    training set outweighs that of the test set, and the variance grows as in Nadeau and Bengio's correction.
    For the best of several `tries`, the interval widens by Bonferroni's rule.
    """
    from scipy.special import stdtrit

    size = effective_size(weights, groups)
    if groups is not None:
        gains = np.bincount(np.unique(groups, return_inverse=True)[1], gains)
    variance = (gains @ gains + 1 / size**2) * widening(error, chance)
    variance *= max(1.0, (1 + per_trained) / (1 + _PER_TRAINED_IN_FIVE_FOLDS))
    gain, reach = float(gains.sum()), float(stdtrit(max(size - 1, 1), 1 - 0.025 / tries) * np.sqrt(variance))
    most = 1.0 if chance < 1 else np.inf  # R² has no floor
    return Change(gain, max(gain - reach, -most), min(gain + reach, most))
