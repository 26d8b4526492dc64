"""New rows, sequences or series, from a file or from Python, as the training items were."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.dataset import Dataset
from simlearn.data.item_info import gather_info
from simlearn.data.loading.marks import without_marks
from simlearn.data.loading.roles import as_texts, parse_numbers
from simlearn.data.reading import counted
from simlearn.errors import InputError, as_input_error, name_some
from simlearn.io import PathOrFile, Table, read
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.parsing import MISSING_MARKS
from simlearn.io.columns import numbers_in
from simlearn.io.input_file import is_file
from simlearn.io.names import are_positions, positions
from simlearn.model.new_items.columns import Match, match_header, match_width, table_of, wrong_width
from simlearn.model.new_items.forms import NewItems, TableForm, cells_of, replaying, shares_of
from simlearn.results.notes import Note
from simlearn.similarities import Measure, count_items
from simlearn.similarities.items import as_strings, as_text, blank_rows, holds_vectors
from simlearn.similarities.rows import UNSEEN, category_codes
from simlearn.similarities.strings import has_rdkit, unreadable_smiles

_MOST_UNMATCHED = 0.1


def read_items(given: Any, form: TableForm, measure: Measure, landmarks: Any, name: str | None = None) -> NewItems:
    """The items as `measure.prepare` gives them. A function's `landmarks` show in what shape it takes an item."""
    if isinstance(given, Dataset):
        if given.originals is None:
            raise InputError(f"This dataset is {given.compared_by}, but the model needs {form.wanted}.")
        new = read_items(given.originals, form, measure, landmarks)
        unread = tuple(given.ids[np.isin(new.ids, new.unread_ids)])
        return replace(
            new, ids=given.ids.tolist(), blank_ids=tuple(given.ids[blank_rows(given.originals)]), unread_ids=unread
        )
    takes_rows = measure.function is not None and landmarks.dtype == object and isinstance(landmarks[0], pd.Series)
    if is_file(given):
        table, match = _in_file(given, form, name)
        if form.any_length and (series := _series_in(table)) is not None:
            return NewItems(_ids(table, match), measure.prepare(series))
        new = _from_table(table, match, form)
    else:
        given = _as_rows(given, form, measure.function is None or takes_rows)
        is_array = not isinstance(given, pd.DataFrame)
        if is_array and not takes_rows:
            items = given if measure.function is None else _of_one_shape(given, landmarks)
            return _prepared(_index_of(given), items, measure)
        table = Table(frame=pd.DataFrame(given), has_header=True, form="a table")
        new = _from_table(table, _in_frame(table.frame, form, is_array), form)
    frame = new.values
    if measure.function is not None:
        frame = frame.set_axis(landmarks[0].index, axis=1) if takes_rows else _shaped_like(frame, landmarks, form)
    notes = new.notes + _note_new_categories(frame, measure)
    return _prepared(new.ids, frame, measure, notes)


def _prepared(ids: list[str], items: Any, measure: Measure, notes: tuple[str, ...] = ()) -> NewItems:
    unread: tuple[str, ...] = ()
    if (
        measure.name == "morgan"
        and measure.function is None
        and has_rdkit()
        and (is_bad := unreadable_smiles(items)).any()
    ):
        unread, items = tuple(compress(ids, is_bad)), np.where(is_bad, "C", as_strings(items))
        notes += (Note("unread", f"No prediction, as RDKit cannot read their SMILES: {name_some(unread, 20)}."),)
    blank_ids = tuple(ids[row] for row in blank_rows(items))
    return NewItems(ids, measure.prepare(items), notes, blank_ids=blank_ids, unread_ids=unread)


def _as_rows(given: Any, form: TableForm, takes_records: bool) -> Any:
    """One row on its own, and a list of records, are tables too."""
    if not count_items(given):
        raise InputError("There are no new items: the table or list is empty.")
    if takes_records and isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given):
        return pd.DataFrame(list(given))
    if len(form.columns) == 1 and not form.vector_lengths and not form.any_length:
        return given
    if isinstance(given, pd.DataFrame) or sparse.issparse(given) or not pd.api.types.is_scalar(next(iter(given))):
        return given
    if isinstance(given, pd.Series):
        return given.to_frame().T.infer_objects()
    return given[None] if isinstance(given, np.ndarray) else [list(given)]


def _of_one_shape(given: Any, landmarks: Any) -> Any:
    """A function that was fitted to an array would often broadcast items of another shape without complaint."""
    if landmarks.ndim == 1:
        return given
    with as_input_error("The items are not an array, as the training items were: "):
        items = given if sparse.issparse(given) else np.asarray(given)
    if items.shape[1:] != landmarks.shape[1:]:
        raise InputError(
            f"Each item has the shape {items.shape[1:]}, but the training items had {landmarks.shape[1:]}. "
            "Put a lone item in a list."
        )
    return items


def _index_of(given: Any) -> list[str]:
    if isinstance(given, pd.DataFrame | pd.Series) and len(set(ids := list(map(as_text, given.index)))) == len(ids):
        return ids
    return positions(count_items(given))


def _in_frame(frame: pd.DataFrame, form: TableForm, is_array: bool) -> Match:
    is_unnamed = isinstance(frame.columns, pd.RangeIndex) and not are_positions(form.columns) and not form.has_names
    if is_array or is_unnamed:
        return _by_width(list(range(frame.shape[1])), None, form)
    return match_header(list(map(str, frame.columns)), form)


def _in_file(file: PathOrFile, form: TableForm, name: str | None) -> tuple[Table, Match]:
    options = replaying(file, form.schema, wants="strings" if form.is_strings else "items", name=name)
    cells = cells_of(file, options)
    # New items come as the training items did, unless their header shows that they are rows.
    header = cells.row(0) if isinstance(cells, Grid) else [] if cells is None else list(cells.columns)
    side = cells.column(0) if isinstance(cells, Grid) and form.absent_is_zero else []  # BIOM's taxa, saved as text
    above, beside = (2 * len(set(names).intersection(form.columns)) > len(form.columns) for names in (header, side))
    is_turned = not above and (form.schema.transpose or (beside and not are_positions(form.columns)))
    if isinstance(cells, Grid) and not is_turned:
        return table_of(cells, form, options)
    options = replace(options, wants="items", schema=replace(options.schema, transpose=is_turned))
    table = read(file, options, splits_bits=not form.is_strings)
    if not isinstance(table, Table):
        raise InputError(f"This file ({table.form}) holds a graph, but the model needs {form.wanted}.")
    frame = table.frame
    if table.item_type == "sequence":
        if not form.is_strings:
            raise InputError(f"This file holds sequences, but the model needs {form.wanted}.")
        sequences = frame["sequence"].str.lower() if form.letter_case == "lower" else frame["sequence"]
        return replace(table, frame=frame.assign(sequence=sequences)), Match([1], 0)
    if form.any_length and _series_in(table) is not None:
        return table, Match([], None if table.id_column is None else 0)
    if not table.has_header:
        ids = None if table.id_column is None else 0
        return table, _by_width(list(range(ids is not None, frame.shape[1])), ids, form)
    absent, notes = [column for column in form.columns if column not in frame.columns], []
    if table.is_transposed and form.absent_is_zero and len(absent) < len(form.columns):
        _refuse_other_taxa(frame, form, absent)
    if table.absent_is_zero and form.absent_is_zero:  # a sparse file ends at its last feature in use
        absent = list(filter(str.isdigit, absent))
    elif table.is_transposed and form.absent_is_zero and 0 < len(absent) < len(form.columns):
        notes.append(f"The table has no row for {counted(len(absent), 'feature')}, taken as 0: {name_some(absent, 3)}.")
    else:
        absent = []
    table = replace(table, frame=frame.reindex(columns=[*frame.columns, *absent], fill_value=0.0))
    match = match_header(list(table.frame.columns), form)
    match = replace(match, ids=0, id_clue="training") if table.is_transposed and table.id_column else match
    return table, replace(match, notes=(*match.notes, *notes))


def _refuse_other_taxa(frame: pd.DataFrame, form: TableForm, absent: list[str]) -> None:
    """Rare taxa come and go between runs. Common ones that do were renamed, or counted against another database."""
    unknown = shares_of(frame.select_dtypes("number")).drop([*form.columns, *form.file_columns], errors="ignore")
    lacking = pd.Series(0.0 if form.shares is None else form.shares, form.columns)[absent]
    problems = [
        f"{what} hold {shares.sum():.0%} of the {whose} counts: {name_some(shares.nlargest(len(shares)).index, 3)}."
        for shares, what, whose in (
            (lacking, "Features that this table lacks", "training"),
            (unknown, "Features that the model does not know", "new"),
        )
        if shares.sum() > _MOST_UNMATCHED
    ]
    if problems:
        raise InputError(
            f"{' '.join(problems)} Name them as in training. If they truly differ, give the lacking ones rows of 0, "
            "and delete the unknown ones."
        )


def _series_in(table: Table) -> Any:
    """The items of a .ts file or a 3-D array, which keep their channels apart. None for any other table."""
    if table.item_type == "image":
        return table.frame.select_dtypes("number").to_numpy().reshape(len(table.frame), *table.item_shape or ())
    return table.frame.iloc[:, :1] if table.item_type == "series" and holds_vectors(table.frame.iloc[:, 0]) else None


def _by_width(places: list[int], ids: int | None, form: TableForm) -> Match:
    """An array has no names, so its columns are taken in the training order."""
    is_one_vector = len(form.columns) == 1 and form.vector_lengths.get(form.columns[0]) == len(places)
    if len(places) == len(form.columns) or is_one_vector or (form.any_length and not form.roles):
        notes = ("The array names no columns, so they were taken in the training order.",) if form.has_names else ()
        return Match(places, ids, notes)
    if form.has_names or (match := match_width(len(places), form)) is None:
        raise wrong_width(len(places), form)
    return Match([places[place] for place in match.columns], ids)


def _from_table(table: Table, match: Match, form: TableForm) -> NewItems:
    frame, notes = table.frame.iloc[:, match.columns].reset_index(drop=True), match.notes
    is_as_trained = frame.shape[1] == len(form.columns)
    # Numbered columns are taken by position, as a series of another length and a vector that is spread out must be.
    frame.columns = pd.Index(form.columns) if is_as_trained else pd.RangeIndex(frame.shape[1])
    if changed := without_marks(frame, form.schema.missing, usual=False):
        frame = pd.DataFrame(dict(frame.items()) | changed)
    for name, dtype in frame.dtypes.items():
        if (is_as_trained and name in form.types) or dtype.kind not in "biuf":
            frame[name] = _as_trained(frame[name], form, table)
    if not form.any_length and (gaps := frame.isna().sum()).any():
        where = name_some(frame.columns[gaps > 0])
        notes += (f"Empty, and treated as gaps were in training: {counted(int(gaps.sum()), 'cell')}, in {where}.",)
    return NewItems(_ids(table, match), frame, notes)


def _ids(table: Table, match: Match) -> list[str]:
    index = _index_of(table.frame)
    if match.ids is None or holds_vectors(column := table.frame.iloc[:, match.ids]):
        return index
    texts = as_texts(column)
    if match.id_clue == "training":
        if texts.hasnans:
            raise InputError(f"The item on {table.place(int(texts.isna().argmax()))} has no id. Give it one.")
        gather_info(len(texts), None, texts, None, None)  # refuses an id that repeats
        return texts.tolist()
    is_a_feature = match.id_clue == "place" and (not are_positions(index) or not np.isnan(parse_numbers(column)).all())
    return index if is_a_feature or texts.hasnans or not texts.is_unique else texts.tolist()


def _as_trained(column: pd.Series, form: TableForm, table: Table) -> pd.Series:
    name, wanted = str(column.name), form.types.get(str(column.name), "number")
    if wanted == "any":
        return column
    if wanted == "vector":
        return _as_vectors(column, form.vector_lengths.get(name), table)
    if holds_vectors(column):
        raise InputError(f"Column {name!r} holds lists, where the training items had one value each. Spread them out.")
    if wanted == "text":
        texts = column.astype(object).map(as_text, na_action="ignore").astype("str")
        return texts.str.upper() if form.letter_case == "upper" else texts
    if wanted != "number" and column.dtype.kind == ("M" if wanted == "time" else "m"):
        return column
    texts = as_texts(column).astype("str")
    texts = texts.mask(texts.str.lower().isin(MISSING_MARKS))
    if wanted == "number":
        values = pd.Series(parse_numbers(texts.str.lower().replace({"true": "1", "false": "0"})))
    elif wanted == "time":
        values = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True)
    else:
        values = pd.to_timedelta(texts.mask(pd.to_numeric(texts, errors="coerce").notna()), errors="coerce")
    if len(strays := np.flatnonzero(values.isna() & texts.notna())):
        example = {"number": "a number", "time": "a time, as in 2024-03-01 14:30", "duration": "a duration, as in 90s"}
        raise InputError(
            f"Column {name!r} has {texts[strays[0]]!r} on {table.place(strays[0])}, where the model needs "
            f"{example[wanted]}. Correct it, or leave the cell empty."
        )
    return values


def _as_vectors(column: pd.Series, length: int | None, table: Table) -> pd.Series:
    vectors = []
    for row, cell in enumerate(column):
        try:
            vector = np.asarray(numbers_in(cell) if isinstance(cell, str) else cell, float)
        except (TypeError, ValueError):
            vector = np.array(np.nan)
        if not vector.ndim or length not in (None, vector.size):
            raise InputError(
                f"Column {column.name!r} needs a list of {'numbers' if length is None else counted(length, 'number')} "
                f"in each cell, which {table.place(row)} does not have. Correct it."
            )
        vectors.append(vector)
    return pd.Series(vectors, dtype=object, name=column.name)


def _shaped_like(frame: pd.DataFrame, landmarks: Any, form: TableForm) -> Any:
    """The rows of a table as the sort of item that a function was fitted with."""
    if sparse.issparse(landmarks):
        return sparse.csr_array(frame.to_numpy(dtype=float))
    if landmarks.dtype != object and landmarks.dtype.kind != "U":
        return frame.to_numpy(dtype=float).reshape(len(frame), *landmarks.shape[1:])
    if landmarks.ndim > 1:
        return frame.to_numpy(dtype=object)
    column = frame.iloc[:, 0]
    if column.dtype == "str" and not isinstance(landmarks[0], str):
        raise InputError(f"The model's function takes a {type(landmarks[0]).__name__}, not text. Give a list of them.")
    return column.tolist()


def _note_new_categories(frame: pd.DataFrame, measure: Measure) -> tuple[str, ...]:
    categories = measure.state.get("categories", ())
    if not any(categories) or len(categories) != frame.shape[1]:
        return ()
    unseen = {}
    for (name, column), known in zip(frame.items(), categories, strict=True):
        texts = [] if known is None else list(map(as_text, column.dropna().unique()))
        if new := list(compress(texts, np.equal(category_codes(known or [], texts), UNSEEN))):
            unseen[name] = new
    listed = "; ".join(f"{name_some(new, 3)} in {name!r}" for name, new in list(unseen.items())[:5])
    return (f"Categories that no training item had, and that match none: {listed}.",) if unseen else ()
