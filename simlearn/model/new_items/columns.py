"""Which columns of a new table are the training columns, and which one names the items."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from simlearn.data.reading import counted
from simlearn.errors import InputError, name_some
from simlearn.io.ids import are_positions, as_r_name, column_names
from simlearn.io.names import CONTENT_NAMES, is_annotation_name, is_index_name, names_rows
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


def find_columns(header: list[str], form: TableForm) -> dict[str, int]:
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
    names, found = column_names(header), find_columns(header, form) if form.has_names else {}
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
