"""Weighted ridge regression, for many targets and penalties at once, with each row's left-out prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.linalg
from scipy import sparse

from simlearn.solvers.linear_algebra import gram_of, solve_shifted


@dataclass(frozen=True, eq=False)
class Linear:
    """score = features @ weights + intercepts, with a column per task."""

    weights: np.ndarray
    intercepts: np.ndarray

    def __call__(self, features: Any) -> np.ndarray:
        return features @ self.weights + self.intercepts

    @property
    def l1_margins(self) -> np.ndarray:
        """1 / |w|_1 per task, the intercept counting as the weight of a constant feature."""
        return 1 / np.maximum(np.abs(self.weights).sum(axis=0) + np.abs(self.intercepts), 1e-300)


class Ridge:
    """minimise  sum_i s_i (y_i - w . x_i - b)^2 + penalty |w|^2  for each column of Y, where s are the row weights."""

    def __init__(self, X: Any, Y: np.ndarray, row_weights: np.ndarray | None = None, intercept: bool = True) -> None:
        self.X, self.Y, self.has_intercept = X, Y, intercept
        self.row_weights = np.ones(len(Y)) if row_weights is None else row_weights
        shares = self.row_weights / self.row_weights.sum() if intercept else np.zeros(len(Y))
        self._x_mean, self._y_mean, self._roots = shares @ X, shares @ Y, np.sqrt(self.row_weights)[:, None]

    def solve(self, penalty: float) -> Linear:
        """By one Cholesky factorisation; for a sparse X, by iterations that keep it sparse."""
        if sparse.issparse(self.X):
            from sklearn.linear_model import Ridge as Iterative

            found = Iterative(penalty, fit_intercept=self.has_intercept, solver="lsqr", tol=1e-3)
            return self._with_intercepts(np.atleast_2d(found.fit(self.X, self.Y, self.row_weights).coef_).T.copy())
        gram, right_side, wide = self._normal_equations
        solved = solve_shifted(gram, penalty, right_side)
        return self._with_intercepts(solved if wide is None else wide.T @ solved)

    def leave_out(
        self, penalties: Sequence[float], blocks: np.ndarray | None = None, strata: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, Linear]]:
        """For each penalty: every row's prediction by the fit without it, or without its block, and the fit to all.

        The penalties are multiples of the mean eigenvalue, and one eigendecomposition serves them all. With `strata`,
        each has an intercept of its own, and X and Y must come centred within them.
        """
        X, Y = self._centred()
        levels, directions = scipy.linalg.eigh(X.T @ X, driver="evd")
        rotated = np.hstack([X @ directions, self._intercept_columns(blocks, strata)])
        loadings, shrink = rotated.T @ Y, np.ones(rotated.shape[1])
        squares = rotated**2 if blocks is None else rotated[:0]
        for penalty in penalties:
            shrink[: len(levels)] = 1 / (np.maximum(levels, 0) + max(penalty * levels.mean(), 1e-24))
            slopes = shrink[:, None] * loadings
            # With the hat matrix H, a block's left-out residuals are (I - H_block)^-1 times its own.
            residuals = Y - rotated @ slopes
            if blocks is None:
                residuals /= np.maximum(1 - squares @ shrink, 1e-12)[:, None]
            else:
                for is_own in np.unique(blocks)[:, None] == blocks:
                    own = rotated[is_own]
                    rest = (1 + 1e-12) * np.eye(len(own)) - (own * shrink) @ own.T
                    residuals[is_own] = np.linalg.solve(rest, residuals[is_own])
            yield self.Y - residuals / self._roots, self._with_intercepts(directions @ slopes[: len(levels)])

    def _centred(self) -> tuple[np.ndarray, np.ndarray]:
        """X and Y, so changed that the problem has neither weights nor an intercept."""
        X = self.X - self._x_mean
        X *= self._roots
        return X, (self.Y - self._y_mean) * self._roots

    @cached_property
    def _normal_equations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """With more features than rows, the dual's are smaller, and X maps their solution back."""
        X, Y = self._centred()
        return (gram_of(X.T), Y, X) if len(X) < X.shape[1] else (gram_of(X), X.T @ Y, None)

    def _intercept_columns(self, blocks: np.ndarray | None, strata: np.ndarray | None) -> np.ndarray:
        """Of unit length. A stratum that is left out as a whole needs none: its mean tells no other row."""
        if strata is None:
            columns = self._roots if self.has_intercept else self._roots[:, :0]
        else:
            cells = np.unique(np.column_stack([strata, np.arange(len(strata)) if blocks is None else blocks]), axis=0)
            stratum, spans = np.unique(cells[:, 0], return_counts=True)
            columns = self._roots * (strata[:, None] == stratum[spans > 1])
        return columns / np.linalg.norm(columns, axis=0)

    def _with_intercepts(self, weights: np.ndarray) -> Linear:
        return Linear(weights, self._y_mean - self._x_mean @ weights)
