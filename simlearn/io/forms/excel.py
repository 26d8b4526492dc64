"""Spreadsheets: Excel's .xlsx and .xls, and OpenDocument's .ods."""

import re
from dataclasses import replace
from typing import IO, Any

import numpy as np

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.layouts import read_grid
from simlearn.io.cells.numbers import NUMBER
from simlearn.io.contents import Contents
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile, reading_as

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Za-z]{1,9})(\d{1,18})["']""")
_BLOCK_BYTES = 1 << 22


def recognises(file: InputFile) -> bool:
    return "xl/workbook.xml" in file.members or _is_open_document(file) or file.head.startswith(_COMPOUND_FILE)


def _is_open_document(file: InputFile) -> bool:
    return b"opendocument.spreadsheet" in file.head[:200] and "content.xml" in file.members


def read(file: InputFile, options: ReadOptions) -> Contents:
    grid, name, names = _chosen_sheet(file, options)
    contents = read_grid(grid, replace(options, name=None), called=name)
    notes = (f"The sheet {name!r} was read.",) if len(names) > 1 else ()
    return replace(contents, name=name, names=tuple(names), notes=(*notes, *contents.notes))


def grid_of(file: InputFile, options: ReadOptions) -> Grid:
    return _chosen_sheet(file, options)[0]


def _chosen_sheet(file: InputFile, options: ReadOptions) -> tuple[Grid, str, list[str]]:
    """Its cells, its name, and the names of all that hold anything."""
    from python_calamine import CalamineWorkbook, PasswordError

    file = file.unpacked()
    if file.members:
        _check_sizes(file)
    has_merges = not _is_open_document(file)  # Calamine refuses to look for them there.
    with file.open() as stream, reading_as("a spreadsheet"):
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
        except PasswordError:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from None
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in workbook.sheet_names}
        names = [name for name, sheet in sheets.items() if sheet.height]
        if not names:
            raise InputError("The workbook is empty: no sheet holds any cells.")
        grids = {name: _grid(sheets[name], has_merges, options) for name in names if options.name in (None, name)}
    name = options.choose("sheet", names, [name for name, grid in grids.items() if _holds_data(grid, options)])
    return replace(grids[name], sheet=name), name, names


def _grid(sheet: Any, has_merges: bool, options: ReadOptions) -> Grid:
    limits.check_count(sheet.height * sheet.width, limits.MAX_SHEET_CELLS, "cells in one sheet")
    rows = sheet.to_python()
    merges = sheet.merged_cell_ranges if has_merges else []
    # A merged cell speaks for every item that it spans. Across a table's columns it is a title, and stays one cell.
    for (top, left), (bottom, right) in np.array(merges, int).reshape(-1, 2, 2) - sheet.start:
        if 0 <= top < sheet.height and 0 <= left < sheet.width:
            is_across = options.file.transpose and left > 0
            for cells in rows[top : bottom + 1]:
                stop = min(right + 1, len(cells)) if is_across else left + 1
                cells[left:stop] = [rows[top][left]] * (stop - left)
    grid = Grid.of_values(rows, "spreadsheet")
    return replace(grid, lines=grid.lines + sheet.start[0], first_column=sheet.start[1] + 1)


def _holds_data(grid: Grid, options: ReadOptions) -> bool:
    """Whether a sheet is more than a caption or a page of notes."""
    filled = grid.states != 0
    if options.known_ids:
        return any(cell in options.known_ids for row in range(min(grid.height, 20)) for cell in grid.row(row))
    is_full = min(grid.height, grid.width) > 1 and filled.mean() > 0.8
    return bool((grid.states >= NUMBER).sum() > filled.sum() / 4 or (is_full and options.wants != "matrix"))


def _check_sizes(file: InputFile) -> None:
    """Calamine takes memory for the whole rectangle of a sheet at once, and aborts the process if it is refused."""
    with file.archive() as archive:
        for member in archive.namelist():
            if member.lower().endswith(".xml"):
                with archive.open(member) as stream:
                    _check_rectangle(stream)


def _check_rectangle(stream: IO[bytes]) -> None:
    height = width = 0
    overlap = b""
    while block := stream.read(_BLOCK_BYTES):
        if references := _CELL_REFERENCE.findall(overlap + block):
            letters, rows = map(set, zip(*references, strict=True))
            height, width = max(height, *map(int, rows)), max(width, *map(_column_number, letters))
            limits.check_count(height * width, limits.MAX_SHEET_CELLS, "cells in one sheet")
        overlap = block[-40:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
