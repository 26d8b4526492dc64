import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score

from simlearn.data.target import Classes, Numbers

ROWS = np.arange(200)


def test_the_errors_sum_to_scikit_learns_scores():
    rng = np.random.default_rng(0)
    codes, scores = rng.choice(3, 200, p=[0.7, 0.2, 0.1]), rng.normal(size=(200, 3))
    scores[ROWS, codes] += 1
    classes = Classes(codes=codes, classes=tuple("abc"))
    assert 1 - classes.errors(scores, ROWS).sum() == pytest.approx(
        balanced_accuracy_score(codes, scores.argmax(axis=1))
    )
    y = scores[:, 0] + rng.normal(size=200)
    assert 1 - Numbers.of_values(y).errors(scores[:, :1], ROWS).sum() == pytest.approx(r2_score(y, scores[:, 0]))


def test_knowing_only_the_stratum_is_worth_exactly_chance():
    rng = np.random.default_rng(0)
    strata = rng.integers(4, size=200)
    codes = np.where(rng.random(200) < 0.8, strata % 3, rng.integers(3, size=200))
    classes, guess = Classes(codes=codes, classes=(0, 1, 2), strata=strata), rng.random((4, 3))[strata]
    assert 1 - classes.errors(guess, ROWS).sum() == pytest.approx(classes.chance(ROWS))
    numbers = Numbers.of_values(strata + rng.normal(size=200)).within(strata)
    assert 1 - numbers.errors(guess[:, :1], ROWS).sum() == pytest.approx(0, abs=1e-12) == numbers.chance(ROWS)


def test_a_known_target_owes_nothing_to_the_other_rows():
    rng = np.random.default_rng(0)
    y, train = rng.normal(size=200), ROWS[::2]
    changed = np.where(ROWS % 2, 100 * rng.normal(size=200), y)
    for make in (Numbers.of_values, lambda values: Classes(codes=1 * (values > 0), classes=("low", "high"))):
        first, second = (make(values).known(train) for values in (y, changed))
        np.testing.assert_array_equal(first.codes, second.codes)
        np.testing.assert_array_equal(first.labels, second.labels)
        np.testing.assert_array_equal(first.guess(), second.guess())
        assert (first.codes[1::2] == -1).all()


def test_classes_that_are_left_out_lose_their_columns():
    target = Classes(codes=np.array([0, 2, 2, 3, 1]), classes=tuple("abcd"))
    kept = target.only(np.array([1, 2, 3]))
    assert (kept.classes, kept.codes.tolist()) == (("c", "d"), [-1, 0, 0, 1, -1])
    assert target.known(np.array([1, 3])).encode(np.array([1, 3])).tolist() == [[-1], [1]]
