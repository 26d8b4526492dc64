"""The L2-regularised squared hinge, by Newton's method on the set of rows inside the margin.

    minimise  |w|^2 / 2 + C sum_i s_i max(0, 1 - y_i w . x_i)^2

With that set fixed the problem is ridge regression, so the method ends at the exact optimum after a few solves.
"""

from functools import cached_property

import numpy as np

from simlearn.solvers.ridge import solve_shifted

_MOST_STEPS = 100
_ROWS_AT_ONCE = 512
_ROWS_OF_A_STORED_KERNEL = 2_000


class SquaredHinge:
    """Solves for any labels and any C over one X, sharing the products of X between them."""

    def __init__(self, X: np.ndarray, row_weights: np.ndarray) -> None:
        self.X, self.row_weights = X, row_weights

    def solve(self, y: np.ndarray, C: float, inside: np.ndarray) -> np.ndarray:
        """`inside` is a guess at the rows inside the margin, from a fit with another C or with other features."""
        w, slack, gram = np.zeros(self.X.shape[1]), np.ones(len(y)), _RunningGram(self)
        for taken in range(_MOST_STEPS):
            target = self._ridge(inside, y, C, gram)
            target_slack = 1 - y * (self.X @ target)
            switched = (target_slack > 0) != inside
            if np.abs(target_slack[switched]).max(initial=0.0) < 1e-6:
                return target
            # The first target is only a starting point, so it is taken whole.
            step = _line_search(w, target - w, slack, target_slack - slack, 2 * C * self.row_weights) if taken else 1.0
            w, slack = w + step * (target - w), slack + step * (target_slack - slack)
            inside = slack > 0
        return w

    def _ridge(self, inside: np.ndarray, y: np.ndarray, C: float, gram: "_RunningGram") -> np.ndarray:
        """Ridge regression on the rows inside, in whichever of the primal and dual forms is smaller."""
        rows = inside.nonzero()[0]
        if not len(rows):
            return np.zeros(self.X.shape[1])
        if len(rows) >= self.X.shape[1]:
            return solve_shifted(gram.of(inside), 1 / (2 * C), (self.row_weights * y * inside) @ self.X)
        chosen = self.X[rows]
        is_stored = len(self.X) <= _ROWS_OF_A_STORED_KERNEL
        kernel = self._kernel[rows][:, rows] if is_stored else chosen @ chosen.T
        return solve_shifted(kernel, 1 / (2 * C * self.row_weights[rows]), y[rows]) @ chosen

    def gram_of(self, rows: np.ndarray) -> np.ndarray:
        gram, chosen = np.zeros((self.X.shape[1],) * 2), np.flatnonzero(rows)
        for start in range(0, len(chosen), _ROWS_AT_ONCE):
            chunk = chosen[start : start + _ROWS_AT_ONCE]
            scaled = self.X[chunk]
            scaled *= np.sqrt(self.row_weights[chunk])[:, None]
            gram += scaled.T @ scaled
        return gram

    @cached_property
    def whole_gram(self) -> np.ndarray:
        return self.gram_of(np.ones(len(self.X), dtype=bool))

    @cached_property
    def _kernel(self) -> np.ndarray:
        return self.X @ self.X.T


class _RunningGram:
    """X' S X over a set of rows that changes little from one step to the next."""

    def __init__(self, problem: SquaredHinge) -> None:
        self.problem = problem
        self.rows = np.ones(len(problem.X), dtype=bool)
        self.gram: np.ndarray | None = None

    def of(self, rows: np.ndarray) -> np.ndarray:
        if self.gram is None or np.count_nonzero(rows != self.rows) >= np.count_nonzero(rows):
            self.gram = self.problem.whole_gram if rows.all() else self.problem.gram_of(rows)
        else:
            self.gram = self.gram + self.problem.gram_of(rows & ~self.rows) - self.problem.gram_of(self.rows & ~rows)
        self.rows = rows
        return self.gram


def _line_search(w: np.ndarray, move: np.ndarray, slack: np.ndarray, change: np.ndarray, costs: np.ndarray) -> float:
    """The step in [0, 1] at which the objective's piecewise linear derivative is zero."""
    low, high, step = 0.0, 1.0, 1.0
    along, length = float(w @ move), float(move @ move)
    for _ in range(30):
        now = slack + step * change
        pull = costs * change * (now > 0)
        slope = along + step * length + pull @ now
        low, high = (step, high) if slope < 0 else (low, step)
        newton = step - slope / (length + pull @ change + 1e-300)
        if low == 1.0 or abs(newton - step) < 1e-3 * step:
            break
        step = newton if low < newton < high else (low + high) / 2
    return step
