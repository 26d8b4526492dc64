"""One temperature that turns scores into probabilities, so that the likeliest class is the predicted one."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from simlearn.errors import InputError


def class_scores(task_scores: np.ndarray) -> np.ndarray:
    """A column per class. Two classes have one task, whose positive side is the second."""
    return np.column_stack([-task_scores, task_scores]) if task_scores.shape[1] == 1 else task_scores


def probabilities(task_scores: np.ndarray, temperature: float) -> np.ndarray:
    from scipy.special import softmax

    return softmax(class_scores(task_scores) / temperature, axis=1)


def fit_temperature(task_scores: np.ndarray, truth: np.ndarray, row_weights: np.ndarray) -> tuple[float, float]:
    """The temperature with the least log loss on held-out scores, and that loss. `truth` holds column positions.

    As in Platt's method the labels are doubted by 1 / (n + 2), or error-free rows would ask for certainty.
    """
    from scipy.optimize import minimize_scalar

    scores = np.array(class_scores(task_scores).T, order="C")  # NumPy sums down long rows far faster than along short
    scores -= scores.max(axis=0)
    unit = float(-scores.mean()) or 1.0
    scores /= unit
    shares, doubt = row_weights / row_weights.sum(), 1 / (len(truth) + 2)
    wanted = shares @ ((1 - doubt) * scores[truth, np.arange(len(truth))] + doubt * scores.mean(axis=0))

    def loss(log_sharpness: float) -> float:
        sharpness = np.exp(log_sharpness)
        return float(shares @ np.log(np.exp(sharpness * scores).sum(axis=0)) - sharpness * wanted)

    found = minimize_scalar(loss, bounds=(-7, 7), options={"xatol": 1e-2})
    return unit / float(np.exp(found.x)), float(found.fun)


USUAL_COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Spread:
    """Predictions are clipped to the training targets' `low` and `high`. `residuals` are sorted."""

    low: float
    high: float
    residuals: np.ndarray

    def interval(self, predictions: np.ndarray, coverage: Any) -> np.ndarray:
        """Items x (lower, upper). Each end is a conformal quantile, so skewed errors give a lopsided interval.

        With too few residuals for `coverage` the ends are the extreme ones, and without any, the targets' range.
        """
        rank = max(self._rank(coverage), 1)
        if not len(self.residuals):
            return np.tile([self.low, self.high], (len(predictions), 1))
        return predictions[:, None] + self.residuals[[rank - 1, -rank]]

    def notes(self, coverage: Any) -> tuple[str, ...]:
        if self._rank(coverage) >= 1:
            return ()
        needed = int(np.ceil(2 / (1 - coverage) - 1 - 1e-9))
        return (
            f"A {100 * coverage:g}% interval takes {needed:,} held-out items, but there were {len(self.residuals):,}. "
            "It is probably too narrow.",
        )

    def _rank(self, coverage: Any) -> int:
        if isinstance(coverage, bool) or not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
            raise InputError(f"coverage must lie between 0 and 1, such as 0.9, but it is {coverage!r}.")
        return int((len(self.residuals) + 1) * (1 - float(coverage)) / 2 + 1e-9)
