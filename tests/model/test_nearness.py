"""A model's confidence and intervals hold for items unlike its own, and for rare classes."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine

import simlearn as sl
from simlearn.learn import uncertainty
from tests.model.test_knowing_its_limits import FIXED, reloaded
from tests.problems import blobs, families, wave


@pytest.mark.parametrize("similarity", ["rbf", "manhattan", "linear"])
def test_items_ten_times_too_large_get_the_confidence_of_a_guess(similarity):
    X, y = load_wine(return_X_y=True)
    model = reloaded(sl.fit(sl.Dataset.from_items(X[::2], y[::2], similarity=similarity)))
    usual, large = model.predict(X[1::2]), model.predict(10 * X[1::2])
    assert usual["confidence"].mean() > 0.88
    np.testing.assert_allclose(large.filter(like="p_").mean(), np.bincount(y[::2]) / 89, atol=0.03)
    assert not large["nearness"].any()


def test_a_class_that_was_never_seen_is_far_and_ordinary_items_are_spread_evenly():
    X, y = load_digits(return_X_y=True)
    old, new = np.split(np.random.default_rng(0).permutation(np.flatnonzero(y != 4)), [900])
    model = sl.fit(sl.Dataset.from_items(X[old], y[old], similarity="manhattan"), **FIXED)
    ordinary, unseen = model.predict(X[new]), model.predict(X[y == 4])
    assert (unseen["nearness"] < 0.05).mean() > 0.6
    assert ordinary["nearness"].quantile([0.05, 0.5]).tolist() == pytest.approx([0.05, 0.5], abs=0.06)
    assert ordinary["familiar"].equals(ordinary["nearness"] >= 0.01)
    assert unseen["confidence"].mean() < ordinary["confidence"].mean() - 0.1


def test_the_nearest_training_item_is_named_by_its_id():
    X, y = blobs(260, classes=3)
    ids = np.array([f"s{row}" for row in range(200)])
    model = reloaded(sl.fit(sl.Dataset.from_items(X[:200], y[:200], ids=ids), **FIXED))
    copies = model.predict(X[:200])
    assert copies["nearest"].tolist() == ids.tolist() and copies["nearness"].eq(1).all()
    assert np.mean(model.predict(X[200:])["nearest"] == ids[cdist(X[200:], X[:200]).argmin(axis=1)]) > 0.65


def test_under_a_sparse_similarity_it_is_the_best_hit():
    K, y = families(900, 40)
    model = reloaded(sl.fit(sl.Dataset.from_matrix(K[:700, :700], y[:700])))
    landmarks = np.array(model.landmark_ids)
    hits = K[700:, landmarks.astype(int)].toarray()
    expected = np.where(hits.any(axis=1), landmarks[hits.argmax(axis=1)], "")
    assert model.predict(K[700:, :700])["nearest"].fillna("").tolist() == expected.tolist()


def test_no_label_of_a_test_side_shapes_the_confidence():
    X, y = blobs(200, spread=2.0)
    is_test = np.arange(200) >= 140
    one, other = (sl.fit(sl.Dataset.from_items(X, own, split=is_test), **FIXED) for own in (y, y ^ is_test))
    pd.testing.assert_frame_equal(one.predict(X), other.predict(X))


def series(seed, count):
    """Families of close analogues. A family's own part of the number cannot be told from outside it."""
    rng = np.random.default_rng(seed)
    centres, family = rng.normal(size=(count, 12)), np.arange(count).repeat(8)
    return rng.normal(centres[family], 0.15), (centres[:, 0] + rng.normal(size=count))[family] + rng.normal(
        0, 0.2, len(family)
    )


@pytest.mark.parametrize("task", ["regression", None])
def test_it_holds_both_for_close_analogues_and_for_new_families(task):
    (X, y), (far, far_y) = series(0, 150), series(1, 400)
    y, far_y = (y, far_y) if task else (y > 0, far_y > 0)
    is_old = np.arange(len(y)) % 2 == 0
    model = sl.fit(sl.Dataset.from_items(X[is_old], y[is_old], task=task), n_landmarks=100, transfer="curved")
    near, new = model.predict(X[~is_old]), model.predict(far)
    for found, truth in ((near, y[~is_old]), (new, far_y)):
        if task:
            assert 0.84 < pd.Series(truth).between(found["lower"], found["upper"]).mean() < 0.97
        else:
            assert found["confidence"].mean() == pytest.approx(np.mean(found["prediction"] == truth), abs=0.06)
    assert near["nearness"].median() > 0.95 > 0.7 > new["nearness"].median()


def test_intervals_grow_with_the_errors_and_a_price_is_never_negative():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(3_600, 2))
    y = 100 * np.exp(3 * X[:, 0]) * (1 + 0.25 * rng.normal(size=3_600)).clip(0.05)
    model = reloaded(sl.fit(sl.Dataset.from_items(X[:600], y[:600], task="regression"), n_landmarks=30))
    estimator = sl.LandmarkRegressor(n_landmarks=30).fit(X[:600], y[:600])
    for ends in (model.predict(X[600:])[["lower", "upper"]].to_numpy(), estimator.predict_interval(X[600:])):
        is_covered = pd.Series(y[600:]).between(*ends.T)
        assert is_covered.groupby(pd.qcut(X[600:, 0], 4, labels=False)).mean().between(0.83, 0.96).all()
        assert ends.min() >= 0


def test_a_long_tailed_target_gets_an_interval_as_wide_as_the_checks():
    X, y = wave(150)
    data = sl.Dataset.from_items(X, np.exp(2 * (y - 10) + np.random.default_rng(0).normal(size=150)), task="regression")
    model, found = reloaded(sl.fit(data)), sl.check_goodness(data)
    low, high = model.score_interval
    assert high - low == pytest.approx(np.ptp(found.score_interval), rel=0.5)
    assert f"The 95% interval is {low:.3f} to {high:.3f}." in model.summary


def test_a_class_of_one_in_twenty_is_found_and_its_confidence_is_calibrated():
    y = np.arange(21_000) % 20 == 0
    X = np.random.default_rng(0).normal(size=(21_000, 2)) + 1.1 * y[:, None]
    found = sl.fit(sl.Dataset.from_items(X[:1_000], y[:1_000])).predict(X[1_000:])
    is_right = found["prediction"] == y[1_000:]
    assert is_right[y[1_000:]].mean() >= 0.65
    for _, own in found.assign(right=is_right).groupby("prediction"):
        assert own["confidence"].mean() == pytest.approx(own["right"].mean(), abs=0.04)
    assert found["p_True"].mean() == pytest.approx(0.05, abs=0.01)


def test_classes_of_one_item_count_as_wrong():
    X, y = blobs(120, classes=3, spread=0.3)
    others = np.random.default_rng(0).normal(5, 3, (60, 3))
    model = sl.fit(sl.Dataset.from_items(np.vstack([X, others]), [*y, *range(3, 63)]), n_landmarks=20)
    assert 0.55 < model.accuracy <= 120 / 180 and model.score == pytest.approx(3 / 63)
    assert f"right for {model.accuracy:.1%} of the items" in model.summary
    assert not model.predict(X).filter(like="p_").shape[1]


@pytest.mark.parametrize("change", ["renamed", "lacking", "added"])
def test_a_table_whose_common_taxa_do_not_match_is_refused(change):
    rng, ids = np.random.default_rng(0), [f"s{row}" for row in range(40)]
    counts = pd.DataFrame(rng.poisson(20, (30, 40)), [f"taxon {n}" for n in range(30)], ids).rename_axis("#OTU ID")

    def file(table):
        return io.BytesIO(table.to_csv(sep="\t").encode())

    model = reloaded(sl.fit(sl.load(file(counts), labels=file(pd.DataFrame({"label": [0, 1] * 20}, ids))), **FIXED))

    def changed(count):
        renamed = counts[:count].rename(index=str.upper)
        return file(
            pd.concat(
                {"renamed": [renamed], "lacking": [], "added": [renamed, counts[:count]]}[change] + [counts[count:]]
            )
        )

    assert len(model.predict(changed(1))) == 40
    with pytest.raises(sl.InputError, match=r"hold 1\d% of the (training|new) counts"):
        model.predict(changed(5))


def test_the_gradients_by_finite_differences(monkeypatch):
    from scipy import optimize

    minimize, gaps, rng = optimize.minimize, [], np.random.default_rng(0)

    def checked(function, start, **options):
        gaps.append(check_grad(lambda at: function(at)[0], lambda at: function(at)[1], rng.normal(0, 0.3, len(start))))
        return minimize(function, start, **options)

    monkeypatch.setattr(optimize, "minimize", checked)
    columns, shares = rng.normal(size=(400, 3)), np.array([0.6, 0.3, 0.1])
    uncertainty.Spread.fit(0, 1, rng.normal(size=400), columns)
    uncertainty.Confidence.fit(
        columns, rng.integers(3, size=400), rng.random(400), columns[:, :2], shares, shares[::-1]
    )
    assert len(gaps) == 7 and max(gaps) < 1e-3
