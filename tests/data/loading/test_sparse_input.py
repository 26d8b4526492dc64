"""Pair lists and sparse matrices stay sparse, in `load` and for new items. The oracle is their dense twin."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import simlearn as sl
from simlearn.io.contents import as_dense
from simlearn.model.new_items import comparisons, form_of, read_comparisons
from tests.io.uploads import read, saved, upload
from tests.model.test_new_comparisons import Case, melted, whole_matrix

POINTS = np.random.default_rng(0).normal(size=(30, 2))
LABELS = "label\n" + "a\nb\n" * 15
EVERY = np.arange(30)


def test_a_long_pair_list_takes_memory_by_its_pairs():
    count = 20_000
    pairs = upload("".join(f"n{item},n{(item + step) % count},{step}\n" for item in range(count) for step in (1, 2)))
    labels = upload("id,label\n" + "".join(f"n{item},c{item % 2}\n" for item in range(count)))
    tracemalloc.start()
    try:
        data = sl.load(pairs, labels=labels, kind="distance")
        landmarks = np.arange(count)
        new = upload("".join(f"q{item},n{item},1\n" for item in range(count)))
        values = read_comparisons(new, form_of(data, landmarks, landmarks), "distance", data.to_unit.filling).values
        assert tracemalloc.get_traced_memory()[1] < count**2 / 2
    finally:
        tracemalloc.stop()
    assert (values.shape, values.nnz) == ((count, count), count)
    assert data.raw_block([0], [0, 1, 2, 3]).tolist() == [[0, 1, 2, data.to_unit.filling.gap]]


@pytest.mark.parametrize("options", [{}, {"symmetrize": True, "normalize": True}, {"gaps": "far"}], ids=str)
def test_sparse_new_items_equal_dense_ones(monkeypatch, options):
    case = Case(whole_matrix(skew=0.2, gaps=0.8), **options)
    monkeypatch.setattr(comparisons, "_CELLS_HELD_DENSE", 0)
    monkeypatch.setattr(comparisons, "_MOST_STORED", 1)
    new = case.read(melted(case.frame))
    assert sparse.issparse(new.values)
    np.testing.assert_allclose(case.data.to_unit.filling(as_dense(new.values, new.absent)), case.expected.loc[new.ids])


def test_sparse_new_items_are_predicted_as_dense_ones(monkeypatch):
    search = NearestNeighbors(n_neighbors=6).fit(POINTS)
    data = sl.Dataset.from_matrix(search.kneighbors_graph(mode="distance"), POINTS[:, 0] > 0, kind="distance")
    model, new = sl.fit(data, n_landmarks=30), search.kneighbors_graph(POINTS[:9] + 0.01, mode="distance")
    expected = model.predict(new)
    monkeypatch.setattr(comparisons, "_CELLS_HELD_DENSE", 0)
    monkeypatch.setattr(comparisons, "_MOST_STORED", 1)
    pd.testing.assert_frame_equal(model.predict(new), expected)


def test_a_long_list_whose_first_rows_share_few_items_is_a_list():
    text = "".join(f"n{item},n{(item + step) % 6_000},0.5\n" for item in range(6_000) for step in (2_800, 2_900))
    assert read(upload("a,b,score\n" + text)).cells.shape == (6_000, 6_000)


def test_a_listed_zero_is_no_gap():
    matrix = sl.read_matrix(upload("from,to,distance\na,b,0\nb,c,2\n"))
    np.testing.assert_array_equal(matrix.values, [[0, 0, np.nan], [0, 0, 2], [np.nan, 2, 0]])


def test_an_unstored_distance_is_far():
    search = NearestNeighbors(n_neighbors=4).fit(POINTS)
    graph = search.kneighbors_graph(mode="distance")
    twin = sl.Dataset.from_matrix(as_dense(graph, np.nan), EVERY % 2, kind="distance")
    loaded = sl.load(saved(sparse.save_npz, graph), labels=upload(LABELS), kind="distance")
    for data in (loaded, sl.Dataset.from_matrix(graph, EVERY % 2, kind="distance")):
        np.testing.assert_array_equal(data.raw_block(EVERY, EVERY), twin.raw_block(EVERY, EVERY))
    new = search.kneighbors_graph(POINTS[:3] + 0.01, mode="distance")
    found = read_comparisons(new, form_of(loaded, EVERY, EVERY), "distance", loaded.to_unit.filling)
    np.testing.assert_array_equal(found.values, as_dense(new, loaded.to_unit.filling.gap))


@pytest.mark.parametrize(("gaps", "is_zero"), [("auto", True), ("far", False)])
def test_a_full_matrix_saved_as_sparse_keeps_its_identical_items(gaps, is_zero):
    points = np.r_[POINTS[:1], POINTS[:-1]]
    file = saved(sparse.save_npz, sparse.csr_array(np.linalg.norm(points[:, None] - points, axis=2)))
    assert (sl.load(file, labels=upload(LABELS), gaps=gaps).raw_block([0], [1]) == 0) == is_zero


@pytest.mark.parametrize("count", [4, 5, 24])
@pytest.mark.parametrize(
    "save", [pd.DataFrame.to_numpy, pd.DataFrame.to_csv, melted, lambda frame: frame.to_csv(header=False, index=False)]
)
def test_new_items_among_themselves_are_refused_by_name(count, save):
    ids = [f"new{row}" for row in range(count)]
    among = pd.DataFrame(100 * np.exp(-np.linalg.norm(POINTS[:count, None] - POINTS[:count], axis=2)), ids, ids)
    with pytest.raises(sl.InputError, match="new x new"):
        Case(whole_matrix()).read(save(among))
