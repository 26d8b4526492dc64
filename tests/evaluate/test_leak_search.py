"""Where the search for leaks is made, and how often."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.data.neighbours import as_points, nearest
from simlearn.evaluate import leaks


def subjects(count, rows):
    """Near-copies of subjects whose labels are arbitrary."""
    rng = np.random.default_rng(0)
    subject = rng.permutation(count * rows) % count
    return rng.normal(size=(count, 8))[subject] + 0.03 * rng.normal(size=(len(subject), 8)), subject % 2


@pytest.mark.parametrize("size", [1, 4, 90])
@pytest.mark.parametrize("count", [5, 400])
def test_the_nearest_points_by_brute_force(size, count):
    places, groups = np.random.default_rng(0).uniform(-1, 1, (180, 3)), np.arange(180) // size
    data, rows = as_points(sl.Dataset.from_items(places, None), places), np.arange(180)
    distances = np.where(groups[:, None] == groups, np.inf, cdist(places, places))
    most = min(count, 180 - size)
    found = nearest(data, rows, rows, count, groups)
    np.testing.assert_array_equal(found.positions[:, :most], distances.argsort(axis=1)[:, :most])
    np.testing.assert_allclose(found.values[:, :most], 1 - np.sort(distances, axis=1)[:, :most] / 3**0.5, atol=1e-7)
    assert (found.positions[:, most:] == -1).all()


def test_many_items_are_searched_once_and_in_landmark_space(monkeypatch):
    searched, find = [], leaks.find_leaks
    monkeypatch.setattr(leaks, "_MOST_SEARCHED_EXACTLY", 100)
    monkeypatch.setattr(leaks, "find_leaks", lambda graph, *rest: searched.append(graph.data) or find(graph, *rest))
    data, quick = sl.Dataset.from_items(*subjects(80, 4)), {"sampler": "random", "transfer": None}
    for result in (
        sl.sweep_landmarks(data, [5], **quick),
        sl.fit(data, n_landmarks=5, **quick),
        sl.check_goodness(data),
    ):
        assert "Near-duplicates were kept" in result.summary
    assert len(searched) == 1 and searched[0].measure is None
    assert not sl.check_goodness(sl.Dataset.from_items(*subjects(320, 1))).kept_apart


def test_a_sweep_on_the_callers_own_folds_makes_no_search(monkeypatch):
    monkeypatch.setattr(leaks, "find_leaks", lambda *_: 1 / 0)
    data = sl.Dataset.from_items(*subjects(30, 4))
    assert sl.sweep_landmarks(data, [5], cv=KFold(3)).notes == ()
    with pytest.raises(ZeroDivisionError):
        sl.sweep_landmarks(data, [5])


def test_a_slow_similarity_is_searched_by_the_landmarks_that_its_model_pays_for():
    X, y = subjects(60, 4)
    data = sl.Dataset.from_items(X, y, similarity=lambda a, b: -float(np.abs(a - b).sum()))
    assert sl.fit(data, n_landmarks=20).score < 0.65
    assert data._calls < 240 * 60
