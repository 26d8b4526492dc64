"""The verdict rests on the best probe, and its figures are what they claim to be."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics

import simlearn as sl
from simlearn.data.neighbours import NeighbourGraph
from simlearn.evaluate import scored_rows
from simlearn.evaluate.intervals import Estimate
from simlearn.evaluate.shuffling import shuffled
from simlearn.studies.goodness import held_out_r
from simlearn.studies.goodness.study import GoodnessStudy
from tests.problems import blobs, gaussian, noise, xor


def stripes(n=300):
    """Only close pairs say anything."""
    X = np.random.default_rng(0).random((n, 2)) * [1, 0.1]
    return gaussian(X, width=1.0), (8 * X[:, 0]).astype(int) % 2


def families(n=600, classes=20, links=3):
    """A sparse similarity that links only items of one class."""
    rng, rows = np.random.default_rng(0), np.arange(n).repeat(links)
    columns = (rows + classes * rng.integers(1, n // classes, len(rows))) % n
    K = sparse.csr_array((rng.uniform(20, 90, len(rows)), (rows, columns)), shape=(n, n))
    return K + K.T, np.arange(n) % classes


def test_a_similarity_that_is_right_only_about_close_pairs_is_good():
    data = sl.Dataset.from_matrix(*stripes())
    found, by_r = sl.check_goodness(data), sl.check_goodness(data, probe="r")
    assert (found.verdict, by_r.probe, by_r.sharpened) == ("good", "r", None)
    assert by_r.verdict != "good"
    assert found.probe != "r"
    assert found.summary.startswith("Good for close pairs only")
    assert found.balanced_error == by_r.balanced_error == pytest.approx(1 - by_r.balanced_accuracy)
    assert np.array_equal(found.margins, by_r.margins)
    assert found.sharpened.epsilon == np.mean(found.sharpened.margins < found.sharpened.gamma) < found.epsilon


def test_r_stands_where_it_does_as_well():
    assert sl.check_goodness(sl.Dataset.from_items(*blobs(150, spread=1.5))).probe == "r"


@pytest.mark.parametrize("probe", ["r", "sharpened", "neighbours"])
def test_the_figures_are_scikit_learns(probe):
    X, y = blobs(150, 4, spread=2.0)
    y = np.minimum(y, 2)
    study = GoodnessStudy(sl.Dataset.from_items(X, y), probe=probe)
    found, scores = study.report(), study.predictions.scores
    named = scores.argmax(axis=1)
    assert (found.probe, found.chance) == (probe, 1 / 3)
    assert 0.5 < found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, named))
    assert found.auc == pytest.approx(metrics.roc_auc_score(np.eye(3)[y], scores))
    assert found.per_class["recall"].tolist() == pytest.approx(metrics.recall_score(y, named, average=None))
    assert found.per_class["precision"].tolist() == pytest.approx(metrics.precision_score(y, named, average=None))


@pytest.mark.parametrize("probe", ["auto", "sharpened", "neighbours"])
def test_the_scored_labels_play_no_part(probe):
    X, y = xor(150)
    K = gaussian(X)
    cv = [(np.arange(100), np.arange(100, 150))]
    first, second = (
        GoodnessStudy(sl.Dataset.from_matrix(K, labels), cv, probe=probe).predictions
        for labels in (y, np.append(y[:100], 1 - y[100:]))
    )
    assert first.score > 0.7
    assert first.scores == pytest.approx(second.scores)


def test_a_group_does_not_choose_the_probe_for_itself():
    X = np.random.default_rng(0).normal(size=(40, 10)).repeat(4, axis=0)
    data = sl.Dataset.from_items(X, np.arange(160) // 4 % 2, groups=np.arange(160) // 4)
    for probe in ("sharpened", "neighbours"):
        assert max(GoodnessStudy(data, probe=probe).probed.training_scores) < 0.8


def test_the_graph_gives_each_folds_own_nearest():
    K, rows = np.random.default_rng(0).random((200, 200)), np.arange(200)
    graph = NeighbourGraph(sl.Dataset.from_matrix(K, rows % 2), rows, 0)
    for among in (rows[40:], rows[160:]):
        assert np.array_equal(graph.voters(rows[:40], among).positions, among[np.argsort(-K[:40, among])[:, :31]])


@pytest.mark.parametrize("change", [lambda K: 1e-12 * K, lambda K: 1e12 * K, lambda K: K - K.mean()])
def test_the_unit_does_not_matter(change):
    X, y = blobs(200, spread=1.5)
    for K, labels in (stripes(200), (gaussian(X), y)):
        before, after = (sl.check_goodness(sl.Dataset.from_matrix(one, labels)) for one in (K, change(K)))
        assert before.verdict == after.verdict == "good"
        assert after.balanced_accuracy == pytest.approx(before.balanced_accuracy, abs=0.02)


def test_centring_costs_r_no_intercept_and_flattens_no_links():
    X, y = blobs(100, spread=2.5)
    ratings = gaussian(X, width=4.0) + 0.2 * noise(100)
    links, family = families(300, links=2)
    links = links.toarray() + 20 * (noise(300) > 0.96) * (links.toarray() == 0)
    for K, labels in (((ratings - ratings.min()) / 2, y), (links, family)):
        before, after = (sl.check_goodness(sl.Dataset.from_matrix(one, labels)) for one in (K, K - K.mean()))
        assert (after.probe, after.balanced_accuracy) == (before.probe, pytest.approx(before.balanced_accuracy))
    units = [sl.Dataset.from_matrix(one, family).scale.unit for one in (links, links - links.mean())]
    assert units[1] == pytest.approx(units[0], rel=0.1)


def test_a_few_confused_classes_among_many_are_named_and_cap_nothing():
    X, y = blobs(330, 11, spread=0.3)
    y = np.where((y == 0) & (np.arange(330) % 2 == 0), 11, y)
    y[[1, 2, 3, 4]] = 12
    found = sl.check_goodness(sl.Dataset.from_items(X, y))
    assert found.verdict == "good"
    assert [0, 11] in found.merged[["class", "other_class"]].to_numpy().tolist()
    assert "'0' and '11'" in found.summary
    assert "No item of '12' is named right" in found.summary


def test_a_large_sparse_similarity_keeps_every_link(monkeypatch):
    monkeypatch.setattr(held_out_r, "MOST_CANDIDATES", 100)
    K, y = families()
    study = GoodnessStudy(sl.Dataset.from_matrix(K, y))
    found = study.report()
    assert found.verdict == "good"
    assert found.balanced_accuracy > 0.98
    train, test = study.held_out.splits[0]
    block = study.data.block(test, train)
    by_hand = [(row[y[train] == own].mean() - row[y[train] != own].mean()) / 2 for row, own in zip(block, y[test])]  # noqa: B905
    assert found.margins[test] == pytest.approx(by_hand)
    assert sl.check_goodness(study.data, cv=[(train, test)]).balanced_accuracy > 0.98


def test_shortlists_find_about_as_good_an_r(monkeypatch):
    data = sl.Dataset.from_items(*blobs(420, 14, spread=1.0))
    whole = sl.check_goodness(data, cv=2, probe="r")
    monkeypatch.setattr(held_out_r, "_MOST_WORK", 0)
    monkeypatch.setattr("simlearn.theory.large_sets._MEMBERS_AT_ONCE", 30)
    short = sl.check_goodness(data, cv=2, probe="r", focus=whole.focus.label)
    assert 0 < abs(short.balanced_error - whole.balanced_error) < 0.03
    assert short.focus.representatives["membership"].sum() == pytest.approx(short.tau * len(data), rel=0.02)


def test_the_headline_counts_every_item_when_scores_are_sampled(monkeypatch):
    data = sl.Dataset.from_items(*blobs(200, 4, spread=1.5))
    whole = sl.check_goodness(data)
    monkeypatch.setattr(scored_rows, "_MOST_SCORES", 400)
    some = sl.check_goodness(replace(data), focus=whole.focus.label)
    assert some.balanced_accuracy == whole.balanced_accuracy
    assert some.margins == pytest.approx(whole.margins, abs=0.01)
    assert 0 < abs(some.auc - whole.auc) < 0.04
    assert any("sample of 100 items" in note for note in some.notes)


@pytest.mark.parametrize(("cv", "is_fixed", "stretch"), [(5, False, 1.25), (2, False, 2), (5, True, 1)])
def test_the_interval_allows_for_the_labels_that_a_fold_lacks(cv, is_fixed, stretch):
    X, y = blobs(200, 2, spread=3.0)
    split = np.arange(200) % 8 < 4 if is_fixed else None
    found = sl.check_goodness(sl.Dataset.from_items(X, y, split=split), cv=cv)
    score, plain = found.balanced_accuracy, Estimate(1 - found.balanced_accuracy, 100 if is_fixed else 200)
    assert 0.6 < score < 0.95
    assert found.accuracy_interval == pytest.approx((1 - plain.high, score + stretch * (1 - plain.low - score)))


def test_the_p_value_agrees_with_the_interval():
    for error in np.linspace(0.5, 0.95, 40):
        found = Estimate(error, 120, 0.8)
        assert (found.p_value < 0.025) == found.beats_chance()


def test_permutations_count_the_shuffles_that_do_as_well():
    assert sl.check_goodness(sl.Dataset.from_items(*blobs(40)), permutations=9, cv=2).p_value == 0.1
    assert (
        sl.check_goodness(sl.Dataset.from_matrix(noise(40, 1), np.arange(40) % 2), permutations=9, cv=2).p_value > 0.1
    )


def test_shuffling_respects_groups():
    groups, codes = np.arange(60) // 3, np.append(np.arange(30) // 3 % 2, np.arange(30) % 3)
    new = shuffled(codes, groups, np.random.default_rng(0)).reshape(20, 3)
    assert not np.ptp(new[:10], axis=1).any()
    assert sorted(new[:10, 0]) == sorted(codes[:30:3]) != new[:10, 0].tolist() != codes[:30:3].tolist()
    assert (np.sort(new[10:]) == [0, 1, 2]).all()
    assert (new[10:] != [0, 1, 2]).any()


@pytest.mark.parametrize("option", [{"probe": "svm"}, {"permutations": -1}, {"permutations": 0.5}])
def test_a_bad_option_is_named(option):
    with pytest.raises(sl.InputError, match=next(iter(option))):
        sl.check_goodness(sl.Dataset.from_items(*blobs(20)), **option)
