"""Cutting away what surrounds the data: empty rows and columns, and a title."""

from collections import Counter
from dataclasses import replace

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import counts_up, numeric_columns, shows_header
from simlearn.io.cells.numbers import BLANK, NUMBER, TEXT
from simlearn.io.cells.records import SEPARATOR

_MOST_TITLE_ROWS = 30
_SAMPLE_ROWS = 200


def trim(grid: Grid) -> Grid:
    filled = np.flatnonzero(grid.extents)
    if not filled.size:
        raise InputError("The file is empty: all its cells are blank.")
    grid = grid.keep(slice(filled[0], filled[-1] + 1) if np.ptp(filled) < len(filled) else filled)
    if count := _count_title_rows(grid):
        title = " ".join(grid.row(0)).strip()[:60]
        grid = grid.keep(
            slice(count, None), f"What stands above {grid.place(count)} was skipped as a title: {title!r}."
        )
    if (grid.states[:, 0] == BLANK).all():
        blank = int((grid.states != BLANK).any(axis=0).argmax())
        records = [record.split(SEPARATOR, blank)[-1] for record in grid.records]
        grid = replace(
            grid.with_records(records, grid.lines), first_column=grid.first_column + blank, has_header=grid.has_header
        )
    return _add_corner(grid) if _lacks_corner(grid) else grid


def _count_title_rows(grid: Grid) -> int:
    if grid.has_header or grid.height < 3:
        return 0
    extents = grid.extents
    if (start := _start_of_lower_triangle(extents)) is not None:
        has_header = start > 0 and extents[start - 1] >= max(3, extents[-1] - 1)
        count = start - has_header
        return count if (grid.states[:count] == TEXT).any(axis=1).all() else 0
    widths = Counter(extents[:_SAMPLE_ROWS].tolist())
    width = max(widths, key=lambda extent: (widths[extent], extent))
    narrow = 0
    while narrow < min(_MOST_TITLE_ROWS, grid.height - 2) and _could_be_title(grid, narrow, width):
        narrow += 1
    for count in range(narrow, 0, -1):
        below = grid.keep(slice(count, count + _SAMPLE_ROWS))
        is_lone_cell = (extents[:count] == 1).all() and width > 2
        is_no_item = is_lone_cell and ((grid.lengths[:count] == 1).all() or numeric_columns(below.states)[0])
        is_set_apart = grid.lines[count] > grid.lines[count - 1] + 1 and (
            grid.lengths[count - 1] == 1 or extents[count - 1] < width - 1
        )
        if (
            is_no_item
            or shows_header(below)
            or (is_set_apart and width > 1)
            or (_is_followed_by_gap(grid, count) and not shows_header(grid))
        ):
            return count
    return 0


def _is_followed_by_gap(grid: Grid, count: int) -> bool:
    """Whether an empty row parts the first rows from the rest, and is not just how every row is spaced."""
    steps = np.diff(grid.lines[count - 1 : count + 2])
    return bool(steps[0] > 1 and steps[1] == 1)


def _start_of_lower_triangle(extents: np.ndarray) -> int | None:
    breaks = np.flatnonzero(np.diff(extents) != 1)
    start = int(breaks[-1]) + 1 if breaks.size else 0
    return start if extents[start] <= 2 and len(extents) - start >= 3 and start <= _MOST_TITLE_ROWS else None


def _could_be_title(grid: Grid, row: int, width: int) -> bool:
    states = grid.states[row]
    filled = np.count_nonzero(states)
    if not (states == TEXT).any():
        return False
    if width == 1:
        return _is_followed_by_gap(grid, row + 1) and shows_header(grid.keep(slice(row + 1, None)))
    if filled <= 2 and (grid.row(row)[0].endswith(":") or grid.lengths[row] < width - 1):
        return True
    if filled == grid.extents[row] == 1:
        return True
    # Export details have a name and a value in each row, and end at an empty row.
    gaps = np.flatnonzero(np.diff(grid.lines[row : row + _MOST_TITLE_ROWS]) > 1)
    if filled <= 2 and gaps.size and (after := row + int(gaps[0]) + 1) < grid.height - 1:
        return shows_header(grid.keep(slice(after, after + _SAMPLE_ROWS))) and (grid.extents[row:after] <= 2).all()
    # Names of groups of columns stand above the header, with blanks between them.
    is_above_names = np.count_nonzero(grid.states[row + 1] == TEXT) >= width - 1
    return bool(
        filled < width - 1 + (grid.lengths[row] >= width and states[0] != BLANK)
        and is_above_names
        and not (states >= NUMBER).any()
        and numeric_columns(grid.states[row + 2 : _SAMPLE_ROWS]).any()
    )


def _lacks_corner(grid: Grid) -> bool:
    """Whether the header is one cell short, as R's write.table leaves it above row names."""
    if grid.height < 2 or grid.extents[0] != grid.width - 1 or grid.lengths[0] >= grid.lengths[1:].min():
        return False
    names, ids = grid.row(0)[:-1], grid.column(0, first_row=1)
    if not all(names) or len(set(ids)) < len(ids):
        return False
    is_named = (grid.states[0] == TEXT).any() and not (grid.states[0] >= NUMBER).any()
    return bool(is_named or counts_up(grid.numbers[0, :-1]) or set(names) <= set(ids))


def _add_corner(grid: Grid) -> Grid:
    # In place, since a copy of a large matrix would double the memory.
    grid.numbers[0], grid.states[0] = np.roll(grid.numbers[0], 1), np.roll(grid.states[0], 1)
    grid.lengths[0] += 1
    note = "The header is one cell short, so the first column was read as row names."
    return replace(
        grid, records=[SEPARATOR + grid.records[0], *grid.records[1:]], has_header=True, notes=(*grid.notes, note)
    )
