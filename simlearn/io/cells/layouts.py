"""Deciding what a grid holds: a list of pairs, a matrix or a table."""

import re
from dataclasses import replace

from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import has_header, trim
from simlearn.io.cells.inner_matrix import matrix_among_columns
from simlearn.io.cells.matrix import find_margins, matrix_in
from simlearn.io.cells.pair_detection import find_pair_layout
from simlearn.io.cells.pair_list import read_pairs
from simlearn.io.cells.table import labels_in, table_in
from simlearn.io.contents import Contents, Graph, Table
from simlearn.io.matrices import edges_of
from simlearn.io.names import ABUNDANCE_CORNERS, plain_name
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import NOT_A_MATRIX, is_adjacency, starts_as_matrix
from simlearn.io.schema import DELIMITERS, Schema

_TALL = 10
_GROUPED = re.compile(r"\d\.\d{3}\b")


def read_grid(grid: Grid, options: ReadOptions, called: str = "") -> Contents:
    """`called` is the name of the sheet, which may tell the kind."""
    if options.wants == "labels":
        return labels_in(grid, options)
    schema = options.schema
    grid = trim(replace(grid, has_header=schema.header or grid.has_header, lacks_header=schema.header is False))
    layout = find_pair_layout(grid, options)
    contents = read_pairs(grid, layout, options) if layout else _matrix_or_items(grid, options, called)
    settled = replace(
        schema,
        delimiter=grid.delimiter if grid.delimiter in DELIMITERS else None,
        decimal=grid.style.settled_decimal,
        thousands=grid.style.decimal == "," and (bool(schema.decimal) or _groups_thousands(grid)),
        header=layout.first_row > 0 if layout else getattr(contents, "has_header", schema.header),
        ends=layout.end_names if layout else (),
        id_column=schema.id_column or contents.schema.id_column,
    )
    return replace(contents, schema=settled)


def _groups_thousands(grid: Grid) -> bool:
    return any(map(_GROUPED.search, grid.records[:: 1 + grid.height // SAMPLE_ROWS]))


def as_pointed_out(grid: Grid, schema: Schema) -> Grid:
    """For a matrix: with the column of ids first, and without those to ignore."""
    names = [name.casefold() for name in grid.row(0)] if schema.ignore or schema.id_column else []
    first, ignored = (schema.id_column or "\0").casefold(), {name.casefold() for name in schema.ignore}
    order = sorted((at for at, name in enumerate(names) if name not in ignored), key=lambda at: names[at] != first)
    # Rows of items come by the million, and are dealt with as a table.
    is_tall = grid.height > _TALL * grid.width
    return grid if is_tall or len(order) < 2 or order == list(range(grid.width)) else grid.with_columns(order)


def _matrix_or_items(grid: Grid, options: ReadOptions, called: str) -> Contents:
    values = as_pointed_out(grid, options.schema)
    if options.wants == "items":
        return _graph_in(values) or _table_in(grid, options)
    if matrix := matrix_among_columns(values, options, called) or matrix_in(values, options, called):
        return matrix
    table = _table_in(grid, options)
    notes = [NOT_A_MATRIX]
    if starts_as_matrix(grid.numbers):
        notes.append("It starts as a symmetric matrix does: if it is one, it has lost rows or columns.")
    return replace(table, notes=(*table.notes, *notes))


def _table_in(grid: Grid, options: ReadOptions) -> Table:
    if not options.schema.transpose:
        return table_in(grid, options)
    turned = grid.transposed()
    table = table_in(turned, options)
    # The file's header has become the first column, whatever its corner says.
    names_items = table.has_header and has_header(grid, options)
    table = replace(table, id_column=table.frame.columns[0] if names_items else None, is_transposed=True)
    return replace(table, item_type="counts") if plain_name(grid.row(0)[0]) in ABUNDANCE_CORNERS else table


def _graph_in(grid: Grid) -> Graph | None:
    if abs(grid.height - grid.width) > 1 or min(grid.height, grid.width) < 3:
        return None
    top, left = map(int, find_margins(grid))
    ids = (grid.column(0, first_row=1), grid.row(0)[1:]) if top and left else (None, None)
    if not is_adjacency(grid.numbers[top:, left:], *ids):
        return None
    matrix = matrix_in(grid, ReadOptions(wants="matrix"))
    if matrix is None or matrix.row_ids != matrix.column_ids:
        return None
    notes = (*grid.notes, "Read as the adjacency matrix of a graph.")
    return Graph(adjacency=edges_of(matrix.values), ids=matrix.row_ids, form=grid.form, notes=notes)
