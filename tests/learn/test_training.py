import numpy as np
import pytest
from sklearn.utils.class_weight import compute_class_weight

import simlearn as sl
from simlearn.data import side_by_side
from simlearn.data.target import Classes
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.options import AUTO_SAMPLERS, row_weights
from tests.fitting import fitted, predicted
from tests.problems import blobs

QUICK = {"sampler": "random", "transfer": None, "learner": "least-squares", "C": 1, "n_landmarks": 8}


@pytest.mark.parametrize("class_weight", [None, "balanced", {"b": 3}, {"a": 1, "b": 2, "c": 3, "not in this fold": 4}])
def test_class_weights_are_scikit_learns(class_weight):
    classes, codes = np.array(["a", "b", "c"]), np.repeat([0, 1, 2], [2, 5, 9])
    expected = compute_class_weight(class_weight, classes=classes, y=classes[codes])
    target, checked = (
        Classes(codes=codes, classes=tuple(classes)),
        LandmarkMethod.of(class_weight=class_weight).class_weight,
    )
    np.testing.assert_allclose(row_weights(checked, target, np.arange(16)), expected[codes])


def test_auto_takes_the_sampler_that_does_better():
    # Only one of many columns bears on the label, so landmarks that are only spread out miss it.
    X = np.random.default_rng(0).normal(size=(400, 30))
    data = sl.Dataset.from_items(X, X[:, 0] > 0)
    rows, held = np.split(np.arange(400), 2)
    accuracy = {}
    for sampler in ("auto", *AUTO_SAMPLERS):
        predictor = fitted(data, rows, sampler=sampler, transfer=None, learner="least-squares", n_landmarks=4)
        accuracy[sampler] = np.mean(predicted(predictor, data, held) == data.codes[held])
    assert accuracy["auto"] == accuracy["greedy"] > accuracy["spread"] + 0.05


def test_with_equal_class_weights_the_confidence_holds_for_equally_common_classes():
    rng = np.random.default_rng(0)
    y, even = np.repeat([0, 1], [900, 100]), np.arange(4000) % 2
    # The rare class is the harder one, so a calibration that counts it less is too sure.
    X, new = (rng.normal(size=(len(codes), 1)) * (0.3 + 2 * codes[:, None]) + codes[:, None] for codes in (y, even))
    model = sl.LandmarkClassifier("linear", n_landmarks=3, transfer=None, class_weight="balanced").fit(X, y)
    assert model.predict_proba(new).max(axis=1).mean() == pytest.approx(model.score(new, even), abs=0.1)
    on_rare = model.predict_proba(new)[np.arange(4000), even]
    assert -np.log(on_rare).mean() < np.log(2)


def test_a_mix_is_scored_under_the_weights_of_its_training_rows():
    X, y = blobs(60)
    both = side_by_side({name: sl.Dataset.from_items(X, y, similarity=name) for name in ("rbf", "cosine")})
    mix = both.mixed(np.array([0.9, 0.1]), weigh=lambda *_: np.array([0.2, 0.8]))
    fixed, rows = both.mixed(np.array([0.2, 0.8])), np.arange(60)
    np.testing.assert_allclose(*(fitted(data, rows[:40], **QUICK).scores(data, rows[40:]) for data in (mix, fixed)))
    options = {"n_landmarks": 8, "sampler": "random", "transfer": None, "C": 1}
    np.testing.assert_allclose(*(sl.fit(data, **options).predict_proba(X) for data in (mix, fixed)))


def test_batches_change_no_score(monkeypatch):
    X, y = blobs(50, classes=3)
    data, rows = sl.Dataset.from_items(X, [*y[:30], *[None] * 20]), np.arange(50)
    predictor, model = fitted(data, rows[:30], **QUICK), sl.fit(data, n_landmarks=4, transfer=None)
    classifier = sl.LandmarkClassifier(n_landmarks=4, transfer=None).fit(X, y)

    def scores():
        return np.vstack(
            [predictor.scores(data, rows), model.predict_proba(), model.predict_proba(X), classifier.predict_proba(X)]
        )

    whole = scores()
    monkeypatch.setattr("simlearn.data.sources.cells._ROWS_PER_BATCH", 7)
    np.testing.assert_allclose(scores(), whole)
