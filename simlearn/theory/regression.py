"""Kar and Jain's goodness for a number (Supervised Learning with Similarity Functions, 2012).

K is (epsilon, B)-good if weights w in [-B, B] bring f(x) = E[w(x') y(x') K(x, x')] within epsilon of y(x) on average,
for a target in [-1, 1].
"""

from dataclasses import dataclass

import numpy as np

# As multiples of the mean eigenvalue.
_PENALTIES = np.geomspace(100, 1e-6, 9)
_AS_GOOD = 1.05


@dataclass(frozen=True, eq=False)
class WeightedMean:
    """f, from similarities to the landmarks. `scaled` is their target in [-1, 1], where `middle` is 0."""

    weights: np.ndarray
    scaled: np.ndarray
    middle: float
    half_range: float

    @property
    def B(self) -> float:
        return float(np.abs(self.weights).max())

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        """In the target's unit."""
        return self.middle + self.half_range * similarities @ (self.weights * self.scaled) / len(self.scaled)


def fit_weighted_mean(similarities: np.ndarray, y: np.ndarray, of_landmarks: np.ndarray) -> WeightedMean:
    """Ridge regression for w, with the strongest penalty whose leave-one-out error is within 5% of the least."""
    middle, half_range = (y.max() + y.min()) / 2, float(np.ptp(y)) / 2 or 1.0
    aims, scaled = (y - middle) / half_range, (of_landmarks - middle) / half_range
    features = similarities * scaled / len(scaled)
    levels, directions = np.linalg.eigh(features.T @ features)
    rotated = features @ directions
    shrinks = 1 / (np.maximum(levels, 0)[:, None] + np.maximum(_PENALTIES * levels.mean(), 1e-24))
    slopes = shrinks * (aims @ rotated)[:, None]
    left_out = np.abs(aims[:, None] - rotated @ slopes) / np.maximum(1 - rotated**2 @ shrinks, 1e-12)
    errors = left_out.mean(axis=0)
    chosen = np.argmax(errors <= _AS_GOOD * errors.min())
    return WeightedMean(directions @ slopes[:, chosen], scaled, float(middle), half_range)
