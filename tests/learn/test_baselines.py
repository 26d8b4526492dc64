import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import simlearn as sl
from simlearn.data.target import Classes
from simlearn.learn import baselines
from simlearn.learn.method import TrainingSet
from tests.fitting import predicted
from tests.problems import blobs, gaussian, noise


def predictions(data, train, test):
    training = TrainingSet.of(data, train)
    found = [baseline.fit(training) for baseline in baselines.BASELINES_OF["classification"]]
    return [(predicted(predictor, data, test).tolist(), predictor.comparisons) for predictor in found]


def kernel_of(K, codes):
    return baselines.Kernel(K, Classes(codes=codes, classes=tuple(range(codes.max() + 1))), np.ones(len(K)))


@pytest.mark.parametrize(
    ("correction", "corrected"),
    [(baselines.clipped, lambda values: np.maximum(values, 0)), (baselines.flipped, np.abs)],
)
def test_a_training_item_seen_again_gets_its_own_corrected_row(correction, corrected):
    K = noise(20)
    values, vectors = np.linalg.eigh(K)
    train, correct = correction(kernel_of(K, np.arange(20) % 2))
    assert values.min() < -1
    assert np.allclose(train, vectors * corrected(values) @ vectors.T)
    assert np.allclose(correct(K[:5]), train[:5])


def test_shift_and_square_give_kernels():
    K = noise(20)
    shifted, unchanged = baselines.shifted(kernel_of(K, np.arange(20) % 2))
    squared, square = baselines.squared(kernel_of(K, np.arange(20) % 2))
    assert np.linalg.eigvalsh(shifted).min() == pytest.approx(0, abs=1e-9)
    assert (unchanged(K[:5]) == K[:5]).all()
    assert np.allclose(np.linalg.eigvalsh(squared), np.sort(np.linalg.eigvalsh(K) ** 2))
    assert np.allclose(square(K[:5]), squared[:5])


def test_neighbours_are_scikit_learns():
    X, y = blobs(120, spread=2.5)
    fits = baselines.nearest_neighbours(kernel_of(gaussian(X[:70]), y[:70]), (1, 5))
    for k, (score, _) in zip((1, 5), fits, strict=True):
        expected = KNeighborsClassifier(k).fit(X[:70], y[:70]).predict(X[70:])
        assert (score(gaussian(X[70:], X[:70])).argmax(axis=1) == expected).all()


def test_only_linked_neighbours_vote_and_without_any_the_largest_class_wins():
    codes = np.repeat([0, 1, 2], [12, 15, 3])
    one_link = np.zeros((2, 30))
    one_link[0, -1] = 0.5
    for score, _ in baselines.nearest_neighbours(kernel_of(np.eye(30), codes), (1, 9, 25)):
        assert score(one_link).argmax(axis=1).tolist() == [2, 1]


def test_neighbours_on_a_sparse_graph_sorted_by_class():
    codes, degree = np.arange(300) // 150, np.tile([0.3, 4], 150)
    weights = np.random.default_rng(1).uniform(0.25, 0.5, (300, 300))
    chances = np.outer(degree, degree) * np.where(codes[:, None] == codes, 0.02, 0.007)
    is_link = np.random.default_rng(0).random((300, 300)) < chances
    data = sl.Dataset.from_matrix(np.where(is_link | is_link.T, weights + weights.T, np.nan), codes)
    assert sl.sweep_landmarks(data, [5], baselines=True).baselines["accuracy"][0] >= 0.85


def test_test_labels_play_no_part_in_tuning():
    X, y = blobs(90, spread=2.5)
    first, second = (
        predictions(sl.Dataset.from_matrix(gaussian(X), labels), np.arange(60), np.arange(60, 90))
        for labels in (y, np.r_[y[:60], 1 - y[60:]])
    )
    assert first == second


@pytest.mark.parametrize("spread", [0.5, 2.5])
def test_settings_that_are_skipped_give_what_a_fit_would(spread):
    X, y = blobs(120, classes=3, spread=spread)
    kernel, rows = kernel_of(gaussian(X[:70]), y[:70]), gaussian(X[70:], X[:70])
    settings = (0.01, 1, 100, 1e4)
    for C, (score, _) in zip(settings, baselines.svm(kernel, settings), strict=True):
        assert (score(rows) == next(baselines.svm(kernel, [C]))[0](rows)).all()


def test_a_kernel_is_told_from_a_matrix_that_needs_correcting():
    X, y = blobs(40)
    of_low_rank = X @ X.T
    kinds = [kernel_of(K, y).is_psd for K in (of_low_rank, of_low_rank - 1e-4 * np.eye(40), noise(40))]
    assert kinds == [True, False, False]


def test_sharing_one_svm_on_a_kernel_changes_no_baseline(monkeypatch):
    data = sl.Dataset.from_items(*blobs(60, spread=2.5))
    shared = predictions(data, np.arange(40), np.arange(40, 60))
    monkeypatch.setattr(baselines.Kernel, "is_psd", False)
    assert predictions(data, np.arange(40), np.arange(40, 60)) == shared
