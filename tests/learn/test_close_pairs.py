"""The check's methods that trust close pairs."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import simlearn as sl
from simlearn.data.neighbours import NeighbourGraph
from simlearn.learn.method import TrainingSet
from simlearn.learn.probes import NeighbourProbe, RidgeProbe
from simlearn.learn.sharpening import fit_sharpening
from tests.problems import blobs


def test_a_class_between_two_others_is_found():
    rows, codes = np.arange(90), np.arange(90) % 3
    X = codes[:, None] + np.random.default_rng(0).normal(0, 0.1, (90, 2))
    assert np.mean(Ridge().fit(X, np.eye(3)[codes]).predict(X).argmax(axis=1) == codes) < 0.9
    data = sl.Dataset.from_items(X, codes, similarity="linear", scale="linear")
    found = RidgeProbe("plain", np.asarray, 20, rows).fit(TrainingSet.of(data, rows))
    assert found.errors.sum() == 0
    assert np.array_equal(found.scores(data, rows).argmax(axis=1), codes)


def test_a_rare_class_has_as_much_say_as_a_common_one():
    y = np.arange(1_200) % 12 == 0
    data = sl.Dataset.from_items(np.random.default_rng(0).normal(size=(1_200, 2)) + 1.5 * y[:, None], y)
    rows, test = np.arange(600), np.arange(600, 1_200)
    found = NeighbourProbe(NeighbourGraph(data, np.arange(1_200), 0), rows).fit(TrainingSet.of(data, rows))
    predicted = found.scores(data, test).argmax(axis=1)
    assert predicted[y[test]].mean() > 0.7


@pytest.mark.parametrize("times", [0.5, 1, 2])
def test_sharpening_sets_a_typical_pair_against_a_typical_nearest_neighbour(times):
    data, rows = sl.Dataset.from_items(*blobs(100)), np.arange(100)
    K = np.where(np.eye(100, dtype=bool), np.nan, data.block(rows, rows))
    pair, nearest = np.nanmedian(K), np.median(np.nanmax(K, axis=1))
    of_pair, of_nearest, of_twin = fit_sharpening(data, rows, 0).steeper(times)(np.array([pair, nearest, 5.0]))
    assert np.log([of_pair, of_nearest, of_twin]) == pytest.approx([-1 - 3 * times, -1, 0])
