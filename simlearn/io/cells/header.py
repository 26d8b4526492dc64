"""Telling whether the first row of a table names its columns."""

import re

import numpy as np
import pyarrow.compute as pc

from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import BLANK, NUMBER, TEXT
from simlearn.io.ids import is_id_name
from simlearn.io.request import Request

_SAMPLE_ROWS = 200
_MOST_COLUMNS_COMPARED = 100
_USUAL_NAME = re.compile(r"labels?|class(es)?|target|group|category|type|species|split|cluster|outcome|text", re.I)


def counts_up(numbers: np.ndarray) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((numbers == numbers[0] + np.arange(len(numbers))).all())


def are_whole(numbers: np.ndarray) -> bool:
    """Whether no number has a fraction. Gaps do not count."""
    return not (np.abs(numbers) > np.floor(np.abs(numbers))).any()


def numeric_columns(states: np.ndarray) -> np.ndarray:
    """Which columns hold more numbers than text."""
    return (states >= NUMBER).sum(axis=0) > (states == TEXT).sum(axis=0)


def shows_header(grid: Grid) -> bool:
    """Whether the first row is a header beyond reasonable doubt."""
    first, names = grid.states[0], grid.row(0)
    if grid.has_header or grid.height == 1:
        return grid.has_header or bool((first == TEXT).all())
    is_numeric = numeric_columns(grid.states[1:_SAMPLE_ROWS])
    if is_numeric.any() and (first[is_numeric] == TEXT).mean() >= 0.5:
        return True
    if names[0].startswith("#") and not grid.row(1)[0].startswith("#"):
        return True
    if first[0] == BLANK and names[1:] in (["0"], ["x"]):
        return True
    usual = [index for index, name in enumerate(names) if _USUAL_NAME.fullmatch(name) or is_id_name(name)]
    if usual and not _recurs(grid, usual):
        # A word among other words, above numbers that are no header, is an item that happens to be called so.
        return (
            not is_numeric.any()
            or _are_numbered(grid, is_numeric)
            or bool((first[is_numeric] == TEXT).any())
            or usual != [0]
            or is_id_name(names[0])
        )
    return _are_numbered(grid, is_numeric)


def has_header(grid: Grid, request: Request) -> bool:
    names = grid.row(0)
    if any(name in request.known_ids for name in names) and not grid.has_header:
        is_numeric = numeric_columns(grid.states[1:_SAMPLE_ROWS])
        if names[0] in request.known_ids and not is_numeric[0]:
            return False
    if shows_header(grid):
        return True
    if request.expected_rows == grid.height - 1 and names == [str(index) for index in range(grid.width)]:
        return True
    is_numeric = numeric_columns(grid.states[1:_SAMPLE_ROWS])
    if (grid.states[0, is_numeric] >= NUMBER).any():
        return False
    if _recurs(grid, np.flatnonzero(~is_numeric)[:_MOST_COLUMNS_COMPARED].tolist()):
        return False
    if any(name in request.known_ids for name in names) or not all(names[1:]) or is_numeric.all():
        return False
    # Where ids are given and the first row has none of them, the count of rows says nothing.
    is_joined_by_id = grid.height > 1 and any(name in request.known_ids for name in grid.row(1))
    return is_joined_by_id or request.expected_rows != grid.height


def _recurs(grid: Grid, indexes: list[int]) -> bool:
    """Whether the first row's cells turn up again below, as values do and names do not."""
    names = grid.row(0)
    columns = grid.columns(indexes, first_row=1)
    found = [pc.index(column, names[index]).as_py() >= 0 for index, column in zip(indexes, columns, strict=True)]
    return sum(found) > len(found) / 4


def _are_numbered(grid: Grid, is_numeric: np.ndarray) -> bool:
    """Whether the first row numbers the columns, as pandas does for want of names, or gives evenly spaced years."""
    is_number = (grid.states[0] >= NUMBER) & is_numeric
    names, below = grid.numbers[0, is_number], grid.numbers[1:_SAMPLE_ROWS, is_number]
    if len(names) > 3 and names[-1] == 0:  # A column of labels that was joined on is numbered from 0 again.
        names, below = names[:-1], below[:, :-1]
    if len(names) < 2 or not np.isfinite(names).all() or counts_up(below[0]):
        return False
    has_corner = not is_number[0]
    if counts_up(names):
        is_written_otherwise = not are_whole(below) and all(name.isdigit() for name in np.array(grid.row(0))[is_number])
        return (
            len(names) >= 5
            or grid.states[0, 0] == BLANK
            or (is_written_otherwise and (len(names) > 2 or names[0] == 0))
        )
    steps = np.diff(names.clip(-1e150, 1e150))
    is_even = steps[0] > 0 and np.allclose(steps, steps[0]) and not (below[0, 1:] > below[0, :-1]).all()
    return bool(is_even and has_corner and len(names) >= 5)
