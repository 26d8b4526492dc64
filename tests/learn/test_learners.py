"""Each learner against an independent solver or a worked example."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from simlearn.learn.learners import LEARNERS, Problem
from simlearn.solvers.l1_hinge import minimise_l1_hinge
from simlearn.solvers.stumps import StumpBooster
from simlearn.solvers.winnow import winnow

SHAPES = [(150, 8), (30, 60)]


def problem(n, d):
    rng = np.random.default_rng(n)
    X = rng.uniform(-0.5, 1, (n, d))
    signs = np.sign((X - 0.25) @ rng.normal(size=(d, 2)) + 0.5 * rng.normal(size=(n, 2)) + 0.2)
    return Problem(X, signs, rng.uniform(0.5, 2, n), seed=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_svm_is_liblinears_along_a_path(shape):
    p = problem(*shape)
    fit, centred = LEARNERS["svm"].prepare(p), p.centred()[0]
    for C, task in product([0.05, 30.0, 1.0], range(2)):
        oracle = LinearSVC(C=C, dual=False, intercept_scaling=30, tol=1e-12).fit(centred, p.y[:, task], p.row_weights)
        assert np.allclose(fit(C)(p.features)[:, task], oracle.decision_function(centred), atol=5e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_least_squares_is_ridge(shape):
    p = problem(*shape)
    oracle = Ridge(alpha=1 / 6).fit(p.features, p.y, p.row_weights)
    assert np.allclose(LEARNERS["least-squares"].prepare(p)(3.0)(p.features), oracle.predict(p.features))


def test_logistic_minimises_its_objective():
    p = problem(150, 8)

    def objective(w):
        return w[:-1] @ w[:-1] / 2 + 2.0 * p.row_weights @ np.logaddexp(0, -p.y[:, 1] * (p.with_constant() @ w))

    oracle = p.with_constant() @ minimize(objective, np.zeros(9)).x
    assert np.allclose(LEARNERS["logistic"].prepare(p)(2.0)(p.features)[:, 1], oracle, atol=0.02)


@pytest.mark.parametrize("radius", [0.5, 5.0, 200.0])
@pytest.mark.parametrize("shape", SHAPES)
def test_l1_hinge_agrees_with_highs_within_its_gap(shape, radius):
    p, (n, d) = problem(*shape), shape
    Z, shares = p.features * p.y[:, :1], p.row_weights / p.row_weights.sum()
    rows = np.r_[-np.c_[Z, -Z, np.eye(n)], [np.r_[np.ones(2 * d), np.zeros(n)]]]
    optimum = linprog(np.r_[np.zeros(2 * d), shares], rows, np.r_[-np.ones(n), radius]).fun
    found = minimise_l1_hinge(Z, shares, radius)
    assert np.abs(found.w).sum() <= radius * (1 + 1e-12)
    assert found.loss == pytest.approx(shares @ np.maximum(0, 1 - Z @ found.w))
    assert -1e-8 <= found.loss - optimum <= found.gap + 1e-8 <= 1.001e-3


def test_l1_margin_reports_the_margin_that_it_was_given():
    assert LEARNERS["l1-margin"].prepare(problem(150, 8))(4.0).l1_margins == pytest.approx([0.25, 0.25], rel=0.02)


def test_perceptron_worked_example():
    # Both orders of the two rows make the same two mistakes: (w, b) goes to (1, +-1) and then stays at (2, 0).
    found = LEARNERS["perceptron"].prepare(
        Problem(np.array([[-1.0], [1.0]]), np.array([[-1.0], [1.0]]), np.ones(2), 0)
    )(1)
    assert found.weights[0, 0] == pytest.approx((1 + 39 * 2) / 40)
    assert abs(found.intercepts[0]) == pytest.approx(1 / 40)


def test_winnow_is_the_textbook_loop():
    p, margin, visits = problem(150, 8), 0.2, np.tile(np.arange(150), 2)
    doubled, weights, history = np.c_[p.features, -p.features], np.full(16, 1 / 16), []
    for row in visits:
        if p.y[row, 1] * (weights @ doubled[row]) < margin / 2:
            weights = weights * np.exp(margin / 2 * p.y[row, 1] * doubled[row])
            weights /= weights.sum()
        history.append(weights[:8] - weights[8:])
    assert np.allclose(winnow(p.features, p.y, np.ones(150), margin, visits)[:, 1], np.mean(history, axis=0))


def test_winnow_finds_three_features_among_a_thousand():
    X = np.random.default_rng(0).choice([-1.0, 1.0], (700, 1000))
    y = np.sign(X[:, :3].sum(axis=1, keepdims=True))
    scorer = LEARNERS["winnow"].prepare(Problem(X[:200], y[:200], np.ones(200), 0))(4.0)
    assert np.mean(np.sign(scorer(X[200:])) == y[200:]) > 0.97


def test_boosting_is_adaboost_by_brute_force():
    p = problem(40, 3)
    X, y, weights, score = p.features.round(1), p.y[:, 0], p.row_weights / p.row_weights.sum(), np.zeros(40)
    stumps = [side * np.where(X[:, j] > cut, 1, -1) for j in range(3) for cut in set(X[:, j]) for side in (1, -1)]
    for _ in range(8):
        best = min(stumps, key=lambda stump: weights @ (stump != y))
        error = weights @ (best != y)
        vote = np.log((1 - error) / error) / 2
        score += vote * best
        weights = weights * np.exp(-vote * y * best)
        weights /= weights.sum()
    assert np.allclose(StumpBooster(X).boost(y, p.row_weights, 8)(X), score)
