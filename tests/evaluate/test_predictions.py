"""Pooled predictions against scikit-learn's metrics."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import ShuffleSplit

import simlearn as sl
from simlearn.evaluate.held_out import hold_out
from simlearn.evaluate.intervals import Errors, SquaredErrors
from simlearn.learn.method import ScoreFunction
from tests.fitting import predictions_from

RNG = np.random.default_rng(0)
CODES = RNG.choice(3, 150, p=[0.6, 0.3, 0.1])
SCORES = RNG.normal(size=(150, 3)) + np.eye(3)[CODES]
GROUPS = np.repeat(np.arange(8), [80, 30, 15, 10, 6, 4, 3, 2])


def test_the_figures_of_classes_are_those_of_all_rows_together():
    found = predictions_from(hold_out(sl.Dataset.from_items(SCORES, CODES, groups=GROUPS)), SCORES)
    predicted = SCORES.argmax(axis=1)
    assert found.score == pytest.approx(metrics.balanced_accuracy_score(CODES, predicted))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(CODES, predicted))
    assert abs(found.figures_by_fold()["accuracy"].mean() - found.accuracy) > 0.01
    assert found.recall == pytest.approx(metrics.recall_score(CODES, predicted, average=None))
    assert found.precision == pytest.approx(metrics.precision_score(CODES, predicted, average=None))
    assert found.auc == pytest.approx(metrics.roc_auc_score(np.eye(3)[CODES], SCORES))
    rivals = np.where(np.eye(3)[CODES], -np.inf, SCORES).max(axis=1)
    assert found.lead == pytest.approx((SCORES[np.arange(150), CODES] - rivals) / 2)


def test_the_figures_of_a_number_are_those_of_all_rows_together():
    y = SCORES.sum(axis=1)
    held_out = hold_out(sl.Dataset.from_items(SCORES, y, groups=GROUPS, task="regression"))
    expected = {"r2": metrics.r2_score(y, SCORES[:, 0]), "mae": metrics.mean_absolute_error(y, SCORES[:, 0])}
    assert predictions_from(held_out, SCORES[:, :1]).figures == pytest.approx(expected)


def test_a_class_that_a_fold_never_saw_counts_as_wrong():
    held_out = hold_out(sl.Dataset.from_items(SCORES, CODES))
    knows_two = ScoreFunction(lambda _, rows: np.eye(3)[CODES[rows]][:, [0, 2]] - [5, 5.1], np.array([0, 2]), 1)
    assert held_out.pool([(fold, knows_two) for fold in held_out.folds()]).recall.tolist() == pytest.approx([1, 0, 1])


def test_rows_that_are_held_out_again_prove_no_more():
    data = sl.Dataset.from_items(SCORES, CODES)
    once, often = (
        predictions_from(hold_out(data, cv), SCORES) for cv in (5, ShuffleSplit(40, test_size=0.5, random_state=0))
    )
    assert len(often.scored) == 3_000
    assert often.estimate.size == pytest.approx(once.estimate.size, rel=0.1)


def errors_of(residuals, y, groups=None):
    squares = (y - y.mean()) ** 2
    return SquaredErrors(
        residuals**2 / squares.sum(), np.full(len(y), 1 / len(y)), groups, squares=squares / squares.sum()
    )


def test_the_jackknife_leaves_each_group_out():
    y, residuals, groups = SCORES[:30, 0], SCORES[:30, 1], np.arange(30) // 3
    squares = (y - y.mean()) ** 2
    by_loop = np.log([np.sum(residuals[groups != one] ** 2) / squares[groups != one].sum() for one in range(10)])
    assert errors_of(residuals, y, groups).estimate.variance == pytest.approx(9 * by_loop.var())


def test_the_interval_of_r2_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        signal, noise = rng.normal(size=(2, 80))
        low, high = errors_of(noise, 2 * signal + noise).estimate.interval
        covered += low <= 1 / 5 <= high
    assert 0.93 <= covered / 300 < 1


def test_copies_within_a_group_make_no_gain_surer():
    def gain(copies):
        groups = np.arange(30).repeat(copies)
        weights = np.full(len(groups), 1 / len(groups))
        better, worse = (Errors(weights * (groups < wrong), weights, groups) for wrong in (3, 7))
        return better.gain_over(worse)

    assert gain(20).low == pytest.approx(gain(1).low)
    assert gain(20).low < 0 < gain(20).high
