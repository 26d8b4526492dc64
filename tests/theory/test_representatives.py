import numpy as np
import pytest
from scipy.optimize import linprog

import simlearn as sl
from tests.problems import blobs, digit_similarities, gaussian, noise


def highs(K, signs, gamma, tau, row_weights):
    n = len(K)
    pull = (K - np.diag(K.diagonal())) * np.outer(signs, signs) / gamma
    return linprog(
        np.r_[np.zeros(n), row_weights / row_weights.sum()],
        A_ub=-np.c_[pull, np.eye(n)],
        b_ub=-np.ones(n),
        A_eq=[np.r_[np.ones(n), np.zeros(n)]],
        b_eq=[1],
        bounds=[(0, 1 / (tau * n))] * n + [(0, None)] * n,
    ).fun


def matrices():
    K, digits = digit_similarities(90)
    X, y = blobs(80, spread=2.0)
    rng = np.random.default_rng(0)
    return {
        "digits": (K, digits % 2, 1.0),
        "asymmetric": (gaussian(X) + rng.uniform(-0.3, 0.3, (80, 80)), y, 1.0),
        "noise": (noise(70), rng.random(70) < 0.3, 1.0),
        "narrow range": (0.999 + 1e-3 * gaussian(X), y, 1e-3),
    }


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", list(matrices()))
def test_agrees_with_highs_within_its_gap(name, weighted):
    K, y, unit = matrices()[name]
    signs, n = 2.0 * y - 1, len(y)
    row_weights = np.random.default_rng(1).uniform(0, 2, n) if weighted else np.ones(n)
    found = sl.fit_representatives(
        K,
        y,
        gammas=unit * np.array([0.01, 0.2]),
        taus=[0.05, 0.4, 1.0],
        sample_weight=row_weights if weighted else None,
    )
    assert found.hinge.max() > 0.3
    assert found.gap.max() <= 1e-3
    for t, tau in enumerate(found.taus):
        for g, gamma in enumerate(found.gammas):
            w = found.weights[t, g]
            assert w.sum() == pytest.approx(1, abs=1e-9)
            assert 0 <= w.min() <= w.max() <= 1 / (tau * n) + 1e-12
            scores = [sum(w[j] * signs[j] * K[i, j] for j in range(n) if j != i) for i in range(n)]
            loss = np.average(np.maximum(0, 1 - signs * scores / gamma), weights=row_weights)
            assert found.hinge[t, g] == pytest.approx(loss, abs=1e-8)
            assert -1e-6 <= loss - highs(K, signs, gamma, tau, row_weights) <= found.gap[t, g] + 1e-6


def test_a_tight_tolerance_is_reached():
    K, y, _ = matrices()["digits"]
    found = sl.fit_representatives(K, y, gammas=[0.1], taus=[0.3], tol=1e-6)
    assert found.hinge[0, 0] == pytest.approx(highs(K, 2.0 * y - 1, 0.1, 0.3, np.ones(len(y))), abs=1e-6)


def test_the_diagonal_plays_no_part_and_the_input_is_kept():
    K, y, _ = matrices()["noise"]
    loud = K + 100 * np.eye(len(K))
    results = [sl.fit_representatives(matrix, y, gammas=[0.1], taus=[0.5]) for matrix in (K, loud)]
    assert results[0].to_dict() == results[1].to_dict()
    assert loud[0, 0] == 101
    assert list(results[0].to_frame()) == ["tau", "gamma", "hinge", "gap"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"K": np.ones((4, 3))}, "square"),
        ({"K": np.full((4, 4), np.nan)}, r"K\[0, 1\] is nan"),
        ({"y": [0, 0, 0, 0]}, "two classes"),
        ({"y": [0, 1, None, 1]}, r"y\[2\] is missing"),
        ({"y": [0, 1]}, "2 labels"),
        ({"taus": [1.5]}, "taus"),
        ({"gammas": [0]}, "gammas"),
        ({"sample_weight": [1, -1, 1, 1]}, "sample_weight"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(sl.InputError, match=message):
        sl.fit_representatives(**{"K": np.eye(4), "y": [0, 0, 1, 1], "gammas": [0.1], "taus": [0.5]} | change)
