"""The stored values of a matrix, dense or sparse. They are never copied or changed, so a mapped file stays mapped."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

_CELLS_PER_BATCH, _ROWS_PER_BATCH = 2_000_000, 20_000
# Few enough that progress shows, and that the work can be stopped.
_COSTLY_ROWS_PER_BATCH = 100


@dataclass(frozen=True, eq=False)
class Cells:
    """The stored values, with their gaps."""

    values: Any
    column_of: np.ndarray | None = None
    """Each item's column, where the columns are in another order than the rows."""
    self_roots: np.ndarray | None = None
    """The square roots of the self scores, where cells are divided by them."""
    absent: float = 0.0
    """What a cell means that a sparse matrix does not store: 0, or NaN for a gap."""

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    def read(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        stored = columns if self.column_of is None else self.column_of[columns]
        if self.is_sparse:
            listed, block = self._canonical[rows][:, stored].tocoo(), np.full((len(rows), len(columns)), self.absent)
            block[listed.row, listed.col] = listed.data
        elif 4 * len(columns) >= len(self) and self.values.flags.c_contiguous:
            block = np.empty((len(rows), len(columns)))
            # Whole rows first, then their columns, is several times faster than picking single cells.
            for part in batches(len(rows), len(self)):
                block[part] = self.values[rows[part]].take(stored, axis=1)
        else:
            block = self.values[np.ix_(rows, stored)]
        block = np.ascontiguousarray(block, dtype=np.float64)
        if self.self_roots is not None:
            block /= np.outer(self.self_roots[rows], self.self_roots[columns])
        return block

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The value of each single pair (rows[i], columns[i])."""
        stored = columns if self.column_of is None else self.column_of[columns]
        if self.is_sparse:
            wanted, keys = rows.astype(np.int64) * len(self) + stored, self._keys
            place = np.searchsorted(keys[:-1], wanted)
            values = np.where(keys[place] == wanted, np.append(self._canonical.data, 0)[place], self.absent)
        else:
            values = self.values[rows, stored]
        values = values.astype(np.float64)
        return values if self.self_roots is None else values / (self.self_roots[rows] * self.self_roots[columns])

    def diagonal(self) -> np.ndarray:
        return self.at(np.arange(len(self)), np.arange(len(self)))

    def self_scores(self) -> np.ndarray:
        """The diagonal as it is stored, before any division by it."""
        return replace(self, self_roots=None).diagonal()

    def listed(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of different items that a sparse matrix stores."""
        stored = self._canonical.tocoo()
        columns = stored.col if self.column_of is None else np.argsort(self.column_of)[stored.col]
        return stored.row[stored.row != columns], columns[stored.row != columns]

    def off_diagonal(self) -> Iterator[np.ndarray]:
        """Every value between two different items, a bounded number at a time; of a sparse matrix, the stored ones."""
        if self.is_sparse:
            yield self.at(*self.listed())
            return
        items, is_as_stored = np.arange(len(self)), self.column_of is None and self.self_roots is None
        for part in batches(len(self), len(self)):
            rows = self.values[part] if is_as_stored else self.read(items[part], items)
            yield from (rows[:, : part.start], rows[:, part.stop :], rows[:, part][items[part, None] != items[part]])

    @cached_property
    def _canonical(self) -> sparse.csr_array:
        """Each cell once, in order."""
        if self.values.has_canonical_format:
            return self.values
        values = self.values.copy()
        values.sum_duplicates()
        return values

    @cached_property
    def _keys(self) -> np.ndarray:
        """Each stored cell's place in the flattened matrix, and a last entry that matches none."""
        stored = self._canonical.tocoo()
        return np.append(stored.row.astype(np.int64) * len(self) + stored.col, -1)


def batches(rows: int, width: int, costly: bool = False) -> Iterator[slice]:
    """Slices of rows that each hold a bounded number of cells."""
    step = max(1, min(_CELLS_PER_BATCH // max(width, 1), _COSTLY_ROWS_PER_BATCH if costly else _ROWS_PER_BATCH))
    return (slice(start, start + step) for start in range(0, rows, step))
