"""The first rows of a file as they stand in it, for a user to point at."""

import io
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.forms.spreadsheets import delimited_grid, is_workbook, sheet_grid
from simlearn.io.input_file import InputFile, PathOrFile, detect_encoding, is_text, reading_as
from simlearn.io.options import ReadOptions
from simlearn.io.schema import Schema, line_range

_LINES, _COLUMNS, _LONGEST_CELL = 10, 30, 60
_MOST_BYTES = 1 << 20


def first_rows(given: PathOrFile, schema: Schema, name: str | None = None) -> pd.DataFrame | None:
    """Texts by the numbers of their lines and columns, both from 1. None unless the file is text or a sheet."""
    first = line_range(schema.lines).start
    with suppress(InputError):
        file = InputFile.of(given, replace(schema, lines=None))
        if is_workbook(file):
            return _cells(sheet_grid(file, ReadOptions(name=name, schema=replace(schema, lines=f"{first + 1}:"))))
        if is_text(file) and (lines := _first_lines(file, first)):
            whole = pd.DataFrame({1: [line[:_LONGEST_CELL] for line in lines.values()]}, index=list(lines))
            with suppress(InputError):
                start = InputFile(file.name, "\n".join(lines.values()).encode(), schema=Schema("utf-8"))
                cells = _cells(delimited_grid(start, ReadOptions(schema=Schema(delimiter=schema.delimiter))))
                # A comment is no row of cells, but it has a line.
                return cells.set_axis(whole.index[cells.index - 1]).combine_first(whole).fillna("")
            return whole
    return None


def _first_lines(file: InputFile, first: int) -> dict[int, str]:
    with file.open() as stream, reading_as("text"):
        content = stream.read(_MOST_BYTES)
    text = io.TextIOWrapper(io.BytesIO(content), file.schema.encoding or detect_encoding(file.head), errors="replace")
    filled = (
        (number, line.strip("\n\ufeff")) for number, line in enumerate(text, 1) if number > first and line.strip()
    )
    return dict(islice(filled, _LINES))


def _cells(grid: Grid) -> pd.DataFrame:
    shown = range(min(grid.height, _LINES))
    rows = [[cell[:_LONGEST_CELL] for cell in grid.row(row)[:_COLUMNS]] for row in shown]
    return pd.DataFrame(rows, index=grid.lines[: len(rows)]).fillna("").rename(columns=lambda place: place + 1)
