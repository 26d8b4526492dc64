import json

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.data.combination import side_by_side
from simlearn.data.loading.several import load_label_columns
from simlearn.studies.tasks import run as shared_landmarks
from simlearn.studies.tasks.sharing import Sharing
from tests.problems import blobs, noise

X = np.random.default_rng(0).normal(size=(90, 3))
SIDE, BAND = X[:, 0] > 0, np.digitize(X[:, 1], [-0.5, 0.5])
QUICK = {"counts": [2], "n_landmarks": 5, "n_candidates": 20, "cv": 3}


def tasks(side=SIDE, band=BAND, **options):
    return {"side": sl.Dataset.from_items(X, side, **options), "band": sl.Dataset.from_items(X, band, **options)}


def kept(result):
    return [{entry: rows.tolist() for entry, rows in fold.landmarks.items()} for fold in result._folds]


@pytest.fixture(scope="module")
def result():
    return sl.share_landmarks(tasks(band=np.where(np.arange(90) < 30, None, BAND)), **QUICK)


def test_every_method_learns_within_the_same_count(result):
    curves = result.to_frame()
    assert (curves["comparisons"] == curves["n_landmarks"]).all()
    assert result.accuracy["joint"] > 0.8 > 0.55 > result.majority_rate
    assert result.per_task["items"].tolist() == [90, 60]
    assert result.balanced_accuracy == pytest.approx(result.per_task[list(result.accuracy)].mean().to_dict())
    for fold in result._folds:
        assert not any(np.isin(landmarks, fold.test).any() for landmarks in fold.landmarks.values())
    assert "with 2 landmarks" in result.at(4).summary
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["n_landmarks"] == 5
    assert list(sl.plots.shared_landmarks(result).data[1].y) == curves["balanced_accuracy"][:2].tolist()


def test_joint_choice_finds_the_landmark_that_serves_all_tasks():
    """Candidate 0 tells a little less about each task than that task's own candidate does."""
    rng = np.random.default_rng(0)
    common, own = rng.normal(size=2000), rng.normal(size=(3, 2000))
    signals = common + 0.6 * own
    similarities = np.column_stack([common, *(signals + 0.3 * rng.normal(size=own.shape)), rng.normal(size=(2000, 5))])
    sharing = Sharing(similarities, (signals > 0).astype(int), np.ones(signals.shape))
    choices = {(method, count): choice for method, count, choice in sharing.choices([1, 3])}
    assert choices["joint", 1].nonzero()[1].tolist() == [0, 0, 0]
    assert choices["alone", 3].nonzero()[1].tolist() == [1, 2, 3]
    assert choices["alone, pooled", 3].nonzero()[1].tolist() == [1, 2, 3] * 3
    spoilt = similarities * choices["alone", 3].any(axis=0)
    assert (sharing.predict(choices["alone", 3], spoilt) == (signals > 0)).mean() > 0.9


def test_test_labels_choose_nothing():
    is_test = np.arange(90) >= 60
    honest = sl.share_landmarks(tasks(split=is_test), **QUICK)
    flipped = sl.share_landmarks(tasks(SIDE ^ is_test, split=is_test), **QUICK)
    assert kept(honest) == kept(flipped)
    assert flipped.per_task["joint"][0] == pytest.approx(1 - honest.per_task["joint"][0])


def test_noise_stays_at_chance_even_if_the_tasks_tell_on_each_other():
    y = np.arange(120) % 2
    labels = {"all": y, "some": np.where(np.arange(120) % 3, y, None)}
    found = sl.share_landmarks({name: sl.Dataset.from_matrix(noise(120), own) for name, own in labels.items()}, [5])
    assert found.curves["accuracy"].max() < 0.62
    assert found.summary.startswith("No method is shown to beat guessing")


def test_replicates_stay_in_one_fold():
    replicated = np.random.default_rng(0).normal(size=(60, 30)).repeat(4, axis=0)
    found = sl.share_landmarks(sl.Dataset.from_items(replicated, np.arange(240) // 4 % 3), **QUICK)
    assert sum("Near-duplicates were kept" in note for note in found.notes) == 1
    assert found.curves["balanced_accuracy"].max() < 0.5


def test_workers_give_the_same_result():
    assert sl.share_landmarks(tasks(), **QUICK, n_jobs=2).to_dict() == sl.share_landmarks(tasks(), **QUICK).to_dict()


def test_one_tasks_groups_hold_for_all_and_order_does_not_matter():
    groups, ids, back = np.arange(90) // 3, [f"item {n}" for n in range(90)], slice(None, None, -1)
    side = sl.Dataset.from_items(X, SIDE, ids=ids)
    band = sl.Dataset.from_items(X, BAND, ids=ids, groups=groups)
    found = sl.share_landmarks({"side": side, "band": band}, **QUICK)
    assert sum(len(set(groups[fold.test])) for fold in found._folds) == 30
    turned = sl.Dataset.from_items(X[back], BAND[back], ids=ids[back], groups=groups[back])
    assert sl.share_landmarks({"side": side, "band": turned}, **QUICK).accuracy == found.accuracy


def test_classes_are_tasks_also_under_a_mix_and_in_a_sample(monkeypatch):
    monkeypatch.setattr(shared_landmarks, "_MOST_TRAINING_ROWS", 40)
    points, y = blobs(90, classes=3, spread=0.7)
    mix = side_by_side({name: sl.Dataset.from_items(points, y, similarity=name) for name in ("rbf", "cosine")})
    found = sl.share_landmarks(mix, **QUICK)
    assert found.per_task["task"].tolist() == [0, 1, 2]
    assert min(found.accuracy.values()) > 0.9
    assert any("40 for each label" in note for note in found.notes)


def test_a_costly_similarity_is_computed_once_for_all_tasks():
    calls = []
    given = tasks(similarity=lambda a, b: calls.append(1) or -abs(a - b).sum())
    calls.clear()
    found = sl.share_landmarks(given, **QUICK, max_items=45)
    assert len(calls) <= 45**2
    assert "45 of the 90" in found.notes[0]
    assert found.accuracy["joint"] > 0.7


@pytest.mark.parametrize("K", [np.ones((30, 30)), np.eye(30), np.kron(np.eye(3), np.ones((10, 10)))])
def test_a_degenerate_similarity_keeps_only_what_differs(K):
    found = sl.share_landmarks(sl.Dataset.from_matrix(K, np.arange(30) // 10), [50], cv=3)
    assert found.curves["comparisons"].max() <= np.linalg.matrix_rank(K)
    assert found.accuracy["joint"] == pytest.approx(1 if np.linalg.matrix_rank(K) == 3 else 1 / 3, abs=0.05)


def test_a_tables_label_columns_are_kept_out_of_the_similarity(tmp_path):
    path = tmp_path / "table.csv"
    columns = {"u": X[:, 0], "v": X[:, 1], "age": X[:, 2], "coin": np.arange(90) % 2, "label": BAND}
    pd.DataFrame(columns).to_csv(path, index=False)
    loaded = load_label_columns(sl.load(path), ["coin", "age"], lambda changes: sl.load(path, **changes))
    assert [name.split()[0] for name in loaded] == ["label", "coin", "age"]
    assert all(list(data.originals) == ["u", "v"] for data in loaded.values())
    assert sl.share_landmarks(loaded, **QUICK).per_task["joint"][1:].max() < 0.65
    with pytest.raises(sl.InputError, match="every label in ignore"):
        sl.share_landmarks({name: sl.load(path, label=name) for name in ("label", "coin")})
    with pytest.raises(sl.InputError, match="given twice"):
        load_label_columns(sl.load(path), ["Label"], lambda changes: sl.load(path, **changes))


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([], {}, "Give one Dataset"),
        ({"a": X}, {}, "Make it a Dataset"),
        (tasks()["side"], {}, "one task"),
        (tasks(band=None), {}, "No item has a label in 'band'"),
        (tasks() | {"few": sl.Dataset.from_items(X[:50], SIDE[:50])}, {}, "the same items"),
        (tasks(band=np.arange(90) == 0), {}, "leaves 'band' fewer than two classes"),
        (tasks(), {"counts": [0]}, "whole number"),
    ],
)
def test_bad_input_is_named(given, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.share_landmarks(given, **options)
