"""A grid as a matrix: square, rectangular, a triangle or a condensed vector."""

from dataclasses import replace

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.margins import find_margins
from simlearn.io.cells.numbers import BLANK, NUMBER, TEXT
from simlearn.io.contents import Matrix, Order
from simlearn.io.ids import are_positions, name_same_items
from simlearn.io.kinds import kind_from_diagonal
from simlearn.io.matrices import Ids, condensed_matrix, make_matrix, why_matrix
from simlearn.io.request import Request
from simlearn.io.triangles import condensed_side, unfold


def matrix_in(grid: Grid, request: Request, called: str = "") -> Matrix | None:
    """The matrix, or None if none was asked for and the grid is rather a table."""
    if min(grid.height, grid.width) == 1:
        return _condensed(grid, request)
    top, left = map(int, find_margins(grid))
    values, states = grid.numbers[top:, left:], grid.states[top:, left:]
    row_ids = grid.column(0, first_row=top) if left else None
    column_ids = grid.row(0)[left:] if top else None
    called = f"{called} {grid.row(0)[0] if top and left else ''}".strip()
    if (triangle := _triangle(grid, top, left, row_ids, column_ids)) is not None:
        values, ids, note = triangle
        return make_matrix(values, request, form=grid.form, row_ids=ids, notes=[*grid.notes, note], called=called)

    kept = np.arange(values.shape[1])
    variables = {}
    if row_ids and column_ids and (extra := _label_columns(states, row_ids, column_ids, request)):
        variables = {column_ids[index]: np.array(grid.column(index + left, top)) for index in extra}
        kept = np.setdiff1d(kept, extra)
        values, states, column_ids = values[:, kept], states[:, kept], [column_ids[index] for index in kept]
    notes = grid.notes
    if request.wants != "matrix":
        is_named_alike = bool(
            row_ids and column_ids and not are_positions(column_ids) and name_same_items(row_ids, column_ids)
        )
        has_text_column = ((states[:200] == TEXT).mean(axis=0) > 0.5).any()
        has_classes = row_ids is not None and len(set(row_ids)) < 0.6 * len(row_ids)
        reason = (
            None if has_classes or (has_text_column and not is_named_alike) else why_matrix(values, row_ids, column_ids)
        )
        if reason is None:
            return None
        notes = (*notes, reason)
    _check_lengths(grid, top)
    is_text = states == TEXT
    if len(values) == values.shape[1] and is_text.diagonal().all():  # A mark such as * or x for an item with itself.
        np.fill_diagonal(is_text, False)
    if is_text.any():
        row, column = divmod(int(is_text.argmax()), is_text.shape[1])
        raise grid.not_a_number(row + top, int(kept[column]) + left, column_ids[column] if column_ids else None)
    matrix = make_matrix(
        np.ascontiguousarray(values),
        request,
        form=grid.form,
        row_ids=row_ids,
        column_ids=column_ids,
        notes=notes,
        called=called,
    )
    return replace(matrix, variables=variables)


def _condensed(grid: Grid, request: Request) -> Matrix | None:
    numbers, states = grid.numbers.ravel(), grid.states.ravel()
    is_asked = request.wants == "matrix" or request.order is not None
    called = ""
    if is_asked and grid.width == 1 and states[0] == TEXT:
        called, numbers, states = grid.row(0)[0], numbers[1:], states[1:]
    side = condensed_side(len(numbers))
    if side is not None and not (states == TEXT).any():
        return condensed_matrix(numbers, side, request, form=grid.form, called=called)
    if not is_asked:
        return None
    if (states == TEXT).any() and (states >= NUMBER).any():
        raise grid.not_a_number(*divmod(int((states == TEXT).argmax()) + bool(called), grid.width))
    raise InputError(
        f"The file holds one {'column' if grid.width == 1 else 'row'} of {grid.states.size:,} cells, which is neither a "
        "matrix nor a condensed vector of n (n - 1) / 2 numbers. Check that it is the right file, and is complete."
    )


def _label_columns(states: np.ndarray, row_ids: list[str], column_ids: list[str], request: Request) -> list[int]:
    """The columns beside a complete matrix that hold labels or groups."""
    if len(column_ids) <= len(row_ids) or not set(row_ids) <= set(column_ids):
        return []
    known = set(row_ids)
    return [
        index
        for index, name in enumerate(column_ids)
        if name and name not in known and (name in request.text_columns or (states[:, index] == TEXT).mean() > 0.5)
    ]


def _check_lengths(grid: Grid, top: int) -> None:
    """A row that has lost or gained a cell has its values under the wrong ids."""
    width = int(grid.extents[0]) if top else int(np.median(np.minimum(grid.lengths, grid.width)))
    wrong = (grid.lengths < width) | (grid.extents > width)
    # A lower triangle with blank gaps may stop each row at the diagonal.
    if wrong.any() and not (np.diff(grid.lengths[top:]) == 1).all():
        raise grid.wrong_length(int(wrong.argmax()), width)


def _triangle(grid: Grid, top: int, left: int, row_ids: Ids, column_ids: Ids) -> tuple[np.ndarray, Ids, str] | None:
    """The values, the ids and a note, where each row has one value more than the last, or one fewer."""
    states = grid.states[top:, left:]
    if abs(len(states) - states.shape[1]) > 1 or not states.size:
        return None
    filled = states != BLANK
    counts = filled.sum(axis=1)
    steps = counts[counts > 0].tolist()
    rising = list(range(1, len(steps) + 1))
    if len(steps) < 2 or steps not in (rising, rising[::-1]) or (states == TEXT).sum() > len(steps):
        return None
    order: Order = "lower" if steps == rising else "upper"
    starts, stops = filled.argmax(axis=1)[counts > 0], (grid.extents[top:] - left)[counts > 0]
    if (stops - starts != steps).any() or (starts.any() and (order == "lower" or np.ptp(stops))):
        return None
    ids = _triangle_ids(row_ids, [name for name in column_ids or () if name], order)
    if ids is None or (len(ids) - len(steps) not in (0, 1) and ids):
        return None
    if (states == TEXT).any():
        row, column = np.argwhere(states == TEXT)[0]
        if (states == TEXT).sum() == len(ids):
            return None
        raise grid.not_a_number(row + top, column + left)
    vector = grid.numbers[top:, left:][filled]
    side = len(ids) or len(steps)
    values = unfold(vector, side, order)
    note = f"The {order} triangle was mirrored."
    if not ids and kind_from_diagonal(values)[0] is None and len(np.unique(values.diagonal())) > 1:
        values = unfold(vector, side + 1, order)
        note += " It has no ids and no diagonal that stands out, so it was read as lacking the diagonal."
    return values, ids or None, note


def _triangle_ids(rows: Ids, columns: list[str], order: Order) -> list[str] | None:
    """All the ids, although either side may leave out the item that has no values on it. None if they disagree."""
    if not rows or not columns:
        return rows or columns
    early, late = (columns, rows) if order == "lower" else (rows, columns)
    if early == late[: len(early)] or late == early[-len(late) :]:
        return max(early, late, key=len)
    if early[1:] == late[:-1]:
        return [early[0], *late]
    return rows if len(rows) == len(columns) and set(rows) != set(columns) else None
