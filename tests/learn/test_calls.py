"""A slow similarity costs about one call per item and landmark."""

from collections import Counter

import numpy as np
import pytest
from joblib import parallel_config

import simlearn as sl
from simlearn.data.target import Target
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.samplers import Pool, spread
from tests.problems import blobs, wave

N = 600
ITEMS = list(range(N))


class Counted:
    """A lopsided function of two positions, which saves nothing by symmetry."""

    def __init__(self, X):
        self.X, self.calls = X.tolist(), Counter()

    def __call__(self, a, b):
        self.calls[a, b] += 1
        return -abs(self.X[a][0] - self.X[b][0]) - abs(self.X[a][1] - self.X[b][1]) - 0.01 * self.X[b][0]


def drawn(data, count, seed=0):
    return spread(Pool(data, Target.of(data), np.arange(len(data))), count, np.random.default_rng(seed)).tolist()


def test_spread_nests_needs_no_labels_and_reads_only_its_own_columns():
    function = Counted(blobs(N)[0])
    data = sl.Dataset.from_items(ITEMS, None, similarity=function)
    function.calls.clear()
    most = drawn(data, 40)
    assert len(set(most)) == 40
    assert {b for _, b in function.calls} <= set(most)
    assert all(drawn(data, count) == most[:count] for count in (1, 7, 23))
    assert sorted(drawn(data.take(np.arange(20)), 20)) == list(range(20))


def test_spread_finds_small_clusters_that_random_draws_miss():
    cluster = np.append(np.zeros(270, dtype=int), np.arange(1, 7).repeat(5))
    X = np.eye(7)[cluster] + 0.01 * np.random.default_rng(0).normal(size=(300, 7))
    data = sl.Dataset.from_items(X, None)
    assert np.mean([len(set(cluster[drawn(data, 12, seed)])) for seed in range(10)]) > 6.5  # at random, about 2


@pytest.mark.parametrize("estimator", [sl.LandmarkClassifier, sl.LandmarkRegressor, sl.LandmarkEmbedding])
def test_an_estimator_calls_once_per_item_and_landmark_and_says_so(estimator, capsys):
    X, y = blobs(N)
    function = Counted(X)
    model = estimator(function, n_landmarks=30, transfer="auto", verbose=True).fit(ITEMS, y)
    assert N * 30 <= model.n_calls_ == function.calls.total() <= N * 30 + 32**2
    said = capsys.readouterr().err
    assert "600 items with 30 landmarks takes about" in said and "100%" in said
    assert f"called {model.n_calls_:,} times" in said
    assert estimator(n_landmarks=3).fit(X, y).n_calls_ == 0
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("count", "task", "groups", "options"),
    [
        (30, "classification", None, {}),
        (10, "classification", "none", {}),
        (20, "classification", np.arange(N) // 7, {"class_weight": "balanced"}),
        (20, "regression", None, {}),
        (20, "classification", None, {"transfer": "ftune-s"}),
        (40, "classification", "none", {"sampler": "random", "transfer": None}),
    ],
)
def test_a_model_with_its_held_out_score_takes_at_most_half_more(count, task, groups, options):
    X, y = blobs(N) if task == "classification" else wave(N)
    function = Counted(X)
    data = sl.Dataset.from_items(ITEMS, y, similarity=function, groups=groups, task=task)
    model = sl.fit(data, n_landmarks=count, **options)
    assert model.score > 0.85
    assert function.calls.total() == len(function.calls) <= 1.5 * N * count
    view = sl.view_embedding(data, n_landmarks=count, **options)
    assert view.score == pytest.approx(model.score)
    assert function.calls.total() <= 1.5 * N * count


def test_other_ways_in_cost_no_more():
    X, y = blobs(N)
    for job in (
        lambda f: sl.LandmarkClassifier(f, n_landmarks=10, refit=False).fit(ITEMS, y),
        lambda f: sl.LandmarkEmbedding(f, n_landmarks=10, sampler="spread").fit_transform(ITEMS),
        lambda f: sl.sweep_landmarks(sl.Dataset.from_items(ITEMS, y, similarity=f, groups="none"), [2, 10]),
    ):
        job(function := Counted(X))
        assert function.calls.total() <= 1.5 * N * 10
    embedding = sl.LandmarkEmbedding(Counted(X), n_landmarks=4, transfer="sign")
    np.testing.assert_array_equal(
        embedding.fit_transform(ITEMS[:50], unlabelled=ITEMS[50:60]), embedding.transform(ITEMS[:50])
    )


def test_a_sweep_costs_what_its_largest_count_does_and_agrees_with_the_whole_matrix():
    X, y = blobs(200, classes=3, spread=1.5)
    lazy, eager = (sl.Dataset.from_items(ITEMS[:200], y, similarity=Counted(X)) for _ in range(2))
    curves = [sl.sweep_landmarks(data, [5, 10, 30]).curves for data in (lazy, precompute_pairs(eager)[0])]
    assert lazy._calls <= 1.5 * 200 * 30
    assert curves[0].equals(curves[1])


@pytest.mark.slow
def test_auto_buys_more_landmarks_only_after_a_gain():
    function = Counted((problem := blobs(N))[0])
    sl.LandmarkClassifier(function).fit(ITEMS, problem[1])
    assert function.calls.total() <= N * 100 + 32**2

    rng = np.random.default_rng(0)
    family = np.arange(600) % 200  # only relatives are alike, so each family needs a landmark
    K = (family[:, None] == family) + 0.01 * rng.random((600, 600))
    model = sl.LandmarkClassifier(lambda a, b: K[a, b]).fit(np.arange(600), rng.integers(3, size=200)[family])
    assert len(model.landmark_indices_) > 100


def test_folds_share_landmarks_but_never_take_a_held_out_item():
    X, y = blobs(200)
    data = sl.Dataset.from_items(ITEMS[:200], y, similarity=Counted(X), groups=np.arange(200) // 4)
    held_out, method = hold_out(data).for_models(), LandmarkMethod.of(n_landmarks=20)
    everyone = set(held_out.fitted(method).rule.landmarks)
    for fold in held_out.folds():
        landmarks = set(held_out.fitted(method, fold).rule.landmarks)
        assert len(landmarks) == 20 and landmarks <= set(fold.train)
        everyone |= landmarks
    assert len(everyone) == 25


def test_workers_take_the_pairs_and_repeat_none():
    X, y = blobs(150)
    functions = Counted(X), Counted(X)
    with parallel_config("threading"):
        scores = [
            sl.fit(sl.Dataset.from_items(ITEMS[:150], y, similarity=function), n_landmarks=10, n_jobs=n_jobs).score
            for function, n_jobs in zip(functions, (1, 2), strict=True)
        ]
    assert scores[0] == scores[1]
    assert functions[0].calls == functions[1].calls
