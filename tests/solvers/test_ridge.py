"""Ridge regression against scikit-learn's, which is fitted again for each row or block that is left out."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge as Oracle

from simlearn.data.target import centred_within
from simlearn.solvers.ridge import Ridge


@pytest.mark.parametrize("blocks", [None, np.arange(24) // 5])
@pytest.mark.parametrize("intercept", [True, False])
def test_left_out_scores_are_those_of_fitting_again(blocks, intercept):
    rng = np.random.default_rng(0)
    X, Y, weights = rng.normal(2, 1, (24, 6)), rng.normal(size=(24, 3)), rng.dirichlet(np.full(24, 5))
    level = np.mean(weights @ (X - intercept * weights @ X) ** 2)
    units = np.arange(24) if blocks is None else blocks
    penalties, ours = (1, 0.1, 0.01, 0.001), Ridge(X, Y, weights, intercept)
    for penalty, (left_out, predict) in zip(penalties, ours.leave_out(penalties, blocks), strict=True):
        ridge = Oracle(penalty * level, fit_intercept=intercept)
        assert ours.solve(penalty * level)(X + 1) == pytest.approx(predict(X + 1))
        assert predict(X + 1) == pytest.approx(ridge.fit(X, Y, weights).predict(X + 1))
        for held in (units == unit for unit in np.unique(units)):
            assert left_out[held] == pytest.approx(ridge.fit(X[~held], Y[~held], weights[~held]).predict(X[held]))


@pytest.mark.parametrize("blocks", [None, np.arange(24) // 5])
def test_a_left_out_row_takes_no_part_in_its_stratums_mean(blocks):
    rng, strata = np.random.default_rng(0), np.arange(24) % 3
    X, y = centred_within(rng.normal(size=(24, 30)), strata), centred_within(rng.normal(size=(24, 1)), strata)
    [(left_out, _)] = Ridge(X, y).leave_out([0.001], blocks, strata)
    # Columns this large go unpenalised.
    X, ridge = np.hstack([X, 1e4 * np.eye(3)[strata]]), Oracle(0.001 * 24 * np.mean(X**2), solver="svd")
    units = np.arange(24) if blocks is None else blocks
    for held in (units == unit for unit in np.unique(units)):
        assert left_out[held, 0] == pytest.approx(ridge.fit(X[~held], y[~held, 0]).predict(X[held]), abs=1e-4)


@pytest.mark.parametrize(("columns", "form"), [(40, np.asarray), (6, sparse.csr_array)], ids=["wide", "sparse"])
def test_every_route_finds_the_same_fit(columns, form):
    rng = np.random.default_rng(0)
    X, Y, weights = rng.normal(1, 1, (24, columns)), rng.normal(size=(24, 2)), rng.uniform(0.5, 2, 24)
    expected = Oracle(3.0).fit(X, Y, weights).predict(X + 1)
    assert Ridge(form(X), Y, weights).solve(3.0)(X + 1) == pytest.approx(expected, abs=0.02 if columns == 6 else 1e-9)
