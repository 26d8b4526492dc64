"""The L2-regularised squared hinge, by Newton's method on the set of rows inside the margin.

    minimise  |w|^2 / 2 + C sum_i s_i max(0, 1 - y_i w . x_i)^2

With that set fixed the problem is ridge regression, so the method ends at the exact optimum after a few solves.
"""

from collections.abc import Iterator
from functools import cached_property
from math import log1p

import numpy as np

from simlearn.progress import Progress, silent
from simlearn.solvers.gram import add_gram, gram_of, solve_shifted, zero_gram

_MOST_STEPS = 100
_ROWS_FOR_A_MEAN = 2_000
_CELLS_IN_CACHE = 60_000
_ROWS_OF_A_STORED_KERNEL = 2_000


class Centred:
    """X = [features - mean, constant], never built: most rows are only ever multiplied by w."""

    def __init__(self, features: np.ndarray, row_weights: np.ndarray) -> None:
        self.features, self.width = features, features.shape[1] + 1
        # A constant feature ten times as long as a typical row leaves the intercept all but unpenalised, and then
        # the centre need not be exact.
        some = slice(None, None, 1 + len(features) // _ROWS_FOR_A_MEAN)
        self.mean = row_weights[some] @ features[some] / row_weights[some].sum()
        typical = features[:: 1 + len(features) // 200] - self.mean
        self.constant = 10 * float(np.linalg.norm(typical)) / len(typical) ** 0.5 or 1.0

    def __len__(self) -> int:
        return len(self.features)

    def intercept(self, w: np.ndarray) -> np.ndarray:
        """X w = features @ w[:-1] + intercept."""
        return self.constant * w[-1] - self.mean @ w[:-1]

    def times(self, w: np.ndarray) -> np.ndarray:
        return self.features @ w[:-1] + self.intercept(w)

    def transposed_times(self, u: np.ndarray) -> np.ndarray:
        return np.append(u @ self.features - u.sum() * self.mean, u.sum() * self.constant)

    def rows(self, chosen: np.ndarray | slice) -> np.ndarray:
        features = self.features[chosen]
        rows = np.empty((len(features), self.width))
        np.subtract(features, self.mean, out=rows[:, :-1])
        rows[:, -1] = self.constant
        return rows


class SquaredHinge:
    """Solves for any labels and any C over one X, sharing the products of X between them."""

    def __init__(self, X: Centred, row_weights: np.ndarray) -> None:
        self.X, self.row_weights = X, row_weights

    def solve(
        self, y: np.ndarray, C: float, guess: np.ndarray, progress: Progress = silent
    ) -> tuple[np.ndarray, np.ndarray]:
        """w, and X w. `guess` is a rough X w, from a fit with another C or with other features."""
        w, slack, inside = np.zeros(self.X.width), np.ones(len(y)), y * guess < 1
        equations, costs, fewest = _NormalEquations(self, y), 2 * C * self.row_weights, len(y)
        for taken in range(_MOST_STEPS):
            target = self._ridge(inside, y, C, equations)
            scores = self.X.times(target)
            target_slack = 1 - y * scores
            switched = target_slack[(target_slack > 0) != inside]
            if np.abs(switched).max(initial=0.0) < 1e-6:
                return target, scores
            fewest = min(fewest, len(switched))
            progress(1 - log1p(fewest) / log1p(len(y)), "Solving")
            # The first target is only a starting point, so it is taken whole.
            step = _line_search(w, target - w, slack, target_slack - slack, costs) if taken else 1.0
            w, slack = w + step * (target - w), slack + step * (target_slack - slack)
            inside = slack > 0
        return w, self.X.times(w)

    def _ridge(self, inside: np.ndarray, y: np.ndarray, C: float, equations: "_NormalEquations") -> np.ndarray:
        """Ridge regression on the rows inside, in whichever of the primal and dual forms is smaller."""
        rows = inside.nonzero()[0]
        if not len(rows):
            return np.zeros(self.X.width)
        if len(rows) >= self.X.width:
            equations.move_to(inside)
            return solve_shifted(equations.gram, 1 / (2 * C), equations.right_side)
        if len(self.X) <= _ROWS_OF_A_STORED_KERNEL:
            chosen, kernel = self._stored[rows], self._kernel.T[rows].take(rows, axis=1).T
        else:
            chosen = self.X.rows(rows)
            kernel = gram_of(chosen.T)
        return solve_shifted(kernel, 1 / (2 * C * self.row_weights[rows]), y[rows]) @ chosen

    def scaled_rows(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """A cacheful at a time: positions, sqrt(s) there, and those rows of X times it."""
        size = max(_CELLS_IN_CACHE // self.X.width, 128)
        for start in range(0, len(chosen), size):
            chunk = chosen[start : start + size]
            rows, roots = self.X.rows(chunk), np.sqrt(self.row_weights[chunk])
            if (roots != 1).any():
                rows *= roots[:, None]
            yield chunk, roots, rows

    @cached_property
    def whole_gram(self) -> np.ndarray:
        gram = zero_gram(self.X.width)
        for _, _, rows in self.scaled_rows(np.arange(len(self.X))):
            add_gram(gram, rows)
        return gram

    @cached_property
    def _stored(self) -> np.ndarray:
        return self.X.rows(slice(None))

    @cached_property
    def _kernel(self) -> np.ndarray:
        return gram_of(self._stored.T)


class _NormalEquations:
    """X' S X and X' S y over a set of rows that changes little from one step to the next."""

    gram: np.ndarray
    right_side: np.ndarray

    def __init__(self, problem: SquaredHinge, y: np.ndarray) -> None:
        self.problem, self.y = problem, y
        self.rows = np.zeros(len(y), dtype=bool)

    def move_to(self, rows: np.ndarray) -> None:
        X = self.problem.X
        if np.count_nonzero(rows != self.rows) < np.count_nonzero(rows):
            self._add(rows & ~self.rows, 1.0)
            self._add(self.rows & ~rows, -1.0)
        elif rows.all():
            self.gram = self.problem.whole_gram.copy(order="F")
            self.right_side = X.transposed_times(self.problem.row_weights * self.y)
        else:
            self.gram, self.right_side = zero_gram(X.width), np.zeros(X.width)
            self._add(rows, 1.0)
        self.rows = rows

    def _add(self, rows: np.ndarray, sign: float) -> None:
        for chunk, roots, scaled in self.problem.scaled_rows(rows.nonzero()[0]):
            add_gram(self.gram, scaled, sign)
            self.right_side += (sign * roots * self.y[chunk]) @ scaled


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
