"""Every study of a model states the same count and the same held-out score."""

import io
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.evaluate import held_out
from simlearn.learn.landmark_method import LandmarkMethod
from tests.problems import blobs, wave

UNEVEN = np.repeat(np.arange(12), [50, 25, 10, 8, 6, 5, 4, 4, 3, 2, 2, 1])


def dataset(task, similarity="rbf", **options):
    """A new one each time, so that no study can take its answer from another."""
    X, y = wave(120, noise=0.4) if task == "regression" else blobs(120, classes=4, spread=2.0)
    y = y if task == "regression" else np.minimum(y, 2)
    return sl.Dataset.from_items(X, y, similarity=similarity, task=task, **options)


def answers(make, n_landmarks, **options):
    """Each study's (count, score)."""
    sweep = sl.sweep_landmarks(make(), [5], n_landmarks=n_landmarks, **options)
    several = {"it": make(), "other": make(similarity="cosine")}
    row = (
        sl.compare_similarities(several, n_landmarks=n_landmarks, learner="least-squares", **options).to_frame().iloc[0]
    )
    view, model = (study(make(), n_landmarks=n_landmarks, **options) for study in (sl.view_embedding, sl.fit))
    model.save(file := io.BytesIO())
    return {
        "sweep": (sweep.n_landmarks, sweep.score),
        "its curve": (sweep.n_landmarks, sweep.curves.set_index("n_landmarks")[sweep.metric][sweep.n_landmarks]),
        "compare": (row["n_landmarks"], row[sweep.metric]),
        "embedding": (view.n_landmarks, view.score),
        "fit": (len(model.landmark_ids), model.score),
        "its file": (len(model.landmark_ids), sl.load_model(file, similarity=make().measure.function).score),
    }


def the_one(found):
    assert all(answer == pytest.approx(found["fit"], abs=1e-9) for answer in found.values()), found
    return found["fit"]


@pytest.mark.parametrize("groups", [None, UNEVEN], ids=["no groups", "uneven groups"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_with_20_landmarks(task, groups):
    make = partial(dataset, task, groups=groups)
    count, score = the_one(answers(make, 20))
    [point] = sl.sweep_landmarks(make(), [20]).curves.to_dict("records")
    assert (count, score) == (20, pytest.approx(point.get("r2", point.get("balanced_accuracy"))))

    # The oracle: the estimator, fitted by hand without each fold of the check, and scikit-learn's metric.
    data, everyone = make(), np.arange(120)
    K, predicted = data.block(everyone, everyone), np.empty(120)
    y = data.values if task == "regression" else data.codes
    estimator = (
        sl.LandmarkRegressor if task == "regression" else partial(sl.LandmarkClassifier, class_weight="balanced")
    )
    for seed, (train, test) in enumerate(held_out.hold_out(data).for_check().splits):
        model = estimator("precomputed", n_landmarks=20, random_state=seed)
        model.fit(K[np.ix_(train, train)], y[train], None if groups is None else groups[train])
        predicted[test] = model.predict(K[np.ix_(test, train)])
    assert 0.4 < score < 0.9
    assert score == pytest.approx((r2_score if task == "regression" else balanced_accuracy_score)(y, predicted))


@pytest.mark.parametrize(
    ("about_data", "options"),
    [
        ({}, {"n_landmarks": "auto", "cv": 2}),
        ({"split": np.arange(120) >= 80}, {"n_landmarks": "auto", "cv": 3}),
        ({"split": np.arange(120) >= 80}, {"n_landmarks": 6, "cv": KFold(3)}),
        ({"strata": np.arange(120) // 40}, {"n_landmarks": 6, "cv": 2, "class_weight": "balanced", "random_state": 7}),
    ],
    ids=["auto", "a fixed split", "a fixed split and a splitter", "strata and weights"],
)
def test_under_other_settings(about_data, options):
    assert 0.4 < the_one(answers(partial(dataset, "classification", **about_data), **options))[1] < 0.9


def test_under_a_slow_similarity_whose_pairs_only_the_studies_compute_first():
    def make(similarity=lambda a, b: -float(np.abs(a - b).sum())):
        return dataset("classification", similarity)

    assert the_one(answers(make, 8, cv=2))[0] == 8


def test_on_large_data_the_same_few_folds_serve_all(monkeypatch):
    monkeypatch.setattr(held_out, "ENOUGH_FOR_A_MODEL", 40)
    make = partial(dataset, "classification")
    the_one(answers(make, 6))
    view = sl.view_embedding(make(), n_landmarks=6)
    assert len(view.margins) == 48
    assert "a sample of 48 of the 120 labelled items" in view.notes[0]
    assert not np.isnan(sl.check_goodness(make()).margins).any()


def test_a_sample_of_folds_misses_no_class(monkeypatch):
    monkeypatch.setattr(held_out, "ENOUGH_FOR_A_MODEL", 10)
    X, y = blobs(98)
    folds = held_out.hold_out(sl.Dataset.from_items(X, [*y[:97], 2])).for_models()
    assert len(folds.splits) == 3
    assert set(folds.scored.codes) == {0, 1, 2}


def test_the_count_is_chosen_without_the_items_that_score_it():
    X, y = blobs(90, spread=2.0)
    splits = [(np.arange(60), np.arange(60, 90))]
    views = [sl.view_embedding(sl.Dataset.from_items(X, own), cv=splits) for own in (y, [*y[:60], *(1 - y[60:])])]
    np.testing.assert_allclose(views[0].margins["margin"], -views[1].margins["margin"])


def test_a_model_is_fitted_once_for_all_studies(monkeypatch):
    data, fit, fitted = dataset("classification"), LandmarkMethod.fit, []
    monkeypatch.setattr(
        LandmarkMethod, "fit", lambda self, training: fitted.append(training.data) or fit(self, training)
    )
    sl.view_embedding(data, n_landmarks=7, cv=2)
    assert len(fitted) == 3
    sl.fit(data, n_landmarks=7, cv=2)
    sl.compare_similarities({"it": data, "other": dataset("classification", "cosine")}, n_landmarks=7, cv=2)
    assert sum(own is data for own in fitted) == 3
    sl.fit(data, n_landmarks=7, cv=2, random_state=1)
    assert sum(own is data for own in fitted) == 6


def test_no_splitter_lets_the_check_train_on_a_test_side():
    report = sl.check_goodness(dataset("classification", split=np.arange(120) >= 80), cv=KFold(3))
    np.testing.assert_array_equal(np.flatnonzero(~np.isnan(report.margins)), np.arange(80, 120))


def test_a_transfer_function_that_changes_is_not_answered_from_memory():
    data, slope = dataset("classification"), 0.01
    options = {"n_landmarks": 6, "sampler": "random", "C": 1, "cv": 2, "transfer": lambda z: np.tanh(slope * z)}
    gentle = sl.view_embedding(data, **options).margins
    slope = 1000
    steep = sl.view_embedding(data, **options).margins
    assert steep.equals(sl.view_embedding(dataset("classification"), **options).margins)
    assert not steep.equals(gentle)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_test_side_with_one_label_is_scored_by_no_study_but_leaves_a_model(task):
    data = dataset(task, split=np.arange(120) == 0)
    for study in (sl.view_embedding, sl.sweep_landmarks):
        with pytest.raises(sl.InputError, match="all have the same label"):
            study(data, n_landmarks=5)
    assert sl.fit(data, n_landmarks=5).n_landmarks == 5


def test_any_number_of_landmarks_means_the_same_to_a_sweep():
    sweep = sl.sweep_landmarks(dataset("classification"), [5], n_landmarks=None, cv=2)
    model = sl.fit(dataset("classification"), n_landmarks=None, cv=2)
    assert (sweep.n_landmarks, sweep.score) == (model.n_landmarks, pytest.approx(model.score))


def test_a_sweep_claims_no_count_that_the_model_does_not_take():
    data = dataset("classification")
    assert sl.fit(data, n_landmarks=40, n_pairs=2, cv=2).n_landmarks < 40
    assert sl.sweep_landmarks(data, [40], n_pairs=2, cv=2).summary.startswith("The model takes at most 40 landmarks.")


def test_auto_is_not_called_rising_because_the_listed_counts_are_smaller():
    sweep = sl.sweep_landmarks(sl.Dataset.from_items(*blobs(120, spread=0.5)), [2], n_landmarks="auto", cv=2)
    assert 2 < sweep.n_landmarks < 60
    assert not sweep.is_rising


def test_progress_ends_at_the_whole():
    shares = []
    sl.sweep_landmarks(dataset("classification"), cv=2, progress=lambda share, _: shares.append(share))
    assert shares[-1] == 1
