import numpy as np
import pytest
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.data.splits import assign_folds, make_splits, population_weights, stratified_sample


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_folds_share_each_class_evenly(rng):
    codes = np.repeat([0, 1, 2], [53, 11, 3])
    table = np.zeros((5, 3))
    np.add.at(table, (assign_folds(codes, None, 5, rng), codes), 1)
    assert (np.ptp(table, axis=0) <= 1).all()


def test_groups_stay_whole_and_classes_are_spread(rng):
    groups = rng.integers(40, size=300)
    codes = (groups < 6).astype(int)
    folds = assign_folds(codes, groups, 5, rng)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert all(set(codes[folds == fold]) == {0, 1} for fold in range(5))


def test_with_few_groups_each_is_a_fold(rng):
    groups = np.arange(12) % 3
    assert [groups[test].tolist() for _, test in make_splits(5, np.arange(12) % 2, groups, rng)] == [
        [0] * 4,
        [1] * 4,
        [2] * 4,
    ]


@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (1, None, "at least 2"),
        ("five", None, "number of folds"),
        ([([0, 1, 2], [2, 3])], None, "same row"),
        ([([0, 1], [99])], None, "does not index"),
        (KFold(2), np.arange(6) % 2, "same group"),
        (3, np.zeros(6, dtype=int), "one group"),
    ],
)
def test_splits_that_hold_nothing_out_are_refused(cv, groups, message, rng):
    with pytest.raises(sl.InputError, match=message):
        make_splits(cv, np.arange(6) % 2, groups, rng)


def test_a_sample_keeps_small_classes_and_says_what_each_row_stands_for(rng):
    codes = np.repeat([0, 1], [9_990, 10])
    sample = stratified_sample(codes, 200, rng)
    assert np.bincount(codes[sample]).tolist() == [190, 10]
    assert np.bincount(codes[sample], population_weights(codes, sample)) == pytest.approx([9_990, 10])
