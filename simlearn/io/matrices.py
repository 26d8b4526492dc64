"""What every form of matrix shares: knowing one when it is seen, aligning its ids and telling its kind."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from simlearn.errors import InputError
from simlearn.io.contents import Matrix
from simlearn.io.ids import Ids, are_positions, as_r_name, check_ids, positions
from simlearn.io.kinds import KindGuess, sample_block, tell_kind
from simlearn.io.patterns import has_matrix_pattern, is_symmetric
from simlearn.io.request import ReadOptions
from simlearn.io.sparse_cells import absent_distance, with_diagonal
from simlearn.io.triangles import choose_order, mirror_lone_triangle, unfold


def make_matrix(
    values: Any,
    options: ReadOptions,
    *,
    form: str,
    row_ids: Ids = None,
    column_ids: Ids = None,
    notes: Sequence[str] = (),
    called: str = "",
    told: KindGuess | None = None,
    self_value: float | None = None,
    absent_is_zero: bool = False,
) -> Matrix:
    """Finish a reading. `told` is the kind where the form settles it, and `self_value` the diagonal that it omits."""
    if 0 in values.shape:
        raise InputError("The matrix is empty: the file holds no values.")
    has_ids = bool(row_ids or column_ids)
    values, row_ids, column_ids, aligned = _align(values, row_ids, column_ids)
    check_ids(row_ids, "row")
    check_ids(column_ids, "column")
    notes = [*notes, *aligned]
    is_square = row_ids == column_ids
    if is_square and not issparse(values):
        values, mirrored = mirror_lone_triangle(values, zeros_are_values=absent_is_zero)
        notes += mirrored
    absent = 0.0 if absent_is_zero else np.nan
    kind, reason = told or tell_kind(sample_block(values, absent), has_diagonal=is_square, called=called)
    if options.kind is not None:
        if kind not in (None, options.kind):
            notes.append(f"It was read as a {options.kind}, as asked, but looks like a {kind}. {reason}")
        kind, reason, self_value = options.kind, "The kind was given.", self_value if kind == options.kind else None
    if issparse(values):
        absent = absent_distance(values) if absent_is_zero and kind == "distance" else absent
        notes.append(f"A pair that the file does not list is {'0' if absent == 0 else 'a gap'}.")
    self_value = 0.0 if kind == "distance" else self_value
    if is_square and self_value is not None and (whole := with_diagonal(values, absent, self_value)) is not None:
        values = whole
        notes.append(f"The file gives no diagonal, so it was taken as {self_value:g}.")
    return Matrix(
        cells=values,
        row_ids=row_ids,
        column_ids=column_ids,
        has_ids=has_ids,
        kind=kind,
        kind_reason=reason,
        form=form,
        notes=tuple(notes),
        absent_is_zero=absent == 0,
    )


def condensed_matrix(
    vector: np.ndarray, side: int, options: ReadOptions, *, form: str, ids: Ids = None, called: str = ""
) -> Matrix:
    order = choose_order(side, options.order)
    note = f"A condensed vector of {len(vector):,} values was unfolded as the {order} triangle, row by row."
    matrix = make_matrix(unfold(vector, side, order), options, form=form, row_ids=ids, notes=[note], called=called)
    return replace(matrix, order=order)


def _align(values: np.ndarray, rows: Ids, columns: Ids) -> tuple[np.ndarray, list[str], list[str], list[str]]:
    """Give both sides the same ids in the same order, where they name the same items."""
    height, width = values.shape
    if not rows or not columns:
        if height == width:
            rows = columns = rows or columns
        return values, rows or positions(height), columns or positions(width), []
    notes = []
    known = set(rows)
    if not known.issuperset(columns):
        originals = {as_r_name(name): name for name in rows}
        restored = [name if name in known else originals.get(name, name) for name in columns]
        if restored != columns and len(originals) == len(known):
            columns = restored
            notes.append("R has changed the column ids (an X in front, or dots), so the row ids were used.")
    if height != width or rows == columns:
        return values, rows, columns, notes
    if known == set(columns) and len(known) == height:
        position = {name: index for index, name in enumerate(columns)}
        notes.append("The columns were put in the order of the rows.")
        return values[:, [position[name] for name in rows]], rows, rows, notes
    is_misplaced = any(column in known and column != row for row, column in zip(rows, columns, strict=True))
    is_numbered = are_positions(rows) or are_positions(columns)
    if (is_symmetric(values) and (is_numbered or not is_misplaced)) or (is_numbered and has_matrix_pattern(values)):
        side, ids = ("column", columns) if are_positions(rows) and not are_positions(columns) else ("row", rows)
        row, column = next(pair for pair in zip(rows, columns, strict=True) if pair[0] != pair[1])
        notes.append(f"Rows and columns are named differently ({row!r}, {column!r}); the {side} ids were used.")
        return values, ids, ids, notes
    return values, rows, columns, notes
