"""What a held-out error proves: its interval, the test against chance, the verdict, and its lead over another."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from statistics import NormalDist
from typing import Literal

import numpy as np

from simlearn.learn.choosing import Difference

Verdict = Literal["good", "weak", "not good", "undecided"]

CHANCE = 0.5
GOOD_BELOW = CHANCE / 2
# However many items prove it better than a coin, a pair of classes with this error is not told apart.
MERGED_FROM = 0.35

# The true errors that an interval is searched over: as shares, and as multiples of an estimate of 1 - R².
_SHARES = np.linspace(0.0, 1.0, 10_001)
_FACTORS = np.exp(np.linspace(-1, 1, 4_001) ** 3 * 20)
_PER_TRAINED_IN_FIVE_FOLDS = 1.25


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

    @property
    def standard_error(self) -> float:
        """That of a normal error with an interval as wide."""
        return (self.high - self.low) / (2 * NormalDist().inv_cdf(0.975))

    @property
    def p_value(self) -> float:
        """One-sided, from the same variance as the interval, so it is under 0.025 just where `beats_chance`."""
        spread = (self.chance * (1 - self.chance) * widening(self.chance, self.chance) / self.size) ** 0.5
        return math.erfc((self.chance - self.error) / spread / 2**0.5) / 2

    def beats_chance(self, tries: int = 1) -> bool:
        """The one test against chance. For the best of several `tries`, Bonferroni's rule makes it stricter."""
        return self._interval(tries)[1] < self.chance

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

    def with_more(self, times: float) -> "Estimate":
        """The same error, on that many times as many items."""
        return replace(self, size=times * self.size)

    def _interval(self, tries: int) -> tuple[float, float]:
        kept = _SHARES[is_in_interval(_SHARES, self.error, self.size, self.chance, tries)]
        return float(kept.min(initial=self.error)), float(kept.max(initial=self.error))


@dataclass(frozen=True)
class Unexplained(Estimate):
    """The same for 1 - R², so guessing has 1. `variance` is the jackknife's, of its logarithm."""

    chance: float = 1.0
    variance: float = 0.0

    @property
    def p_value(self) -> float:
        from scipy.special import stdtr

        return float(stdtr(max(self.size - 1, 1), np.log(max(self.error, 1e-300)) / self._spread(np.ones(1))[0]))

    def with_more(self, times: float) -> "Unexplained":
        return replace(self, size=times * self.size, variance=self.variance / times)

    def _interval(self, tries: int) -> tuple[float, float]:
        truths = self.error * _FACTORS
        kept = truths[np.abs(np.log(_FACTORS)) <= _t_quantile(self.size, tries) * self._spread(truths)]
        return float(kept.min()), float(kept.max())

    def _spread(self, truths: np.ndarray) -> np.ndarray:
        """Never below what normal errors give, 4 R² / n, since a few items may agree by chance."""
        normal = 4 * np.maximum(1 - truths, 1 / self.size) / self.size
        return np.sqrt(np.maximum(self.variance, normal) * widening(truths, 1.0))


class Direction(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "no real difference"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Change(Difference):
    """A difference on held-out items, whose 95% interval reaches `quantile` standard errors each way."""

    quantile: float
    most: float
    """No gain or loss can be larger."""

    @property
    def low(self) -> float:
        return max(self.gain - self.quantile * self.standard_error, -self.most)

    @property
    def high(self) -> float:
        return min(self.gain + self.quantile * self.standard_error, self.most)

    @property
    def direction(self) -> Direction:
        if self.is_clear(self.quantile):
            return Direction.BETTER
        return Direction.WORSE if replace(self, gain=-self.gain).is_clear(self.quantile) else Direction.SAME

    @property
    def in_points(self) -> str:
        name, sign = ("loss", -1) if round(self.gain, 3) < 0 else ("gain", 1)
        low, size, high = sorted(round(100 * sign * value, 1) + 0.0 for value in (self.low, self.gain, self.high))
        return f"a {name} of {size} points (95% interval {low} to {high})"


@dataclass(frozen=True, eq=False)
class Errors:
    """Each held-out item's part of an error, and its weight in it. Guessing has the error `chance`."""

    parts: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    scored_per_trained: float = 1.0
    """How many items were scored for each that a fit was trained on."""
    chance: float = CHANCE

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(float(np.clip(self.parts.sum(), 0, 1)), self.weights, self.groups, self.chance)

    def gain_over(self, other: "Errors", tries: int = 1) -> Change:
        """On the same items. For the best of several `tries`, the interval widens by Bonferroni's rule.

        The variance counts one disagreement more than was seen, so that a handful never looks real. It is widened for
        cross-validation as an error's is. Past five folds' `scored_per_trained`, the noise of a small training set
        outweighs that of the test set, and the variance grows as in Nadeau and Bengio's correction.
        """
        seen, size = Difference.between(self.parts, other.parts, self.groups), self.estimate.size
        variance = (seen.standard_error**2 + 1 / size**2) * widening(self.estimate.error, self.chance)
        variance *= max(1.0, (1 + self.scored_per_trained) / (1 + _PER_TRAINED_IN_FIVE_FOLDS))
        most = 1.0 if self.chance < 1 else np.inf  # R² has no floor
        return Change(seen.gain, float(np.sqrt(variance)), _t_quantile(size, tries), most)


@dataclass(frozen=True, eq=False, kw_only=True)
class SquaredErrors(Errors):
    """Each item's part of 1 - R², and `squares`, its part of the target's variance."""

    squares: np.ndarray
    chance: float = 1.0

    @cached_property
    def estimate(self) -> Unexplained:
        errors, squares = _by_group(self.parts, self.groups), _by_group(self.squares, self.groups)
        without_each = np.log((errors.sum() - errors + 1e-12) / (squares.sum() - squares + 1e-12))
        variance = float(without_each.var() * (len(without_each) - 1))
        return Unexplained(float(self.parts.sum()), effective_size(self.weights, self.groups), variance=variance)


def estimate(error: float, weights: np.ndarray, groups: np.ndarray | None, chance: float = CHANCE) -> Estimate:
    """`weights` are each row's weight in `error`."""
    return Estimate(error, effective_size(weights, groups), chance)


def effective_size(weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent items a weighted mean is worth. Rows of one group may all err together."""
    return 1 / float(np.sum(_by_group(weights, groups) ** 2))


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


def _t_quantile(size: float, tries: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(max(size - 1, 1), 1 - 0.025 / tries))


def _by_group(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    return values if groups is None else np.bincount(np.unique(groups, return_inverse=True)[1], values)
