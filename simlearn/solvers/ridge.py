"""Weighted ridge regression with an intercept, for many targets and penalties at the price of one Gram matrix."""

import numpy as np
from scipy.linalg import lapack


class Ridge:
    """minimise  sum_i s_i (y_i - w . x_i - b)^2 + penalty |w|^2  for each column of Y."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, row_weights: np.ndarray) -> None:
        shares, root = row_weights / row_weights.sum(), np.sqrt(row_weights)[:, None]
        self.x_mean, self.y_mean = shares @ X, shares @ Y
        self.X, targets = (X - self.x_mean) * root, (Y - self.y_mean) * root
        self.is_wide = len(X) < X.shape[1]
        self.gram = self.X @ self.X.T if self.is_wide else self.X.T @ self.X
        self.right_side = targets if self.is_wide else self.X.T @ targets

    def solve(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the intercepts."""
        solved = solve_shifted(self.gram, penalty, self.right_side)
        weights = self.X.T @ solved if self.is_wide else solved
        return weights, self.y_mean - self.x_mean @ weights


def solve_shifted(gram: np.ndarray, shift: float | np.ndarray, right_side: np.ndarray) -> np.ndarray:
    """Solve (gram + diag(shift)) x = right_side. SciPy's checks would outweigh a small solve, hence raw LAPACK."""
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += shift
    factor, failed = lapack.dpotrf(shifted.T, lower=True, clean=False)
    if failed:  # the shift is too small to outweigh rounding
        return np.linalg.lstsq(shifted, right_side)[0]
    return lapack.dpotrs(factor, right_side, lower=True)[0]
