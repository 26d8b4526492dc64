"""The curved map, against its formulas and scikit-learn's solvers."""

import io

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_circles
from sklearn.svm import LinearSVC

import simlearn as sl
from simlearn.learn import validation
from simlearn.learn.curved import Curved
from tests.problems import blobs, gaussian, wave


def checkerboard(n, seed=0):
    X = np.random.default_rng(seed).uniform(0, 4, (n, 2))
    return X, np.floor(X).sum(axis=1).astype(int) % 2


def test_the_map_follows_its_formula():
    X, new = np.split(np.random.default_rng(0).normal(size=(170, 3)), [150])
    Z, Z_new = gaussian(X, X[:6]), gaussian(new, X[:6])
    capped = Z.copy()
    for landmark in range(6):
        capped[landmark, landmark] = np.delete(Z[:, landmark], landmark).max()
    _, D, Vt = np.linalg.svd(capped - capped.mean(axis=0), full_matrices=False)
    axes = Vt.T / np.sqrt(D + 0.001 * D.max() + (6 / 150) ** 2 * D.mean())
    squares = cdist(np.minimum(Z_new, capped.max(axis=0)) @ axes, capped @ axes, "sqeuclidean")
    expected = np.exp(-squares / (2.0 * np.median(pdist(capped @ axes, "sqeuclidean"))))
    found = Curved(2.0).fit(Z, 1_000, seed=0)(Z_new)
    np.testing.assert_allclose(np.sort(found, axis=1), np.sort(expected, axis=1), atol=1e-9)
    assert Curved().fit(Z, 40, seed=0)(Z_new).shape == (20, 40)


def kernels(model, X, new):
    """The fitted map's own kernel, among the training items and from the new ones to those."""
    curved = model._rule.heads[0].features.kind
    train, test = (model._apply(curved.place, items) for items in (X, new))
    return (np.exp(-cdist(points, train, "sqeuclidean")) for points in (train, test))


def test_least_squares_on_it_is_weighted_kernel_ridge_with_an_intercept():
    (X, y), new = blobs(90, spread=2), blobs(30, spread=2, seed=1)[0]
    model = sl.LandmarkClassifier(n_landmarks=8, transfer="curved", learner="least-squares", C=2, class_weight={0: 3})
    K, K_new = kernels(model.fit(X, y), X, new)
    system = np.block([[K + np.diag(1 / (2 * 2 * np.where(y, 1, 3))), np.ones((90, 1))], [np.ones(90), 0]])
    solution = np.linalg.solve(system, np.append(2.0 * y - 1, 0))
    np.testing.assert_allclose(model.decision_function(new), K_new @ solution[:-1] + solution[-1], atol=1e-4)


def test_the_svm_on_it_is_a_kernel_svm():
    (X, y), new = blobs(90, spread=2), blobs(30, spread=2, seed=1)[0]
    model = sl.LandmarkClassifier(n_landmarks=8, transfer="curved", C=3).fit(X, y)
    K, K_new = kernels(model, X, new)
    levels, directions = np.linalg.eigh(K)
    basis = directions[:, levels > 1e-7] / np.sqrt(levels[levels > 1e-7])
    oracle = LinearSVC(C=3, intercept_scaling=100, tol=1e-9, dual=False).fit(K @ basis, y)
    np.testing.assert_allclose(model.decision_function(new), oracle.decision_function(K_new @ basis), atol=0.01)


@pytest.mark.parametrize("centres", [4_000, 150])
def test_the_default_bends_a_boundary_with_few_landmarks(centres, monkeypatch):
    monkeypatch.setattr(validation, "MOST_CENTRES", centres)
    default, linear = (
        sl.LandmarkClassifier(n_landmarks=6, transfer=own).fit(*checkerboard(700)) for own in ("auto", None)
    )
    assert default.transfer_ == ["curved"]
    assert default.score(*checkerboard(1_000, 1)) > 0.8 > 0.65 > linear.score(*checkerboard(1_000, 1))


def test_and_fits_a_number_with_few_landmarks():
    default, linear = (sl.LandmarkRegressor(n_landmarks=4, transfer=own).fit(*wave(400)) for own in ("auto", None))
    assert default.score(*wave(seed=1)) > 0.93 > 0.8 > linear.score(*wave(seed=1))


def test_ordered_classes_get_a_hinge():
    def grades(seed):
        X = np.random.default_rng(seed).integers(4, size=(700, 5))
        return X, np.digitize(X @ [2, 2, 1, 1, 1], [8.5, 10.5, 12.5])

    options = {"n_landmarks": 30, "class_weight": "balanced"}
    default = sl.LandmarkClassifier("linear", **options).fit(*grades(0))
    ridge = sl.LandmarkClassifier("linear", transfer="curved", learner="least-squares", **options).fit(*grades(0))
    assert (default.learner_, default.transfer_[0]) == ("svm", "curved")
    assert default.score(*grades(1)) > ridge.score(*grades(1)) + 0.03


def test_new_items_stay_among_the_old_when_every_item_is_a_landmark():
    """Centring leaves a direction in which no training item varies, and whitening must not blow it up."""
    rng = np.random.default_rng(0)
    Z, new = np.split(rng.normal(size=(160, 80)), 2)
    curved = Curved().fit(Z, 80, seed=0)
    assert (curved.place(new) ** 2).sum() < 1.6 * (curved.place(Z) ** 2).sum()


@pytest.mark.parametrize("learner", ["svm", "logistic", "l1-margin", "perceptron", "winnow", "dboost"])
def test_any_learner_takes_it_and_the_model_is_saved_whole(learner):
    X, y = make_circles(160, noise=0.08, factor=0.4, random_state=0)
    data = sl.Dataset.from_items(X, [*y[:100], *[None] * 60], similarity="linear")
    model = sl.fit(data, n_landmarks=4, transfer="curved", learner=learner, cv=2)
    model.save(file := io.BytesIO())
    assert "transfer curved" in model.to_dict()["chosen"]
    assert np.mean(model.predict()["prediction"] == y[100:]) > 0.9
    np.testing.assert_allclose(sl.load_model(file).predict_proba(X[100:]), model.predict_proba())


def test_it_is_an_embedding_without_labels_but_no_function_of_pairs():
    X, y = checkerboard(600)
    features = sl.LandmarkEmbedding(n_landmarks=6, sampler="spread", transfer="curved").fit_transform(X)
    assert features.shape == (600, 300)
    assert LinearSVC(C=1e4).fit(features[:450], y[:450]).score(features[450:], y[450:]) > 0.7
    with pytest.raises(sl.InputError, match="one transfer function"):
        sl.check_goodness(sl.Dataset.from_items(X, y), transfer="curved")


@pytest.mark.parametrize("K", [np.ones((30, 30)), np.eye(30), np.kron(np.eye(2), np.ones((15, 15)))])
def test_a_matrix_without_spread_gives_finite_scores(K):
    model = sl.LandmarkClassifier("precomputed", n_landmarks=5, transfer="curved").fit(K, np.arange(30) // 15)
    assert np.isfinite(model.predict_proba(K)).all()


def test_the_report_says_when_the_values_carry_the_label_but_not_as_a_likeness(tmp_path):
    X, y = blobs(80, spread=0.7)
    for kind, is_said in (("similarity", True), ("distance", False)):
        data = sl.Dataset.from_matrix(cdist(X, X), y, kind=kind)
        report = sl.write_report(data, tmp_path / f"{kind}.html", counts=[5], n_landmarks=5, baselines=False)
        assert ("though not as a likeness" in report.summary) == is_said
