import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from simlearn.evaluate.intervals import errors_without_each, unexplained
from simlearn.learn.scoring import Classes, Numbers
from simlearn.theory.least_squares import WIDE_PENALTIES
from simlearn.theory.regression import fit_weighted_mean
from tests.problems import gaussian, wave


def test_the_papers_predictor_is_the_mean_of_weight_times_target_times_similarity():
    X, y = wave(120)
    K = gaussian(X, X[:40], width=0.8)
    f = fit_weighted_mean(K, y, y[:40])
    scaled = (2 * y - y.max() - y.min()) / np.ptp(y)
    by_loop = [np.mean([f.weights[j] * scaled[j] * K[i, j] for j in range(40)]) for i in range(120)]
    assert (2 * f(K) - y.max() - y.min()) / np.ptp(y) == pytest.approx(by_loop)
    assert np.abs(f.weights).max() == f.B
    assert np.abs(f(K) - y).mean() < 0.3 * np.abs(y - np.median(y)).mean()


def test_shares_sum_to_r2_and_the_jackknife_leaves_each_out():
    rng = np.random.default_rng(0)
    y = rng.normal(size=30)
    predicted, rows = y + rng.normal(size=30), np.arange(30)
    assert Numbers(y).shares(predicted[:, None], rows).sum() == pytest.approx(r2_score(y, predicted))
    errors, squares, groups = (y - predicted) ** 2, (y - y.mean()) ** 2, rows // 3
    by_loop = [errors[groups != group].sum() / squares[groups != group].sum() for group in range(10)]
    assert errors_without_each(errors, squares, groups) == pytest.approx(by_loop)


def test_the_interval_of_r2_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        signal, noise = rng.normal(size=(2, 80))
        y = 2 * signal + noise
        low, high = unexplained(noise**2, (y - y.mean()) ** 2, None, 80).interval
        covered += low <= 1 / 5 <= high
    assert 0.93 <= covered / 300 < 1


def test_left_out_predictions_are_those_of_a_ridge_without_the_row():
    X, y = wave(25)
    features = gaussian(X, X[:6], width=1.0)
    left_out, _ = next(Numbers(y).ridge(features, np.arange(25), None))
    ridge = Ridge(alpha=25 * WIDE_PENALTIES[0] * features.var(axis=0).mean())
    by_loop = [ridge.fit(np.delete(features, i, 0), np.delete(y, i)).predict(features[[i]])[0] for i in range(25)]
    assert left_out[:, 0] == pytest.approx(by_loop)


def test_knowing_only_the_stratum_is_worth_exactly_chance():
    rng = np.random.default_rng(0)
    strata, rows = rng.integers(4, size=200), np.arange(200)
    codes = np.where(rng.random(200) < 0.8, strata % 3, rng.integers(3, size=200))
    classes, guess = Classes(codes, 3, strata), rng.random((4, 3))[strata]
    assert classes.shares(guess, rows).sum() == pytest.approx(classes.chance(rows))
    numbers = Numbers(strata + rng.normal(size=200), strata)
    assert numbers.shares(guess[:, :1], rows).sum() == pytest.approx(0, abs=1e-12)
