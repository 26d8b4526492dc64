import numpy as np
import pytest

import simlearn as sl
from simlearn.studies.suggest import _NOISE, _pick

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (400, 2))
IS_KNOWN = np.arange(400) < 40


def picked(y, count=10, **options):
    task = "regression" if y.dtype.kind == "f" else None
    data = sl.Dataset.from_items(X, np.where(IS_KNOWN, y, None), task=task)
    return sl.suggest_items(data, count, **options).to_frame()["id"].astype(int).to_numpy()


def test_the_picks_are_unlabelled_and_spread_along_the_boundary():
    rows = picked(np.where(X[:, 0] > 0, "right", "left"))
    assert len(set(rows)) == 10 and not IS_KNOWN[rows].any()
    assert np.abs(X[rows, 0]).max() < 0.35 and np.ptp(X[rows, 1]) > 1.3


def test_it_finds_a_class_and_either_end_of_a_number():
    y = np.where(X[:, 0] > 0.6, "rare", "common")
    assert (y[picked(y, find="rare")] == "rare").mean() >= 0.9
    assert X[picked(X[:, 0], find="low"), 0].max() < -0.6 and X[picked(X[:, 0], find="high"), 0].min() > 0.6


def test_without_labels_the_picks_cover_every_cluster():
    centres = np.repeat(np.eye(5) * 10, 30, axis=0)
    found = sl.suggest_items(sl.Dataset.from_items(centres + RNG.normal(size=centres.shape), None), 5)
    assert sorted(found.to_frame()["id"].astype(int) // 30) == [0, 1, 2, 3, 4]


def test_each_pick_leaves_the_least_variance():
    points = RNG.normal(size=(12, 1))
    K, picks = np.exp(-((points - points.T) ** 2)), []

    def left(rows):
        return np.trace(K - K[:, rows] @ np.linalg.solve(K[np.ix_(rows, rows)] + _NOISE * np.eye(len(rows)), K[rows]))

    for _ in range(4):
        picks.append(min(set(range(12)) - set(picks), key=lambda row: left([*picks, row])))
    assert _pick(K.copy(), 4, None) == picks


@pytest.mark.parametrize(("options", "cause"), [({"find": "other"}, "'left', 'right'"), ({"count": 0}, "count")])
def test_bad_options_are_named(options, cause):
    with pytest.raises(sl.InputError, match=cause):
        picked(np.where(X[:, 0] > 0, "right", "left"), **options)


def test_with_every_item_labelled_there_is_none_to_suggest():
    with pytest.raises(sl.InputError, match="Every item has a label"):
        sl.suggest_items(sl.Dataset.from_items(X, X[:, 0] > 0), 3)
