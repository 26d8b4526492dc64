from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import KFold, PredefinedSplit

import simlearn as sl
from simlearn.evaluate.costly import plan_pairs, precompute_pairs
from simlearn.progress import reporting_to
from tests.problems import blobs


def lopsided(a, b):
    return -np.abs(a - b).sum() - 0.1 * b[0]


def taking(data, seconds_per_pair):
    return replace(data, _source=replace(data._source, seconds_per_pair=seconds_per_pair))


def test_every_study_together_asks_for_each_pair_once():
    X, y = blobs(70)
    calls = Counter()

    def similarity(a, b):
        calls[a, b] += 1
        return lopsided(X[a], X[b])

    data = sl.Dataset.from_items(list(range(70)), y, similarity=similarity)
    sl.overview(data)
    assert sl.check_goodness(data, transfer="sign", kernel=True).verdict == "good"
    sl.sweep_landmarks(data, [3, 9], baselines=True, cv=2, n_jobs=2)
    sl.view_embedding(data, n_landmarks=4)
    assert (len(calls), max(calls.values())) == (70**2, 1)


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize("similarity", [lopsided, "dtw"])
def test_the_computed_matrix_is_the_datas_own(similarity, n_jobs):
    lazy, eager = (sl.Dataset.from_items(*blobs(80, classes=4), similarity=similarity) for _ in range(2))
    computed, rows = precompute_pairs(eager, max_items=50, n_jobs=n_jobs)
    assert np.array_equal(computed.block(np.arange(50), np.arange(50)), lazy.block(rows, rows))
    assert computed.ids.tolist() == lazy.ids[rows].tolist()
    assert computed.labels.tolist() == lazy.labels[rows].tolist()


def test_a_slow_similarity_gets_a_stated_sample_and_an_estimate_first():
    X, y = blobs(900, spread=0.5)
    y[:6] = 2
    X[:6] -= 5
    data, said = taking(sl.Dataset.from_items(X, y, similarity=lopsided), 0.015), []
    result = sl.check_goodness(data, progress=lambda share, doing: said.append(doing))
    assert said[0] == "Comparing 100 items takes 10,000 pairs, about 2 minutes on one core."
    assert "a sample of 100 of the 900 items" in result.notes[0]
    assert (len(result.margins), np.isfinite(result.margins).sum()) == (900, 100)
    assert result.per_class["items"][2] >= 5
    assert len(plan_pairs(taking(data, 1e-5)).rows) == 900


def test_a_run_that_is_stopped_keeps_its_pairs():
    calls = Counter()

    def similarity(a, b):
        calls[a, b] += 1
        return -abs(a - b)

    def stop_half_way(share, doing):
        if share > 0.5:
            raise KeyboardInterrupt

    data = sl.Dataset.from_items(list(range(80)), np.arange(80) < 40, similarity=similarity)
    with pytest.raises(KeyboardInterrupt), reporting_to(stop_half_way):
        precompute_pairs(data)
    assert 80**2 / 2 < len(calls) < 80**2
    precompute_pairs(data)
    assert (len(calls), max(calls.values())) == (80**2, 1)


@pytest.mark.parametrize("form", [list, iter, lambda _: PredefinedSplit(np.arange(110) % 2)])
def test_splits_of_the_users_own_get_every_item(form):
    data = taking(sl.Dataset.from_items(*blobs(110), similarity=lambda a, b: -abs(a[0] - b[0])), 1.0)
    assert len(plan_pairs(data).rows) == 100
    assert len(precompute_pairs(data, form([(np.arange(60), np.arange(60, 110))]))[1]) == 110


@pytest.mark.parametrize("study", [sl.check_goodness, lambda data, **how: sl.tune_similarity(data, "p", [2], **how)])
def test_max_items_holds_under_a_splitter_and_is_noted_where_it_cannot(study):
    data = sl.Dataset.from_items(*blobs(60), similarity=lambda a, b, p=1: -p * abs(a[0] - b[0]))
    assert "sample of 30 of the 60" in study(data, max_items=30, cv=KFold(3, shuffle=True)).notes[0]
    notes = study(data, max_items=30, cv=PredefinedSplit(np.arange(60) // 20)).notes
    assert "max_items was not applied" in notes[0]
