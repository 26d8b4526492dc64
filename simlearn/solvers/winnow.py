"""Littlestone's Winnow, in its balanced, normalised form with a margin."""

import numpy as np

from simlearn.progress import report

_VISITS_BETWEEN_REPORTS = 500


def winnow(X: np.ndarray, signs: np.ndarray, row_weights: np.ndarray, margin: float, visits: np.ndarray) -> np.ndarray:
    """Run one learner per column of `signs` over the rows in `visits`, and return the average weights, d x tasks.

    Each feature has a positive and a negative weight, and together they sum to 1, so |w|_1 <= 1. A row that falls short
    of margin / 2 multiplies them by exp(+-margin y x / 2). If |x|_inf <= 1 and some unit-L1 w has `margin` on every
    row, there are at most 8 ln(2 d) / margin^2 such rows.
    """
    exponents = np.zeros((signs.shape[1], X.shape[1]))
    weights, total = np.zeros_like(exponents), np.zeros_like(exponents)
    unchanged_since = np.zeros(len(exponents))
    for time, row in enumerate(visits):
        if not time % _VISITS_BETWEEN_REPORTS:
            report(time / len(visits), "Visiting the rows")
        short = np.flatnonzero(signs[row] * (weights @ X[row]) < margin / 2)
        if len(short):
            total[short] += weights[short] * (time - unchanged_since[short, None])
            unchanged_since[short] = time
            exponents[short] += np.outer(signs[row, short] * (row_weights[row] * margin / 2), X[row])
            weights[short] = _normalised(exponents[short])
    return ((total + weights * (len(visits) - unchanged_since[:, None])) / len(visits)).T


def _normalised(exponents: np.ndarray) -> np.ndarray:
    top = np.abs(exponents).max(axis=1, keepdims=True)
    positive, negative = np.exp(exponents - top), np.exp(-exponents - top)
    return (positive - negative) / (positive + negative).sum(axis=1, keepdims=True)
