"""The ridge path against scikit-learn, fitted again for each row or block that is left out."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from simlearn.learn.scoring import centred_within
from simlearn.theory.least_squares import class_scores_path, ridge_path


@pytest.mark.parametrize("blocks", [None, np.arange(24) // 5])
def test_left_out_scores_are_those_of_fitting_again(blocks):
    rng = np.random.default_rng(0)
    X, Y, weights = rng.normal(2, 1, (24, 6)), rng.normal(size=(24, 3)), rng.dirichlet(np.full(24, 5))
    level = np.mean(weights @ (X - weights @ X) ** 2)
    units = np.arange(24) if blocks is None else blocks
    for penalty, (left_out, predict) in zip((1, 0.1, 0.01, 0.001), ridge_path(X, Y, weights, blocks), strict=True):
        ridge = Ridge(penalty * level)
        assert predict(X + 1) == pytest.approx(ridge.fit(X, Y, weights).predict(X + 1))
        for held in (units == unit for unit in np.unique(units)):
            assert left_out[held] == pytest.approx(ridge.fit(X[~held], Y[~held], weights[~held]).predict(X[held]))


@pytest.mark.parametrize("blocks", [None, np.arange(24) // 5])
def test_a_left_out_row_takes_no_part_in_its_stratums_mean(blocks):
    rng, strata = np.random.default_rng(0), np.arange(24) % 3
    X, y = centred_within(rng.normal(size=(24, 30)), strata), centred_within(rng.normal(size=(24, 1)), strata)
    [(left_out, _)] = ridge_path(X, y, np.full(24, 1 / 24), blocks, (0.001,), strata)
    # Columns this large go unpenalised.
    X, ridge = np.hstack([X, 1e4 * np.eye(3)[strata]]), Ridge(0.001 * 24 * np.mean(X**2), solver="svd")
    units = np.arange(24) if blocks is None else blocks
    for held in (units == unit for unit in np.unique(units)):
        assert left_out[held, 0] == pytest.approx(ridge.fit(X[~held], y[~held, 0]).predict(X[held]), abs=1e-4)


def test_a_class_between_two_others_is_named():
    codes = np.arange(90) % 3
    X = codes[:, None] + np.random.default_rng(0).normal(0, 0.1, (90, 2))
    assert np.mean(Ridge().fit(X, np.eye(3)[codes]).predict(X).argmax(axis=1) == codes) < 0.9
    left_out, _ = list(class_scores_path(X, codes, 3, None, np.full(len(codes), 1 / len(codes))))[-1]
    assert np.array_equal(left_out.argmax(axis=1), codes)
