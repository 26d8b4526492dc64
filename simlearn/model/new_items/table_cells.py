"""The cells of a text file or a sheet as new rows: each column is what it was in training, however it looks here."""

from dataclasses import replace

import pandas as pd

from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import shows_header
from simlearn.io.cells.numbers import TEXT, NumberStyle
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.contents import Table
from simlearn.io.ids import are_positions
from simlearn.io.names import CONTENT_NAMES
from simlearn.io.patterns import are_whole
from simlearn.model.new_items.columns import Match, find_columns, match_header, match_width, wrong_width
from simlearn.model.new_items.forms import TableForm


def table_of(grid: Grid, form: TableForm) -> tuple[Table, Match]:
    """The training columns in their order, and then any ids."""
    top = int(_has_header(grid, form))
    grid.check_lengths(top)
    if top:
        match = match_header(grid.row(0), form)
    else:
        grid, match = _without_header(grid, form)
    types = [form.types.get(name) for name in form.columns] if form.types else [None] * len(match.columns)
    grid = _in_the_style_of(grid, top, [place for place, found in zip(match.columns, types, strict=True) if not found])
    has_text = (grid.states[top:, match.columns] == TEXT).any(axis=0)
    places = {number: place for number, place in enumerate(match.columns) if types[number] or has_text[number]}
    if match.ids is not None:
        places[len(match.columns)] = match.ids
    frame = pd.DataFrame(grid.numbers[top:, match.columns])
    for number, cells in zip(places, grid.columns(list(places.values()), top), strict=True):
        frame[number] = pd.Series(cells, dtype="str")
    table = Table(frame=frame, has_header=bool(top), lines=grid.lines[top:], line_word=grid.line_word, form=grid.form)
    ids = None if match.ids is None else len(match.columns)
    return table, Match(list(range(len(match.columns))), ids, (*grid.notes, *match.notes), match.id_clue)


def _has_header(grid: Grid, form: TableForm) -> bool:
    first = grid.row(0)
    if form.is_strings and any(name.lower() in CONTENT_NAMES for name in first):
        return True
    # A row of small whole numbers may hold some of the names "0", "1", ...
    is_named = form.has_names and not are_positions(form.columns)
    if form.has_names and len(find_columns(first, form)) >= (1 if is_named else len(form.columns)):
        return True
    # A lone row of text is an item, unless numbers are expected.
    if shows_header(grid) and (grid.height > 1 or not form.types):
        return True
    if is_named and (not form.is_strings or grid.width > 1):
        raise InputError(
            f"The first row names none of the model's columns: {name_some(form.columns, 20)}. Columns are matched by "
            "name, so add a header, or check that this is the right file."
        )
    return False


def _without_header(grid: Grid, form: TableForm) -> tuple[Grid, Match]:
    """Blank cells at either end of every row may be gaps, or only a margin."""
    before, after = grid.first_column - 1, max(int(grid.lengths.min()) - grid.width, 0)
    readings = {}
    for left, right in {(0, 0), (before, 0), (0, after), (before, after)}:
        if match := match_width(left + grid.width + right, form):
            readings[tuple(place - left for place in match.columns)] = (left, right, match)
    if len(readings) > 1:
        raise InputError(
            "Every row starts or ends with a blank cell, which could be a gap or a margin. Write NA for a gap, and "
            "delete any other blank column."
        )
    if not readings:
        return grid, _series_of_another_length(grid, form)
    left, right, match = next(iter(readings.values()))
    if left or right:
        records = [SEPARATOR.join([""] * left + grid.row(row) + [""] * right) for row in range(grid.height)]
        grid = Grid.parse(records, grid.lines, grid.style, grid.form)
    if form.is_strings and grid.width == 1:
        match = Match(match.columns, notes=(f"{grid.place(0).capitalize()} was read as an item, not as a header.",))
    return grid, match


def _series_of_another_length(grid: Grid, form: TableForm) -> Match:
    """A UCR table starts each row with its class, which new series may or may not have."""
    everything = list(range(grid.width))
    if form.any_length and len(form.file_columns) <= len(form.columns):
        return Match(everything)
    if form.any_length and form.file_columns == (*form.roles, *form.columns) and len(form.roles) == 1:
        if not are_whole(grid.numbers[:, 0]):
            return Match(everything)
        if not are_whole(grid.numbers[:, 1:]):
            return Match(everything[1:], notes=("The first column was passed over, as the training file's label.",))
    raise wrong_width(grid.width, form)


def _in_the_style_of(grid: Grid, top: int, numeric: list[int]) -> Grid:
    """In a row or two, an id such as 1.10 can outvote the decimal commas of the real numbers."""
    if not grid.delimiter or grid.height > SAMPLE_ROWS:
        return grid
    cells = [cell for column in grid.columns(numeric, top) for cell in column.drop_null().to_pylist()]
    style = NumberStyle.of(cells, grid.delimiter)
    if style.decimal == grid.style.decimal or (style.decimal == "." and any("," in cell for cell in cells)):
        return grid
    again = Grid.parse(grid.records, grid.lines, style, grid.form)
    return replace(grid, numbers=again.numbers, states=again.states, style=style)
