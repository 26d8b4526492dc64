"""Products of a large square matrix with a few vectors, in the layout that BLAS is quickest at."""

import numpy as np

# With this few vectors, copying the matrix into BLAS's panels costs more than reading it once for each.
_MOST_SINGLE_VECTORS = 3


class Operator:
    """A and its transpose, both stored by rows. Vectors are the rows of the arguments."""

    def __init__(self, A: np.ndarray, dtype: type) -> None:
        self.A: np.ndarray = np.ascontiguousarray(A, dtype=dtype)
        self._transposed = self.A if _is_symmetric(self.A) else np.ascontiguousarray(self.A.T)

    def times(self, rows: np.ndarray) -> np.ndarray:
        return _product(self.A, rows)

    def transposed_times(self, rows: np.ndarray) -> np.ndarray:
        return _product(self._transposed, rows)


def _product(A: np.ndarray, rows: np.ndarray) -> np.ndarray:
    rows = np.ascontiguousarray(rows, dtype=A.dtype)
    if rows.ndim > 2:
        return _product(A, rows.reshape(-1, len(A))).reshape(rows.shape)
    if len(rows) <= _MOST_SINGLE_VECTORS:
        return np.array([A @ row for row in rows])
    return np.ascontiguousarray((A @ rows.T).T)


def _is_symmetric(A: np.ndarray, band: int = 64) -> bool:
    """A band at a time, since a whole transpose misses the cache."""
    return all(np.array_equal(A[i : i + band, i:], A[i:, i : i + band].T) for i in range(0, len(A), band))
