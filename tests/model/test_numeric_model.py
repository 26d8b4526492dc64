"""`fit`, `predict` and the model file, for a number as the target."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import mean_absolute_error, r2_score

import simlearn as sl
from tests.model.test_model_file import to_bytes
from tests.problems import wave

X, Y = wave(160)
IS_TEST = np.arange(160) >= 110


@pytest.fixture(scope="module")
def model():
    return sl.fit(sl.Dataset.from_items(X, Y, split=IS_TEST, task="regression"), n_landmarks=20)


def test_its_figures_are_scikit_learns_on_the_test_items(model):
    found = model.predict(X[IS_TEST])
    assert list(found) == ["id", "prediction", "lower", "upper", "familiar", "nearness", "nearest"]
    assert model.r2 == pytest.approx(r2_score(Y[IS_TEST], found["prediction"]))
    assert model.mae == pytest.approx(mean_absolute_error(Y[IS_TEST], found["prediction"]))
    assert model.guess_mae == pytest.approx(np.abs(Y[IS_TEST] - np.median(Y[~IS_TEST])).mean())
    assert f"R² on the 50 test items is {model.r2:.3f}" in model.summary
    assert (model.task, model.classes, model.accuracy) == ("regression", (), None)


def test_noise_gets_no_credit_for_the_settings_that_it_chose():
    assert sl.fit(sl.Dataset.from_items(X[:60], Y[100:], task="regression"), n_landmarks=10).r2 < 0.05


def test_more_coverage_is_wider_and_a_far_item_is_unfamiliar(model):
    new = [X[0], 100 * X[0]]
    half, usual = model.predict(new, coverage=0.5), model.predict(new)
    assert usual["lower"][0] < half["lower"][0] < half["upper"][0] < usual["upper"][0]
    assert (usual["upper"] - usual["lower"]).diff()[1] > 1
    assert usual["familiar"].tolist() == [True, False]


def test_unlabelled_items_are_predicted():
    data = sl.Dataset.from_items(X, np.where(IS_TEST, np.nan, Y), task="regression")
    found = sl.fit(data, similarity="laplacian", n_landmarks=30, sampler="greedy", transfer=None).predict()
    assert r2_score(Y[IS_TEST], found["prediction"]) > 0.8


def test_what_has_no_meaning_is_refused_by_name(model):
    classifier = sl.fit(sl.Dataset.from_items(X, Y > 10), n_landmarks=3, sampler="random", transfer=None)
    data = sl.Dataset.from_items(X, Y, task="regression")
    for name, call in {
        "min_confidence": lambda: model.predict(X, min_confidence=0.5),
        "predict_proba": lambda: model.predict_proba(X),
        "coverage must": lambda: model.predict(X, coverage=90),
        "coverage is": lambda: classifier.predict(X, coverage=0.9),
        "class_weight": lambda: sl.fit(data, class_weight="balanced"),
        "n_pairs": lambda: sl.fit(data, n_pairs=5),
    }.items():
        with pytest.raises(sl.InputError, match=name):
            call()


def steps():
    """Only a mean of the nearest suits a similarity whose values are noise beyond their order."""
    links = sparse.csr_array((cdist(X, X) < 0.7) * np.exp(3 * np.random.default_rng(0).normal(size=160))[:, None])
    return sl.fit(sl.Dataset.from_matrix(links, Y, kind="similarity", task="regression"), cv=2), links[:5]


def test_each_kind_of_model_survives_its_file(model):
    voting, links = steps()
    assert "learner vote" in voting.to_dict()["chosen"]
    for fitted, new in ((model, X), (voting, links)):
        loaded = sl.load_model(io.BytesIO(to_bytes(fitted)))
        pd.testing.assert_frame_equal(loaded.predict(new), fitted.predict(new), check_exact=True)
        assert loaded.to_dict() == fitted.to_dict()


@pytest.mark.parametrize(
    "change", [{"number": None}, {"classes": ["a", "b"]}, {"number": {"low": 2, "high": 1}}], ids=str
)
def test_a_file_that_is_neither_kind_is_refused(model, change):
    source, damaged = zipfile.ZipFile(io.BytesIO(to_bytes(model))), io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(".json"):
                document = json.loads(content)
                [(key, value)] = change.items()
                content = json.dumps(document | {key: document[key] | value if isinstance(value, dict) else value})
            target.writestr(name, content)
    with pytest.raises(sl.InputError, match=r"damaged.*model\.(classes|number)"):
        sl.load_model(damaged)
