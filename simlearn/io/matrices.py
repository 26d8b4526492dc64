"""What every form of matrix shares: aligning its ids, telling its kind, and completing a triangle or a graph."""

from collections.abc import Sequence
from dataclasses import replace
from math import isqrt
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import limits
from simlearn.io.contents import Graph, Matrix, Order, absent_distance, with_diagonal
from simlearn.io.names import Ids, are_positions, check_ids, positions, respelling
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import (
    KindGuess,
    has_matrix_pattern,
    holds_two_measures,
    is_symmetric,
    sample_block,
    tell_kind,
)
from simlearn.io.schema import TRIANGLES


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
    values = without_marks(values, options.schema.missing, keeps_diagonal=is_square)
    if is_square:
        values, mirrored = completed(values, options.schema.triangle, zeros_are_values=absent_is_zero)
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
    order = _choose_order(side, options.order)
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
    if not known.issuperset(columns) and (restored := respelling(rows)(columns)) != columns:
        columns = restored
        notes.append("The column ids differ in case, or R has changed them, so the row ids were used.")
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


def condensed_side(length: int) -> int | None:
    """The n for which `length` is n (n - 1) / 2, if there is one of at least 3."""
    side = (1 + isqrt(1 + 8 * length)) // 2
    return side if side >= 3 and side * (side - 1) // 2 == length else None


def _choose_order(side: int, order: Order | None) -> Order:
    if order is None and side > 3:  # For three items the two orders agree.
        raise ChoiceNeeded(
            f"This looks like the condensed vector of a {side:,} x {side:,} matrix, and its order cannot be told from "
            "the file. Set order to 'upper' (SciPy's pdist, MATLAB, R's dist) or 'lower' (RDKit).",
            "order",
            get_args(Order),
        )
    return order or "upper"


def unfold(vector: np.ndarray, side: int, order: Order) -> np.ndarray:
    """The symmetric matrix of a triangle given row by row. Its length tells whether it includes the diagonal."""
    limits.check_shape((side, side))
    diagonal = int(len(vector) == side * (side + 1) // 2)
    values = np.full((side, side), np.nan)
    start = 0
    for row in range(side):
        first, stop = (0, row + diagonal) if order == "lower" else (row + 1 - diagonal, side)
        values[row, first:stop] = values[first:stop, row] = vector[start : start + stop - first]
        start += stop - first
    return values


def without_marks(values: Any, missing: Sequence[str], keeps_diagonal: bool = False) -> Any:
    """With a gap for each number that means missing."""
    if not (marks := pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna().tolist()):
        return values
    if issparse(values):
        stored = values.tocoo()
        is_mark = np.isin(stored.data, marks) & ((stored.row != stored.col) | (not keeps_diagonal))
        return csr_array((np.where(is_mark, np.nan, stored.data), stored.coords), shape=values.shape)
    is_mark = np.isin(values, marks)
    if keeps_diagonal:  # where 0 means missing, an item is still at 0 from itself
        np.fill_diagonal(is_mark, is_mark.diagonal() & (values.diagonal() != 0))
    return np.where(is_mark, np.nan, values) if is_mark.any() else values


def completed(values: Any, triangle: str | None, *, zeros_are_values: bool) -> tuple[Any, tuple[str, ...]]:
    """A square matrix with one triangle mirrored: that which is asked for, or the only one that it has."""
    if triangle == "both":
        return values, ()
    if issparse(values):
        stored = values.tocoo()
        sides = {"upper": stored.row < stored.col, "lower": stored.row > stored.col}
        if len(held := [triangle] if triangle else [name for name, own in sides.items() if own.any()]) != 1:
            return values, ()
        side, is_kept = sides[held[0]], sides[held[0]] | (stored.row == stored.col)
        ends = np.r_[stored.row[is_kept], stored.col[side]], np.r_[stored.col[is_kept], stored.row[side]]
        whole = csr_array((np.r_[stored.data[is_kept], stored.data[side]], ends), shape=values.shape)
        return whole, (f"The {held[0]} triangle was mirrored.",)
    if triangle is not None:
        limits.check_shape(values.shape)
        view = values if triangle == "lower" else values.T
        return np.where(np.tri(len(view), dtype=bool), view, view.T), (f"The {triangle} triangle was mirrored.",)
    values, notes = _mirror_lone_triangle(values, zeros_are_values=zeros_are_values)
    if holds_two_measures(values):
        raise ChoiceNeeded(
            "The values above and below the diagonal look like two different measures, such as identity and "
            "divergence. Set triangle to 'upper' or 'lower' for the one to use, or to 'both' if they are one.",
            "triangle",
            TRIANGLES,
        )
    return values, notes


def _mirror_lone_triangle(values: np.ndarray, *, zeros_are_values: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """Complete a square matrix whose other triangle is all gaps, infinities, or zeros as `numpy.triu` leaves it."""
    side, sample = len(values), np.nan_to_num(sample_block(values))
    if np.triu(sample, 1).any() and np.tril(sample, -1).any():
        return values, ()
    for order, view in (("lower", values), ("upper", values.T)):
        if not any(np.isfinite(view[row, row + 1 :]).any() for row in range(side)):
            rest = "holds only infinities" if side > 1 and np.isinf(view[0, -1]) else "is empty"
            is_lone = any(np.isfinite(view[row, :row]).any() for row in range(side))
        elif not zeros_are_values and side > 2 and not any(view[row, row + 1 :].any() for row in range(side)):
            rest = "holds only zeros"
            is_lone = sum(int(np.count_nonzero(view[row, :row])) for row in range(side)) > side * (side - 1) / 4
        else:
            continue
        if is_lone:
            limits.check_shape(values.shape)
            note = f"The {order} triangle was mirrored, since the other one {rest}."
            whole = np.where(np.tri(side, dtype=bool), view, view.T)
            if np.isinf(whole.diagonal()).all():  # dtaidistance pads the diagonal too.
                np.fill_diagonal(whole, np.nan)
            return whole, (note,)
    return values, ()


def edges_of(values: Any, are_lengths: bool = False) -> Any:
    """A dense or sparse matrix as `Graph.adjacency`. An edge of length 0 stays one, as the shortest there can be."""
    edges = csr_array(values, dtype=float, copy=True)
    if are_lengths:
        edges.data[edges.data == 0] = np.finfo(float).tiny
    edges.data[np.isnan(edges.data)] = 0
    edges.eliminate_zeros()
    return edges


def matrix_of(graph: Graph, options: ReadOptions) -> Matrix:
    matrix = make_matrix(
        graph.adjacency,
        options,
        form=graph.form,
        row_ids=graph.ids,
        notes=graph.notes,
        told=(graph.weight_kind or "similarity", "The values are the edges of a graph."),
        absent_is_zero=True,
    )
    kept = {
        name: getattr(graph, name) for name in ("variables", "name", "names", "value_name", "pair_columns", "schema")
    }
    return replace(matrix, is_edges=True, **kept)
