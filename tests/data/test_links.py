"""A sparse matrix means what its dense twin does, and neighbours are those of a plain sort."""

import numpy as np
import pytest
from scipy import sparse

import simlearn as sl
from simlearn.data.dataset import matrix_dataset
from simlearn.data.item_info import gather_info
from simlearn.data.neighbours import nearest
from simlearn.data.sources.cells import Cells
from simlearn.learn.sharpening import fit_sharpening, mapped

N = 90
ALL, LABELS = np.arange(N), np.arange(N) % 3


def listed_pairs(seed=0):
    """Asymmetric, with a listed 0, a listed gap, and an item without any pair."""
    rng = np.random.default_rng(seed)
    is_listed = rng.random((N, N)) < 0.03
    is_listed[5] = is_listed[:, 5] = False
    values = rng.uniform(1, 9, is_listed.sum())
    values[:2] = 0.0, np.nan
    return sparse.csr_array((values, np.nonzero(is_listed)), shape=(N, N)), is_listed


@pytest.mark.parametrize("absent, kind", [(np.nan, "similarity"), (np.nan, "distance"), (0.0, "similarity")])
@pytest.mark.parametrize("gaps, symmetrize", [("auto", False), ("far", False), ("far", True)])
def test_a_sparse_matrix_is_its_dense_twin(absent, kind, gaps, symmetrize):
    stored, is_listed = listed_pairs()
    options = gather_info(N, LABELS, None, None, None), kind, gaps, symmetrize, "auto"
    data = matrix_dataset(Cells(stored, absent=absent), *options)
    twin = matrix_dataset(Cells(np.where(is_listed, stored.toarray(), absent)), *options)
    expected = twin.block(ALL, ALL)
    assert np.array_equal(data.block(ALL, ALL), expected)
    assert data.reading == twin.reading
    some = ALL[::-2]
    for one in (data, twin):
        assert one.links.far + one.links.values.toarray() == pytest.approx(expected)
        assert one.links.far + one.take(some).links.values.toarray() == pytest.approx(expected[np.ix_(some, some)])


@pytest.mark.parametrize("is_sparse", [False, True])
def test_neighbours_are_those_of_a_plain_sort(is_sparse):
    K = np.nan_to_num(listed_pairs()[0].toarray()) if is_sparse else np.random.default_rng(0).random((N, N))
    data, among = sl.Dataset.from_matrix(K, LABELS, groups=ALL // 3), ALL[10:]
    assert (data.links is not None) == is_sparse
    found = nearest(data, ALL, among, 4, data.groups)
    for row in ALL:
        linked = [other for other in among if other // 3 != row // 3 and K[row, other] > 0]
        expected = sorted(linked, key=lambda other: -K[row, other])[:4]
        assert found.positions[row].tolist() == expected + [-1] * (4 - len(expected))
        assert found.values[row, : len(expected)] == pytest.approx(data.block([row], expected)[0])


def test_ties_do_not_follow_the_order_of_the_file():
    K = np.ones((N, N))
    K[:, :2] = 0
    assert nearest(sl.Dataset.from_matrix(K, LABELS), ALL, ALL, 20).positions.mean() == pytest.approx(N / 2, abs=12)


def test_sharpening_keeps_the_order_and_ignores_unit_and_offset():
    def sharp(K):
        data = sl.Dataset.from_matrix(K, LABELS)
        return mapped(data, fit_sharpening(data, ALL, 0)).block(ALL, ALL)

    K = np.random.default_rng(0).random((N, N))
    np.fill_diagonal(K, 0.5)
    assert np.array_equal(sharp(K).argsort(), K.argsort())
    assert np.median(sharp(K)) == pytest.approx(np.exp(-4), rel=0.1)
    assert sharp(0.1 * K - 0.7) == pytest.approx(sharp(K))
