import gc
import weakref
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import simlearn as sl
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.landmark_method import LandmarkMethod
from tests.fitting import predictions_from
from tests.problems import blobs, gaussian

X, Y = blobs(60)


def test_three_items_are_the_fewest_that_a_scored_class_needs():
    data = sl.Dataset.from_items(X, np.repeat(["large", "other", "three", "two"], [30, 25, 3, 2]))
    held_out = hold_out(data).for_check()
    assert held_out.target.classes == ("large", "other", "three")
    assert held_out.data_notes[-1].endswith("cannot be scored: 'two'.")


def test_copies_in_one_group_prove_no_more_than_one_item():
    scores = np.random.default_rng(0).normal(size=(60, 2)) + np.eye(2)[Y]
    single = predictions_from(hold_out(sl.Dataset.from_items(X, Y), 5, 0), scores)
    copied = sl.Dataset.from_items(X.repeat(4, axis=0), Y.repeat(4), groups=np.arange(240) // 4)
    copies = predictions_from(hold_out(copied, 5, 0), scores.repeat(4, axis=0))
    assert copies.interval == pytest.approx(single.interval)
    assert copies.one_vs_rest.estimate.interval == pytest.approx(single.one_vs_rest.estimate.interval)


def test_a_fixed_split_trains_on_no_member_of_a_scored_group():
    data = sl.Dataset.from_items(X, Y, groups=np.arange(60) // 4, split=np.arange(60) >= 42)
    [(train, test)] = hold_out(data, 5, 0).splits
    assert (train.tolist(), test.tolist()) == (list(range(40)), list(range(42, 60)))


@pytest.mark.parametrize(
    "study",
    [
        sl.check_goodness,
        partial(sl.fit, cv=2),
        partial(sl.view_embedding, n_landmarks=5, cv=2),
        partial(sl.sweep_landmarks, counts=[3], baselines=True, cv=2),
    ],
    ids=["check", "fit", "embedding", "sweep"],
)
def test_a_matrix_is_freed_with_its_dataset(study):
    """Without a wait for the garbage collector, which a loop over large matrices would outrun."""
    K = gaussian(X)
    alive = weakref.ref(K)
    gc.disable()
    try:
        study(sl.Dataset.from_matrix(K, Y))
        del K
        assert alive() is None
    finally:
        gc.enable()


def test_other_folds_or_another_seed_are_not_answered_from_memory():
    data, rows = sl.Dataset.from_items(*blobs(60, spread=3.0)), np.arange(60)
    asked = [
        {"cv": 2},
        {"cv": 2, "random_state": 1},
        {"cv": [(rows[:30], rows[30:])]},
        {"cv": [(rows[30:], rows[:30])]},
    ]
    asked += [{"cv": asked[-1]["cv"], "random_state": 1}, {"cv": 2, "class_weight": {0: 9, 1: 1}}]
    for options in asked:
        known, fresh = (
            sl.view_embedding(own, n_landmarks=3, sampler="random", **options) for own in (data, replace(data))
        )
        assert known.margins.equals(fresh.margins)


def test_methods_that_share_a_fold_keep_their_own_class_weights():
    X, y = blobs(80, classes=4, spread=3.0)
    plain, balanced = (LandmarkMethod.of(n_landmarks=4, class_weight=weight) for weight in (None, "balanced"))
    together, alone = (hold_out(sl.Dataset.from_items(X, y == 0), cv=2).for_models() for _ in range(2))
    unweighted, weighted = together.predictions([plain, balanced])
    np.testing.assert_array_equal(weighted.scores, alone.predictions([balanced])[0].scores)
    assert not np.array_equal(weighted.scores, unweighted.scores)
