"""A grid as a matrix: square, rectangular, a triangle or a condensed vector, with or without ids in its margins."""

from dataclasses import replace

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.parsing import BLANK, NUMBER, PADDED, SEPARATOR, TEXT
from simlearn.io.contents import Matrix, Order
from simlearn.io.matrices import condensed_matrix, condensed_side, make_matrix, unfold
from simlearn.io.names import (
    FITTED_MIX,
    Ids,
    are_positions,
    is_annotation_name,
    name_same_items,
    names_rows,
    respelling,
)
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import (
    are_classes,
    are_named_alike,
    are_whole,
    counts_up,
    has_matrix_pattern,
    is_whole_matrix,
    kind_from_diagonal,
    sample_block,
    why_matrix,
)

_MOST_TEXT_COLUMNS = 5


def matrix_in(grid: Grid, options: ReadOptions, called: str = "") -> Matrix | None:
    """The matrix, or None if none was asked for and the grid is rather a table."""
    if min(grid.height, grid.width) == 1:
        is_one_item = options.wants == "matrix" and options.order is None and grid.height == 1 < grid.width
        if not is_one_item or condensed_side(grid.width) or (grid.states == TEXT).any():
            return _condensed(grid, options)
        return make_matrix(grid.numbers, options, form=grid.form, notes=grid.notes)
    grid = _with_row_ids_first(grid)
    is_bare = grid.width <= len(options.ids) >= grid.height and not (grid.states == TEXT).any()
    top, left = (0, 0) if is_bare else map(int, find_margins(grid))
    called = f"{called} {grid.row(0)[0] if top and left else ''}".strip()
    if triangle := _triangle_in(grid, top, left, options, called):
        return triangle
    values, states = grid.numbers[top:, left:], grid.states[top:, left:]
    row_ids = grid.column(0, first_row=top) if left else None
    column_ids = grid.row(0)[left:] if top else None
    if len(values) == values.shape[1] + 1 and not top and not np.triu(states).any():
        # A lower triangle with gaps and no diagonal has had its last column trimmed away.
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)

    kept, variables = np.arange(values.shape[1]), {}
    if row_ids and column_ids:
        extra = _label_columns(states, row_ids, respelling(row_ids)(column_ids), options)
    else:
        extra = _lone_label_column(values, states)
    if extra:
        variables = {column_ids[i] if column_ids else "label": np.array(grid.column(i + left, top)) for i in extra}
        kept = np.setdiff1d(kept, extra)
        values, states = values[:, kept], states[:, kept]
        column_ids = column_ids and [column_ids[index] for index in kept]
    elif row_ids and _are_class_names(row_ids) and is_whole_matrix(values):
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
    return replace(matrix, variables=variables, is_fitted_mix=called.endswith(FITTED_MIX))


def _are_class_names(row_ids: list[str]) -> bool:
    return len(set(row_ids)) < 0.6 * len(row_ids)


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
        and is_whole_matrix(rest)
    ][:1]


def _check_lengths(grid: Grid, top: int) -> None:
    """A row that has lost or gained a cell has its values under the wrong ids."""
    width = int(grid.extents[0]) if top else int(np.median(np.minimum(grid.lengths, grid.width)))
    wrong = (grid.lengths < width) | (grid.extents > width)
    # A lower triangle with blank gaps may stop each row at the diagonal.
    is_triangle = grid.height > 2 + top and grid.lengths[top] <= 2 and (np.diff(grid.lengths[top:]) == 1).all()
    if wrong.any() and not is_triangle:
        raise grid.wrong_length(int(wrong.argmax()), width)


def find_margins(grid: Grid) -> tuple[bool, bool]:
    """Whether the first row holds ids, and whether the first column does."""
    inner = grid.states[1:SAMPLE_ROWS, 1:]
    # One zero-padded number on a margin tells, unless the values are written so too.
    pads_only_ids = not (inner == PADDED).any()
    first_row, first_column = grid.states[0, 1:], grid.states[1:, 0]
    top = _are_names(first_row) or grid.has_header or _numbers_all_but_the_label(grid)
    top = top or (pads_only_ids and _is_padded_header(grid))
    side = _are_names(first_column) or (pads_only_ids and PADDED in first_column and _all_differ(grid.column(0, 1)))
    if grid.lacks_header:
        return False, side or _is_margin(grid.numbers.T)
    if grid.height == 1:
        return top, grid.states[0, 0] == TEXT
    if (top and side) or _repeats_names(grid) or _repeats_ids_beside_labels(grid):
        return True, True
    if top:
        return True, _numbers_are_row_ids(grid)
    if side:
        return _numbers_are_column_ids(grid), True
    if _has_numbers_on_both_margins(grid):
        return True, True
    if _is_margin(grid.numbers):
        return True, False
    return False, _is_margin(grid.numbers.T) or _numbers_a_triangle(grid)


def _with_row_ids_first(grid: Grid) -> Grid:
    """Move the column that repeats the header's ids to the front, in place of any row numbers there."""
    if not 2 < grid.height <= 10 * grid.width or not _are_names(grid.states[0]):
        return grid
    names = grid.row(0)
    for index in np.flatnonzero(~grid.numeric_columns(first_row=1))[:_MOST_TEXT_COLUMNS].tolist():
        if name_same_items(grid.column(index, first_row=1), names):
            if index == 0:
                break
            first = int(not names[0] and counts_up(grid.numbers[1:, 0]))
            rows = (record.split(SEPARATOR) for record in grid.records)
            records = [SEPARATOR.join([*row[index : index + 1], *row[first:index], *row[index + 1 :]]) for row in rows]
            return replace(grid.with_records(records, grid.lines), has_header=True)
    return grid


def _are_names(states: np.ndarray) -> bool:
    return bool(((states == TEXT) | (states == PADDED)).sum() > (states == NUMBER).sum())


def _all_differ(ids: list[str]) -> bool:
    return len(set(ids)) == len(ids)


def _is_padded_header(grid: Grid) -> bool:
    """A padded first cell alone may as well be the first row's id."""
    is_padded = PADDED in grid.states[0, 1:] or (grid.states[0, 0] == PADDED and grid.height == grid.width + 1)
    return is_padded and _all_differ(grid.row(0)) and are_whole(grid.numbers[0])


def _numbers_all_but_the_label(grid: Grid) -> bool:
    """Whether the first row is 0, 1, 2, ... and then a name, as pandas heads an array with a column added."""
    return grid.width == grid.height > 4 and grid.states[0, -1] == TEXT and counts_up(grid.numbers[0, :-1])


def _repeats_names(grid: Grid) -> bool:
    """Whether both margins hold the same ids, of which only a few are no plain numbers."""
    if grid.height != grid.width or grid.states[0, 0] == NUMBER:
        return False
    names, numbers = grid.row(0)[1:], grid.numbers[0, 1:]
    # 1.1 and 1.10 are two ids, while a program spells one value in one way.
    is_spelled = _all_differ(names) and np.isfinite(numbers).all() and not _are_distinct(numbers)
    if not (is_spelled or np.isin(grid.states[0, 1:], (TEXT, PADDED)).any()):
        return False
    return sorted(names) == sorted(grid.column(0, first_row=1))


def _repeats_ids_beside_labels(grid: Grid) -> bool:
    """Whether both margins hold the same numbers, and the header names a few more columns."""
    is_text = grid.states[0, 1:] == TEXT
    if grid.states[0, 0] >= NUMBER or not 0 < grid.width - grid.height == is_text.sum() <= _MOST_TEXT_COLUMNS:
        return False
    return grid.height > 3 and set(grid.column(0, first_row=1)) == set(np.array(grid.row(0)[1:])[~is_text])


def _are_distinct(numbers: np.ndarray) -> bool:
    return bool(np.isfinite(numbers).all()) and len(np.unique(numbers)) == len(numbers) > 0


def _could_be_ids(numbers: np.ndarray) -> bool:
    return _are_distinct(numbers) and are_whole(numbers)


def _numbers_are_row_ids(grid: Grid) -> bool:
    corner, *names = grid.row(0)
    side = grid.numbers[1:, 0]
    if not corner:
        return True
    if grid.height <= 10 * grid.width and name_same_items(grid.column(0, first_row=1), names):
        return not has_matrix_pattern(grid.numbers[1:]) or grid.height == grid.width
    if not _could_be_ids(side) or has_matrix_pattern(grid.numbers[1:]):
        return False
    return names_rows(corner) or has_matrix_pattern(grid.numbers[1:, 1:])


def _numbers_are_column_ids(grid: Grid) -> bool:
    corner, *names = grid.row(0)
    top = grid.numbers[0, 1:]
    if not all(names) or has_matrix_pattern(grid.numbers[:, 1:]):
        return False
    if not corner or (grid.height <= 10 * grid.width and name_same_items(grid.column(0, first_row=1), names)):
        return True
    return _could_be_ids(top) and (names_rows(corner) or has_matrix_pattern(grid.numbers[1:, 1:]))


def _has_numbers_on_both_margins(grid: Grid) -> bool:
    top, side, inner = grid.numbers[0, 1:], grid.numbers[1:, 0], grid.numbers[1:, 1:]
    if not inner.size:
        return False
    corner, block = grid.states[0, 0], sample_block(inner)
    if corner >= NUMBER:
        return len(top) > 2 and counts_up(top) and np.array_equal(top, side) and not are_whole(block)
    if counts_up(top) and (corner == BLANK or counts_up(side)):
        return True
    if np.isnan(top).any() or np.isnan(side).any():
        return False
    if names_rows(grid.row(0)[0]):
        return True
    # Otherwise the corner may be a gap or a slip in a matrix without ids, whose margins are like its other values.
    values = block[~np.isnan(block)]
    stand_out = not values.size or top.max() > 2 * values.max() or (are_whole(top) and not are_whole(block))
    is_index = (
        corner == BLANK and not np.isnan(block.diagonal()).all() and (are_whole(top) or (top[1:] > top[:-1]).all())
    )
    return bool(_are_distinct(top) and (stand_out or is_index))


def _is_margin(numbers: np.ndarray) -> bool:
    """Whether the first row of a block of numbers only names the columns."""
    first, rest = numbers[0], numbers[1:]
    if not _could_be_ids(first) or len(first) < 2 or has_matrix_pattern(numbers):
        return False
    return has_matrix_pattern(rest) or (
        counts_up(first) and (len(rest) == len(first) or not are_whole(sample_block(rest)))
    )


def _numbers_a_triangle(grid: Grid) -> bool:
    is_ragged = len(set(grid.extents.tolist())) == grid.height
    return is_ragged and grid.width > 2 and _could_be_ids(grid.numbers[:, 0]) and not are_whole(grid.numbers[:, 1:])


def _triangle_in(grid: Grid, top: int, left: int, options: ReadOptions, called: str) -> Matrix | None:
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
