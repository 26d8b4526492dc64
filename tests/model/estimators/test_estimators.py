import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import simlearn as sl
from simlearn.learn.learners import LEARNERS
from simlearn.learn.samplers import SAMPLERS
from tests.problems import blobs, digit_similarities, gaussian, noise, xor


def checks_that_cannot_apply(estimator):
    ignores_the_tag = {"check_decision_proba_consistency": "It passes features, whatever the pairwise tag says."}
    return ignores_the_tag if estimator.similarity == "precomputed" else {}


@parametrize_with_checks(
    [
        make(similarity, cv=2)
        for make in (sl.LandmarkClassifier, sl.LandmarkEmbedding)
        for similarity in ("rbf", "precomputed")
    ],
    expected_failed_checks=checks_that_cannot_apply,
)
def test_scikit_learns_contracts(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [{"learner": name} for name in LEARNERS.names]
    + [{"sampler": name} for name in SAMPLERS.names]
    + [{"transfer": name} for name in (None, "identity", "sign", "sigmoid:2", np.tanh, "ftune-s", "ftune-m:sigmoid")]
    + [
        {"n_pairs": 20},
        {"n_pairs": 20, "n_landmarks": None, "transfer": "ftune-m"},
        {"n_pairs": 20, "learner": "dboost"},
    ],
    ids=str,
)
def test_every_choice_learns_from_a_distance(options):
    X, y = blobs(240, classes=3, spread=0.8)
    D = 50 * cdist(X, X)
    model = sl.LandmarkClassifier("precomputed", kind="distance", cv=3, **{"n_landmarks": 12} | options)
    model.fit(D[:120, :120], y[:120])
    assert model.score(D[120:, :120], y[120:]) > 0.9
    assert (model.predict_proba(D[120:, :120]).argmax(axis=1) == model.predict(D[120:, :120])).all()


@pytest.mark.parametrize(
    "options", [{}, {"transfer": "ftune-m", "n_pairs": 3}, {"sampler": "dselect", "transfer": "sign"}]
)
def test_predicting_compares_each_item_with_the_landmarks_alone(options):
    calls = []

    def similarity(a, b):
        calls.append(1)
        return -abs(a - b).sum()

    X, y = blobs(67, classes=3)
    model = sl.LandmarkClassifier(similarity, n_landmarks=9, **options).fit(X[:60], y[:60])
    calls.clear()
    model.predict(X[60:])
    assert len(calls) == 7 * len(model.landmark_indices_)
    assert len(set(model.landmark_indices_)) == len(model.landmark_indices_) <= 9


def test_precomputed_reads_only_the_landmark_columns():
    K, y = digit_similarities(200, digits=4)
    model = sl.LandmarkClassifier("precomputed", n_landmarks=10).fit(K[:150, :150], y[:150])
    expected, columns = model.predict(K[150:, :150]), model.landmark_indices_
    only_landmarks = np.full((50, 150), np.nan)
    only_landmarks[:, columns] = K[150:, columns]
    assert np.mean(expected == y[150:]) > 0.8
    assert (model.predict(only_landmarks) == expected).all()
    assert (model.predict_from_landmarks(K[150:, columns]) == expected).all()
    assert len(pickle.dumps(model)) < K[:150, :150].nbytes / 5
    with pytest.raises(sl.InputError, match="10 landmarks, but 150 columns"):
        model.predict_from_landmarks(K[150:, :150])


def test_nested_cross_validation_on_a_matrix_with_pandas_strings():
    X, y = xor(120)
    labels = pd.Series(np.array(["no", "yes"])[y], dtype="str")
    search = GridSearchCV(sl.LandmarkClassifier("precomputed", cv=2), {"n_landmarks": [1, 10]}, cv=2)
    assert cross_val_score(search, gaussian(X, width=1), labels, cv=2).mean() > 0.9


@pytest.mark.parametrize("similarity", ["edit", lambda a, b: len(set(a) & set(b))], ids=["named", "callable"])
def test_a_list_of_strings_in_a_pipeline(similarity):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdef" if i % 2 else "efghij"), 6)) for i in range(60)]
    pipeline = make_pipeline(sl.LandmarkEmbedding(similarity, n_landmarks=15), LogisticRegression())
    for model in (pipeline, sl.LandmarkClassifier(similarity, n_landmarks=8)):
        assert cross_val_score(model, words, np.arange(60) % 2, cv=3).mean() > 0.85


def test_class_weight_buys_recall_of_a_rare_class():
    rng = np.random.default_rng(0)
    y = np.where(rng.random(1500) < 0.08, "rare", "usual")
    X = rng.normal(size=(1500, 2)) + (y == "rare")[:, None]
    plain, balanced = (
        recall_score(
            y[500:],
            sl.LandmarkClassifier(n_landmarks=8, class_weight=weight).fit(X[:500], y[:500]).predict(X[500:]),
            pos_label="rare",
        )
        for weight in (None, "balanced")
    )
    assert plain < 0.35 < 0.6 < balanced


def test_landmarks_chosen_by_the_labels_do_not_make_noise_look_certain():
    K, y = noise(400), np.arange(400) % 2
    model = sl.LandmarkClassifier("precomputed", n_landmarks=30, sampler="greedy", transfer=None)
    assert model.fit(K[:300, :300], y[:300]).score(K[:300, :300], y[:300]) > 0.75
    assert model.predict_proba(K[300:, :300]).max(axis=1).mean() < 0.6


def test_groups_keep_replicates_from_inflating_confidence():
    rng = np.random.default_rng(0)
    X, y, groups = (
        np.repeat(part, 3, axis=0) for part in (rng.normal(size=(40, 20)), np.arange(40) % 2, np.arange(40))
    )
    fooled, honest = (
        sl.LandmarkClassifier().fit(X, y, groups=given).predict_proba(rng.normal(size=(200, 20))).max(axis=1).mean()
        for given in (None, groups)
    )
    assert honest < 0.65 < fooled


def test_ftune_prefers_a_steep_slope_when_outliers_swamp_the_differences():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    K = 0.01 * (y[:, None] == y) + np.where(rng.random((200, 200)) < 0.25, rng.uniform(-1, 1, (200, 200)), 0)
    model = sl.LandmarkClassifier("precomputed", n_landmarks=None, transfer="ftune-s", n_pairs=20).fit(K, y)
    curve = model.validation_.set_index("transfer")["accuracy"]
    assert curve["ramp:1"] < 0.7 < 0.95 < curve.max() == curve[model.transfer_[0]]


def test_ftune_m_gives_each_class_its_own_slope():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    # Rows of class 0 are told by a faint signal under outliers; rows of class 1 by how large a difference is.
    K = np.where(rng.random((300, 300)) < 0.25, rng.uniform(-0.05, 0.05, (300, 300)), 0)
    K[:, y == 0] += 0.001 * np.where(y == 0, 1, -1)[:, None]
    K[:, y == 1] += np.where(y == 1, 0.9, 0.3)[:, None]
    model = sl.LandmarkClassifier("precomputed", n_landmarks=None, transfer="ftune-m", n_pairs=15).fit(K, y)
    assert len(model.transfer_) == 3
    assert float(model.transfer_[0].split(":")[1]) > float(model.transfer_[1].split(":")[1])


def test_without_refit_the_validation_rows_are_not_landmarks():
    X, y = blobs(60)
    model = sl.LandmarkClassifier(n_landmarks=100, cv=[(np.arange(40), np.arange(40, 60))], refit=False).fit(X, y)
    assert sorted(model.landmark_indices_) == list(range(40))


def test_unlabelled_items_serve_as_landmarks():
    X, y = blobs(160, spread=0.7)
    model = sl.LandmarkClassifier(n_landmarks=20, sampler="random").fit(X[:10], y[:10], unlabelled=X[10:100])
    assert 10 <= model.landmark_indices_.max() < 100
    assert model.score(X[100:], y[100:]) > 0.9


def test_the_embedding_is_the_papers():
    X, y = blobs(40)
    K = gaussian(X)
    plain = sl.LandmarkEmbedding("precomputed", n_landmarks=5).fit(K)
    assert np.array_equal(plain.transform(K), K[:, plain.landmark_indices_])

    pairs = sl.LandmarkEmbedding("precomputed", n_landmarks=None, transfer="ramp:5", n_pairs=7).fit(K, y)
    assert y[pairs.pairs_].tolist() == [[1, 0]] * 7
    assert np.allclose(pairs.transform(K), np.clip(5 * (K[:, pairs.pairs_[:, 0]] - K[:, pairs.pairs_[:, 1]]), -1, 1))

    both = sl.LandmarkEmbedding("precomputed", n_landmarks=5, transfer="sign").fit(K)
    signs = np.sign(K[:, both.pairs_[:, 0]] - K[:, both.pairs_[:, 1]])
    assert np.array_equal(both.transform(K), np.c_[K[:, both.landmark_indices_], signs])
    assert len(both.get_feature_names_out()) == 15


@pytest.mark.parametrize("sampler", ["random", "dselect", "kmedoids"])
def test_the_embedding_can_precede_a_regressor(sampler):
    X = np.random.default_rng(0).uniform(-2, 2, (100, 1))
    pipeline = make_pipeline(sl.LandmarkEmbedding(n_landmarks=10, sampler=sampler), Ridge(1e-6))
    assert pipeline.fit(X, np.sin(X[:, 0])).score(X, np.sin(X[:, 0])) > 0.99


def test_what_cannot_be_done_properly_is_said():
    X, y = blobs(30)
    with pytest.warns(UserWarning, match="not calibrated"):
        model = sl.LandmarkClassifier("precomputed").fit(gaussian(X), y, groups=y, unlabelled=np.empty((30, 0)))
    with pytest.warns(UserWarning, match="NaN for every landmark"):
        model.predict(np.full((2, 30), np.nan))
    with pytest.raises(sl.InputError, match="'edit'"):
        sl.LandmarkClassifier().fit(["ab", "cd"], [0, 1])


def test_workers_give_the_same_scores():
    X, y = blobs(60)
    model = sl.LandmarkClassifier(n_landmarks=5).fit(X, y)
    serial = model.decision_function(X)
    assert np.allclose(model.set_params(n_jobs=2).decision_function(X), serial)


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, ["a", None, "b", "b"], "missing .* row 1"),
        ({}, ["a", "a", " ", "b"], "missing .* row 2"),
        ({}, ["a"] * 4, "one class"),
        ({"sampler": "best"}, [0, 0, 1, 1], "Unknown sampler"),
        ({"learner": "tree"}, [0, 0, 1, 1], "Unknown learner"),
        ({"n_landmarks": 0}, [0, 0, 1, 1], "n_landmarks"),
        ({"class_weight": "balance"}, [0, 0, 1, 1], "class_weight"),
        ({"cv": GroupKFold(2)}, [0, 0, 1, 1], "groups"),
        ({}, [0.5, 0.5, 1.5, 1.5], "continuous"),
        ({"C": -1}, [0, 0, 1, 1], "C must"),
        ({"n_landmarks": 2, "n_pairs": 5}, [0, 1, 2, 2], "each of the 3 classes"),
    ],
)
def test_bad_input_is_named(options, y, message):
    with pytest.raises(sl.InputError, match=message):
        sl.LandmarkClassifier(**options).fit(np.eye(4), y)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_fit_transform_takes_in_the_unlabelled_columns(form):
    K = gaussian(blobs(60)[0])
    embedding = sl.LandmarkEmbedding("precomputed", n_landmarks=50)
    features = embedding.fit_transform(form(K[:10, :10]), unlabelled=K[:10, 10:])
    assert features.shape == (10, 50)
    np.testing.assert_array_equal(features, embedding.transform(K[:10]))
