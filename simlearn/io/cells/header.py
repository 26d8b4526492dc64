"""Telling whether the first row of a table names its columns."""

import numpy as np
import pyarrow.compute as pc

from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.numbers import BLANK, NUMBER, TEXT
from simlearn.io.ids import positions
from simlearn.io.names import is_annotation_name, names_rows
from simlearn.io.patterns import are_whole, counts_up
from simlearn.io.request import ReadOptions

_MOST_COLUMNS_COMPARED = 100


def has_header(grid: Grid, options: ReadOptions) -> bool:
    names, is_numeric = grid.row(0), grid.numeric_columns(first_row=int(grid.height > 1))
    if names[0] in options.known_ids and not is_numeric[0] and not grid.has_header:
        return False
    if shows_header(grid) or (options.expected_rows == grid.height - 1 and names == positions(grid.width)):
        return True
    if (grid.states[0, is_numeric] >= NUMBER).any() or is_numeric.all() or not all(names[1:]):
        return False
    if any(name in options.known_ids for name in names) or _recurs(grid, np.flatnonzero(~is_numeric).tolist()):
        return False
    # Where the rows below have known ids, the number of rows says nothing.
    is_joined_by_id = grid.height > 1 and any(name in options.known_ids for name in grid.row(1))
    return is_joined_by_id or options.expected_rows != grid.height


def shows_header(grid: Grid) -> bool:
    """Whether the first row is a header beyond reasonable doubt."""
    first, names = grid.states[0], grid.row(0)
    if grid.has_header or grid.height == 1:
        return grid.has_header or bool((first == TEXT).all())
    is_numeric = grid.numeric_columns(first_row=1)
    if is_numeric.any() and (first[is_numeric] == TEXT).mean() >= 0.5:
        return True
    if names[0].startswith("#") and not grid.row(1)[0].startswith("#"):
        return True
    if names in (["", "0"], ["", "x"]):  # A series from pandas, a vector from R.
        return True
    # In a list of words with their features, the first word may happen to be "class".
    is_word_list = bool(is_numeric[1:].all() and grid.width > 1)
    usual = [
        i for i, name in enumerate(names) if names_rows(name) or (is_annotation_name(name) and (i or not is_word_list))
    ]
    return (bool(usual) and not _recurs(grid, usual)) or _are_numbered(grid, is_numeric)


def suggests_header(grid: Grid) -> bool:
    """Whether the first row is text that does not turn up below it, although values do repeat there."""
    if grid.height < 3 or (grid.states[0] != TEXT).any() or _recurs(grid, list(range(grid.width))):
        return False
    columns = grid.columns(range(min(grid.width, _MOST_COLUMNS_COMPARED)), first_row=1)
    return any(len(pc.unique(column)) < len(column) for column in columns)


def _recurs(grid: Grid, indexes: list[int]) -> bool:
    """Whether the first row's cells turn up again below, as values do and names do not."""
    names, indexes = grid.row(0), indexes[:_MOST_COLUMNS_COMPARED]
    columns = grid.columns(indexes, first_row=1)
    found = [pc.index(column, names[index]).as_py() >= 0 for index, column in zip(indexes, columns, strict=True)]
    return sum(found) > len(found) / 4


def _are_numbered(grid: Grid, is_numeric: np.ndarray) -> bool:
    """Whether the names are numbers: 0, 1, 2 as pandas gives for want of names, or years, or wavelengths."""
    is_number = (grid.states[0] >= NUMBER) & is_numeric
    names, below = grid.numbers[0, is_number], grid.numbers[1:SAMPLE_ROWS, is_number]
    if len(names) > 3 and names[-1] == 0:  # A column of labels that was joined on is numbered from 0 again.
        names, below = names[:-1], below[:, :-1]
    if len(names) < 2 or not np.isfinite(names).all() or counts_up(below[0]):
        return False
    if counts_up(names):
        are_plain = all(name.isdigit() for name in np.array(grid.row(0))[is_number])
        stand_out = are_plain and not are_whole(below) and (len(names) > 2 or names[0] == 0)
        return bool(len(names) >= 5 or grid.states[0, 0] == BLANK or stand_out)
    steps = np.diff(names.clip(-1e150, 1e150))
    if len(names) < 3 or ((steps <= 0).any() and (steps >= 0).any()):
        return False
    is_even = len(names) >= 5 and np.allclose(steps, steps[0]) and not (below[0, 1:] > below[0, :-1]).all()
    are_far_off = len(below) > 3 and not (np.abs(below) > np.abs(names).min() / 10).any()
    return bool((is_even and not is_number[0]) or are_far_off)
