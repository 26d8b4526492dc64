import io
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import ClassicalMDS
from sklearn.neighbors import NearestNeighbors

import simlearn as sl
from simlearn.studies import item_map

X = np.random.default_rng(0).normal(size=(80, 4)) * [4, 2, 1, 0.5]


def places(data, method="pcoa"):
    return sl.map_items(data, method).to_frame()[["x", "y"]].to_numpy()


def same_up_to_sign(ours, theirs, **tolerance):
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, **{"atol": 1e-8} | tolerance)


def test_pcoa_of_a_distance_that_is_not_euclidean_is_classical_scaling():
    D = cdist(X, X, "cityblock")
    same_up_to_sign(places(sl.Dataset.from_matrix(D, None)), ClassicalMDS(metric="precomputed").fit_transform(D))


def test_the_shares_of_a_euclidean_distance_are_those_of_pca():
    found = sl.map_items(sl.Dataset.from_matrix(cdist(X, X), None))
    assert found.explained == pytest.approx(PCA().fit(X).explained_variance_ratio_[:2])


def test_a_similarity_is_mapped_as_by_kernel_pca():
    data = sl.Dataset.from_items(X, None)
    same_up_to_sign(places(data), KernelPCA(2, kernel="precomputed").fit_transform(data.block(range(80), range(80))))


@pytest.mark.parametrize("method", ["pcoa", "tsne"])
def test_it_holds_still_when_the_labels_change(method):
    first, *others = (places(sl.Dataset.from_items(X, y), method) for y in (None, X[:, 0] > 0, np.arange(80) % 3))
    assert all(np.array_equal(first, other) for other in others)


def test_items_that_are_added_to_landmarks_keep_their_distances(monkeypatch):
    monkeypatch.setattr(item_map, "_MOST_EXACT", 20)
    monkeypatch.setattr(item_map, "_LANDMARKS", 10)
    flat = X[:, :2]
    found = sl.map_items(sl.Dataset.from_matrix(cdist(flat, flat), None))
    np.testing.assert_allclose(pdist(found.points[["x", "y"]]), pdist(flat))
    assert "10 random items" in found.notes[0]


def test_a_large_sparse_similarity_is_mapped_from_all_its_links(monkeypatch):
    line = np.sort(np.random.default_rng(0).beta(2, 5, 200))[:, None]
    data = sl.Dataset.from_matrix(sparse.csr_array(np.maximum(1 - cdist(line, line) / 0.015, 0)), None)
    exact = places(data)
    monkeypatch.setattr(item_map, "_MOST_EXACT", 20)
    monkeypatch.setattr(item_map, "_LANDMARKS", 10)
    assert data.links is not None
    same_up_to_sign(places(data), exact, atol=1e-4)


def test_tsne_keeps_the_neighbours_that_it_says(monkeypatch):
    digits = load_digits().data[:300] + np.random.default_rng(0).normal(0, 0.01, (300, 64))
    data = sl.Dataset.from_matrix(cdist(digits, digits), None)
    found = sl.map_items(data, "tsne")
    true, drawn = (
        NearestNeighbors(n_neighbors=10).fit(own).kneighbors()[1] for own in (digits, found.points[["x", "y"]])
    )
    kept = np.mean([len(set(a) & set(b)) for a, b in zip(true, drawn, strict=True)]) / 10
    assert found.neighbours_kept == pytest.approx(kept, abs=0.002)
    assert kept > 0.7 > sl.map_items(data).neighbours_kept
    monkeypatch.setattr(item_map, "_MOST_FOR_TSNE", 200)
    assert sl.map_items(data, "tsne").neighbours_kept > 0.6


def test_many_items_make_no_square_array():
    data = sl.Dataset.from_items(np.random.default_rng(0).normal(size=(15_000, 3)), None)
    tracemalloc.start()
    sl.map_items(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15_000**2


@pytest.mark.parametrize("method", ["pcoa", "tsne"])
def test_identical_items_have_a_place(method):
    assert np.isfinite(places(sl.Dataset.from_items(np.repeat([[0.0], [1.0]], 5, axis=0), None), method)).all()


@pytest.mark.parametrize("text", [b",a,b,c\na,0,1,2\nb,1,0,2\nc,2,2,0", b"id,u,v\na,1,2\nb,2,4\nc,9,1"])
def test_a_file_needs_no_labels(text):
    data = sl.load(io.BytesIO(text), label="none")
    assert sl.map_items(data).to_frame()["id"].tolist() == ["a", "b", "c"]
    assert len(sl.plots.item_map(sl.map_items(data), data).data[0].x) == 3


def test_an_unknown_method_is_refused():
    with pytest.raises(sl.InputError, match="pcoa, tsne"):
        sl.map_items(sl.Dataset.from_items(X, None), "umap")
