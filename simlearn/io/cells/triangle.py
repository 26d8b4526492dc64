"""A grid as a triangle, each of whose rows has one value more than the last, or one fewer."""

import numpy as np

from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import BLANK, TEXT
from simlearn.io.contents import Matrix, Order
from simlearn.io.ids import Ids
from simlearn.io.kinds import kind_from_diagonal
from simlearn.io.matrices import make_matrix
from simlearn.io.request import ReadOptions
from simlearn.io.triangles import unfold


def triangle_in(grid: Grid, top: int, left: int, options: ReadOptions, called: str) -> Matrix | None:
    """`top` and `left` count the rows and the columns of ids."""
    states = grid.states[top:, left:]
    if abs(len(states) - states.shape[1]) > 1 or not states.size:
        return None
    filled = states != BLANK
    counts = filled.sum(axis=1)
    steps = counts[counts > 0].tolist()
    rising = list(range(1, len(steps) + 1))
    if len(steps) < 2 or steps not in (rising, rising[::-1]):
        return None
    order: Order = "lower" if steps == rising else "upper"
    starts, stops = filled.argmax(axis=1)[counts > 0], (grid.extents[top:] - left)[counts > 0]
    if (stops - starts != steps).any() or (starts.any() and (order == "lower" or np.ptp(stops))):
        return None
    rows = grid.column(0, first_row=top) if left else []
    ids = _all_ids(rows, _column_ids(grid, rows) if top else [], order)
    if ids == [] and len(options.ids) - len(steps) in (0, 1):
        ids = list(options.ids)
    texts = np.argwhere(states == TEXT)
    if ids is None or (ids and len(ids) - len(steps) not in (0, 1)) or len(texts) >= len(steps):
        return None
    if len(texts):
        raise grid.not_a_number(texts[0, 0] + top, texts[0, 1] + left)
    vector = grid.numbers[top:, left:][filled]
    values = unfold(vector, len(ids) or len(steps), order)
    notes = [*grid.notes, f"The {order} triangle was mirrored."]
    if not ids and not _has_diagonal(values, options):
        values = unfold(vector, len(steps) + 1, order)
        notes.append("It has no ids and no diagonal that stands out, so it was read as lacking the diagonal.")
    return make_matrix(values, options, form=grid.form, row_ids=ids or None, notes=notes, called=called)


def _column_ids(grid: Grid, rows: list[str]) -> list[str]:
    """Where spaces part the cells, an empty corner is lost, and the first cell is an id."""
    corner, *names = grid.row(0)
    is_corner = bool(rows) and corner != rows[0] and grid.lengths[0] >= grid.width
    return [name for name in (names if is_corner else [corner, *names]) if name]


def _all_ids(rows: list[str], columns: list[str], order: Order) -> Ids:
    """Either side may leave out the item that has no values on it. None if the two disagree."""
    if not rows or not columns:
        return rows or columns
    early, late = (columns, rows) if order == "lower" else (rows, columns)
    if early == late[: len(early)] or late == early[-len(late) :]:
        return max(early, late, key=len)
    if early[1:] == late[:-1]:
        return [early[0], *late]
    return rows if len(rows) == len(columns) and set(rows) != set(columns) else None


def _has_diagonal(values: np.ndarray, options: ReadOptions) -> bool:
    """Whether what was put on the diagonal can be the values of items with themselves."""
    diagonal = values.diagonal()
    if not (np.abs(diagonal) > 1e-6 * np.fmax.reduce(np.abs(values), axis=None)).any():
        return True
    is_telling = len(values) > 3 or (diagonal == diagonal[0]).all()
    return bool(options.kind != "distance" and is_telling and kind_from_diagonal(values)[0] == "similarity")
