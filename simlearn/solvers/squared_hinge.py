"""The L2-regularised squared hinge, by Newton's method on the set of rows inside the margin.

    minimise  |w|^2 / 2 + C sum_i s_i max(0, 1 - y_i w . x_i)^2

With that set fixed the problem is ridge regression, so the method ends at the exact optimum after a few solves.
"""

from functools import cached_property
from math import log1p

import numpy as np

from simlearn.progress import report
from simlearn.solvers.linear_algebra import add_gram, gram_of, solve_shifted, zero_gram

_MOST_STEPS = 100
_ROWS_IN_CACHE = 256
_ROWS_OF_A_STORED_KERNEL = 2_000


class SquaredHinge:
    """Solves for any labels and any C over X = [features - mean, constant], sharing the products of X between them."""

    def __init__(self, features: np.ndarray, row_weights: np.ndarray) -> None:
        self.mean, self.roots = row_weights @ features / row_weights.sum(), np.sqrt(row_weights)
        self.X = np.empty((len(features), features.shape[1] + 1))
        """Each row is multiplied by the root of its weight."""
        np.subtract(features, self.mean, out=self.X[:, :-1])
        # A constant feature ten times as long as a typical row leaves the intercept all but unpenalised.
        typical = self.X[:: 1 + len(features) // 200, :-1]
        self.X[:, -1] = self.constant = 10 * float(np.linalg.norm(typical)) / len(typical) ** 0.5 or 1.0
        if (self.roots != 1).any():
            self.X *= self.roots[:, None]

    def intercept(self, w: np.ndarray) -> np.ndarray:
        """X w = features @ w[:-1] + intercept."""
        return self.constant * w[-1] - self.mean @ w[:-1]

    def solve(self, y: np.ndarray, C: float, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """w, and X w. `guess` is a rough X w, from a fit with another C or with other features."""
        w, slack, inside = np.zeros(self.X.shape[1]), np.ones(len(y)), y * guess < 1
        equations, costs, fewest = _NormalEquations(self, y * self.roots), 2 * C * self.roots**2, len(y)
        for taken in range(_MOST_STEPS):
            target = equations.solve(inside, 1 / (2 * C))
            scores = self.X @ target / self.roots
            target_slack = 1 - y * scores
            switched = target_slack[(target_slack > 0) != inside]
            if np.abs(switched).max(initial=0.0) < 1e-6:
                return target, scores
            fewest = min(fewest, len(switched))
            report(1 - log1p(fewest) / log1p(len(y)), "Solving")
            # The first target is only a starting point, so it is taken whole.
            step = _line_search(w, target - w, slack, target_slack - slack, costs) if taken else 1.0
            w, slack = w + step * (target - w), slack + step * (target_slack - slack)
            inside = slack > 0
        return w, self.X @ w / self.roots

    @cached_property
    def whole_gram(self) -> np.ndarray:
        return gram_of(self.X)

    @cached_property
    def kernel(self) -> np.ndarray:
        return gram_of(self.X.T)


class _NormalEquations:
    """Ridge regression on a set of rows that changes little from one step to the next."""

    def __init__(self, problem: SquaredHinge, targets: np.ndarray) -> None:
        self.problem, self.X, self.targets = problem, problem.X, targets
        self.rows = np.zeros(len(targets), dtype=bool)

    def solve(self, inside: np.ndarray, penalty: float) -> np.ndarray:
        """In whichever of the primal and dual forms is smaller."""
        if (count := np.count_nonzero(inside)) >= self.X.shape[1]:
            self._move_to(inside)
            return solve_shifted(self.gram, penalty, self.right_side)
        if not count:
            return np.zeros(self.X.shape[1])
        chosen, is_stored = self.X[inside], len(self.X) <= _ROWS_OF_A_STORED_KERNEL
        kernel = self.problem.kernel.T[inside].compress(inside, axis=1).T if is_stored else gram_of(chosen.T)
        return solve_shifted(kernel, penalty, self.targets[inside]) @ chosen

    def _move_to(self, rows: np.ndarray) -> None:
        if rows.all():
            self.gram, self.right_side = self.problem.whole_gram.copy(order="F"), self.targets @ self.X
            self.rows = rows
        elif np.count_nonzero(rows != self.rows) >= np.count_nonzero(rows):  # starting afresh is less work
            self.gram, self.right_side = zero_gram(self.X.shape[1]), np.zeros(self.X.shape[1])
            self.rows = np.zeros_like(rows)
        for changed, sign in (np.flatnonzero(rows & ~self.rows), 1.0), (np.flatnonzero(self.rows & ~rows), -1.0):
            for start in range(0, len(changed), _ROWS_IN_CACHE):
                chunk = changed[start : start + _ROWS_IN_CACHE]
                add_gram(self.gram, block := self.X[chunk], sign)
                self.right_side += sign * self.targets[chunk] @ block
        self.rows = rows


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
