"""Inner products and distances between two sets of rows, dense or sparse."""

from typing import Any

import numpy as np
from scipy import sparse

# Up to this many columns the direct sum is about as fast as a matrix product, and it keeps ties exact.
_FEW_COLUMNS = 16


def inner_products(a: Any, b: Any) -> np.ndarray:
    if not sparse.issparse(a):
        return a @ b.T
    # Transposing takes memory per column, and hashed rows have 2^62 of them: keep only those in use.
    used, columns = np.unique(np.concatenate([a.indices, b.indices]), return_inverse=True)
    narrow_a = sparse.csr_array((a.data, columns[: len(a.indices)], a.indptr), shape=(a.shape[0], len(used)))
    narrow_b = sparse.csr_array((b.data, columns[len(a.indices) :], b.indptr), shape=(b.shape[0], len(used)))
    return (narrow_a @ narrow_b.T).toarray()


def squared_lengths(rows: Any) -> np.ndarray:
    if not sparse.issparse(rows):
        return np.einsum("ij,ij->i", rows, rows)
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    return np.bincount(owners, weights=rows.data**2, minlength=rows.shape[0])


def squared_distances(a: Any, b: Any) -> np.ndarray:
    if not sparse.issparse(a) and a.shape[1] <= _FEW_COLUMNS:
        from scipy.spatial.distance import cdist

        return cdist(a, b, "sqeuclidean")
    length_a, length_b = squared_lengths(a), squared_lengths(b)
    if not sparse.issparse(a) and a.shape[1] <= min(len(a), len(b)):
        # Two more columns on each side spare three passes over the larger result.
        squares = np.column_stack([a, length_a, np.ones(len(a))]) @ np.vstack([-2 * b.T, np.ones(len(b)), length_b])
    else:
        squares = inner_products(a, b)
        squares *= -2
        squares += length_a[:, None]
        squares += length_b
    return np.maximum(squares, 0, out=squares)


def manhattan_distances(a: Any, b: Any) -> np.ndarray:
    if sparse.issparse(a):
        from sklearn.metrics import pairwise

        # scikit-learn takes only 32-bit indices.
        a, b = (sparse.csr_array((x.data, *sparse.safely_cast_index_arrays(x)), shape=x.shape) for x in (a, b))
        return pairwise.manhattan_distances(a, b)
    from scipy.spatial.distance import cdist

    return cdist(a, b, "cityblock")


def cosines(a: Any, b: Any) -> np.ndarray:
    """A row of zeros has cosine 0 with everything."""
    products = inner_products(a, b)
    length_a, length_b = (np.sqrt(squared_lengths(rows)) for rows in (a, b))
    products /= np.outer(np.where(length_a > 0, length_a, 1), np.where(length_b > 0, length_b, 1))
    return np.clip(products, -1, 1, out=products)


def overlaps(a: Any, b: Any) -> np.ndarray:
    """Tanimoto's a.b / (a.a + b.b - a.b), which is Jaccard's index on 0/1 rows. Two rows of zeros get 0."""
    shared = inner_products(a, b)
    union = np.add.outer(squared_lengths(a), squared_lengths(b)) - shared
    return np.divide(shared, union, out=np.zeros(shared.shape), where=union > 0)
