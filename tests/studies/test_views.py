import numpy as np
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.studies.embedding import view_embedding
from simlearn.studies.goodness.theorem_counts import theorem_counts
from simlearn.studies.overview import overview
from tests.problems import blobs, gaussian, noise


def test_overview_orders_by_class_and_measures_the_negative_share():
    K = noise(30)
    seen = overview(sl.Dataset.from_matrix(K, ["b", "a", None] * 10))
    order, values = np.r_[1:30:3, 0:30:3, 2:30:3], np.linalg.eigvalsh(K)
    assert np.allclose(seen.cells, K[np.ix_(order, order)])
    assert seen.class_sizes == {"a": 10, "b": 10, None: 10}
    assert seen.negative_share == pytest.approx(-values[values < 0].sum() / np.abs(values).sum())


def test_a_large_matrix_is_pooled_within_classes():
    y = np.arange(703) % 2
    seen = overview(sl.Dataset.from_matrix(np.equal.outer(y, y) * 1.0, y))
    assert len(seen.cells) <= 300
    assert set(seen.cells.ravel()) == {0, 1}
    assert "mean" in seen.pooling


def test_euclidean_distance_has_no_negative_spectrum():
    X, y = blobs(40)
    assert overview(sl.Dataset.from_matrix(cdist(X, X), y, kind="distance")).negative_share < 1e-9


def test_the_embedding_view_scores_what_the_sweep_scores():
    data = sl.Dataset.from_items(*blobs(100, classes=4, spread=1.5))
    view = view_embedding(data, n_landmarks=6, sampler="random", transfer="ftune-m")
    swept = sl.sweep_landmarks(data, [6], sampler="random", transfer="ftune-m")
    assert view.accuracy == pytest.approx(swept.curves["accuracy"][0])
    assert view.accuracy == pytest.approx(np.mean(view.margins["label"] == view.margins["prediction"]))
    assert view.points["role"].value_counts().to_dict() == {"fitted": 74, "held out": 20, "landmark": 6}
    assert view.validation.groupby("class")["chosen"].sum().tolist() == [1] * 4


def test_it_does_so_on_many_items_in_uneven_folds_and_shows_the_first_fold_early():
    data = sl.Dataset.from_items(*blobs(900, spread=3), groups=np.arange(900) ** 2 // 90_000)
    quick, early = {"sampler": "random", "transfer": None}, []
    view = view_embedding(data, n_landmarks=4, **quick, so_far=early.append)
    swept = sl.sweep_landmarks(data, [2, 4, 20], **quick)
    at_four = swept.to_frame().query("n_landmarks == 4")
    assert view.accuracy == swept.curves["accuracy"][1] != pytest.approx(at_four["accuracy"].mean())
    assert f"gets {swept.chance_rate:.0%}" in view.summary
    assert [first.accuracy for first in early] == [at_four["accuracy"].iloc[0]]
    assert early[0].points.equals(view.points)


def test_the_embedding_summary_does_not_flatter_lopsided_noise():
    summary = view_embedding(
        sl.Dataset.from_matrix(noise(200), np.arange(200) < 10), n_landmarks=2, sampler="random", class_weight=None
    ).summary
    assert "Its balanced accuracy on held-out items is 50.0%, where guessing gets 50%." in summary


def test_the_direction_left_over_is_unrelated_to_the_margin():
    X, y = blobs(100)
    along = view_embedding(sl.Dataset.from_matrix(gaussian(X), y), n_landmarks=8).along_margin(1)
    fitted = along[along["role"] != "held out"]
    assert np.mean((along["score"] > 0) == (y == 1)) > 0.9
    assert np.corrcoef(fitted["score"], fitted["rest1"])[0, 1] == pytest.approx(0, abs=1e-4)


def test_theorem_counts_use_the_datas_own_figures():
    goodness = sl.check_goodness(sl.Dataset.from_items(*blobs()), gamma=0.05, transfer="ramp:5")
    counts = theorem_counts(goodness).set_index("theorem")["asks_for"]
    assert counts["BBS Theorem 1"] == 47_233
    assert counts["KJ Theorem 3"] > counts["KJ Theorem 2"] > 0
