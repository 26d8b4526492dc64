"""The columns of a new table: which are the training columns, each read as it was then, and which names the items."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from simlearn.data.reading import counted
from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import shows_header
from simlearn.io.cells.parsing import SEPARATOR, TEXT
from simlearn.io.contents import Table
from simlearn.io.forms.spreadsheets import number_style
from simlearn.io.names import (
    CONTENT_NAMES,
    are_positions,
    as_r_name,
    column_names,
    is_annotation_name,
    is_index_name,
    names_rows,
)
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_whole
from simlearn.io.writing import defused
from simlearn.model.new_items.forms import TableForm

IdClue = Literal["training", "name", "place"]


@dataclass(frozen=True)
class Match:
    """Positions in the new table: of each training column in turn, and of the ids."""

    columns: list[int]
    ids: int | None = None
    notes: tuple[str, ...] = ()
    id_clue: IdClue = "training"
    """Why that column is taken for the ids. One with only its name or place for it is passed over if it is none."""


def _find_columns(header: list[str], form: TableForm) -> dict[str, int]:
    """The position of each training column that the header has; case and punctuation count only where they must."""
    names = column_names(header)
    exact = {name: place for place, name in enumerate(names)}
    found = {name: exact[name] for name in form.columns if name in exact}
    if len(found) == len(form.columns):
        return found
    spoken_for = {*form.columns, *form.file_columns}
    others = {place: _loosely(name) for place, name in enumerate(names) if name not in spoken_for}
    lacking = {name: {_loosely(name), _loosely(defused(name))} for name in form.columns if name not in found}
    offered, asked = Counter(others.values()), Counter(key for keys in lacking.values() for key in keys)
    places = {key: place for place, key in others.items() if offered[key] == asked[key] == 1}
    return found | {name: places[key] for name, keys in lacking.items() for key in keys if key in places}


def match_header(header: list[str], form: TableForm) -> Match:
    names, found = column_names(header), _find_columns(header, form) if form.has_names else {}
    notes: tuple[str, ...] = ()
    if len(found) == len(form.columns):
        columns = [found[name] for name in form.columns]
        counts = Counter(header)
        if twice := [
            name for name in found if counts[name] > 1 and f"{name}.1" not in (form.file_columns or form.columns)
        ]:
            raise InputError(f"More than one column is called {name_some(twice)}. Keep the one that is meant.")
    else:
        columns = _by_position(names, found, form)
        if form.has_names or len(columns) == 1 < len(names):
            notes = (f"The items are the contents of column {names[columns[0]]!r}.",)
        elif not are_positions([names[place] for place in columns]):
            notes = ("The training columns had no names, so these were taken in the order in which they stand.",)
    spare = sorted(set(range(len(names))) - set(columns))
    ids, clue = _id_column(header, names, spare, form)
    if new := [names[place] for place in spare if place != ids and names[place] not in form.file_columns]:
        notes += (f"Not compared: the {'column' if len(new) == 1 else 'columns'} {name_some(new)}.",)
    return Match(columns, ids, notes, clue)


def match_width(width: int, form: TableForm) -> Match | None:
    """Without a header: the training file's columns, those without the label, or the compared ones alone."""
    whole = form.file_columns or form.columns
    layouts = [whole, *([name for name in whole if name not in left] for left in (form.roles[:1], form.roles))]
    for layout in (*layouts, form.columns):
        if len(layout) == width:
            place = {name: number for number, name in enumerate(layout)}
            return Match([place[name] for name in form.columns], place.get(form.id_column or ""))
    return None


def wrong_width(width: int, form: TableForm) -> InputError:
    whole = len(form.file_columns)
    or_all = f", or all {whole:,} of the training file" if whole > len(form.columns) else ""
    return InputError(
        f"The items have {counted(width, 'column')}, but the model compares {len(form.columns):,}. "
        f"Give those in the training order{or_all}."
    )


def _by_position(names: list[str], found: dict[str, int], form: TableForm) -> list[int]:
    if form.has_names:
        contents = [place for place, name in enumerate(names) if name.lower() in CONTENT_NAMES]
        if form.is_strings and len(contents) == 1 and names[contents[0]] not in form.file_columns:
            return contents
        missing = [name for name in form.columns if name not in found]
        raise InputError(
            f"The model needs {counted(len(missing), 'column')} that the items lack: {name_some(missing, 20)}. "
            f"They have {name_some(names)}. Add or rename {'it' if len(missing) == 1 else 'them'}."
        )
    rest = [
        place
        for place, name in enumerate(names)
        if not (names_rows(name) or is_annotation_name(name)) or name.lower() in CONTENT_NAMES
    ]
    for places in (rest, list(range(len(names)))):
        if len(places) == len(form.columns) or (form.any_length and places and not form.roles):
            return places
    if are_positions([names[place] for place in rest]) and (match := match_width(len(rest), form)):
        return [rest[place] for place in match.columns]
    raise wrong_width(len(rest), form)


def _id_column(header: list[str], names: list[str], spare: list[int], form: TableForm) -> tuple[int | None, IdClue]:
    if own := [place for place in spare if header[place] == form.id_column]:
        return own[0], "training"
    free = [place for place in spare if names[place] == form.id_column or names[place] not in form.file_columns]
    free = [place for place in free if not is_annotation_name(names[place])]
    named = [place for place in free if names_rows(header[place])]
    named.sort(key=lambda place: is_index_name(header[place]))
    if named or (free[:1] == [0] and is_index_name(header[0])):
        return (named or free)[0], "name"
    return (0 if free[:1] == [0] else None), "place"


def _loosely(name: str) -> str:
    return as_r_name(name.strip()).replace("_", ".").casefold()


def table_of(grid: Grid, form: TableForm, options: ReadOptions) -> tuple[Table, Match]:
    """The training columns in their order, and then any ids."""
    top = int(_has_header(grid, form))
    grid.check_lengths(top)
    if top:
        match = match_header(grid.row(0), form)
    else:
        grid, match = _without_header(grid, form)
    types = [form.types.get(name) for name in form.columns] if form.types else [None] * len(match.columns)
    numeric = [place for place, found in zip(match.columns, types, strict=True) if not found]
    grid = _in_the_style_of(grid, top, numeric, options)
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
    if form.has_names and len(_find_columns(first, form)) >= (1 if is_named else len(form.columns)):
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


def _in_the_style_of(grid: Grid, top: int, numeric: list[int], options: ReadOptions) -> Grid:
    """In a row or two, an id such as 1.10 can outvote the decimal commas of the real numbers."""
    if not grid.delimiter or grid.height > SAMPLE_ROWS:
        return grid
    cells = [cell for column in grid.columns(numeric, top) for cell in column.drop_null().to_pylist()]
    style = number_style(cells, grid.delimiter, options)
    if style == grid.style or (style.settled_decimal is None and style.decimal == "."):
        return grid
    again = Grid.parse(grid.records, grid.lines, style, grid.form)
    return replace(grid, numbers=again.numbers, states=again.states, style=style)
