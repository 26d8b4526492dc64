"""`LandmarkRegressor`, against scikit-learn's contracts and its own solvers."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import simlearn as sl
from simlearn.data.neighbours import VOTERS
from simlearn.data.target import Numbers
from simlearn.learn import final_fit
from simlearn.learn.uncertainty import Spread
from simlearn.learn.vote import Vote
from simlearn.solvers import lasso
from tests.fitting import fitted
from tests.problems import wave

X, Y = wave(500)
D = cdist(X, X)
K = np.exp(-(D**2))
FIT, NEW = slice(200), slice(200, None)
PLAIN = {"sampler": "random", "transfer": None, "n_landmarks": 20}


@parametrize_with_checks([sl.LandmarkRegressor(similarity, cv=2) for similarity in ("rbf", "precomputed")])
def test_scikit_learns_contracts(estimator, check):
    check(estimator)


def test_nested_cross_validation_of_a_distance_matrix():
    model = sl.LandmarkRegressor("precomputed", kind="distance", sampler="greedy", transfer=None, cv=2)
    search = GridSearchCV(model, {"n_landmarks": [1, 25]}, cv=2)
    assert cross_val_score(search, D[FIT, FIT], Y[FIT], cv=3).min() > 0.85
    assert search.fit(D[FIT, FIT], Y[FIT]).best_params_ == {"n_landmarks": 25}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"learner": "lasso"},
        {"sampler": "dselect"},
        {"transfer": "ramp:2"},
        {"transfer": "ftune-s"},
        {"refit": False},
    ],
    ids=str,
)
def test_every_choice_learns_from_a_distance(options):
    model = sl.LandmarkRegressor("precomputed", kind="distance", n_landmarks=25, **options).fit(D[FIT, FIT], Y[FIT])
    assert model.score(D[NEW, FIT], Y[NEW]) > 0.85
    assert model.predict_from_landmarks(D[NEW][:, model.landmark_indices_]) == pytest.approx(model.predict(D[NEW, FIT]))


def test_least_squares_is_ridge_regression_clipped_to_the_training_range():
    model = sl.LandmarkRegressor("precomputed", C=50, **PLAIN).fit(K[FIT, FIT], Y[FIT])
    features = K[:, model.landmark_indices_]
    features[NEW] *= np.linspace(-1, 1, 300)[:, None]
    expected = Ridge(1 / 100).fit(features[FIT], Y[FIT]).predict(features[NEW])
    assert expected.max() > Y[FIT].max() or expected.min() < Y[FIT].min()
    assert model.predict_from_landmarks(features[NEW]) == pytest.approx(expected.clip(Y[FIT].min(), Y[FIT].max()))


@pytest.mark.parametrize("alpha", [0.002, 0.03])
def test_the_lasso_is_that_of_coordinate_descent(alpha):
    features, weights = K[FIT, :15], np.random.default_rng(0).uniform(0.5, 2, 200)
    expected = Lasso(alpha, tol=1e-12, max_iter=10**6).fit(features, Y[FIT], weights)
    bound = np.abs(expected.coef_).sum() / np.cov(Y[FIT], aweights=weights, ddof=0) ** 0.5
    found, intercept = lasso.Lasso(features, Y[FIT], weights).solve(bound)
    assert [*found, intercept] == pytest.approx([*expected.coef_, expected.intercept_], abs=1e-4)


def test_the_greedy_choice_is_forward_selection():
    gapped = K[:60, :60] - np.eye(60)
    np.fill_diagonal(gapped, gapped.max(axis=0))
    model = sl.LandmarkRegressor("precomputed", sampler="greedy", transfer=None, n_landmarks=4).fit(gapped, Y[:60])
    chosen = []
    for _ in range(4):
        fits = [
            LinearRegression().fit(columns := gapped[:, [*chosen, one]], Y[:60]).score(columns, Y[:60])
            for one in range(60)
        ]
        chosen.append(int(np.argmax(fits)))
    assert model.landmark_indices_.tolist() == chosen


def test_the_mean_of_the_nearest_is_the_loops():
    rows, values = K[NEW, :50][:5], Y[:50]
    for row, found in zip(
        rows, Vote(Numbers.of_values(values), np.ones(len(values)), 3.0, 0.3)(rows)[:, 0], strict=True
    ):
        cut = np.sort(row)[-VOTERS - 1]
        weights = np.maximum((row - cut) / (row.max() - cut), 0) ** 3
        assert found == pytest.approx((weights @ values + 0.3 * values.mean()) / (weights.sum() + 0.3))


def test_a_sparse_similarity_gives_a_sparse_model_and_an_unlinked_item_a_middling_value():
    links = sparse.csr_array(np.where(D < 0.45, 1 - D / 0.45, 0.0))
    model = sl.LandmarkRegressor("precomputed").fit(links[:400, :400], Y[:400])
    assert model._rule.far is not None
    assert model.score(links[400:, :400], Y[400:]) > 0.85
    assert model.predict(sparse.csr_array((1, 400))) == pytest.approx(Y[:400].mean(), abs=0.15)


def test_the_unit_of_the_target_changes_nothing_else():
    plain, scaled = (sl.LandmarkRegressor().fit(X[:120], y[:120]) for y in (Y, 1e-9 * Y + 1e-6))
    assert scaled.landmark_indices_.tolist() == plain.landmark_indices_.tolist()
    assert (scaled.predict_interval(X) - 1e-6) * 1e9 == pytest.approx(plain.predict_interval(X), abs=1e-4)


def test_other_rows_values_change_nothing():
    rows = np.arange(100)
    sets = [sl.Dataset.from_items(X, y, task="regression") for y in (Y, np.append(Y[:100], 50 + Y[100:]))]
    first, second = (fitted(data, rows, n_landmarks=15).scores(data, np.arange(100, 500)) for data in sets)
    assert np.array_equal(first, second)


def test_too_many_rows_are_sampled(monkeypatch):
    monkeypatch.setattr(final_fit, "_MOST_CELLS", 20 * 250)
    monkeypatch.setattr(final_fit, "_LEAST_SAMPLE", 1)
    assert sl.LandmarkRegressor("precomputed", **PLAIN).fit(K, Y).score(K, Y) > 0.8


def test_the_interval_covers_skewed_errors_on_both_sides():
    points, smooth = wave(4_000, noise=0)
    y = smooth + np.random.default_rng(1).exponential(0.3, 4_000)
    model = sl.LandmarkRegressor(n_landmarks=40).fit(points[:700], y[:700])
    lower, upper = model.predict_interval(points[700:], 0.8).T
    assert [np.mean(y[700:] < lower), np.mean(y[700:] > upper)] == pytest.approx([0.1, 0.1], abs=0.035)


def test_an_end_of_the_interval_is_the_conformal_rank():
    spread = Spread(0.0, 1.0, np.arange(1.0, 40))
    assert spread.interval(np.array([[100.0]]), 0.9).tolist() == [[102, 138]]
    assert spread.notes(0.95) == ()
    assert "takes 199 held-out items, but there were 39" in spread.notes(0.99)[0]


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"sampler": "representative"}, Y, "sampler 'representative' needs classes"),
        ({"transfer": "ftune-m"}, Y, "transfer 'ftune-m' needs classes"),
        ({"learner": "winnow"}, Y, "learner 'winnow' needs classes"),
        ({"learner": "forest"}, Y, "least-squares, lasso"),
        ({}, np.append(Y[1:], np.nan), "y contains NaN"),
        ({}, np.full(500, "tall"), "tall"),
    ],
)
def test_bad_input_names_its_cause(options, y, message):
    with pytest.raises(sl.InputError, match=message):
        sl.LandmarkRegressor(**options).fit(X, y)
