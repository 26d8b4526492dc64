"""`cached` remembers a function's pairs."""

import gc
import pickle
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score

import simlearn as sl
from simlearn.similarities.pair_store import key_of
from tests.problems import blobs

FORMAT_1 = Path(__file__).with_name("format_1.sqlite")
"""Every later release must open this file and find these pairs. Never write it again: add others."""
STORED_ITEMS = [
    "GATTACA",
    b"bytes",
    7,
    2.5,
    None,
    ("a", 1),
    [1.0, 2.0],
    frozenset("abc"),
    {"key": [1]},
    np.arange(6.0).reshape(2, 3),
    np.float32(1.5),
    np.array(["x", "yz"]),
    pd.Series({"age": 30, "site": "gut"}, name=4),
    sparse.csr_array([[0.0, 2.0, 0.0]]),
]
KINDS = [type(item).__name__ for item in STORED_ITEMS]


def of_kinds(a, b, times=1):
    first, second = (KINDS.index(type(item).__name__) for item in (a, b))
    return np.nan if first == 2 == second else times * (100 * first + second)


def manhattan(a, b):
    return float(np.abs(a - b).sum())


@dataclass
class Opaque:
    value: float


def test_a_grid_search_calls_no_pair_twice_and_next_to_none_when_run_again(tmp_path):
    (X, y), calls = blobs(90), Counter()

    def distance(a, b):
        calls[a.tobytes(), b.tobytes()] += 1
        return manhattan(a, b)

    def search(similarity):
        calls.clear()
        model = sl.LandmarkClassifier(similarity, kind="distance", sampler="spread", transfer=None)
        return GridSearchCV(model, {"n_landmarks": [3, 6, 9], "C": [0.1, 1, 10]}, cv=3).fit(X, y)

    plain, uncached = search(distance).cv_results_["mean_test_score"], calls.total()
    for path in (None, tmp_path / "pairs"):
        assert search(sl.cached(distance, path)).cv_results_["mean_test_score"].tolist() == plain.tolist()
        assert calls.total() == len(calls) < uncached / 6
    calls.clear()
    again = sl.cached(distance, tmp_path / "pairs")
    assert calls.total() == again.calls == 5
    assert search(again).best_estimator_.n_calls_ == calls.total() == 0


def test_an_exception_loses_no_call(tmp_path):
    (X, y), calls, limit = blobs(200), Counter(), [1_500]

    def fragile(a, b):
        if calls.total() == limit[0]:
            raise KeyboardInterrupt
        calls[a.tobytes(), b.tobytes()] += 1
        return manhattan(a, b)

    def fit():
        sl.LandmarkClassifier(sl.cached(fragile, tmp_path / "pairs"), kind="distance", n_landmarks=12).fit(X, y)

    with pytest.raises(KeyboardInterrupt):
        fit()
    limit[0] = -1
    fit()
    assert calls.total() - len(calls) == 5  # the checks


@pytest.mark.parametrize("other", [lambda a, b: 1.001 * manhattan(a, b), lambda a, b: a.upper(), lambda a, b: np.nan])
def test_another_functions_file_is_refused_and_left_alone(other, tmp_path):
    path = tmp_path / "pairs"
    sl.Dataset.from_items(*blobs(20), similarity=sl.cached(lambda a, b: manhattan(a, b), path))
    before = path.read_bytes()
    with pytest.raises(sl.InputError, match="made by another function"):
        sl.cached(other, path)
    assert path.read_bytes() == before


def test_items_that_cannot_be_stored_are_checked_when_they_come_again(tmp_path):
    def open_with(function):
        remembering = sl.cached(function, tmp_path / "pairs")
        sl.Dataset.from_items([Opaque(value) for value in range(12)], None, similarity=remembering)
        return remembering.calls

    assert open_with(lambda a, b: a.value - b.value) == 144
    assert open_with(lambda a, b: a.value - b.value) == 5
    with pytest.raises(sl.InputError, match="made by another function: for a stored pair"):
        open_with(lambda a, b: a.value + b.value)
    with pytest.raises(sl.InputError, match="that was called '<lambda>'"):
        sl.cached(manhattan, tmp_path / "pairs")


def test_two_functions_that_open_one_new_file_do_not_share_it(tmp_path):
    for number, item in enumerate((float, Opaque)):
        path, a, b = tmp_path / str(number), item(2), item(5)
        first, second = (sl.cached(lambda a, b, n=n: n * len(repr(a)), path) for n in (1, 2))
        first(a, b)
        with pytest.raises(sl.InputError, match="made by another function"):
            second(a, b)


def test_a_late_refusal_takes_back_what_was_added(tmp_path):
    items = [Opaque(value) for value in range(3)]
    first = sl.cached(lambda a, b: a.value - b.value, tmp_path / "pairs")
    first(*items[:2])
    other = sl.cached(lambda a, b: 100 * (a.value - b.value), tmp_path / "pairs")
    assert [other(*items[1:]) for _ in range(9)] == [-100] * 9
    with pytest.raises(sl.InputError, match="made by another function"):
        other(*items[:2])
    assert first(*items[1:]) == -1


@pytest.mark.parametrize(
    ("items", "function", "has_checks"),
    [
        (np.arange(9.0), lambda a, b: (a - b).item(), True),
        (
            np.array([list("aAbBc"[:: 1 - 2 * (n % 2)]) for n in range(9)]),
            lambda a, b: sum(np.char.lower(a) == b),
            True,
        ),
        ([[np.float32(n)] for n in range(9)], lambda a, b: (a[0] - b[0]).item(), False),
        (sparse.csr_array(np.diag(np.arange(9.0))), lambda a, b: abs(a - b).sum(), False),
        (pd.DataFrame({"age": range(9), "site": "gut"}), lambda a, b: a["age"] - b.name, True),
    ],
)
def test_a_function_is_never_refused_its_own_file(items, function, has_checks, tmp_path):
    for _ in range(2):
        remembering = sl.cached(function, tmp_path / "pairs")
        on_opening = remembering.calls
        sl.Dataset.from_items(items, None, similarity=remembering)
    assert (on_opening > 0, remembering.calls <= 5) == (has_checks, True)


def test_a_file_of_format_1_opens_whole(tmp_path):
    remembering = sl.cached(of_kinds, shutil.copy(FORMAT_1, tmp_path))
    for params in ({}, {"times": 3}):
        for a in STORED_ITEMS:
            found = [remembering(a, b, **params) for b in STORED_ITEMS]
            np.testing.assert_array_equal(found, [of_kinds(a, b, **params) for b in STORED_ITEMS])
    assert remembering.calls == 5


def test_an_item_is_known_by_its_contents():
    X = np.arange(12.0).reshape(3, 4)
    assert key_of(X[1], {}) == key_of(np.asfortranarray(X)[1], {})
    assert key_of({1, 9, 17}, {"a": 1, "b": 2}) == key_of({17, 9, 1}, {"b": 2, "a": 1})
    assert key_of(np.array(["a", "long"])[:1], {}) == key_of(np.array(["a"]), {})
    others = [1, 1.0, True, "1", [1], (1,), {1}, X, X.T, X.ravel(), X.astype(int), Opaque(1), Opaque(2), *STORED_ITEMS]
    assert len({key_of(item, {}) for item in others} | {key_of(1, {"k": 1})}) == len(others) + 1
    with pytest.raises(sl.InputError, match="cannot be pickled"):
        key_of((item for item in X), {})


def test_other_files_are_named_and_left_alone(tmp_path):
    (notes := tmp_path / "notes.csv").write_text("id,label\n" * 50)
    with closing(sqlite3.connect(foreign := tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE patients (id)")
    with closing(sqlite3.connect(newer := Path(shutil.copy(FORMAT_1, tmp_path)))) as db:
        db.execute("PRAGMA user_version = 2")
    for path, complaint in (
        (notes, "not a database"),
        (foreign, "another program's"),
        (newer, "format 2, from a newer"),
    ):
        before = path.read_bytes()
        with pytest.raises(sl.InputError, match=complaint):
            sl.cached(of_kinds, path)
        assert path.read_bytes() == before
    with pytest.raises(sl.InputError, match="a folder that exists"):
        sl.cached(of_kinds, tmp_path / "absent" / "pairs")
    with pytest.raises(sl.InputError, match="takes a function"):
        sl.cached("dtw")


def test_worker_processes_share_pairs_through_a_file_that_goes_with_the_function():
    (X, y), remembering = blobs(60), sl.cached(lambda a, b: float(np.abs(a - b).sum()))
    model = sl.LandmarkClassifier(remembering, kind="distance", n_landmarks=5)
    assert cross_val_score(model, X, y, cv=2, n_jobs=2).tolist() == cross_val_score(model, X, y, cv=2).tolist()
    assert remembering.calls == 0

    remembering = sl.cached(manhattan)
    stored, file = pickle.dumps(remembering), remembering._store.path
    assert file.exists()
    del remembering
    gc.collect()
    assert not file.exists()
    assert pickle.loads(stored)(np.ones(2), np.zeros(2)) == 2


def test_it_stands_for_the_function_in_tuning_and_in_a_saved_model(tmp_path):
    def reach(a, b, width=1.0):
        return np.exp(-manhattan(a, b) / width)

    X, y = blobs(40)
    data = sl.Dataset.from_items(X, y, similarity=sl.cached(reach))
    assert sl.tune_similarity(data, values=[0.5, 2]).parameter == "width"
    sl.fit(data, n_landmarks=4).save(tmp_path / "model")
    assert sl.load_model(tmp_path / "model", similarity=reach).predict(X)["prediction"].eq(y).mean() > 0.9
