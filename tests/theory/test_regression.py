import numpy as np
import pytest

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
