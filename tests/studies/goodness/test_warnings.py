"""Leaks are kept out of the folds. What cannot be mended gets a warning, with the figure that remains."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold

import simlearn as sl
from simlearn.results.notes import has_note
from tests.problems import blobs, gaussian


def copies(things, count, noise):
    rng = np.random.default_rng(0)
    thing = rng.permutation(np.arange(things).repeat(count))
    return pd.DataFrame(rng.normal(rng.normal(size=(things, 20))[thing], noise)).add_prefix("f"), thing


def patients():
    table, thing = copies(40, 5, 0.9)
    return table.assign(patient_id=thing, label=thing % 2)


def replicates(*how):
    table, thing = copies(*how)
    return table.assign(label=thing % 2)


def walk():
    steps = np.random.default_rng(0).normal(size=(300, 10))
    return pd.DataFrame(steps.cumsum(axis=0)).add_prefix("f").assign(label=np.arange(300) // 20 % 2)


@pytest.mark.parametrize(
    ("table", "what", "group"),
    [
        (patients(), "items of the same 'patient_id'", "patient_id"),
        (replicates(50, 4, 0.4), "near-duplicates", "auto:replicates"),
        (replicates(20, 12, 0.0), "near-duplicates", "auto:replicates"),
        (walk(), "adjacent rows", "auto:blocks"),
    ],
)
def test_the_default_folds_are_those_that_the_right_group_gives(write, table, what, group):
    path = write(table)
    found, named, random = (sl.check_goodness(sl.load(path, group=own)) for own in (None, group, "none"))
    assert (found.kept_apart, named.kept_apart, random.kept_apart) == ((what,), (), ())
    assert (found.score, found.score_interval) == (named.score, named.score_interval)
    assert (found.verdict != "good", random.verdict, found.on_random_folds) == (True, "good", random.score)
    assert what in found.summary.lower() and f"expect {random.score:.1%}" in found.summary
    assert not (found.warnings or named.warnings or random.warnings)


def test_given_folds_stand_and_are_warned_of():
    table, thing = copies(50, 4, 0.1)
    data = sl.Dataset.from_items(table, thing % 2)
    found = sl.check_goodness(data, cv=KFold(5))
    assert (found.score, found.kept_apart, [one.cause for one in found.warnings]) == (1, (), ["replicates"])
    model = sl.fit(sl.Dataset.from_items(table, thing % 2, split=np.arange(200) >= 140), n_landmarks=60)
    assert model.score > 0.9 and has_note(model.notes, "replicates")


def test_replicates_that_span_the_users_groups_are_joined_with_them():
    table, thing = copies(50, 4, 0.1)
    pairs = 2 * thing + pd.Series(thing).groupby(thing).cumcount() % 2
    found = sl.check_goodness(sl.Dataset.from_items(table, thing % 2, groups=pairs))
    assert found.score < 0.65 < 0.85 < found.on_random_folds


def test_a_category_that_is_compared_is_no_subject(write):
    rng = np.random.default_rng(0)
    job = rng.integers(14, size=300)
    table = pd.DataFrame({"job": [f"job {one}" for one in job], "age": rng.normal(size=300), "label": job % 2})
    assert sl.check_goodness(sl.load(write(table))).verdict == "good"


def test_a_column_of_the_labels_file_is_looked_at(write):
    table = patients()
    labels = write(table[["patient_id", "label"]].rename(columns={"patient_id": "mouse"}), "labels.csv")
    data = sl.load(write(table.iloc[:, :-2]), labels=labels, label="label")
    assert sl.check_goodness(data).kept_apart == ("items of the same 'mouse'",)


def test_folds_that_keep_the_replicates_apart_get_no_warning():
    table, thing = copies(50, 4, 0.1)
    cv = [(np.flatnonzero(thing % 5 != fold), np.flatnonzero(thing % 5 == fold)) for fold in range(5)]
    assert not sl.check_goodness(sl.Dataset.from_items(table, thing % 2), cv=cv).warnings


@pytest.mark.parametrize(("classes", "size", "spread"), [(20, 4, 0.05), (3, 60, 1.2), (8, 10, 0.8)])
def test_clean_data_sorted_by_class_gets_none(classes, size, spread):
    X, y = blobs(classes * size, classes, spread)
    found = sl.check_goodness(sl.Dataset.from_items(X[np.argsort(y)], np.sort(y)))
    assert found.verdict == "good"
    assert not (found.warnings or found.kept_apart)


@pytest.mark.parametrize(("link", "kept_apart"), [(0.2, ()), (0.9, ("near-duplicates",))])
def test_islands_of_a_sparse_similarity_are_near_duplicates_only_if_their_links_are_strong(link, kept_apart):
    island = np.random.default_rng(0).permutation(np.arange(300) // 5)
    K = np.maximum(link * (island[:, None] == island), np.eye(300))
    assert sl.check_goodness(sl.Dataset.from_matrix(sparse.csr_array(K), island % 2)).kept_apart == kept_apart


def test_blocks_need_labels_in_runs(write):
    with pytest.raises(sl.InputError, match="do not come in runs"):
        sl.load(write(patients()), group="auto:blocks")


@pytest.mark.parametrize("kind", ["similarity", "distance"])
@pytest.mark.parametrize("where", [np.s_[7], np.s_[:, 7]])
def test_a_row_of_minus_9999_is_named_and_spoils_nothing(kind, where):
    X, y = blobs(100)
    K = gaussian(X) if kind == "similarity" else 1 - gaussian(X)
    clean = sl.check_goodness(sl.Dataset.from_matrix(K.copy(), y, kind=kind))
    K[where] = -9999
    found = sl.check_goodness(sl.Dataset.from_matrix(K, y, kind=kind, ids=[f"s{row}" for row in range(100)]))
    [warning] = found.warnings
    assert not clean.warnings
    assert (warning.cause, found.verdict) == ("outlier", "good")
    assert "'s7'" in warning.text
    assert "-9999" in warning.text
    assert found.balanced_accuracy == pytest.approx(clean.balanced_accuracy, abs=0.02)


def test_items_without_a_link_are_guesses_and_are_counted():
    X, y = blobs(120, 3, spread=0.2)
    K = gaussian(X)
    K[:30] = K[:, :30] = np.nan
    found = sl.check_goodness(sl.Dataset.from_matrix(K, y))
    [warning] = found.warnings
    assert (warning.cause, warning.score) == ("gaps", pytest.approx(1))
    assert warning.text.startswith("30 held-out items of 120")
    assert found.balanced_accuracy == pytest.approx(0.75 + 0.25 / 3)
