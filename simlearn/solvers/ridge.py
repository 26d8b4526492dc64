"""Weighted ridge regression with an intercept, for many targets and penalties at the price of one Gram matrix."""

import numpy as np

from simlearn.solvers.gram import gram_of, solve_shifted


class Ridge:
    """minimise  sum_i s_i (y_i - w . x_i - b)^2 + penalty |w|^2  for each column of Y."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, row_weights: np.ndarray) -> None:
        shares, root = row_weights / row_weights.sum(), np.sqrt(row_weights)[:, None]
        self.x_mean, self.y_mean = shares @ X, shares @ Y
        X, targets = X - self.x_mean, (Y - self.y_mean) * root
        if (root != 1).any():
            X *= root
        self._wide = X if len(X) < X.shape[1] else None
        self.gram, self.right_side = (gram_of(X), X.T @ targets) if self._wide is None else (gram_of(X.T), targets)

    def solve(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """The weights and the intercepts."""
        solved = solve_shifted(self.gram, penalty, self.right_side)
        weights = solved if self._wide is None else self._wide.T @ solved
        return weights, self.y_mean - self.x_mean @ weights
