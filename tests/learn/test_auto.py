import io
import tracemalloc
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import simlearn as sl
from simlearn.data.target import Classes
from simlearn.learn import landmark_method
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.learn.vote import Vote
from simlearn.results.notes import has_note
from tests.problems import blobs, families


def islands(n=700, seed=2):
    """150 tight clusters with arbitrary classes, in so many dimensions that a few landmarks cannot place them."""
    rng = np.random.default_rng(0)
    centres, labels = rng.normal(size=(150, 150)), rng.integers(3, size=150)
    rng = np.random.default_rng(seed)
    island = rng.integers(150, size=n)
    return centres[island] + 0.9 * rng.normal(size=(n, 150)), labels[island]


def reloaded(model):
    model.save(file := io.BytesIO())
    return sl.load_model(file)


def test_auto_takes_few_landmarks_where_few_suffice():
    model = sl.LandmarkClassifier().fit(*blobs(300, classes=3, spread=0.6))
    assert len(model.landmark_indices_) <= 25
    assert model.score(*blobs(300, classes=3, spread=0.6, seed=1)) > 0.98


@pytest.mark.slow
def test_auto_takes_many_where_they_are_needed_and_a_budget_is_told_its_cost():
    data, (new, truth) = sl.Dataset.from_items(*islands(), groups="none"), islands(seed=1)
    free, limited = sl.fit(data, cv=3), sl.fit(data, n_landmarks=10, cv=3)
    right = [np.mean(reloaded(model).predict(new)["prediction"] == truth) for model in (free, limited)]
    assert len(free.landmark_ids) > 100
    assert len(limited.landmark_ids) == 10
    assert right[0] > 0.95 > 0.8 > right[1]
    cost = next(note for note in limited.notes if has_note([note], "budget"))
    assert int(cost.split(" points")[0].split()[-1]) == pytest.approx(100 * (right[0] - right[1]), abs=8)
    assert not has_note(free.notes, "budget")
    assert not has_note(free.notes, "capped")


@pytest.mark.slow
def test_a_large_budget_does_no_worse_than_the_usual_count():
    """Under a linear similarity, no linear rule can bend a boundary."""
    X = np.random.default_rng(0).normal(size=(1_200, 3))
    y = X[:, 0] * X[:, 1] * X[:, 2] > 0
    usual, large = (sl.LandmarkClassifier("linear", n_landmarks=count).fit(X[:900], y[:900]) for count in (100, 850))
    assert large.score(X[900:], y[900:]) >= usual.score(X[900:], y[900:]) - 0.01 > 0.85


def test_a_budget_that_costs_nothing_gets_no_note():
    assert not has_note(sl.fit(sl.Dataset.from_items(*blobs(100, spread=0.5)), n_landmarks=5).notes, "budget")


def test_auto_says_when_memory_stopped_it(monkeypatch):
    monkeypatch.setattr(landmark_method, "_MOST_LINEAR", 120)
    model = sl.fit(
        sl.Dataset.from_items(*islands(), groups="none"), sampler="random", transfer=None, learner="least-squares"
    )
    assert len(model.landmark_ids) == 120
    assert has_note(model.notes, "capped")


@pytest.mark.parametrize("sampler", ["auto", "kmedoids", "greedy", "random"])
def test_a_count_gives_one_model_whatever_was_fitted_before(sampler):
    data, rows = sl.Dataset.from_items(*blobs(160, classes=3, spread=1.5)), np.arange(130)
    method, used = LandmarkMethod.of(sampler=sampler), TrainingSet.of(data, rows, cv=2)
    for count in (4, 110, 30):
        method.at(count).fit(used)
    after, fresh = (method.at(9).fit(training) for training in (used, TrainingSet.of(data, rows, cv=2)))
    np.testing.assert_allclose(after.scores(data, np.arange(160)), fresh.scores(data, np.arange(160)), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 20, 60])
def test_a_sparse_similarity_gives_one_model_in_every_form(classes):
    K, y = families(900, classes)
    old, new = K[:700, :700], K[700:, :700]
    best_hit = np.mean(y[new.argmax(axis=1)] == y[700:])
    estimator = sl.LandmarkClassifier("precomputed").fit(old, y[:700])
    assert estimator.score(new, y[700:]) >= best_hit - 0.02 > 0.7

    model = sl.fit(sl.Dataset.from_matrix(old, y[:700]), class_weight=None)
    expected = model.predict_proba(new).to_numpy()
    assert model._parts.rule.far == 0
    hits = new.tocoo()
    pairs = pd.DataFrame({"a": [f"new {row}" for row in hits.row], "b": hits.col.astype(str), "score": hits.data})
    listed = reloaded(model).predict_proba(pairs).reindex([f"new {row}" for row in np.unique(hits.row)])
    np.testing.assert_allclose(listed, expected[np.unique(hits.row)])
    np.testing.assert_allclose(reloaded(model).predict_proba(new.toarray()), expected)
    np.testing.assert_allclose(estimator.predict_proba(new.toarray()), estimator.predict_proba(new))
    to_landmarks = new.toarray()[:, estimator.landmark_indices_]
    assert (estimator.predict_from_landmarks(to_landmarks) == model.predict(new)["prediction"]).all()
    assert len(sl.LandmarkClassifier("precomputed", n_landmarks=40).fit(old, y[:700]).landmark_indices_) <= 40


def test_a_sparse_model_builds_no_dense_block(monkeypatch):
    K, y = families(12_000, 40)
    monkeypatch.setattr(sl.Dataset, "to_landmarks", lambda *_: pytest.fail("a dense block"))
    model = sl.fit(sl.Dataset.from_matrix(K[:8_000, :8_000], y[:8_000]))
    monkeypatch.setattr("simlearn.model.landmarks.as_dense", lambda *_: pytest.fail("a dense block"))
    tracemalloc.start()
    predicted = model.predict(K[8_000:, :8_000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.mean(predicted["prediction"] == y[8_000:]) > 0.8
    assert peak < 8 * 4_000 * len(model.landmark_ids) / 4


def test_the_vote_is_the_formula():
    rng = np.random.default_rng(0)
    K, codes, worth = rng.random((5, 50)), rng.integers(3, size=50), np.array([1.0, 2.0, 0.5])
    expected = np.zeros((5, 3))
    for row, values in enumerate(K):
        *voters, runner_up = np.argsort(-values)[:31]
        lead = values[voters[0]] - values[runner_up]
        for voter in voters:
            expected[row, codes[voter]] += worth[codes[voter]] * ((values[voter] - values[runner_up]) / lead) ** 3
        expected[row] *= min(lead / 0.6, 1) ** 2 / expected[row].sum()
    for given in (K, sparse.csr_array(K)):
        np.testing.assert_allclose(
            Vote(Classes(codes=codes, classes=(0, 1, 2)), worth[codes], 3.0, 0.1, 0.6)(given), np.log(expected + 0.1)
        )


def in_turn(places, tried, *_):
    return tried[next(places)]


def test_every_kind_of_dense_model_survives_side_by_side(monkeypatch):
    X, y = blobs(60, classes=3)
    data = {name: sl.Dataset.from_items(X, [*y[:50], *[None] * 10], similarity=name) for name in ("rbf", "manhattan")}
    # The curved map competes with the linear rule, and the better of them with the vote.
    for places, kind in (([0, 0], "curved"), ([1, 0], "sharpened"), ([0, 1], "vote")):
        monkeypatch.setattr(landmark_method, "choose", partial(in_turn, cycle(places)))
        model = sl.fit(data, n_landmarks=50, cv=2)
        assert kind in model.to_dict()["chosen"]
        np.testing.assert_allclose(reloaded(model).predict_proba(X[50:]), model.predict_proba())
        assert np.mean(model.predict()["prediction"] == y[50:]) >= 0.8
