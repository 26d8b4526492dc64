import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear
from sklearn.svm import LinearSVC

from simlearn.solvers.box import minimise_in_box
from simlearn.theory.kernel import separators
from simlearn.theory.pairs import LOSSES
from tests.problems import blobs


def test_rounded_hinge_in_a_box_is_near_highs():
    Z = np.random.default_rng(0).normal(0.1, 0.5, size=(80, 12))
    oracle = linprog(
        np.r_[np.zeros(12), np.full(80, 1 / 80)],
        -np.c_[Z, np.eye(80)],
        -np.ones(80),
        bounds=[(-1, 1)] * 12 + [(0, None)] * 80,
    )
    w = minimise_in_box(Z, np.full(80, 1 / 80), LOSSES["hinge"].smooth)
    assert oracle.fun > 0.1
    assert np.abs(w).max() <= 1
    assert np.maximum(0, 1 - Z @ w).mean() == pytest.approx(oracle.fun, abs=0.005)


def test_quadratic_loss_in_a_box_is_bounded_least_squares():
    Z = np.random.default_rng(0).normal(0.02, 0.1, size=(80, 6))
    oracle = lsq_linear(Z, np.ones(80), bounds=(-1, 1)).x
    assert np.isclose(np.abs(oracle), 1).any()
    assert np.allclose(minimise_in_box(Z, np.full(80, 1 / 80), LOSSES["quadratic"].smooth), oracle, atol=0.02)


def test_kernel_separator_is_the_svm_without_an_intercept():
    X, y = blobs(80, spread=2.0)
    oracle = LinearSVC(loss="hinge", fit_intercept=False, C=0.1, tol=1e-8, max_iter=100_000).fit(X, y).coef_[0]
    [(a, norm)] = separators(X @ X.T, 2.0 * y - 1, np.ones(80), [0.1])
    assert np.allclose(a @ X, oracle, atol=0.01)
    assert norm == pytest.approx(np.linalg.norm(oracle), rel=0.02)
