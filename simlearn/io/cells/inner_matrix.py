"""A symmetric matrix inside a wider table, whose other columns name and describe its items."""

from dataclasses import replace

import numpy as np

from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import shows_header
from simlearn.io.contents import Matrix
from simlearn.io.matrices import make_matrix
from simlearn.io.names import are_positions, column_names, name_same_items
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_whole, is_whole_matrix
from simlearn.io.schema import Schema

_MOST_BESIDE = 20
_HEADER = ""


def matrix_among_columns(grid: Grid, options: ReadOptions, called: str) -> Matrix | None:
    """Its values show where it lies, so its columns may have any names. The other columns become variables."""
    count = grid.height - 1
    if not 2 <= grid.width - count <= _MOST_BESIDE or not shows_header(grid):
        return None
    squares = (slice(start, start + count) for start in range(grid.width - count + 1))
    if (square := next((own for own in squares if is_whole_matrix(grid.numbers[1:, own])), None)) is None:
        return None
    header, inside = column_names(grid.row(0)), range(grid.width)[square]
    grid.check_lengths(1)
    grid.check_numbers(inside, 1, header[square])
    beside = {name: grid.column(place, 1) for place, name in enumerate(header) if place not in inside}
    offered = {name: ids for name, ids in beside.items() if len(set(ids) - {""}) == count} | {_HEADER: header[square]}

    def evidence(name: str) -> tuple[bool, ...]:
        """That these are the ids, the strongest first."""
        ids, is_column = offered[name], name != _HEADER
        numbers = grid.numbers[1:, header.index(name)] if is_column else np.array([np.nan])
        is_stated = is_column and name.casefold() == (options.schema.id_column or "").casefold()
        is_labelled = any(2 * len(own.intersection(ids)) > min(len(own), count) for own in options.labelled_ids())
        is_repeated, are_words = is_column and name_same_items(ids, offered[_HEADER]), np.isnan(numbers).any()
        signs = (sign and not are_positions(ids) for sign in (is_labelled, is_repeated, bool(are_words)))
        return is_stated, *signs, are_whole(numbers), is_column

    id_column = max(offered, key=evidence)
    notes = (*grid.notes, "Read as a matrix, since a square of its cells is symmetric.")
    values, ids = grid.numbers[1:, square], offered[id_column]
    matrix = make_matrix(values, options, form=grid.form, row_ids=ids, notes=notes, called=f"{called} {header[0]}")
    variables = {name: np.array(own) for name, own in beside.items() if name != id_column and not are_positions(own)}
    return replace(matrix, variables=variables, schema=Schema(id_column=id_column or None))
