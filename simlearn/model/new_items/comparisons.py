"""New items' values against the landmarks, completed and adjusted as those of the training matrix were."""

import math
from dataclasses import replace
from itertools import compress
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.dataset import Dataset
from simlearn.data.reading import counted
from simlearn.data.scale import Filling
from simlearn.errors import InputError, name_some
from simlearn.io import Kind, Matrix, PathOrFile, read
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.layouts import as_pointed_out
from simlearn.io.cells.pair_list import Pairs
from simlearn.io.contents import absent_distance, as_dense
from simlearn.io.input_file import is_file
from simlearn.io.matrices import without_marks
from simlearn.io.names import are_positions, names_rows
from simlearn.model.new_items.blocks import SELF, Block, block_in, pairs_in
from simlearn.model.new_items.directions import (
    Directions,
    PairedCells,
    directions_of_block,
    directions_of_pairs,
    missing_landmarks,
    stored,
)
from simlearn.model.new_items.forms import MatrixForm, NewItems, cells_of, replaying
from simlearn.similarities.items import as_text, is_all_numeric

_ITEMS_THAT_CANNOT_ALL_BE_OUTLIERS = 5
_CELLS_HELD_DENSE = 1_000_000
_MOST_STORED = 0.1


def read_comparisons(given: Any, form: MatrixForm, kind: Kind, filling: Filling, name: str | None = None) -> NewItems:
    """Raw values, new items x landmarks: dense and without gaps, or sparse if the input is large and sparse."""
    found = _in_file(given, form, name) if is_file(given) else _in_python(given, form, name)
    found = replace(found, values=without_marks(found.values, form.schema.missing))
    if is_file(given) and form.is_turned:
        found = (
            found.transposed() if isinstance(found, Block) else replace(found, first=found.second, second=found.first)
        )
    if isinstance(found, Block):
        if sparse.issparse(found.values) and found.absent == 0 and form.unlisted != "zero":
            found = _with_unstored(found, form, kind)
        directions, absent = directions_of_block(found, form), found.absent
    else:
        _check_values(found, form, kind, name)
        directions = _check_listed(directions_of_pairs(found, form), form)
        absent = 0.0 if form.unlisted == "zero" else np.nan
    _check_directions(directions, form)
    is_list = isinstance(found, Pairs)
    cells = PairedCells.of(directions, form, absent, may_borrow=is_list and form.is_symmetric, has_ids=is_list)
    forward, reverse = cells.forward, cells.reverse
    if form.self_scores is not None:
        roots = _self_roots(directions, form)[cells.rows] * np.sqrt(form.self_scores)[cells.columns]
        forward, reverse = forward / roots, reverse / roots
    if form.is_symmetric or form.uses_reverse:
        forward, reverse = np.where(np.isnan(forward), reverse, forward), np.where(np.isnan(reverse), forward, reverse)
    for values in (forward, reverse):
        values[cells.is_itself & np.isnan(values)] = form.self_value
    notes = directions.notes + _note_gaps(cells.gaps(forward), directions, form, filling)
    notes += _check_range(forward[~cells.is_itself], len(directions.ids), filling)
    values = cells.matrix((filling(forward) + filling(reverse)) / 2 if form.symmetrize else filling(forward))
    if sparse.issparse(values) and math.prod(values.shape) <= max(_CELLS_HELD_DENSE, values.nnz / _MOST_STORED):
        values = filling(as_dense(values, absent))
    return NewItems(directions.ids, values, notes, absent)


def _with_unstored(block: Block, form: MatrixForm, kind: Kind) -> Block:
    """A sparse matrix for a model whose training matrix had no zeros left out."""
    if kind == "distance" and (form.unlisted == "usual" or np.isnan(absent_distance(block.values))):
        return replace(block, absent=np.nan)
    return replace(block, notes=(*block.notes, "A pair that the sparse matrix does not store was read as 0."))


def _in_file(file: PathOrFile, form: MatrixForm, name: str | None) -> Block | Pairs:
    cells = cells_of(file, options := replaying(file, form.schema, name=name))
    if isinstance(cells, pd.DataFrame):
        return _in_frame(cells, form, name)
    if cells is not None:
        is_triangle = cells.height > 3 and (np.abs(np.diff(cells.lengths[1:])) == 1).all()
        if not is_triangle:
            return pairs_in(cells, form, name) or block_in(as_pointed_out(cells, form.schema), form)
    matrix = cast(Matrix, read(file, replace(options, wants="matrix")))
    rows, columns = (ids if matrix.has_ids else None for ids in (matrix.row_ids, matrix.column_ids))
    return Block(matrix.cells, rows, columns, absent=matrix.absent)


def _in_python(given: Any, form: MatrixForm, name: str | None) -> Block | Pairs:
    if isinstance(given, Dataset):
        if (source := given.origin.matrix) is None:
            raise InputError(f"This dataset is under {given.compared_by}, but the model needs {form.wanted}.")
        ids = None if given.origin.ids is None else given.origin.ids.tolist()
        order = source.cells.column_of
        columns = ids if ids is None or order is None else np.array(ids)[np.argsort(order)].tolist()
        return Block(source.cells.values, ids, columns, absent=source.cells.absent)
    if isinstance(given, pd.Series):
        given = given.reset_index() if given.index.nlevels == 2 else given.to_frame().T
    if isinstance(given, pd.DataFrame):
        return _in_frame(given, form, name)
    is_listed = isinstance(given, list | tuple) and all(
        isinstance(row, list | tuple) and len(row) == 3 for row in given
    )
    if is_listed and given and (isinstance(given[0][0], str) or 3 not in (len(form.landmarks), len(form.ids))):
        return _in_frame(pd.DataFrame(given, columns=["source", "target", "value"]), form, name)
    try:
        values = sparse.csr_array(given) if sparse.issparse(given) else np.atleast_2d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise InputError(f"The model compares no items itself. Give {form.wanted}.") from None
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(f"The values have the shape {values.shape}. Give a row per new item, a column per landmark.")
    return Block(values)


def _in_frame(frame: pd.DataFrame, form: MatrixForm, name: str | None) -> Block | Pairs:
    if frame.empty:
        raise InputError("There are no new items: the table is empty.")
    texts = [column for column, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]
    if len(texts) == 1 and names_rows(str(texts[0])) and frame.shape[1] > 3:  # far quicker than going through text
        frame = frame.set_index(texts[0])
    rows, columns = list(map(as_text, frame.index)), list(map(as_text, frame.columns))
    has_index = not pd.api.types.is_integer_dtype(frame.index) or set(rows).issuperset(form.landmarks)
    is_block = form.known.issuperset(columns) or are_positions(columns) or (has_index and frame.shape[1] != 3)
    if is_all_numeric(frame) and (is_block or not pd.api.types.is_integer_dtype(frame.index)):
        return Block(frame.to_numpy(dtype=float, na_value=np.nan), rows, columns)
    if pairs := pairs_in(Grid.of_frame(frame.iloc[:, :31]), form, name):
        return pairs
    block = block_in(Grid.of_frame(frame), form)
    return block if block.rows else replace(block, rows=rows)


def _check_values(pairs: Pairs, form: MatrixForm, kind: Kind, name: str | None) -> None:
    """A list often says what its values are."""
    layout, (told, why) = pairs.layout, pairs.layout.kind
    if layout.value_column is None and form.unlisted != "zero":
        raise InputError(f"The list has pairs but no values. Add a third column with each pair's {kind}.")
    called = layout.called or ("bitscore" if layout.is_blast else None)
    is_same = form.value_name in (None, called) or (layout.is_blast and "bit" in str(form.value_name).lower())
    if not is_same and name != called and (layout.value_names or layout.is_blast):
        raise InputError(f"The model was fitted to the column {form.value_name!r}, which the list lacks. Add it.")
    if told not in (None, kind) and (called is None or called not in (name, form.value_name)):
        raise InputError(
            f"The model takes a {kind}, but these values look like a {told}. {why} Check the file; if it is right, "
            f"call the column of values {kind!r}."
        )


def _check_listed(directions: Directions, form: MatrixForm) -> Directions:
    """A list may leave out what the training file did. A direction that it wholly lacks becomes None."""
    if form.unlisted == "zero":
        return directions
    has_forward, has_reverse = (stored(side) for side in (directions.forward, directions.reverse))
    has_either = has_forward + has_reverse
    if form.unlisted != "usual" and not (is_met := has_either.sum(axis=0) > 0).all():
        raise missing_landmarks(list(compress(form.landmarks, is_met)), form)
    # Where the training list left many directions out, one that is wholly left out may be too.
    may_borrow = form.unlisted == "usual" and form.uses_reverse and not form.symmetrize
    forward = directions.forward if has_forward.nnz or may_borrow else None
    directions = replace(directions, forward=forward, reverse=directions.reverse if has_reverse.nnz else None)
    _check_directions(directions, form)
    if form.unlisted == "refused":
        is_whole = has_either if form.is_symmetric else has_forward * has_reverse if form.symmetrize else has_forward
        is_itself = pd.Index(form.landmarks).get_indexer(directions.ids)[:, None] == np.arange(len(form.landmarks))
        _refuse_unlisted(~is_whole.toarray() & ~is_itself, directions.ids, form)
    return directions


def _refuse_unlisted(is_lacking: np.ndarray, ids: list[str], form: MatrixForm) -> None:
    if is_lacking.any():
        row, column = np.argwhere(is_lacking)[0]
        way = "" if form.is_symmetric else " in both directions" if form.symmetrize else " with the new item first"
        raise InputError(
            f"The list lacks {counted(int(is_lacking.sum()), 'pair')}, such as {ids[row]!r} with the landmark "
            f"{form.landmarks[column]!r}. The training matrix had no gaps, so list every pair{way}, with NA for a "
            "value that cannot be had."
        )


def _check_directions(directions: Directions, form: MatrixForm) -> None:
    if form.needs_both_directions and (directions.forward is None or directions.reverse is None):
        raise InputError(
            "The training matrix was symmetrised, so each pair is needed in both directions, and only one is here. "
            "Give a list of pairs with both, or a square matrix of the landmarks and the new items."
        )
    if directions.forward is None and not form.is_symmetric:
        if form.is_turned:
            raise InputError(f"The training matrix is not symmetric, and was transposed. Give {form.wanted}.")
        raise InputError(
            "The training matrix is not symmetric, and the item being scored is its row. Here the landmarks come "
            "first: give the new items as the rows of the matrix, or first in each pair."
        )


def _self_roots(directions: Directions, form: MatrixForm) -> np.ndarray:
    scores = directions.self_scores
    if len(lacking := np.flatnonzero(~(np.isfinite(scores) & (scores > 0)))):
        raise InputError(
            "The model divides by the self scores, and there is no positive one for "
            f"{name_some(directions.ids[row] for row in lacking)}. List each new item against itself, or add a column "
            f"{SELF!r} to the matrix. Give the scores as they are, not normalised."
        )
    return np.sqrt(scores)


def _note_gaps(
    gaps: tuple[np.ndarray, np.ndarray], directions: Directions, form: MatrixForm, filling: Filling
) -> tuple[str, ...]:
    per_item, per_landmark = gaps
    count, size = int(per_item.sum()), len(per_item) * len(per_landmark)
    if count == size:
        raise InputError("There is no value between any new item and any landmark: every such cell is a gap.")
    notes = []
    if count:
        note = f"{counted(count, 'value')} of {size:,} missing: each counts as {filling.gap:.4g}"
        could_borrow = form.uses_reverse and not form.is_symmetric and directions.reverse is None
        notes.append(note + (", where the reverse direction would have been used if given." if could_borrow else "."))
    if unmet := list(compress(form.landmarks, per_landmark == len(per_item))):
        notes.append(f"No new item has a value for {counted(len(unmet), 'landmark')}: {name_some(unmet)}.")
    if lone := list(compress(directions.ids, per_item == len(per_landmark))):
        notes.append(f"With no value for any landmark, these predictions rest on nothing: {name_some(lone)}.")
    return tuple(notes)


def _check_range(values: np.ndarray, count: int, filling: Filling) -> tuple[str, ...]:
    """Another measure or unit shows in values that the training matrix never had."""
    known = values[np.isfinite(values)]
    slack = 0.01 * (filling.highest - filling.lowest)
    share = np.mean((known < filling.lowest - slack) | (known > filling.highest + slack)) if known.size else 0.0
    if share < 0.25:
        return ()
    sentence = (
        f"{share:.0%} of the values lie outside the training matrix's range: they run from {known.min():.4g} to "
        f"{known.max():.4g}, against {filling.lowest:.4g} to {filling.highest:.4g}. Check that they are the same "
        "measure, in the same unit."
    )
    if share > 0.9 and count >= _ITEMS_THAT_CANNOT_ALL_BE_OUTLIERS:
        raise InputError(sentence)
    return (sentence,)
