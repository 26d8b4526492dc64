import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score

import simlearn as sl
from tests.problems import gaussian, two_halves

VIEWS, Y = two_halves(160)
STACK = np.stack([gaussian(VIEWS[0]), cdist(VIEWS[1], VIEWS[1])], axis=2)
QUICK = {"n_landmarks": 12, "sampler": "random", "transfer": None, "C": 100}
KINDS = ["similarity", "distance"]


def test_precomputed_matrices_side_by_side_see_what_neither_does_alone():
    both = cross_val_score(sl.LandmarkClassifier("precomputed", kind=KINDS, **QUICK), STACK, Y, cv=3)
    alone = cross_val_score(sl.LandmarkClassifier("precomputed", **QUICK), STACK[:, :, 0], Y, cv=3)
    assert both.mean() > 0.9 > 0.8 > alone.mean()


def test_only_the_landmarks_columns_are_read():
    model = sl.LandmarkClassifier("precomputed", kind=KINDS, n_landmarks=8).fit(STACK[:120, :120], Y[:120])
    expected = model.predict(STACK[120:, :120])
    assert (expected == Y[120:]).mean() > 0.85
    assert (model.predict_from_landmarks(STACK[120:, model.landmark_indices_]) == expected).all()
    with pytest.raises(sl.InputError, match="fitted on 2 similarities, but values for 1"):
        model.predict(STACK[120:, :120, 0])


def test_names_and_functions_may_be_mixed():
    def second_half(a, b, power):
        return abs(a[2] - b[2]) ** power

    X = np.hstack(VIEWS)
    options = {"similarity_params": [None, {"power": 2}], "kind": [None, "distance"], **QUICK}
    model = sl.LandmarkClassifier(["cosine", second_half], **options).fit(X[:120], Y[:120])
    assert model.score(X[120:], Y[120:]) > 0.85


@pytest.mark.parametrize("n_pairs", ["all", 5])
def test_a_pair_never_spans_two_similarities(n_pairs):
    constant = np.stack([STACK[:, :, 0], np.full((160, 160), 0.3)], axis=2)
    embedding = sl.LandmarkEmbedding("precomputed", n_landmarks=4, transfer="identity", n_pairs=n_pairs)
    differences = embedding.fit_transform(constant, Y)[:, -len(embedding.pairs_) :]
    a, b = embedding.pairs_.T
    assert differences[:, 0::2] == pytest.approx((STACK[:, a, 0] - STACK[:, b, 0])[:, 0::2])
    assert not differences[:, 1::2].any()
    assert len(embedding.get_feature_names_out()) == embedding.transform(constant).shape[1]


def test_unlabelled_items_serve_under_every_similarity():
    model = sl.LandmarkClassifier("precomputed", kind=KINDS, **QUICK)
    model.fit(STACK[:60, :60], Y[:60], unlabelled=STACK[:60, 60:120])
    assert model.landmark_indices_.max() >= 60
    assert model.score(STACK[120:, :120], Y[120:]) > 0.8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"similarity": []}, "list is empty"),
        ({"similarity": ["rbf", "precomputed"]}, "n x n x k"),
        ({"similarity": ["rbf", "cosine"], "similarity_params": {"width": 2}}, "'cosine' has no parameter 'width'"),
        ({"similarity": ["rbf", "cosine"], "kind": [None]}, "2 similarities, but kind has 1"),
        ({"similarity": ["rbf", "nope"]}, "Unknown similarity 'nope'"),
    ],
)
def test_bad_lists_are_refused(options, cause):
    with pytest.raises(sl.InputError, match=cause):
        sl.LandmarkClassifier(**options).fit(VIEWS[0], Y)


@pytest.mark.parametrize("names", [("train_blast", "train_mash"), ("dA", "dB")])
def test_new_files_go_by_the_words_that_tell_their_similarities_apart(tmp_path, names):
    ids = [f"item{number}" for number in range(160)]
    frames = [pd.DataFrame(cdist(view, view), ids, ids) for view in VIEWS]
    model = sl.fit(
        {
            name: sl.Dataset.from_matrix(K.iloc[:120, :120], Y[:120], kind="distance")
            for name, K in zip(names, frames, strict=True)
        },
        **QUICK,
    )
    paths = [tmp_path / f"test_{name.removeprefix('train_')}.csv" for name in names]
    for path, K in zip(paths, frames, strict=True):
        K.iloc[120:, :120].to_csv(path)
    assert model.predict(*paths[::-1]).equals(model.predict(*(K.iloc[120:, :120] for K in frames)))


def test_a_models_test_accuracy_stands_beside_guessing(tmp_path):
    data = sl.Dataset.from_items(VIEWS[0], np.arange(160) % 10 == 0, split=np.arange(160) >= 80)
    sl.fit(data, **QUICK).save(tmp_path / "model")
    assert "the largest class holds 90.0%." in sl.load_model(tmp_path / "model").summary
