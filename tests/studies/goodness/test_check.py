import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.studies.goodness import held_out_r
from simlearn.studies.goodness.verdict_text import _about_the_classes
from tests.problems import blobs, digit_similarities, gaussian

HALVES = [(np.arange(60), np.arange(60, 120)), (np.arange(60, 120), np.arange(60))]


@pytest.fixture
def problem():
    X, y = blobs(120, spread=1.5)
    return gaussian(X), y


def test_at_tau_one_the_margins_are_the_definitions_by_brute_force(problem):
    K, y = problem
    signs = 2 * y - 1
    result = sl.check_goodness(sl.Dataset.from_matrix(K, y), tau=1.0, gamma=0.05, cv=HALVES)
    expected = np.array([np.mean([signs[i] * signs[j] * K[i, j] for j in HALVES[i < 60][0]]) for i in range(120)])
    assert np.allclose(result.margins, expected)
    assert 0 < result.epsilon == np.mean(expected < 0.05) < 1
    assert result.hinge == pytest.approx(np.maximum(0, 1 - expected / 0.05).mean())
    assert result.per_class["epsilon_class"].tolist() == [np.mean(expected[y == c] < 0.05) for c in (0, 1)]


def test_a_folds_labels_and_the_diagonal_do_not_reach_its_scores(problem):
    K, y = problem
    changed = np.r_[y[:60], np.random.default_rng(0).random(60) < 0.2]
    first = sl.check_goodness(sl.Dataset.from_matrix(K, y), cv=HALVES[:1])
    second = sl.check_goodness(sl.Dataset.from_matrix(K - np.eye(120), changed), cv=HALVES[:1])
    assert np.isnan(first.margins[:60]).all()
    assert np.allclose((first.margins * (2 * y - 1))[60:], (second.margins * (2 * changed - 1))[60:], atol=1e-5)


def test_gamma_and_tau_change_the_triple_and_never_the_verdict(problem):
    data = sl.Dataset.from_matrix(*problem)
    default, harsh = sl.check_goodness(data), sl.check_goodness(data, gamma=0.9, tau=0.9)
    assert (harsh.verdict, harsh.balanced_error, harsh.interval) == ("good", default.balanced_error, default.interval)
    assert (harsh.epsilon, harsh.gamma, harsh.tau) == (1.0, 0.9, 0.9)
    assert default.tau == 0.5
    assert default.epsilon <= np.mean(default.margins <= 0) + 0.05 + 1e-12


def test_balanced_error_weighs_the_sides_equally():
    X, y = blobs(300, classes=5, spread=1.5)
    result = sl.check_goodness(sl.Dataset.from_items(X, y == 0))
    wrong = result.margins < 0
    assert result.balanced_error == pytest.approx((wrong[y == 0].mean() + wrong[y != 0].mean()) / 2)
    assert result.tau == pytest.approx(0.2)
    assert result.focus.representatives["membership"].sum() == pytest.approx(0.2 * 300, rel=0.02)


def test_the_headline_is_the_worst_class_unless_another_is_asked_for():
    data = sl.Dataset.from_matrix(*digit_similarities(200, digits=4))
    result = sl.check_goodness(data)
    worst = result.per_class.loc[result.per_class["recall"].idxmin()]
    assert (result.focus.label, result.epsilon, result.gamma) == (worst["class"], worst["epsilon"], worst["gamma"])
    assert result.balanced_error == pytest.approx(result.per_class["balanced_error"].mean())
    assert sl.check_goodness(data, focus="2").epsilon == result.per_class["epsilon"][2]


def test_unlabelled_rows_and_tiny_classes_are_left_out():
    X, y = blobs(100, spread=0.5)
    labels = ["lone", "lone", None, *map(str, y[3:])]
    result = sl.check_goodness(sl.Dataset.from_items(X, labels))
    assert result.verdict == "good"
    assert np.isnan(result.margins).tolist() == [True, True] + [False] * 97
    assert any("'lone'" in note for note in result.notes)


def test_a_class_that_is_one_group_is_named_and_left_out():
    X, y = blobs(90, classes=3, spread=0.5)
    result = sl.check_goodness(sl.Dataset.from_items(X, y, groups=np.where(y == 2, -1, np.arange(90))))
    assert result.per_class["class"].tolist() == [0, 1]
    assert "only 2 of the 3 classes" in result.summary
    assert any("one group" in note and "'2'" in note for note in result.notes)


def test_few_groups_and_a_distance_taken_for_a_similarity_are_pointed_out(problem):
    K, y = problem
    assert "only 3" in sl.check_goodness(sl.Dataset.from_matrix(K, y, groups=np.arange(120) // 40)).notes[0]
    assert "wrong way round" in sl.check_goodness(sl.Dataset.from_matrix(1 - K, y, kind="similarity")).notes[0]


def test_a_fixed_split_is_respected(problem):
    result = sl.check_goodness(sl.Dataset.from_matrix(*problem, split=np.arange(120) >= 80))
    assert np.isnan(result.margins).tolist() == [True] * 80 + [False] * 40


def test_large_data_is_sampled_and_every_row_is_still_scored(monkeypatch):
    monkeypatch.setattr(held_out_r, "MOST_CANDIDATES", 150)
    X, y = blobs(2000, classes=10, spread=0.6)
    result = sl.check_goodness(sl.Dataset.from_items(X, y == 0), transfer="sign", kernel=True)
    assert result.verdict == "good"
    assert np.isfinite(result.margins).all()
    assert any("sample of 150 of the 2,000" in note for note in result.notes)


@pytest.mark.parametrize(("name", "f"), [("sign", np.sign), ("sigmoid:2", lambda z: np.tanh(2 * z))])
def test_pair_goodness_with_unit_weights_by_brute_force(problem, name, f):
    K, y = problem
    found = sl.check_goodness(sl.Dataset.from_matrix(K, y), transfer=name, cv=HALVES).pair_goodness
    for i in (0, 1, 118, 119):
        others = HALVES[i < 60][0]
        same, different = K[i, others[y[others] == y[i]]], K[i, others[y[others] != y[i]]]
        expected = np.mean([f(a - b) for a in same for b in different])
        assert found.items["uniform"][i] == pytest.approx(expected, abs=1e-12 if name == "sign" else 0.03)


def test_kernel_goodness_finds_a_planted_margin_whatever_the_kernels_unit():
    angles = np.random.default_rng(0).uniform(-1, 1, 100) * np.arccos(0.5) + np.pi * (np.arange(100) % 2)
    points = np.c_[np.cos(angles), np.sin(angles)]  # on the unit circle, at least 0.5 from the separator
    found = sl.check_goodness(
        sl.Dataset.from_matrix(40 * points @ points.T, np.arange(100) % 2), kernel=True
    ).kernel_goodness
    assert found.epsilon < 0.06
    assert 0.5 <= found.gamma <= 0.75
    product = found.trade_off["gamma"] * found.trade_off["tau"]
    assert np.allclose(product, product[0])
    assert found.trade_off[["gamma", "tau"]].max().max() <= 1 + 1e-9


def test_kernel_goodness_says_why_it_does_not_apply():
    X, y = blobs(60)
    for K, kind, reason in [(cdist(X, X), "distance", "distance"), (np.sign(X @ X.T), "similarity", "negative")]:
        found = sl.check_goodness(sl.Dataset.from_matrix(K, y, kind=kind), kernel=True).kernel_goodness
        assert found.epsilon is None
        assert reason in found.summary


def test_curves_rise_with_gamma_and_shuffled_labels_start_at_chance(problem):
    result = sl.check_goodness(sl.Dataset.from_matrix(*problem), curves=True, transfer="sign", kernel=True)
    lines = result.curves.groupby(["labels", "tau"])["epsilon"]
    assert lines.is_monotonic_increasing.all()
    assert lines.first()["true", 0.5] < 0.2 < 0.4 < lines.first()["shuffled", 0.5]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["interval"] == list(result.interval)


def test_progress_only_moves_forward(problem):
    shares = []
    sl.check_goodness(sl.Dataset.from_matrix(*problem), progress=lambda share, _: shares.append(share))
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gamma": 0}, "gamma"),
        ({"tau": 2}, "tau"),
        ({"transfer": "auto"}, "one transfer function"),
        ({"focus": "z"}, "no class 'z'"),
        ({"loss": "l2"}, "Unknown loss"),
        ({"cv": HALVES * 2}, "overlap"),
    ],
)
def test_bad_options_are_named(problem, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.check_goodness(sl.Dataset.from_matrix(*problem), **options)


def test_long_class_names_do_not_bury_the_verdict():
    def summary(names):
        merged = pd.DataFrame({"class": names[0:6:2], "other_class": names[1:6:2], "balanced_error": 0.5})
        found = SimpleNamespace(verdict="weak", merged=merged, classes=names, missed=[], beats_chance=lambda: True)
        return " ".join(_about_the_classes(found)[1])

    assert summary(list("abcdefghij")).count("% error)") == 3
    long = summary([f"a class with a long and descriptive name, number {number}" for number in range(10)])
    assert long.count("% error)") == 1
    assert "and 2 more pairs" in long
    assert long.endswith("number 7' and 2 more.")
