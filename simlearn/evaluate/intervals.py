"""A held-out error, its interval, the test against chance, and the verdict that they give."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Literal

import numpy as np

Verdict = Literal["good", "weak", "not good", "undecided"]

CHANCE = 0.5
GOOD_BELOW = CHANCE / 2
# However many items prove it better than a coin, a pair of classes with this error is not told apart.
MERGED_FROM = 0.35

_ERRORS = np.linspace(0.0, 1.0, 10_001)


@dataclass(frozen=True)
class Estimate:
    """An error on held-out items that are worth `size` independent ones. Guessing has the error `chance`."""

    error: float
    size: float
    chance: float = CHANCE

    @cached_property
    def interval(self) -> tuple[float, float]:
        """At 95%."""
        return self._interval(1)

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]

    def with_more(self, times: float) -> "Estimate":
        """The same error, on that many times as many items."""
        return replace(self, size=times * self.size)

    def beats_chance(self, tries: int = 1) -> bool:
        """The one test against chance. For the best of several `tries`, Bonferroni's rule makes it stricter."""
        return self._interval(tries)[1] < self.chance

    @property
    def p_value(self) -> float:
        """One-sided, from the same variance as the interval, so it is under 0.025 just where `beats_chance`."""
        spread = (self.chance * (1 - self.chance) * widening(self.chance, self.chance) / self.size) ** 0.5
        return math.erfc((self.chance - self.error) / spread / 2**0.5) / 2

    @property
    def verdict(self) -> Verdict:
        """It is good if it is shown to make under half the errors of guessing."""
        if self.high < self.chance / 2:
            return "good"
        if self.beats_chance():
            return "weak"
        return "not good" if self.low > self.chance / 2 else "undecided"

    @property
    def is_near_chance(self) -> bool:
        """For two classes. A wide interval around a small error shows too few labels, not classes that merge."""
        return self.error >= MERGED_FROM or (self.error >= GOOD_BELOW and not self.beats_chance())

    def _interval(self, tries: int) -> tuple[float, float]:
        kept = _ERRORS[is_in_interval(_ERRORS, self.error, self.size, self.chance, tries)]
        return float(kept.min(initial=self.error)), float(kept.max(initial=self.error))


def is_in_interval(
    t: np.ndarray | float, error: np.ndarray | float, size: np.ndarray | float, chance: float = CHANCE, tries: int = 1
) -> np.ndarray:
    """Wilson's interval, widened for cross-validation: |error - t| <= z sqrt(t (1 - t) widening(t) / size)."""
    z = NormalDist().inv_cdf(1 - 0.025 / tries)
    return (error - t) ** 2 * size <= z**2 * t * (1 - t) * widening(t, chance)


def widening(error: np.ndarray | float, chance: float = CHANCE) -> np.ndarray:
    """How much more than a binomial a cross-validated error varies: twice at chance, and no more at 0 or 1.

    Each item helps to classify those that help to classify it, so without a signal their errors come in pairs.
    """
    if chance >= 1:  # a share of the variance, which may pass 1
        return 1 + np.minimum(error, np.ones(()))
    return 1 + np.minimum(error / max(chance, 1e-9), (1 - error) / max(1 - chance, 1e-9))


def skill_of(score: float, chance: float) -> float:
    """0 for guessing, and 1 for a perfect answer."""
    return (score - chance) / max(1 - chance, 1e-6)


def balancing_weights(codes: np.ndarray) -> np.ndarray:
    """Weights that give each class an equal share of 1. True and False are two classes, even if one is absent."""
    sizes = np.bincount(codes)
    classes = 2 if codes.dtype == bool else np.count_nonzero(sizes)
    return 1 / (classes * sizes[codes.astype(np.intp)])


def estimate(error: float, weights: np.ndarray, groups: np.ndarray | None, chance: float = CHANCE) -> Estimate:
    """`weights` are each row's weight in `error`."""
    return Estimate(error, effective_size(weights, groups), chance)


def effective_size(weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent items a weighted mean is worth. Rows of one group may all err together."""
    if groups is not None:
        weights = np.bincount(np.unique(groups, return_inverse=True)[1], weights)
    return 1 / float(weights @ weights)


_FACTORS = np.exp(np.linspace(-1, 1, 4_001) ** 3 * 20)


@dataclass(frozen=True)
class Unexplained(Estimate):
    """`error` is 1 - R², so guessing has 1. `variance` is the jackknife's, of its logarithm."""

    chance: float = 1.0
    variance: float = 0.0

    @property
    def p_value(self) -> float:
        from scipy.special import stdtr

        return float(stdtr(self._freedom, np.log(max(self.error, 1e-300)) / self._spread(np.ones(1))[0]))

    def with_more(self, times: float) -> "Unexplained":
        return replace(self, size=times * self.size, variance=self.variance / times)

    def _interval(self, tries: int) -> tuple[float, float]:
        from scipy.special import stdtrit

        truths = self.error * _FACTORS
        kept = truths[np.abs(np.log(_FACTORS)) <= stdtrit(self._freedom, 1 - 0.025 / tries) * self._spread(truths)]
        return float(kept.min()), float(kept.max())

    @property
    def _freedom(self) -> float:
        return max(self.size - 1, 1)

    def _spread(self, truths: np.ndarray) -> np.ndarray:
        """Never below what normal errors give, 4 R² / n, since a few items may agree by chance."""
        normal = 4 * np.maximum(1 - truths, 1 / self.size) / self.size
        return np.sqrt(np.maximum(self.variance, normal) * widening(truths, 1.0))


def unexplained(squared_errors: np.ndarray, squares: np.ndarray, groups: np.ndarray | None, size: float) -> Unexplained:
    """From each item's squared residual and squared deviation from the mean, in any one unit."""
    without = np.log(errors_without_each(squared_errors, squares, groups))
    variance = float(without.var() * (len(without) - 1))
    return Unexplained(float(squared_errors.sum() / (squares.sum() or 1.0)), size, variance=variance)


def errors_without_each(squared_errors: np.ndarray, squares: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """1 - R² with each item or group left out in turn."""
    if groups is not None:
        group = np.unique(groups, return_inverse=True)[1]
        squared_errors, squares = np.bincount(group, squared_errors), np.bincount(group, squares)
    tiny = 1e-12 * squares.sum() + 1e-300
    return (squared_errors.sum() - squared_errors + tiny) / (squares.sum() - squares + tiny)
