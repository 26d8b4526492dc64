"""Smooth convex problems over a box."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

SmoothLoss = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Margins -> the loss of each, and its derivative."""


def minimise_in_box(Z: np.ndarray, row_weights: np.ndarray, loss: SmoothLoss) -> np.ndarray:
    """argmin over w in [-1, 1]^d of sum_i s_i loss((Z w)_i), starting from w = 1."""

    def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
        values, slopes = loss(Z @ w)
        return float(row_weights @ values), (row_weights * slopes) @ Z

    options = {"maxiter": 300, "ftol": 1e-6, "gtol": 1e-7}
    return minimize(
        objective, np.ones(Z.shape[1]), jac=True, method="L-BFGS-B", bounds=Bounds(-1, 1), options=options
    ).x


def minimise_svm_dual(Q: np.ndarray, caps: np.ndarray, start: np.ndarray) -> np.ndarray:
    """argmin over 0 <= u <= caps of u' Q u / 2 - sum(u): the dual of the hinge-loss SVM without an intercept."""

    def objective(u: np.ndarray) -> tuple[float, np.ndarray]:
        pull = Q @ u
        return float(u @ pull / 2 - u.sum()), pull - 1

    options = {"maxiter": 200, "ftol": 1e-10}
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(0, caps), options=options).x
