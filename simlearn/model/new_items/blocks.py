"""Cells as a matrix of new items against old ones, in whatever way round it comes, or as a list of pairs."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import shows_header
from simlearn.io.cells.matrix import find_margins
from simlearn.io.cells.pair_detection import find_pair_layout
from simlearn.io.cells.pair_layout import BLAST_COLUMNS, PairLayout, named_columns
from simlearn.io.cells.pair_list import Pairs, list_pairs
from simlearn.io.cells.parsing import NUMBER, PADDED, SEPARATOR, TEXT
from simlearn.io.names import are_positions, check_ids, is_annotation_name, names_rows, respelling
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_whole
from simlearn.io.schema import Schema
from simlearn.model.new_items.forms import MatrixForm

_MOST_TEXT_COLUMNS = 5

SELF = "self"
"""The column in which a matrix may give each new item's score against itself."""


@dataclass(frozen=True, eq=False)
class Block:
    """Values, dense or sparse, with the ids of each side where it has them."""

    values: Any
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    notes: tuple[str, ...] = ()
    absent: float = 0.0
    """What a cell is that sparse values do not store."""

    def respelled(self, form: MatrixForm) -> "Block":
        rows, columns = (ids and respelling(form.ids)(ids) for ids in (self.rows, self.columns))
        if rows and columns and len(rows) == len(columns):  # R changes the header alone
            columns = respelling(rows)(columns) if form.known.intersection(rows) else columns
        check_ids(rows or (), "row")
        check_ids(columns or (), "column")
        return replace(self, rows=rows, columns=columns)

    def transposed(self) -> "Block":
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows)

    def between(self, rows: Sequence[str], columns: Sequence[str]) -> Any:
        """Sparse if the block is. None unless it has all of these."""
        at_rows, at_columns = _places(self.rows, rows), _places(self.columns, columns)
        if (at_rows < 0).any() or (at_columns < 0).any():
            return None
        if sparse.issparse(self.values):
            return sparse.csr_array(self.values, dtype=float)[at_rows][:, at_columns]
        return np.array(self.values[np.ix_(at_rows, at_columns)], dtype=float)

    def self_scores(self, ids: Sequence[str]) -> np.ndarray:
        """From the diagonal, and NaN for an item that is not on both sides."""
        at_rows, at_columns = _places(self.rows, ids), _places(self.columns, ids)
        scores, is_there = np.full(len(ids), np.nan), (at_rows >= 0) & (at_columns >= 0)
        if is_there.any():
            scores[is_there] = self.values[at_rows[is_there], at_columns[is_there]]
        return scores


def _places(side: Sequence[str] | None, ids: Sequence[str]) -> np.ndarray:
    return pd.Index(side or [], dtype=object).get_indexer(pd.Index(ids, dtype=object))


def pairs_in(grid: Grid, form: MatrixForm, name: str | None) -> Pairs | None:
    """None if the cells are rather a matrix, whose whole values may pass for ids."""
    header, landmarks = respelling(form.ids)(grid.row(0)), set(form.landmarks)
    if landmarks <= set(header[1:]) and (len(landmarks) > 2 or grid.states[0, 0] < NUMBER):
        return None
    layout = pair_layout(grid, name or form.value_name, landmarks, form.schema)
    if layout is None or not (header[0] or layout.first_row):
        return None
    if layout.value_names and name not in (None, grid.sheet, *layout.value_names):
        raise InputError(f"There is no value column {name!r}. Set name to one of {name_some(layout.value_names)}.")
    is_numeric = grid.numeric_columns()
    could_be_matrix = is_numeric[1:].all() and is_numeric.sum() in (len(landmarks), len(form.ids))
    if could_be_matrix and not layout.first_row and not landmarks <= {*grid.column(0), *grid.column(1)}:
        return None
    return list_pairs(grid, layout, form.ids)


def pair_layout(grid: Grid, name: str | None, known_ids: Collection[str], trained: Schema) -> PairLayout | None:
    """As the training file was read, if that fits; or else by its own looks. `name` is the value column, if any."""
    names, has_header = named_columns(trained.columns) if trained.columns else [], shows_header(grid)
    options = ReadOptions(wants="matrix", name=name, known_ids=known_ids)

    def names_old_items(place: int) -> bool:
        return any(cell in known_ids for cell in respelling(known_ids)(grid.column(place)))

    def repeats_old_items(place: int) -> bool:
        return len(cells := set(grid.column(place))) < grid.height and cells.issuperset(known_ids)

    def as_trained(columns: str | None) -> PairLayout | None:
        with suppress(InputError):
            layout = find_pair_layout(grid, replace(options, schema=Schema(columns=columns, ends=trained.ends)))
            return layout if layout and any(map(names_old_items, layout.ends)) else None
        return None

    is_alike, layout = has_header == bool(trained.header), None
    if names and set(names) <= set(grid.row(0)):
        layout = as_trained(" ".join(re.sub(r"[\s,]", "_", name) or "_" for name in grid.row(0)))
    elif (len(names) == grid.width and (is_alike or not has_header)) or (trained.ends and is_alike and not names):
        layout = as_trained(trained.columns)
    offered = grid.row(0) if has_header else [*grid.row(0), *BLAST_COLUMNS.split()]
    layout = layout or find_pair_layout(grid, replace(options, name=name if name in offered else None))
    if (
        not (layout or has_header)
        and trained.ends
        and any(map(repeats_old_items, range(min(grid.width, _MOST_TEXT_COLUMNS))))
    ):
        raise InputError(f"This list of pairs has no header. Add the training file's, with {name_some(trained.ends)}.")
    return layout


def _starts_with_an_item(grid: Grid, id_column: int) -> bool:
    """Whether the first row is an id and its values, and no header of ids that are numbers."""
    corner, first = grid.row(0)[id_column], np.delete(grid.numbers[0], id_column)
    is_like_the_rest = not are_whole(first) or are_whole(np.delete(grid.numbers[1:SAMPLE_ROWS], id_column, axis=1))
    has_text = (np.delete(grid.states[0], id_column) == TEXT).any()
    return bool(corner) and is_like_the_rest and not (has_text or names_rows(corner) or find_margins(grid)[0])


def block_in(grid: Grid, form: MatrixForm) -> Block:
    """The landmarks' ids tell which margins there are, even where ids are numbers and there is one row."""
    respell = respelling(form.ids)
    if grid.height > 1 and grid.lengths[0] + 1 == grid.lengths[1:].min() and _names_landmarks(grid.row(0), form):
        grid = grid.with_records([SEPARATOR + grid.records[0], *grid.records[1:]], grid.lines)  # as R heads row names
    header = respell(grid.row(0))
    id_column: int | None = None
    is_a_landmarks_row = grid.width > 1 and grid.states[0, 0] == TEXT and _starts_with_an_item(grid, 0)
    if _names_landmarks(header[int(is_a_landmarks_row) :], form):
        top, id_column = 1, _column_of_new_ids(grid, header, form)
    elif (id_column := _column_of_old_ids(grid, form)) is not None:
        top = int(header[id_column] not in form.known and not _starts_with_an_item(grid, id_column))
    else:
        has_top, has_side = find_margins(grid) if grid.width > 1 else (grid.states[0, 0] == TEXT, False)
        has_side = has_side or (grid.width == len(form.ids) + 1 and are_whole(grid.numbers[int(has_top) :, 0]))
        top, id_column = int(has_top or grid.has_header), 0 if has_side else None
    grid.check_lengths(top)
    rows = None if id_column is None else grid.column(id_column, top)
    kept = [place for place in range(grid.width) if place != id_column]
    notes = grid.notes
    if top:
        items, is_text = form.known.union(rows or ()), (grid.states[1:] == TEXT).sum(axis=0)
        is_words = is_text > (grid.states[1:] >= NUMBER).sum(axis=0)
        is_spare = [
            name not in items and (not name or is_annotation_name(name) or words)
            for name, words in zip(header, is_words, strict=True)
        ]
        if spare := [header[place] for place in kept if is_spare[place] and header[place]]:
            notes += (f"Not read as values: the column {', '.join(map(repr, spare[:5]))}.",)
        kept = [place for place in kept if not is_spare[place]]
    columns = [header[place] for place in kept] if top else None
    for row, column in np.argwhere(grid.states[top:, kept] == TEXT):
        if not (rows and columns and rows[row] == columns[column]):  # a mark such as * for an item with itself
            raise grid.not_a_number(row + top, kept[column], columns[column] if columns else None)
    if rows is None and columns and len(columns) == grid.height - 1 and form.known.intersection(columns):
        # A square matrix is often saved with its ids in the header alone.
        rows = None if form.known.issuperset(set(columns) - {SELF}) or are_positions(columns) else columns
    return Block(grid.numbers[top:, kept], rows, columns, notes)


def _names_landmarks(cells: list[str], form: MatrixForm) -> bool:
    """Whether these cells are ids of which many are landmarks. Whole values may match a few by chance, or repeat."""
    names = [name for name in cells if name]
    found = set(form.landmarks).intersection(names)
    if any(not name.replace(".", "").isdigit() for name in found):
        return True
    return len(found) > len(form.landmarks) / 2 and len(set(names)) >= 0.9 * len(names)


def _column_of_old_ids(grid: Grid, form: MatrixForm) -> int | None:
    named = [place for place, name in enumerate(grid.row(0)) if names_rows(name)]
    places = dict.fromkeys([*named, 0, *np.flatnonzero(~grid.numeric_columns())[:_MOST_TEXT_COLUMNS].tolist()])
    return next((place for place in places if _names_landmarks(respelling(form.ids)(grid.column(place)), form)), None)


def _column_of_new_ids(grid: Grid, header: list[str], form: MatrixForm) -> int | None:
    others = [place for place, name in enumerate(header) if name not in form.known and name != SELF]
    if named := [place for place in others if names_rows(header[place])]:
        return named[-1] if named == [0, 1] else named[0]  # pandas' row numbers may come before the ids
    if others[:1] == [0] and not header[0] and grid.states[1:, 0].any():
        return 0
    is_text = 2 * np.isin(grid.states[1:, others], (TEXT, PADDED)).sum(axis=0) >= grid.height
    if texts := [place for place in compress(others, is_text) if not is_annotation_name(header[place])]:
        return texts[0]
    if others[:1] != [0] or is_annotation_name(header[0]):
        return None
    if np.isin(grid.states[1:, 0], (TEXT, PADDED)).any():
        return 0
    return 0 if are_whole(grid.numbers[1:, 0]) and grid.height != grid.width + 1 else None
