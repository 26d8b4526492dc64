"""The verdict on problems whose answer is known."""

import numpy as np
import pytest
from sklearn.datasets import make_circles

import simlearn as sl
from tests.problems import blobs, digit_similarities, noise, xor


def unit_diagonal_noise(seed):
    return sl.Dataset.from_matrix(noise(200, seed), np.arange(200) % 2)


def shuffled_labels(seed):
    K, digits = digit_similarities(200)
    return sl.Dataset.from_matrix(K, np.random.default_rng(seed).permutation(digits % 2))


def constant_and_lopsided(seed):
    return sl.Dataset.from_matrix(np.ones((200, 200)), np.random.default_rng(seed).permutation(200) < 180)


def triplicates(seed, with_groups=True):
    rng = np.random.default_rng(seed)
    X = np.repeat(rng.normal(size=(70, 30)), 3, axis=0) + 0.01 * rng.normal(size=(210, 30))
    y = np.repeat(rng.permutation(70) % 2, 3)
    return sl.Dataset.from_items(X, y, groups=np.arange(210) // 3 if with_groups else None)


def test_forty_cases_without_signal():
    kinds = (unit_diagonal_noise, shuffled_labels, constant_and_lopsided, triplicates)
    results = {kind: [sl.check_goodness(kind(seed), random_state=seed) for seed in range(10)] for kind in kinds}
    verdicts = [result.verdict for of_kind in results.values() for result in of_kind]
    assert "good" not in verdicts
    assert verdicts.count("weak") <= 3
    for of_kind in results.values():
        assert np.mean([result.balanced_error for result in of_kind]) == pytest.approx(0.5, abs=0.05)


def test_replicates_without_their_groups_are_found():
    assert sl.check_goodness(triplicates(0, with_groups=False)).kept_apart
    for clean in (triplicates(0), unit_diagonal_noise(0), constant_and_lopsided(0), sl.Dataset.from_items(*xor())):
        assert not sl.check_goodness(clean).kept_apart


@pytest.mark.parametrize("seed", range(3))
def test_xor_is_good_under_rbf_and_under_linear_only_by_its_close_pairs(seed):
    assert sl.check_goodness(sl.Dataset.from_items(*xor(seed=seed), similarity="rbf")).verdict == "good"
    linear = sl.Dataset.from_items(*xor(seed=seed), similarity="linear")
    assert sl.check_goodness(linear, probe="r").verdict != "good"
    assert "Good for close pairs only" in sl.check_goodness(linear).summary


def test_rings_are_good():
    assert (
        sl.check_goodness(sl.Dataset.from_items(*make_circles(300, noise=0.08, factor=0.5, random_state=0))).verdict
        == "good"
    )


def test_ten_separable_rows_are_too_few():
    result = sl.check_goodness(sl.Dataset.from_items(*blobs(10, spread=0.1)))
    assert result.balanced_error == 0
    assert result.verdict != "good"


def test_a_well_separated_class_of_five_percent_is_good():
    y = np.arange(600) < 30
    X = np.random.default_rng(0).normal(size=(600, 5)) + 3 * y[:, None]
    assert sl.check_goodness(sl.Dataset.from_items(X, y)).verdict == "good"


def test_five_digits_under_ten_labels_merge_in_pairs():
    K, digits = digit_similarities(400, digits=5)
    halves = np.random.default_rng(0).choice(["a", "b"], 400)
    result = sl.check_goodness(
        sl.Dataset.from_matrix(K, [f"{d}{half}" for d, half in zip(digits, halves, strict=True)])
    )
    assert result.interval[1] < 0.25
    assert result.verdict == "weak"
    assert sorted(result.merged["class"] + result.merged["other_class"]) == [f"{d}a{d}b" for d in range(5)]
    assert f"{result.merged['class'][0]!r} and {result.merged['other_class'][0]!r}" in result.summary


@pytest.mark.parametrize("loss", ["hinge", "logistic", "quadratic"])
def test_fitted_pair_weights_are_at_chance_on_shuffled_labels_and_not_on_true_ones(loss):
    shuffled = [
        sl.check_goodness(shuffled_labels(seed), transfer="ramp:5", loss=loss).pair_goodness for seed in range(4)
    ]
    assert np.mean([found.balanced_error for found in shuffled]) == pytest.approx(0.5, abs=0.06)
    K, digits = digit_similarities(200)
    true = sl.check_goodness(sl.Dataset.from_matrix(K, digits % 2), transfer="ramp:5", loss=loss).pair_goodness
    assert true.balanced_error < min(0.15, true.uniform.balanced_error)
    assert true.mean_loss < 0.7 < min(found.mean_loss for found in shuffled)
