"""Kernel goodness (Balcan, Blum and Srebro, Definition 2), and the spectrum that says whether it applies."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.linalg

from simlearn.solvers.box import minimise_svm_dual
from simlearn.solvers.linear_algebra import one_blas_thread

# A kernel written to a file with a few decimals has small negative eigenvalues from rounding alone.
KERNEL_NEGATIVE_SHARE = 1e-3


def spectrum(K: np.ndarray) -> np.ndarray:
    """The eigenvalues of K's symmetric part, largest first."""
    with one_blas_thread():
        return scipy.linalg.eigvalsh((K + K.T) / 2)[::-1]


def negative_share(eigenvalues: np.ndarray) -> float:
    """The share of the spectrum's mass that is negative."""
    return float(np.abs(eigenvalues[eigenvalues < 0]).sum() / max(np.abs(eigenvalues).sum(), 1e-300))


def separators(
    K: np.ndarray, signs: np.ndarray, row_weights: np.ndarray, Cs: Sequence[float]
) -> Iterator[tuple[np.ndarray, float]]:
    """For rising C, the beta = sum_i a_i phi(x_i) of least hinge loss for its norm: the a_i, and |beta|."""
    Q, u = K * np.outer(signs, signs), np.zeros(len(K))
    for C in Cs:
        u = minimise_svm_dual(Q, C * row_weights, u)
        yield u * signs, float(np.sqrt(max(u @ Q @ u, 0.0)))
