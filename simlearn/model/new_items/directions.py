"""The values between new items and landmarks in both directions, from a matrix or a list of pairs, dense or sparse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.loading.joining import best_matching
from simlearn.data.reading import counted
from simlearn.errors import InputError, name_some
from simlearn.io.cells.pair_list import Pairs
from simlearn.io.contents import as_dense
from simlearn.io.matrices import completed
from simlearn.io.names import are_positions, positions
from simlearn.io.patterns import starts_as_matrix
from simlearn.model.new_items.blocks import SELF, Block
from simlearn.model.new_items.forms import MatrixForm, to_predict

_LEAST_SHARE_THAT_AGREES = 0.9


@dataclass(frozen=True, eq=False)
class Directions:
    """New items x landmarks: `forward` where the new item is the row or the query, `reverse` where the landmark is."""

    ids: list[str]
    forward: Any
    """Dense, sparse, or None where that direction was not given."""
    reverse: Any
    self_scores: np.ndarray
    notes: tuple[str, ...]


def directions_of_block(block: Block, form: MatrixForm) -> Directions:
    block = block.respelled(form)
    if (whole := _with_old_on_both_sides(block, form)) is not None:
        rows, columns = whole.rows or (), whole.columns or ()
        is_in_columns = form.known.issuperset(rows) and (len(rows) < len(columns) or not form.known.issuperset(columns))
        ids, notes = to_predict([name for name in (columns if is_in_columns else rows) if name != SELF], form)
        return _read(whole, ids, whole.self_scores(ids), form, notes)

    if _is_among_new_items(block, form):
        raise _among_themselves(form)
    old = _old_columns(block.columns, block.values.shape[1], form)
    is_turned = _has_old_rows(block, form, could_be_columns=old is not None)
    side = block.transposed() if is_turned else block
    old = side.columns if is_turned else old
    if old is None or not set(old).issuperset(form.landmarks):
        raise _no_landmarks(side, form)
    notes = () if old is side.columns else ("The old items have no ids here, so they were taken by position.",)
    # Row numbers may be the ids of old items too, and must not be taken for them.
    ids = list(side.rows or positions(side.values.shape[0]))
    side = replace(side, rows=ids, columns=old)
    self_scores = np.full(len(ids), np.nan) if are_positions(ids) else side.self_scores(ids)
    found = _read(side, ids, self_scores, form, notes)
    return replace(found, forward=None, reverse=found.forward) if is_turned else replace(found, reverse=None)


def _read(
    block: Block, ids: list[str], self_scores: np.ndarray, form: MatrixForm, notes: tuple[str, ...]
) -> Directions:
    for side in (block, block.transposed()) if SELF not in form.known else ():
        if (given := side.between(ids, [SELF])) is not None:
            self_scores = as_dense(given, block.absent)[:, 0]
    forward, reverse = block.between(ids, form.landmarks), block.transposed().between(ids, form.landmarks)
    return Directions(ids, forward, reverse, self_scores, block.notes + notes)


def _with_old_on_both_sides(block: Block, form: MatrixForm) -> Block | None:
    """The block with ids on both sides, if it repeats the training matrix's values between landmarks."""
    (height, width), count = block.values.shape, len(form.ids)
    is_numbered = all(not ids or are_positions(ids) for ids in (block.rows, block.columns))
    if is_numbered:
        if height != width or height < count:
            return None
        ids = block.columns or block.rows or ()
        if not form.known.issubset(ids):
            is_counted = form.ids == tuple(positions(count))
            ids = [*form.ids, *(str(row) if is_counted else f"row {row + 1}" for row in range(count, height))]
        block = replace(block, rows=ids, columns=ids)
    elif height == width and (not block.rows or are_positions(block.rows)) and form.known < set(block.columns or ()):
        block = replace(block, rows=block.columns)
    elif height == width and (not block.columns or are_positions(block.columns)) and form.known < set(block.rows or ()):
        block = replace(block, columns=block.rows)
    rows, columns = set(block.rows or ()), set(block.columns or ())
    if not rows.issuperset(form.landmarks) or not columns.issuperset(form.landmarks):
        return None
    if rows == columns and not sparse.issparse(block.values):
        in_order = block.values if block.rows == block.columns else block.between(block.rows or (), block.rows or ())
        values, notes = completed(np.asarray(in_order), form.schema.triangle, zeros_are_values=form.unlisted == "zero")
        block = Block(values, block.rows, block.rows, block.notes + notes)
    probed = [name for name in form.probe_ids if name in rows and name in columns]
    if _agrees(block, probed, form):
        return block
    # New items that are only numbered happen to have the ids of old ones.
    if (is_numbered and width == count) or (height != width and are_positions(block.rows or ())):
        return None
    raise _another_measure(is_numbered)


def _is_among_new_items(block: Block, form: MatrixForm) -> bool:
    """Without ids such a matrix may happen to have the right width, but new items against old are not symmetric."""
    rows, columns = _real(block.rows), _real(block.columns)
    if block.values.shape[0] != block.values.shape[1] or not form.known.isdisjoint([*rows, *columns]):
        return False
    return set(rows) == set(columns) if rows and columns else starts_as_matrix(block.values)


def _among_themselves(form: MatrixForm) -> InputError:
    return InputError(
        f"This compares the new items with each other (new x new), but the model needs new x training: {form.wanted}. "
        f"The landmarks are the training items {name_some(form.listed_landmarks)}."
    )


def _old_columns(ids: Sequence[str] | None, width: int, form: MatrixForm) -> Sequence[str] | None:
    """The ids of the columns, if they hold every landmark. Numbers that only count may stand for no ids at all."""
    if ids and not are_positions(ids):
        return ids if set(ids).issuperset(form.landmarks) else None
    if ids and (form.known.issubset(ids) or set(ids) == set(form.landmarks)):
        return ids
    # Where every item is a landmark, the two orders may differ, and only ids could tell which is meant.
    orders = {order for order in (form.listed_landmarks, form.ids) if len(order) == width}
    return orders.pop() if len(orders) == 1 else None


def _has_old_rows(block: Block, form: MatrixForm, could_be_columns: bool) -> bool:
    """Only ids can show that a matrix is transposed: by its shape, one of the wrong width would often pass for it."""
    rows = set(block.rows or ()) - {SELF}
    if are_positions(block.rows or ()):
        return rows == form.known and not could_be_columns and form.known.isdisjoint(_real(block.columns))
    landmarks = len(rows.intersection(form.landmarks))
    if could_be_columns:
        return not _real(block.columns) and rows <= form.known and landmarks > len(form.landmarks) / 2
    return landmarks > len(set(_real(block.columns)).intersection(form.landmarks))


def _real(ids: Sequence[str] | None) -> Sequence[str]:
    return () if not ids or are_positions(ids) else ids


def _no_landmarks(block: Block, form: MatrixForm) -> InputError:
    if columns := _real(block.columns):
        is_unnamed = set(columns).isdisjoint(form.landmarks)
        return missing_landmarks([*columns, *_real(block.rows)] if is_unnamed else columns, form)
    height, width = block.values.shape
    return InputError(
        f"The matrix is {height:,} x {width:,} and names no landmark. Head its columns with the ids of the "
        f"{counted(len(form.landmarks), 'landmark')} ({name_some(form.listed_landmarks)}); or give exactly those "
        f"columns in that order, or a column for each of the {len(form.ids):,} training items."
    )


def missing_landmarks(named: Sequence[str], form: MatrixForm) -> InputError:
    present = set(named)
    missing = [name for name in form.listed_landmarks if name not in present] or list(form.listed_landmarks)
    hint = ""
    if (rule := best_matching(form.landmarks, list(present))) is not None:
        hint = f" More ids would match by {rule[0].description}: spell them as in training."
    elif len(missing) == len(form.landmarks):
        hint = f" The ids here are {name_some(named)}."
    return InputError(
        f"Values are missing for {len(missing):,} of the {counted(len(form.landmarks), 'landmark')}: "
        f"{name_some(missing, 30)}. Compare each new item with every landmark.{hint}"
    )


def directions_of_pairs(pairs: Pairs, form: MatrixForm) -> Directions:
    if not pairs.ids.isin(form.landmarks).any():
        if not pairs.ids.isin(form.ids).any() and np.isin(pairs.first, pairs.second[pairs.first != pairs.second]).any():
            raise _among_themselves(form)
        raise missing_landmarks(pairs.ids.tolist(), form)
    every = pd.unique(np.array([*pairs.ids, *form.landmarks, *form.probe_ids], dtype=object)).tolist()
    values = sparse.csr_array((pairs.values, (pairs.first, pairs.second)), shape=(len(every), len(every)))
    block = Block(values, every, every, pairs.notes, absent=np.nan)
    if not _agrees(block, form.probe_ids, form):
        raise _another_measure(are_positions(pairs.ids[np.unique(pairs.first)].tolist()))
    # What only new items have met may be any item of a larger database.
    is_asked = np.zeros(len(pairs.ids), dtype=bool)
    is_asked[pairs.first] = True
    is_old = pairs.ids.isin(form.ids)
    for is_known in (is_old, is_old & ~pairs.ids.isin(form.untrained)):
        is_asked[pairs.second[is_known[pairs.first] & ~is_known[pairs.second]]] = True
    queries, targets = (set(pairs.ids[np.unique(end)]) for end in (pairs.first, pairs.second))
    landmarks = set(form.landmarks)
    if queries == landmarks or (queries < landmarks and not landmarks <= targets):  # the landmarks asked
        is_asked[pairs.second] = True
    ids, notes = to_predict(pairs.ids[is_asked].tolist(), form)
    if len(passed_over := pairs.ids[~is_asked & ~is_old]):
        notes += (f"Not predicted, as only new items were compared with them: {name_some(passed_over)}.",)
    forward, reverse = block.between(ids, form.landmarks), block.transposed().between(ids, form.landmarks)
    return Directions(ids, forward, reverse, block.self_scores(ids), pairs.notes + notes)


def _agrees(block: Block, ids: Sequence[str], form: MatrixForm) -> bool:
    """Whether values between old items are those of the training matrix, to within a coarse rounding."""
    values = as_dense(block.between(ids, ids), block.absent)
    places = [form.probe_ids.index(name) for name in ids]
    trained = form.probe[np.ix_(places, places)]
    both = np.isfinite(values) & np.isfinite(trained) & ~np.eye(len(places), dtype=bool)
    if not both.any():
        return True
    close = np.isclose(values[both], trained[both], rtol=0.02, atol=0.02 * np.ptp(trained[both]))
    return bool(close.mean() >= _LEAST_SHARE_THAT_AGREES)


def _another_measure(is_numbered: bool) -> InputError:
    way_out = "Check that it is the right file, in the same unit."
    if is_numbered:
        way_out += " If the new items are only numbered, give them ids of their own, or give their rows alone."
    return InputError(f"The values between old items here are not those that the model was fitted to. {way_out}")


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
