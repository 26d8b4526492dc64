"""Kar and Jain's goodness for a number (Supervised Learning with Similarity Functions, 2012).

K is (epsilon, B)-good if weights w in [-B, B] bring f(x) = E[w(x') y(x') K(x, x')] within epsilon of y(x) on average,
for a target in [-1, 1].
"""

from dataclasses import dataclass

import numpy as np

from simlearn.solvers.ridge import Ridge

# As multiples of the mean eigenvalue.
_PENALTIES = np.geomspace(100, 1e-6, 9).tolist()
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
    wanted, scaled = (y[:, None] - middle) / half_range, (of_landmarks - middle) / half_range
    fits = list(Ridge(similarities * scaled / len(scaled), wanted, intercept=False).leave_out(_PENALTIES))
    errors = np.array([np.abs(wanted - left_out).mean() for left_out, _ in fits])
    _, chosen = fits[np.argmax(errors <= _AS_GOOD * errors.min())]
    return WeightedMean(chosen.weights[:, 0], scaled, float(middle), half_range)
