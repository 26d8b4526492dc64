"""The triple of all classes together, the verdict's first sentence, and PERMANOVA."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import f_oneway, pearsonr
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

import simlearn as sl
from simlearn.evaluate.predictions import _area_under_roc
from simlearn.studies.goodness.study import GoodnessStudy


def blobs(classes, count=90):
    return make_blobs(count, centers=classes, cluster_std=3, random_state=1)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("gamma", [None, 0.02])
def test_epsilon_is_the_share_of_the_margins_under_gamma(classes, gamma):
    found = sl.check_goodness(sl.Dataset.from_items(*blobs(classes)), gamma=gamma)
    overall = found.overall
    assert 0 < overall.epsilon == np.mean(overall.margins < overall.gamma) < 1
    assert overall.tau == found.per_class["tau"].min()
    assert gamma in (None, overall.gamma)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_margins_are_those_of_a_loop_over_each_folds_r(classes):
    X, y = blobs(classes, 45)
    study = GoodnessStudy(data := sl.Dataset.from_items(X, y))
    K, expected = data.block(range(45), range(45)), np.empty(45)
    tasks = [study.r.task(code) for code in range(classes) if classes > 2 or code]
    for fold, found in study.r._without_each_fold(tasks):
        memberships = np.abs(found.own) / np.abs(found.own).sum(axis=0)
        assert not memberships[np.isin(found.items, fold.test)].any()
        for x in fold.test:
            g = [
                sum(
                    weight * (1 if y[r] == task.code else -1) * K[x, r]
                    for r, weight in zip(found.items, own, strict=True)
                )
                for task, own in zip(tasks, memberships.T, strict=True)
            ]
            expected[x] = (2 * y[x] - 1) * g[0] if classes == 2 else (g[y[x]] - max(np.delete(g, y[x]))) / 2
    np.testing.assert_allclose(study.report().overall.margins, expected, atol=2e-3 * np.abs(expected).max())


def test_only_held_out_items_have_a_margin():
    X, y = blobs(3)
    overall = sl.check_goodness(sl.Dataset.from_items(X, y, split=np.arange(90) >= 60)).overall
    assert overall.items["id"].tolist() == list(map(str, range(60, 90)))
    assert np.isfinite(overall.margins).all()


def test_the_first_sentence_says_whether_only_close_pairs_are_good():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    xor, halves = (sl.Dataset.from_items(X, y, similarity="linear") for y in (X[:, 0] * X[:, 1] > 0, X[:, 0] > 0))
    assert sl.check_goodness(xor).summary.startswith("Good for close pairs only: its balanced accuracy")
    assert sl.check_goodness(halves).summary.startswith("Good as it is: its balanced accuracy")


def test_the_auc_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    is_member, weights = rng.random(200) < 0.3, rng.random(200)
    scores = np.round(rng.normal(is_member))
    expected = roc_auc_score(is_member, scores, sample_weight=weights)
    assert _area_under_roc(is_member, scores, weights) == pytest.approx(expected)


def on_a_line(x, y, **options):
    return sl.Dataset.from_matrix(cdist(x[:, None], x[:, None]), y, kind="distance", **options)


def test_permanova_on_a_line_is_the_analysis_of_variance():
    y = np.repeat([0, 1, 2], [15, 25, 20])
    x = np.random.default_rng(0).normal(0.3 * y)
    found, expected = (
        sl.check_goodness(on_a_line(x, y), permanova=True).permanova,
        f_oneway(*(x[y == c] for c in range(3))),
    )
    assert found.pseudo_f == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.03)
    assert found.r2 == pytest.approx(1 - sum(x[y == c].var() * (y == c).sum() for c in range(3)) / (60 * x.var()))

    number = x + np.random.default_rng(1).normal(size=60)
    found = sl.check_goodness(on_a_line(x, number, task="regression"), permanova=True).permanova
    assert found.r2 == pytest.approx(pearsonr(x, number).statistic ** 2)


def test_permanova_does_not_count_replicates_as_evidence():
    rng, groups = np.random.default_rng(3), np.repeat(np.arange(12), 8)
    y = groups % 2
    x = (groups // 2) * 0.4 + 0.5 * y + rng.normal(0, 0.01, 96)
    naive, grouped = (sl.check_goodness(on_a_line(x, y, groups=own), permanova=True) for own in ("none", groups))
    assert naive.permanova.p_value < 0.05 < grouped.permanova.p_value


def test_permanova_refuses_a_similarity():
    with pytest.raises(sl.InputError, match="needs a distance"):
        sl.check_goodness(sl.Dataset.from_items(*blobs(2)), permanova=True)
