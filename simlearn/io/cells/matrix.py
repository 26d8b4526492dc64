"""A grid as a matrix: square, rectangular, a triangle or a condensed vector."""

from dataclasses import replace

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.margins import find_margins, with_row_ids_first
from simlearn.io.cells.numbers import NUMBER, TEXT
from simlearn.io.cells.triangle import triangle_in
from simlearn.io.contents import Matrix
from simlearn.io.ids import Ids, are_positions
from simlearn.io.matrices import condensed_matrix, make_matrix
from simlearn.io.names import is_annotation_name
from simlearn.io.patterns import (
    are_classes,
    are_named_alike,
    are_whole,
    has_matrix_pattern,
    starts_as_matrix,
    why_matrix,
)
from simlearn.io.request import ReadOptions
from simlearn.io.triangles import condensed_side


def matrix_in(grid: Grid, options: ReadOptions, called: str = "") -> Matrix | None:
    """The matrix, or None if none was asked for and the grid is rather a table."""
    if min(grid.height, grid.width) == 1:
        is_one_item = options.wants == "matrix" and options.order is None and grid.height == 1 < grid.width
        if not is_one_item or condensed_side(grid.width) or (grid.states == TEXT).any():
            return _condensed(grid, options)
        return make_matrix(grid.numbers, options, form=grid.form, notes=grid.notes)
    grid = with_row_ids_first(grid)
    is_bare = grid.width <= len(options.ids) >= grid.height and not (grid.states == TEXT).any()
    top, left = (0, 0) if is_bare else map(int, find_margins(grid))
    called = f"{called} {grid.row(0)[0] if top and left else ''}".strip()
    if triangle := triangle_in(grid, top, left, options, called):
        return triangle
    values, states = grid.numbers[top:, left:], grid.states[top:, left:]
    row_ids = grid.column(0, first_row=top) if left else None
    column_ids = grid.row(0)[left:] if top else None
    if len(values) == values.shape[1] + 1 and not top and not np.triu(states).any():
        # A lower triangle with gaps and no diagonal has had its last column trimmed away.
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)

    kept, variables = np.arange(values.shape[1]), {}
    if row_ids and column_ids:
        extra = _label_columns(states, row_ids, column_ids, options)
    else:
        extra = _lone_label_column(values, states)
    if extra:
        variables = {column_ids[i] if column_ids else "label": np.array(grid.column(i + left, top)) for i in extra}
        kept = np.setdiff1d(kept, extra)
        values, states = values[:, kept], states[:, kept]
        column_ids = column_ids and [column_ids[index] for index in kept]
    elif row_ids and _are_class_names(row_ids) and _is_whole_matrix(values):
        variables = {"label": np.array(row_ids)}
        row_ids, column_ids = None, None if column_ids == row_ids else column_ids
    notes = grid.notes
    if options.wants != "matrix":
        reason = None if _has_categories(states, row_ids, column_ids) else why_matrix(values, row_ids, column_ids)
        is_numbered = not column_ids or are_positions(column_ids)
        # pandas numbers both sides of a table too, which may happen to be square beside its labels.
        if reason is None or (variables and is_numbered and not has_matrix_pattern(values)):
            return None
        notes = (*notes, reason)
    _check_lengths(grid, top)
    is_text = states == TEXT
    if len(states) == states.shape[1] and is_text.diagonal().all():  # A mark such as * for an item with itself.
        np.fill_diagonal(is_text, False)
    if is_text.any():
        row, column = divmod(int(is_text.argmax()), is_text.shape[1])
        raise grid.not_a_number(row + top, int(kept[column]) + left, column_ids[column] if column_ids else None)
    matrix = make_matrix(
        values, options, form=grid.form, row_ids=row_ids, column_ids=column_ids, notes=notes, called=called
    )
    return replace(matrix, variables=variables)


def _are_class_names(row_ids: list[str]) -> bool:
    return len(set(row_ids)) < 0.6 * len(row_ids)


def _is_whole_matrix(values: np.ndarray) -> bool:
    return len(values) == values.shape[1] > 3 and starts_as_matrix(values)


def _has_categories(states: np.ndarray, row_ids: Ids, column_ids: Ids) -> bool:
    """Whether a column is one of classes or other text, as only a table has."""
    if row_ids is not None and _are_class_names(row_ids):
        return True
    return bool(((states[:SAMPLE_ROWS] == TEXT).mean(axis=0) > 0.5).any()) and not are_named_alike(row_ids, column_ids)


def _condensed(grid: Grid, options: ReadOptions) -> Matrix | None:
    numbers, states = grid.numbers.ravel(), grid.states.ravel()
    is_asked = options.wants == "matrix" or options.order is not None
    called = ""
    if is_asked and grid.width == 1 and states[0] == TEXT:
        called, numbers, states = grid.row(0)[0], numbers[1:], states[1:]
    side = condensed_side(len(numbers))
    if side is not None and not (states == TEXT).any():
        return condensed_matrix(numbers, side, options, form=grid.form, called=called)
    if not is_asked:
        return None
    if (states == TEXT).any() and (states >= NUMBER).any():
        raise grid.not_a_number(*divmod(int((states == TEXT).argmax()) + bool(called), grid.width))
    raise InputError(
        f"The file holds one {'column' if grid.width == 1 else 'row'} of {grid.states.size:,} cells, which is "
        "neither a matrix nor a condensed vector of n (n - 1) / 2 numbers. Check that it is the right file, and whole."
    )


def _label_columns(states: np.ndarray, row_ids: list[str], column_ids: list[str], options: ReadOptions) -> list[int]:
    """The columns beside a complete matrix that hold labels or groups."""
    if len(column_ids) <= len(row_ids) or not (known := set(row_ids)) <= set(column_ids):
        return []
    return [
        index
        for index, name in enumerate(column_ids)
        if name
        and name not in known
        and (name in options.text_columns or is_annotation_name(name) or (states[:, index] == TEXT).mean() > 0.5)
    ]


def _lone_label_column(values: np.ndarray, states: np.ndarray) -> list[int]:
    """Where no ids tell, a column of classes at either end of what is plainly a matrix."""
    count = len(values)
    if values.shape[1] != count + 1:
        return []
    return [
        index
        for index, rest in ((count, values[:, :-1]), (0, values[:, 1:]))
        if ((states[:, index] == TEXT).all() or (are_classes(values[:, index]) and not are_whole(rest)))
        and _is_whole_matrix(rest)
    ][:1]


def _check_lengths(grid: Grid, top: int) -> None:
    """A row that has lost or gained a cell has its values under the wrong ids."""
    width = int(grid.extents[0]) if top else int(np.median(np.minimum(grid.lengths, grid.width)))
    wrong = (grid.lengths < width) | (grid.extents > width)
    # A lower triangle with blank gaps may stop each row at the diagonal.
    is_triangle = grid.height > 2 + top and grid.lengths[top] <= 2 and (np.diff(grid.lengths[top:]) == 1).all()
    if wrong.any() and not is_triangle:
        raise grid.wrong_length(int(wrong.argmax()), width)
