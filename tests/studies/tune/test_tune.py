import json
from functools import partial

import numpy as np
import pytest
from sklearn.model_selection import ShuffleSplit

import simlearn as sl
from simlearn.evaluate import costly
from simlearn.evaluate.intervals import Errors
from simlearn.studies.goodness import held_out_r
from simlearn.studies.tune.grid import members_of
from tests.problems import blobs, xor

WIDTHS = [0.001, 0.7]


def gaussian_data(X, y, width=0.001, **options):
    return sl.Dataset.from_items(X, y, similarity_params={"width": width, "standardize": False}, **options)


def reach(a, b, width=0.02):
    return np.exp(-abs(a - b) / width)


@pytest.fixture(scope="module")
def tuned():
    data = gaussian_data(*xor(80))
    return data, sl.tune_similarity(data, values=WIDTHS)


def test_a_bad_width_is_mended(tuned):
    data, result = tuned
    assert (result.change, result.value, result.verdict, result.fold_values) == ("better", 0.7, "good", (0.7,) * 5)
    assert result.gain == pytest.approx(result.current_error - result.balanced_error)
    assert result.summary.startswith("Tuning helps: use width = 0.7, not 0.001.")
    assert any("end of those tried" in note for note in result.notes)
    assert sl.tune_similarity(data.with_params(dict(result.params)), values=WIDTHS).change == "no real difference"
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["curve"][1]["folds_choosing"] == 5
    assert list(sl.plots.family_curve(result).data[1].y) == result.to_frame()["balanced_accuracy"].tolist()


def test_the_curve_is_the_goodness_check_at_each_value():
    data = gaussian_data(*blobs(60, classes=3, spread=1.3), width=2)
    for row in sl.tune_similarity(data, values=[1]).curve.itertuples():
        check = sl.check_goodness(data.with_params({"width": row.value}))
        assert 0 < row.balanced_error == pytest.approx(check.balanced_error, abs=0.005)
        assert (row.verdict, row.tau) == (check.verdict, check.tau)
        assert (row.epsilon, row.gamma) == pytest.approx((check.epsilon, check.gamma), rel=0.15)


def test_each_fold_chooses_without_its_own_labels_and_is_scored_under_its_choice():
    X, y = blobs(60, spread=2.5, seed=1)
    fold, widths = np.arange(60) // 12, [0.05, 1, 5]
    splits = [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in range(5)]
    result = sl.tune_similarity(gaussian_data(X, y, 1), values=widths, cv=splits)
    assert len(set(result.fold_values)) > 1
    named = {width: sl.diagnose(gaussian_data(X, y, width), cv=splits).items["looks_like"] for width in widths}
    credit = [0.5 if (guess := named[result.fold_values[fold[i]]][i]) is None else guess == y[i] for i in range(60)]
    assert result.balanced_accuracy == pytest.approx(np.mean(credit))
    for one in (0, 3):
        other = sl.tune_similarity(gaussian_data(X, y ^ (fold == one), 1), values=widths, cv=splits)
        assert other.fold_values[one] == result.fold_values[one]


def test_choosing_among_noise_does_not_leak():
    def cell(table, a, b, k=0):
        return table[k, a, b]

    tables = np.random.default_rng(0).uniform(-1, 1, (4, 10, 40, 40))
    results = [
        sl.tune_similarity(
            sl.Dataset.from_items(range(40), np.arange(40) % 2, similarity=partial(cell, table)),
            "k",
            range(10),
        )
        for table in tables
    ]
    assert np.mean([result.curve["balanced_error"].min() for result in results]) < 0.4  # the naive answer flatters
    assert np.mean([result.balanced_error for result in results]) > 0.44
    assert all(result.verdict != "good" and result.change != "better" for result in results)


def test_a_fixed_splits_test_labels_choose_nothing():
    X, y = xor(80)
    is_test = np.arange(80) >= 50
    honest, flipped = (
        sl.tune_similarity(gaussian_data(X, labels, split=is_test), values=WIDTHS)
        for labels in (y, np.where(is_test, 1 - y, y))
    )
    assert honest.value == flipped.value == 0.7
    assert flipped.balanced_error == pytest.approx(1 - honest.balanced_error)


@pytest.mark.parametrize("cv", [2, 5])
def test_replicates_in_one_group_cannot_vote_for_a_narrow_width(cv):
    X, y = blobs(30, spread=1.5)
    X, y, groups = X.repeat(3, axis=0), y.repeat(3), np.arange(30).repeat(3)
    assert sl.tune_similarity(gaussian_data(X, y, 3), values=[0.001], cv=cv).curve["balanced_error"][0] < 0.35
    assert set(sl.tune_similarity(gaussian_data(X, y, 3, groups=groups), values=[0.001], cv=cv).fold_values) == {3}


def test_samples_are_stated(monkeypatch):
    monkeypatch.setattr(held_out_r, "MOST_CANDIDATES", 50)
    result = sl.tune_similarity(gaussian_data(*xor(200)), values=WIDTHS, max_items=120)
    assert (result.value, result.verdict) == (0.7, "good")
    assert "120 of the 200" in result.notes[0]
    assert any("50 of the 120" in note for note in result.notes)


def test_a_function_is_tuned_and_every_value_counts_towards_its_cost(monkeypatch):
    x = np.linspace(0, 1, 300)
    data = sl.Dataset.from_items(x, x > 0.5, similarity=reach)
    members = members_of(data)
    assert (members.parameter, members.values) == ("width", (0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16))
    shares = []
    result = sl.tune_similarity(data, values=[1], max_items=40, progress=lambda share, _: shares.append(share))
    assert result.verdict == "good"
    assert "40 of the 300" in result.notes[0]
    assert shares == sorted(shares)
    assert shares[-1] == 1
    monkeypatch.setattr(sl.Dataset, "seconds_per_pair", 1e-3)
    assert costly.plan_pairs(data).notes == ()
    assert (len(members.plan().rows), members.plan().pairs) == (100, 7 * 100 * 101 // 2)


def test_default_grids():
    X, y = blobs(20, classes=2)
    series = sl.Dataset.from_items(np.tile(X, 20), y, similarity="dtw")
    assert members_of(series).values == (0, 1, 2, 4, 8, 16, 40)
    assert members_of(sl.Dataset.from_items(["ACGTT", "TTGCA"] * 10, y, similarity="kmer")).values == (1, 2, 3, 4, 5)
    for name in ("rbf", "laplacian", "polynomial", "tanh", "cosine"):
        data = sl.Dataset.from_items(X, y, similarity=name)
        for parameter in data.measure.params:
            members = members_of(data, parameter)
            assert [members.at(value).measure.params[parameter] for value in members.values] == list(members.values)
    unscaled = members_of(sl.Dataset.from_items(1000 * X, y), "standardize").at(False)
    assert unscaled.measure.params["width"] > 1000


X, Y = blobs(20)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (X, {}, "Expected a Dataset"),
        (sl.Dataset.from_matrix(X @ X.T, Y), {}, "matrix, which has no parameter"),
        (sl.Dataset.from_items(X, Y, similarity="gower"), {}, "no parameter to tune"),
        (sl.Dataset.from_items(X, Y, similarity=lambda a, b: a @ b), {}, "similarity_params"),
        (sl.Dataset.from_items(X, Y, similarity=lambda a, b, p=1, q=2: a @ b), {}, "Which parameter"),
        (sl.Dataset.from_items(X, Y, similarity=lambda a, b, p=0: a @ b), {}, "Give the values"),
        (sl.Dataset.from_items(X, Y, similarity="dtw"), {"max_items": [2]}, "whole number"),
        (gaussian_data(X, Y), {"parameter": "k"}, "It has: 'width'"),
        (gaussian_data(X, Y), {"values": [-1]}, "at least"),
        (gaussian_data(X, Y), {"values": [0.001]}, "from 2 to 50"),
        (gaussian_data(X, Y), {"cv": ShuffleSplit(5, test_size=0.5, random_state=0)}, "overlap"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.tune_similarity(data, **options)


def test_a_change_is_real_only_beyond_chance():
    rng, weights = np.random.default_rng(0), np.full(100, 0.01)
    equals = (rng.random((400, 100)) < 0.2).astype(int) - (rng.random((400, 100)) < 0.2)

    def change(gains, groups):
        return Errors(0.2 * weights, weights, groups, 1.25).gain_over(Errors(0.2 * weights + gains, weights, groups))

    assert np.mean([change(gains / 100, None).low > 0 for gains in equals]) < 0.025
    gains = weights * (np.arange(100) < 20)
    assert change(gains, None).direction == "better"
    assert change(-gains, None).direction == "worse"
    assert change(gains, np.arange(100) // 10).direction == "no real difference"
