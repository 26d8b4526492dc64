import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.model.summary import describe_predictions

RNG = np.random.default_rng(0)
X, NEW = RNG.uniform(-1, 1, (150, 2)), RNG.uniform(-0.8, 0.8, (20, 2))


@pytest.mark.parametrize("y", [np.where(X[:, 0] > 0, "right", "left"), X[:, 0]])
def test_the_reasons_are_near_items_with_their_labels_also_after_saving(y):
    model = sl.fit(sl.Dataset.from_items(X, y, task="regression" if y.dtype.kind == "f" else None), n_landmarks=15)
    reasons = model.explain(NEW, 3)
    rows = reasons["neighbour"].astype(int).to_numpy().reshape(20, 3)
    assert reasons["rank"].tolist() == [1, 2, 3] * 20 and reasons["label"].tolist() == y[rows.ravel()].tolist()
    assert reasons["neighbour"][::3].tolist() == model.predict(NEW)["nearest"].tolist()
    ranks = cdist(NEW, X).argsort(axis=1).argsort(axis=1)
    assert np.take_along_axis(ranks, rows, 1).max() < 8
    model.save(file := io.BytesIO())
    pd.testing.assert_frame_equal(sl.load_model(file).explain(NEW, 3), reasons)


def test_a_sparse_model_names_only_linked_items():
    K = np.maximum(1 - cdist(X, X) / 0.3, 0)
    K[0, 1:] = K[1:, 0] = 0
    y = np.where(np.arange(150) < 10, None, np.where(X[:, 0] > 0, "right", "left"))
    reasons = sl.fit(sl.Dataset.from_matrix(sparse.csr_array(K), y)).explain(count=4)
    assert "0" not in reasons["id"].tolist() and reasons["id"].nunique() >= 7
    assert (reasons["label"] == y[reasons["neighbour"].astype(int)]).all()


def test_an_older_file_says_why_it_cannot():
    folder = Path(__file__).with_name("format_3")
    with pytest.raises(sl.InputError, match="Fit it again"):
        sl.load_model(folder / "curved.simlearn").explain(folder / "table.csv")


def test_a_model_knows_its_target():
    sl.fit(sl.load(sl.sample_file("rings.csv")), n_landmarks=5).save(file := io.BytesIO())
    assert sl.load_model(file).target == "ring"


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((15003.21, 15002.9, 15003.6), "15,003.210 for the one item. Its interval is 15,002.900 to"),
        ((610812.0, 5e5, 7e5), "610,812 for"),
    ],
)
def test_a_number_keeps_the_digits_that_matter(values, text):
    predicted = pd.DataFrame([[*values, True]], columns=["prediction", "lower", "upper", "familiar"])
    assert text in describe_predictions(predicted, "item")
