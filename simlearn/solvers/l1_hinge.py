"""The hinge loss over an L1 ball, by a dense primal-dual interior-point method.

    minimise  sum_i s_i max(0, 1 - (Z w)_i)   over  |w|_1 <= radius

In standard form, x = (p, q, loss, surplus, spare) >= 0 with w = p - q:

    Z (p - q) + loss - surplus = 1,    sum(p + q) + spare = radius
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from simlearn.progress import report

_MOST_STEPS = 80

_Solve = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class L1Solution:
    """A w inside the ball, its loss, and a proven bound on how far that loss is above the optimum."""

    w: np.ndarray
    loss: float
    gap: float


def minimise_l1_hinge(Z: np.ndarray, row_weights: np.ndarray, radius: float, tol: float = 1e-3) -> L1Solution:
    """Z holds each row times its label; `row_weights` are positive and sum to 1."""
    n, d = Z.shape
    program = _Program(Z, n * row_weights, radius)
    x = np.concatenate([np.full(2 * d, radius / (2 * d + 1)), np.full(n, 2.0), np.ones(n), [radius / (2 * d + 1)]])
    y, z = np.zeros(n + 1), 1 / x
    best, loss, bound = np.zeros(d), 1.0, 0.0
    for _ in range(_MOST_STEPS):
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                x, y, z = program.step(x, y, z)
        except (LinAlgError, FloatingPointError):  # rounding has caught up: the gap tells how near it got
            break
        w = x[:d] - x[d : 2 * d]
        w *= min(1.0, radius / max(np.abs(w).sum(), 1e-300))
        if (found := float(row_weights @ np.maximum(0.0, 1 - Z @ w))) < loss:
            best, loss = w, found
        # For any u between 0 and the row weights, no w has a loss below sum(u) - radius |u Z|_inf.
        u = np.clip(y[:n] / n, 0, row_weights)
        bound = max(bound, float(u.sum() - radius * np.abs(u @ Z).max()))
        if loss - bound <= tol:
            break
        report(float(np.log(loss - bound) / np.log(tol)), "Solving")
    return L1Solution(best, loss, max(loss - bound, 0.0))


class _Program:
    """min c . x subject to A x = b and x >= 0, with A never built."""

    def __init__(self, Z: np.ndarray, costs: np.ndarray, radius: float) -> None:
        n, d = Z.shape
        self.Z, self.cuts = Z, np.cumsum([d, d, n, n])
        self.b = np.append(np.ones(n), radius)
        self.c = np.concatenate([np.zeros(2 * d), costs, np.zeros(n + 1)])

    def step(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One of Mehrotra's predictor-corrector steps."""
        primal_residual, dual_residual = self.b - self._times(x), self.c - self._transposed_times(y) - z
        solve = self._normal_equations(x / z)

        def direction(wanted_products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            dy = solve(primal_residual + self._times((x * dual_residual - wanted_products) / z))
            dz = dual_residual - self._transposed_times(dy)
            return (wanted_products - x * dz) / z, dy, dz

        dx, dy, dz = direction(-x * z)
        centring = ((x + _reach(x, dx) * dx) @ (z + _reach(z, dz) * dz) / (x @ z)) ** 3
        dx, dy, dz = direction(centring * (x @ z) / len(x) - x * z - dx * dz)
        primal_step, dual_step = 0.99 * _reach(x, dx), 0.99 * _reach(z, dz)
        return x + primal_step * dx, y + dual_step * dy, z + dual_step * dz

    def _times(self, x: np.ndarray) -> np.ndarray:
        p, q, loss, surplus, spare = np.split(x, self.cuts)
        return np.append(self.Z @ (p - q) + loss - surplus, p.sum() + q.sum() + spare)

    def _transposed_times(self, y: np.ndarray) -> np.ndarray:
        pull = y[:-1] @ self.Z
        return np.concatenate([y[-1] + pull, y[-1] - pull, y[:-1], -y[:-1], y[-1:]])

    def _normal_equations(self, scaling: np.ndarray) -> _Solve:
        """A solver for A diag(scaling) A', which is diagonal plus low rank, with one bordering row."""
        p, q, loss, surplus, spare = np.split(scaling, self.cuts)
        solve = _diagonal_plus_low_rank(loss + surplus, self.Z * np.sqrt(p + q))
        border = self.Z @ (p - q)
        solved_border = solve(border)
        corner = p.sum() + q.sum() + spare[0] - border @ solved_border

        def solve_bordered(right_side: np.ndarray) -> np.ndarray:
            last = (right_side[-1] - solved_border @ right_side[:-1]) / corner
            return np.append(solve(right_side[:-1]) - last * solved_border, last)

        return solve_bordered


def _diagonal_plus_low_rank(diagonal: np.ndarray, factor: np.ndarray) -> _Solve:
    """A solver for diag(diagonal) + F F', factorising on F's shorter side. Overwrites `factor`."""
    root = np.sqrt(diagonal)
    factor /= root[:, None]
    is_wide = factor.shape[0] <= factor.shape[1]
    gram = factor @ factor.T if is_wide else factor.T @ factor
    gram.flat[:: len(gram) + 1] += 1.0
    cholesky = cho_factor(gram, overwrite_a=True, check_finite=False)

    def solve(right_side: np.ndarray) -> np.ndarray:
        scaled = right_side / root
        if is_wide:
            return cho_solve(cholesky, scaled, check_finite=False) / root
        return (scaled - factor @ cho_solve(cholesky, scaled @ factor, check_finite=False)) / root

    return solve


def _reach(values: np.ndarray, move: np.ndarray) -> float:
    """The longest step, up to 1, that keeps `values` non-negative."""
    return 1 / max(1.0, float(np.max(-move / values)))
