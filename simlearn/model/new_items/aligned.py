"""The two directions between new items and landmarks, cell by cell, whether they came dense or sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.io.ids import are_positions
from simlearn.model.new_items.forms import MatrixForm
from simlearn.model.new_items.sides import Directions


@dataclass(frozen=True, eq=False)
class PairedCells:
    """Dense cells are matrices, against which `rows` and `columns` broadcast. Sparse ones are vectors, as those are."""

    shape: tuple[int, int]
    rows: np.ndarray
    columns: np.ndarray
    forward: np.ndarray
    reverse: np.ndarray
    is_itself: np.ndarray
    """Where a landmark is given as a new item, and meets itself."""
    absent: float

    @classmethod
    def of(
        cls, directions: Directions, form: MatrixForm, absent: float, *, may_borrow: bool, has_ids: bool
    ) -> "PairedCells":
        """With `may_borrow`, a pair that is stored in one direction is a gap in the other, whatever `absent` is."""
        height, width = shape = len(directions.ids), len(form.landmarks)
        own = pd.Index(form.landmarks).get_indexer(directions.ids)
        own = own if has_ids or not are_positions(directions.ids) else np.full(height, -1)
        both = (directions.forward, directions.reverse)
        if not any(map(sparse.issparse, both)):
            rows, columns = np.ogrid[:height, :width]
            forward, reverse = (np.full(shape, np.nan) if side is None else side for side in both)
            return cls(shape, rows, columns, forward, reverse, own[rows] == columns, absent)

        listed = [None if side is None else side.tocoo() for side in both]
        places = [np.empty(0, int) if side is None else side.row.astype(np.int64) * width + side.col for side in listed]
        selves = (np.arange(height) * width + own)[(own >= 0) & np.isnan(absent)]
        every = np.unique(np.concatenate([*places, selves]))
        forward, reverse = (np.full(len(every), np.nan if may_borrow or side is None else absent) for side in listed)
        for values, side, at in zip((forward, reverse), listed, places, strict=True):
            if side is not None:
                values[np.searchsorted(every, at)] = side.data
        rows, columns = np.divmod(every, width)
        return cls(shape, rows, columns, forward, reverse, own[rows] == columns, absent)

    def matrix(self, values: np.ndarray) -> Any:
        """A value per cell, as new items x landmarks."""
        return values if values.ndim == 2 else sparse.csr_array((values, (self.rows, self.columns)), shape=self.shape)

    def gaps(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many each new item has, and how many each landmark."""
        if self.absent == 0:
            is_gap = self.matrix(np.isnan(values))
            return is_gap.sum(axis=1), is_gap.sum(axis=0)
        is_known = self.matrix(~np.isnan(values))
        return self.shape[1] - is_known.sum(axis=1), self.shape[0] - is_known.sum(axis=0)


def stored(cells: sparse.csr_array) -> sparse.csr_array:
    """True for each stored cell, even if it holds 0."""
    return sparse.csr_array((np.ones(cells.nnz, dtype=bool), cells.indices, cells.indptr), shape=cells.shape)
