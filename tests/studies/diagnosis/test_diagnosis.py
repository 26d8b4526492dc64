import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import confusion_matrix

import simlearn as sl
from simlearn.data.target import balancing_weights
from simlearn.evaluate.class_pairs import unproven_pairs
from simlearn.evaluate.intervals import MERGED_FROM, estimate
from simlearn.studies.diagnosis import suspects
from simlearn.studies.diagnosis.run import diagnose_study
from simlearn.studies.goodness.study import GoodnessStudy
from tests.problems import blobs, digit_similarities, gaussian, noise


@pytest.fixture(scope="module")
def flipped():
    K, digits = digit_similarities(200, digits=5)
    rng = np.random.default_rng(0)
    rows, labels = rng.choice(200, 10, replace=False), digits.copy()
    labels[rows] = (digits[rows] + rng.integers(1, 5, 10)) % 5
    study = GoodnessStudy(sl.Dataset.from_matrix(K, labels))
    return study, diagnose_study(study), rows, digits


def test_a_label_that_is_far_off_comes_before_a_near_miss():
    y = np.arange(200) % 10
    X = np.random.default_rng(0).normal(y, 0.08)[:, None]
    y[[0, 11, 22]] = [1, 9, 6]
    assert sl.diagnose(sl.Dataset.from_items(X, y, similarity="manhattan")).suspects["id"].tolist() == ["11", "22", "0"]


def test_flipped_labels_have_the_lowest_margins_and_head_the_suspects(flipped):
    study, found, rows, digits = flipped
    margins = study.report().margins
    assert np.array_equal(found.items["margin"], margins)
    assert np.isin(rows, np.argsort(margins)[:20]).mean() >= 0.9
    assert np.isin(rows, found.suspects["id"][:12].astype(int)).mean() >= 0.9
    assert (found.suspects["lead"] < 0).all()
    assert (found.items["looks_like"][rows] == digits[rows]).mean() >= 0.9
    assert found.next_steps == ()


def test_the_confusion_matrix_is_scikit_learns_and_survives_json(flipped):
    _, found, _, _ = flipped
    expected = confusion_matrix(found.items["label"].tolist(), found.items["looks_like"].tolist())
    assert np.array_equal(found.confusion, expected)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["confusion"]["counts"] == expected.tolist()
    assert ((found.items["lead"] < 0) == (found.items["label"] != found.items["looks_like"])).all()


def test_a_long_list_says_that_it_was_cut(flipped, monkeypatch):
    study, whole, _, _ = flipped
    monkeypatch.setattr(suspects, "_MOST_EXAMINED", 3)
    cut = diagnose_study(study)
    assert cut.suspects["id"].tolist() == whole.suspects["id"][:3].tolist()
    assert "Only the worst 3" in cut.about_suspects


def test_what_an_item_looks_like_does_not_depend_on_its_own_label():
    X, y = blobs(90, classes=3, spread=1.5)
    found = [
        sl.diagnose(sl.Dataset.from_matrix(gaussian(X), labels, split=np.arange(90) >= 60)).items
        for labels in (y, np.r_[y[:60], np.roll(y[60:], 1)])
    ]
    assert found[0]["id"].tolist() == [str(row) for row in range(60, 90)]
    assert found[0]["looks_like"].equals(found[1]["looks_like"])


@pytest.mark.parametrize("kind", ["distance", "similarity"])
def test_neighbours_are_the_nearest_by_raw_value_labelled_or_not(kind):
    X, y = blobs(40, spread=0.5)
    distances = 100 * cdist(X, X)
    raw, expected = distances if kind == "distance" else -distances, np.argsort(distances[7])[1:4]
    labels = np.where(np.arange(40) == expected[0], None, y)
    found = sl.diagnose(sl.Dataset.from_matrix(raw, labels, kind=kind))
    near = found.neighbours(7, 3)
    assert near["id"].tolist() == [str(row) for row in expected]
    assert near[kind].tolist() == raw[7, expected].tolist()
    assert near["label"].isna().tolist() == [True, False, False]
    assert len(found.neighbours("7", 500)) == 39
    with pytest.raises(sl.InputError, match="'absent'"):
        found.neighbours("absent")


def test_an_item_without_links_has_no_neighbours_and_looks_like_no_class():
    y = np.arange(40) % 2
    K = 1.0 * (y[:, None] == y)
    K[0] = K[:, 0] = 0
    found = sl.diagnose(sl.Dataset.from_matrix(K, y))
    assert found.neighbours("0").empty
    assert found.items["looks_like"][0] is None
    assert list(found.confusion.columns) == [0, 1, None]
    assert found.suspects.empty


def test_a_poor_similarity_accuses_nobody():
    found = sl.diagnose(sl.Dataset.from_matrix(noise(80), np.arange(80) % 2))
    assert found.suspects.empty
    assert "say nothing about the labels" in found.about_suspects


def test_a_small_class_that_a_large_neighbour_outscores_does_not_merge():
    """On a line, the middle class cannot fence off the small one beside it and the far one too."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [20, 150, 150])
    X = np.array([[1.3, 0], [1, 0], [-1, 0]])[y] + 0.05 * rng.normal(size=(320, 2))
    result = sl.check_goodness(sl.Dataset.from_matrix(gaussian(X, width=1.0), y))
    assert result.merged.empty
    assert result.per_class["recall"].min() >= 0.9


@pytest.mark.parametrize("groups", [None, np.arange(150) // 2])
def test_unproven_pairs_are_those_whose_interval_reaches_a_merge(groups):
    codes = np.random.default_rng(0).permutation(np.repeat(range(5), [5, 10, 25, 50, 60]))
    table = np.random.default_rng(1).uniform(0, 0.24, (5, 5))
    expected = set()
    for a, b in zip(*np.triu_indices(5, 1), strict=True):
        rows = np.isin(codes, (a, b))
        found = estimate(table[a, b], balancing_weights(codes[rows] == a), None if groups is None else groups[rows])
        expected |= {(a, b)} if found.high >= MERGED_FROM else set()
    pairs = unproven_pairs(table, codes, groups, range(5))
    assert 0 < len(expected) < 10
    assert set(zip(pairs["class"], pairs["other_class"], strict=True)) == expected


def test_a_tiny_class_that_is_not_shown_to_stand_apart_gets_a_note():
    X, y = blobs(125, classes=3, spread=0.3)
    y[np.flatnonzero(y == 2)[:5]] = 3
    X[np.flatnonzero(y == 3)[:4]] += [0, 0, 6]
    result = sl.check_goodness(sl.Dataset.from_matrix(gaussian(X), y))
    assert result.verdict == "good"
    assert any("'2' from '3'" in note and "too few independent labels to be sure" in note for note in result.notes)
