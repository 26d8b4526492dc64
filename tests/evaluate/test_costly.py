from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, PredefinedSplit

import simlearn as sl
from simlearn.evaluate.costly import plan_pairs, precompute_pairs
from simlearn.progress import reporting_to
from tests.problems import blobs, wave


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


def counted(X, y, function=lopsided, **options):
    calls = Counter()

    def similarity(a, b):
        calls[a, b] += 1
        return function(X[a], X[b])

    return sl.Dataset.from_items(list(range(len(X))), y, similarity=similarity, **options), calls


def test_a_function_of_20_ms_is_checked_on_every_item_against_a_few_landmarks():
    X, y = blobs(500, spread=2.4)
    data, calls = counted(X, y)
    slow, said = taking(data, 0.02), []
    result = sl.check_goodness(slow, kernel=True, transfer="sign", progress=lambda share, doing: said.append(doing))
    assert said[0] == "Comparing 500 items with 30 landmarks takes 15,000 pairs, about 5 minutes on one core."
    assert np.isfinite(result.margins).all()
    assert "compared with only 30 landmarks" in result.summary
    sl.diagnose(slow)
    sl.rank_metadata(slow, pd.DataFrame({"site": np.arange(500) % 3, "size": X[:, 0]}))
    assert calls.total() == len(calls) <= 500 * 30 + 32**2
    sl.fit(slow, n_landmarks=20)
    assert calls.total() <= 500 * 30 + 32**2
    whole, sample = (sl.check_goodness(slow, max_items=most) for most in (500, 100))
    assert (result.verdict, whole.verdict, sample.verdict) == ("good", "good", "weak")
    assert result.balanced_accuracy == pytest.approx(whole.balanced_accuracy, abs=0.02)
    assert "a sample of 100 of the 500 items" in sample.summary
    assert "slow" not in whole.summary


def test_a_number_and_noise_are_checked_against_landmarks_too():
    X, y = wave(400)
    data, calls = counted(X, y, task="regression")
    assert sl.check_goodness(taking(data, 0.02)).r2 > 0.75
    assert calls.total() <= 400 * 33 + 32**2
    assert sl.check_goodness(taking(counted(X, np.arange(400) % 2)[0], 0.02)).verdict == "not good"


def test_a_rare_class_has_landmarks_and_very_many_items_are_sampled():
    X, y = blobs(1_400, spread=0.5)
    y[:6] = 2
    X[:6] -= 5
    data = taking(sl.Dataset.from_items(X, y, similarity=lopsided), 0.015)
    result = sl.check_goodness(data)
    assert "a sample of 1,000 of the 1,400 items" in result.summary
    assert (len(result.margins), np.isfinite(result.margins).sum()) == (1_400, 1_000)
    assert result.per_class["items"][2] >= 5 and result.per_class["recall"][2] == 1
    assert plan_pairs(taking(data, 1e-5)).landmarks is None
    assert plan_pairs(taking(data, 1e-3)).landmarks == 100


def test_a_distance_that_is_read_as_a_similarity_is_noticed_without_further_calls():
    data, calls = counted(*blobs(300), lambda a, b: np.abs(a - b).sum(), kind="similarity")
    assert "kind" in [step.cause for step in sl.diagnose(taking(data, 0.02)).steps]
    assert calls.total() <= 300 * 33 + 32**2


def test_the_baselines_get_the_same_few_landmarks():
    data, calls = counted(*blobs(300), lambda a, b: -np.abs(a - b).sum())
    sweep = sl.sweep_landmarks(taking(data, 0.02), [10], baselines=True)
    assert any(note.startswith("The baselines were fitted on 2") for note in sweep.notes)
    assert calls.total() <= 300 * 33 + 32**2


def test_a_run_that_is_stopped_keeps_its_pairs():
    calls = Counter()

    def similarity(a, b):
        calls[a, b] += 1
        return -abs(a - b) - 0.1 * b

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
    assert len(plan_pairs(data, every_pair=True).rows) == 100
    cv = form([(np.arange(60), np.arange(60, 110))])
    assert len(plan_pairs(data, cv=cv, every_pair=True).rows) == len(precompute_pairs(data, cv, 50)[1]) == 110


@pytest.mark.parametrize("study", [sl.check_goodness, lambda data, **how: sl.tune_similarity(data, "p", [2], **how)])
def test_max_items_holds_under_a_splitter_and_is_noted_where_it_cannot(study):
    data = sl.Dataset.from_items(*blobs(60), similarity=lambda a, b, p=1: -p * abs(a[0] - b[0]))
    assert "sample of 30 of the 60" in study(data, max_items=30, cv=KFold(3, shuffle=True)).notes[0]
    notes = study(data, max_items=30, cv=PredefinedSplit(np.arange(60) // 20)).notes
    assert "max_items was not applied" in notes[0]
