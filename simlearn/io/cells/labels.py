"""A grid as a table of labels, which may be matched with the items by position alone."""

from dataclasses import replace

import numpy as np

from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import NUMBER
from simlearn.io.cells.table import table_in
from simlearn.io.cells.trimming import trim
from simlearn.io.contents import Table
from simlearn.io.request import ReadOptions


def labels_in(untrimmed: Grid, options: ReadOptions) -> Table:
    grid = trim(untrimmed)
    if grid.height == 1 and (grid.width == options.expected_rows or (grid.width > 2 and (grid.states >= NUMBER).all())):
        column = grid.with_records(grid.row(0), np.repeat(grid.lines, grid.width))
        return table_in(column, replace(options, expected_rows=column.height))
    table = table_in(grid, options)
    if grid.width > 1 or len(table.frame) >= (options.expected_rows or 0):
        return table
    # In one column, an empty row may be an item without a label. The number of items tells.
    first = grid.lines[0] + 1 if table.has_header else untrimmed.lines[0]
    lines = np.arange(first, untrimmed.lines[-1] + 1)
    if len(lines) != options.expected_rows:
        return table
    frame = table.frame.set_axis(table.lines).reindex(lines).reset_index(drop=True)
    return replace(table, frame=frame, lines=lines, notes=(*table.notes, "Empty rows were read as missing labels."))
