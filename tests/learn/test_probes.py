from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.learn.method import TrainingSet
from simlearn.learn.probes import RidgeProbe
from simlearn.studies.goodness import probes
from tests.problems import blobs, gaussian


def test_the_discriminant_cannot_read_a_label_from_the_score_that_left_it_out():
    """In a tight cluster, the others' mean label is all that differs between items."""
    rng, rows = np.random.default_rng(0), np.arange(300)
    data = sl.Dataset.from_items(np.eye(2)[rows % 2] + 0.01 * rng.normal(size=(300, 2)), rows // 2 % 3)
    probe = RidgeProbe("sharpened", np.asarray, 100, rows).fit(TrainingSet.of(data, rows))
    assert probe.errors.sum() > 0.55  # guessing errs in two of three


def test_a_capped_probe_does_not_depend_on_how_like_itself_an_item_is():
    (X, y), rows = blobs(80, spread=2), np.arange(60)
    scores = {}
    for diagonal, is_capped in product((0.5, 1.0), (True, False)):
        data = sl.Dataset.from_matrix(0.4 * gaussian(X) * (1 - np.eye(80)) + diagonal * np.eye(80), y)
        probe = RidgeProbe("sharpened", np.asarray, 60, rows, is_capped).fit(TrainingSet.of(data, rows))
        scores[diagonal, is_capped] = probe.scores(data, np.arange(60, 80))
    np.testing.assert_allclose(scores[0.5, True], scores[1.0, True])
    assert not np.allclose(scores[0.5, False], scores[1.0, False], atol=0.01)


def test_on_few_items_a_softer_similarity_withstands_wrong_close_pairs(monkeypatch):
    rng, (X, y) = np.random.default_rng(0), blobs(200, classes=4, spread=0.9)
    is_wrong = np.triu(rng.random((200, 200)) < 0.08, 1)
    data = sl.Dataset.from_matrix(np.where(is_wrong | is_wrong.T, 0.0, cdist(X, X)), y, kind="distance")
    softer = sl.check_goodness(data, probe="sharpened").balanced_accuracy
    monkeypatch.setattr(probes, "_FEW_ROWS", 0)
    assert softer > sl.check_goodness(data, probe="sharpened").balanced_accuracy + 0.02
