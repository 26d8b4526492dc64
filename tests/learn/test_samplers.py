from types import SimpleNamespace

import numpy as np
import pytest

from simlearn.data.splits import one_vs_rest
from simlearn.data.target import Classes
from simlearn.learn.landmarks import LandmarkChooser, LandmarkPlan
from simlearn.learn.samplers import SAMPLERS, Pool
from tests.problems import blobs, gaussian, noise


def pool_of(K, codes):
    unscaled = SimpleNamespace(block=lambda rows, columns: K[np.ix_(rows, columns)], costly_to_predict=False)
    return Pool(unscaled, Classes(codes=np.asarray(codes)), np.arange(len(K)))


def choose(name, K, codes, count, seed=0):
    return SAMPLERS[name].choose(pool_of(K, codes), count, np.random.default_rng(seed))


@pytest.mark.parametrize("name", SAMPLERS.names)
@pytest.mark.parametrize("K", [noise(30), np.ones((30, 30)), np.zeros((30, 30))], ids=["noise", "ones", "zeros"])
def test_landmarks_are_distinct_up_to_every_item(name, K):
    assert sorted(choose(name, K, np.arange(30) % 4 - 1, 30)) == list(range(30))


def test_dselect_adds_the_least_similar_item():
    X, y = blobs(60)
    K = gaussian(X)
    chosen = choose("dselect", K, y, 12).tolist()
    for step in range(2, 12):
        others = [item for item in range(60) if item not in chosen[:step]]
        assert chosen[step] == min(others, key=lambda item: K[item, chosen[:step]].sum())


@pytest.mark.parametrize("classes", [2, 5])
def test_dselect_cannot_miss_a_class_that_lies_in_the_middle(classes):
    X = np.random.default_rng(0).normal(size=(100, 2))
    y = np.where(np.linalg.norm(X, axis=1) < 0.4, 0, 1 + np.arange(100) % (classes - 1))
    assert sorted(y[choose("dselect", gaussian(X), y, classes)]) == list(range(classes))


def test_kmedoids_finds_each_clusters_medoid():
    X, y = blobs(90, classes=3, spread=0.3)
    K = gaussian(X)
    medoids = {np.flatnonzero(y == c)[K[y == c][:, y == c].sum(axis=1).argmax()] for c in range(3)}
    assert set(choose("kmedoids", K, np.full(90, -1), 3)) == medoids


def test_greedy_is_forward_selection_by_least_squares():
    rng = np.random.default_rng(0)
    K, y = rng.uniform(-1, 1, (50, 50)), np.arange(50) % 3
    np.fill_diagonal(K, 0)
    chosen = []
    for _ in range(6):
        residuals = {
            item: np.linalg.lstsq(np.c_[np.ones(50), K[:, [*chosen, item]]], one_vs_rest(y))[1].sum()
            for item in range(50)
            if item not in chosen
        }
        chosen.append(min(residuals, key=residuals.get))
    assert choose("greedy", K, y, 6).tolist() == chosen


def test_representative_draws_from_the_items_that_carry_the_signal():
    rng = np.random.default_rng(0)
    y, is_useful = np.arange(200) % 2, np.arange(200) < 100
    K = 0.2 * np.outer(2 * y - 1, (2 * y - 1) * np.where(is_useful, 1, -3)) + rng.uniform(-0.4, 0.4, (200, 200))
    assert is_useful[choose("representative", K, y, 30)].mean() >= 0.8


@pytest.mark.parametrize("name", SAMPLERS.names)
def test_smaller_sets_are_nested_and_pairs_are_opposed(name):
    X, y = blobs(60, classes=3)
    y[:6] = -1
    chooser = LandmarkChooser(pool_of(gaussian(X), y), (0,))
    small, large = (chooser.choose(LandmarkPlan(SAMPLERS[name], count, searched=20)).positions for count in (5, 20))
    assert small.tolist() == large[:5].tolist()
    chosen = chooser.choose(LandmarkPlan(SAMPLERS[name], 4, 7))
    for task, features in enumerate(chosen.maps):
        positive, negative = y[chosen.positions[features.pairs]].T
        assert positive.tolist() == [task] * 7
        assert set(negative) <= {0, 1, 2} - {task}
