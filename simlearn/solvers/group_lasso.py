"""Least squares under a penalty that drops a feature for every output at once, from Gram matrices.

    minimise  sum over blocks of (tr W' G W / 2 - tr C' W)  +  penalty sum_j |row j of all the blocks' W|

Similarities to landmarks are so alike that coordinate descent crawls, so this is Newton's method on a smooth form.
As |w| is the least of (|w|^2 / (penalty v) + penalty v) / 2 over v >= 0, W is a ridge solution given v, and the rest
is convex in v, with gradient (penalty^2 - |r_j|^2) / 2 for the residual correlations R = C - G W.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

Block = tuple[np.ndarray, np.ndarray]
"""G = X'X and C = X'Y, for outputs that have the same rows."""

_MOST_STEPS = 100
_MOST_HALVINGS = 20
_ADDED_AT_ONCE = 10


class GroupLasso:
    """Each solve starts from the last, so a falling sequence of penalties is cheap."""

    def __init__(self, blocks: Sequence[Block], tol: float = 1e-3) -> None:
        self.blocks, self.tol = blocks, tol
        self.largest_penalty = float(np.linalg.norm(np.hstack([C for _, C in blocks]), axis=1).max())
        """From here up, no feature is kept."""
        self._v = np.zeros(len(blocks[0][0]))

    def solve(self, penalty: float) -> np.ndarray:
        """W, features x the outputs of every block. Its optimality conditions hold to a relative `tol`."""
        v = self._v
        weights = self._weights(v)
        for _ in range(_MOST_STEPS):
            kept = np.flatnonzero(v)
            residuals = [C - G[:, kept] @ W[kept] for (G, C), W in zip(self.blocks, weights, strict=True)]
            pull = sum(np.einsum("ij,ij->i", R, R) for R in residuals) / penalty**2 - np.ones(len(v))
            if np.where(v > 0, np.abs(pull), pull).max() <= 2 * self.tol:
                break
            wanting = np.flatnonzero((v == 0) & (pull > 0))
            free = np.concatenate([kept, wanting[np.argsort(-pull[wanting])[:_ADDED_AT_ONCE]]])
            gradient, move = -0.5 * penalty**2 * pull, np.zeros(len(v))
            move[free] = _newton_target(self._hessian(v, free, residuals), gradient[free], v[free]) - v[free]
            before = self._objective(v, weights, penalty)
            for halvings in range(_MOST_HALVINGS):
                step = 0.5**halvings
                tried = self._weights(v + step * move)
                if self._objective(v + step * move, tried, penalty) <= before + 1e-4 * step * (gradient @ move):
                    v, weights = v + step * move, tried
                    break
            else:
                break  # what is left to gain is below rounding
        self._v = v
        return np.hstack(weights)

    def _weights(self, v: np.ndarray) -> list[np.ndarray]:
        kept = np.flatnonzero(v)
        weights = [np.zeros(C.shape) for _, C in self.blocks]
        if len(kept):
            for (G, C), W in zip(self.blocks, weights, strict=True):
                W[kept] = np.linalg.solve(G[kept][:, kept] + np.diag(1 / v[kept]), C[kept])
        return weights

    def _objective(self, v: np.ndarray, weights: list[np.ndarray], penalty: float) -> float:
        explained = sum(float(np.vdot(C, W)) for (_, C), W in zip(self.blocks, weights, strict=True))
        return (penalty**2 * float(v.sum()) - explained) / 2

    def _hessian(self, v: np.ndarray, free: np.ndarray, residuals: list[np.ndarray]) -> np.ndarray:
        """`free` begins with the kept features."""
        count, hessian = np.count_nonzero(v), np.zeros((len(free), len(free)))
        for (G, _), R in zip(self.blocks, residuals, strict=True):
            left = G[free][:, free]
            if count:
                shifted = left[:count, :count] + np.diag(1 / v[free[:count]])
                left = left - left[:, :count] @ np.linalg.solve(shifted, left[:count])
            hessian += left * (R[free] @ R[free].T)
        return hessian


def _newton_target(hessian: np.ndarray, gradient: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Where the quadratic model is least over v >= 0: non-negative least squares, through a Cholesky factor."""
    from scipy.optimize import nnls

    unit = np.sqrt(np.maximum(hessian.diagonal(), 1e-12 * hessian.diagonal().max() + 1e-300))
    scaled = hessian / np.outer(unit, unit)
    for damping in 10.0 ** np.arange(-10, 7, 2):
        factor, failed = lapack.dpotrf(scaled + damping * np.eye(len(v)))
        if not failed:
            target = factor @ (v * unit) - lapack.dtrtrs(factor, gradient / unit, trans=1)[0]
            return nnls(factor, target, maxiter=50 * len(v))[0] / unit
    return v
