"""A grid as a table: a row per item, each column numbers or exact text."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import are_whole, has_header, numeric_columns
from simlearn.io.cells.numbers import BLANK, EITHER_WAY, NUMBER, PADDED, TEXT
from simlearn.io.columns import vector_column
from simlearn.io.contents import Table
from simlearn.io.ids import is_id_name, positions, unique_names
from simlearn.io.request import Request

_LARGEST_EXACT_INTEGER = 2**53
_SHORTEST_SERIES = 8
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.I)


def table_in(grid: Grid, request: Request) -> Table:
    top = int(has_header(grid, request))
    if grid.height == top:
        raise InputError(f"The file has a header ({grid.records[0].split(chr(0))[0][:40]!r}) but no rows of data.")
    limits.check_table(grid.height - top, grid.width)
    grid = _without_total(grid, top)
    _check_lengths(grid, top, allows_short=request.wants == "labels" and bool(top))
    if top and request.wants != "labels":
        _check_one_header_row(grid)
    written = grid.row(0) if top else positions(grid.width)
    names = unique_names(name or ("id" if index == 0 else f"column {index + 1}") for index, name in enumerate(written))
    notes = [
        *grid.notes,
        f"{grid.place(0).capitalize()} was read as {'the header' if top else 'data, not as a header'}.",
    ]
    if renamed := [new for old, new in zip(written, names, strict=True) if old and old != new]:
        notes.append(f"A column name occurs twice, so the later column is called {renamed[0]!r}.")
    id_column = names[0] if top and _starts_with_ids(grid) else None
    is_series = not top and request.wants != "labels" and _is_ucr(grid.numbers)
    label_column = names[0] if is_series else None
    if is_series:
        notes.append("The first column holds a few whole numbers before a long row of values, as UCR's labels do.")
    exact = set(names) if request.wants == "labels" else {*request.text_columns, id_column, label_column}
    frame = _frame(grid, top, names, [name in exact for name in names])
    unnamed = [
        new
        for index, (old, new) in enumerate(zip(written, names, strict=True))
        if not old and not grid.states[top:, index].any()
    ]
    table = Table(
        frame=frame.drop(columns=unnamed) if unnamed else frame,
        has_header=bool(top),
        id_column=id_column,
        label_column=label_column,
        item_type="series" if is_series else None,
        lines=grid.lines[top:],
        form=grid.form,
        notes=tuple(notes),
    )
    return _with_blank_labels(table, int(grid.lines[0]) + top, request) if grid.width == 1 else table


def _frame(grid: Grid, top: int, names: list[str], is_exact: list[bool]) -> pd.DataFrame:
    numbers, states = grid.numbers[top:], grid.states[top:]
    is_text = np.array(is_exact) | (states == TEXT).any(axis=0) | (states == PADDED).any(axis=0)
    for index in np.flatnonzero(~is_text & (np.fmax.reduce(numbers, axis=0) >= _LARGEST_EXACT_INTEGER)):
        is_text[index] = pc.all(pc.ascii_is_decimal(grid.columns([index], top)[0])).as_py()
    indexes = np.flatnonzero(is_text).tolist()
    texts: dict[str, Any] = {}
    for index, cells in zip(indexes, grid.columns(indexes, top), strict=True):
        vectors = None if is_exact[index] else _vectors(cells)
        texts[names[index]] = pd.Series(cells, dtype="str") if vectors is None else vector_column(vectors)
        rows = np.flatnonzero(states[:, index] == TEXT)
        if (
            not is_exact[index]
            and rows.size
            and pc.all(pc.match_substring_regex(cells.take(rows), f"^{EITHER_WAY.pattern}$")).as_py()
        ):
            raise grid.not_a_number(int(rows[0]) + top, index, names[index])
    numeric = pd.DataFrame(
        numbers[:, ~is_text], columns=[names[index] for index in np.flatnonzero(~is_text)], copy=False
    )
    return pd.concat([numeric, pd.DataFrame(texts)], axis=1)[names] if texts else numeric


def _vectors(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The numbers of a column whose cells are lists of one length, as pandas writes embeddings: [0.1, 0.2]."""
    if cells.null_count or not (
        pc.all(pc.starts_with(cells, "[")).as_py() and pc.all(pc.ends_with(cells, "]")).as_py()
    ):
        return None
    lists = pc.split_pattern_regex(pc.utf8_trim(cells, "[] \n"), r"[,\s]+")
    if len(pc.unique(pc.list_value_length(lists))) > 1:
        return None
    try:
        return pc.cast(pc.list_flatten(lists), pa.float64()).to_numpy().reshape(len(cells), -1)
    except pa.ArrowInvalid:
        return None


def _starts_with_ids(grid: Grid) -> bool:
    """Whether the header says so: pandas and R leave the corner empty, and QIIME has names for it."""
    corner = grid.row(0)[0]
    if (
        grid.width == 1
        or (corner and not is_id_name(corner))
        or corner.lower() in ("name", "names", "query", "sample", "samples", "index")
    ):
        return False
    ids = grid.columns([0], first_row=1)[0]
    return corner.startswith("#") or (not ids.null_count and len(pc.unique(ids)) == len(ids))


def _is_ucr(numbers: np.ndarray) -> bool:
    """Whether a class comes first in each row, and then a series in which neighbouring steps are alike."""
    labels, series = numbers[:, 0], numbers[:200, 1:]
    if series.shape[1] < _SHORTEST_SERIES or not np.isfinite(labels).all() or not are_whole(labels):
        return False
    if (
        not 2 <= len(np.unique(labels)) <= max(2, len(labels) * 0.6)
        or (are_whole(series[:, -1])
        and not np.isnan(series[:, -1]).any())
    ):
        return False
    return not are_whole(series[:, 0])


def _check_lengths(grid: Grid, top: int, *, allows_short: bool) -> None:
    width = min(grid.width, int(grid.lengths[0] if top else np.median(grid.lengths)))
    wrong = (grid.extents > width) | ((grid.lengths < min(width, grid.extents.max())) & (not allows_short))
    if wrong.any():
        raise grid.wrong_length(int(wrong.argmax()), width)


def _check_one_header_row(grid: Grid) -> None:
    if grid.height < 5:
        return
    below = grid.states[2:]
    is_numeric = numeric_columns(below[:200]) & ~(below == TEXT).any(axis=0)
    second = grid.states[1, is_numeric]
    if (second == TEXT).sum() >= 2 and not (second >= NUMBER).any():
        value = grid.row(1)[int((is_numeric & (grid.states[1] == TEXT)).argmax())]
        raise InputError(
            f"{grid.place(1).capitalize()} looks like a second header row or a row of units: it has text such as "
            f"{value!r} above the numbers. Keep one header row."
        )


def _without_total(grid: Grid, top: int) -> Grid:
    words = [cell for cell, state in zip(grid.row(-1), grid.states[-1], strict=True) if state == TEXT]
    if grid.height - top < 3 or len(words) != 1 or not _TOTAL.fullmatch(words[0]):
        return grid
    sums = np.nansum(grid.numbers[top:-1].clip(-1e150, 1e150), axis=0)
    if not (np.isclose(sums, grid.numbers[-1], rtol=1e-3) & (sums != 0)).any() and (grid.states[-1] != BLANK).all():
        return grid
    return grid.keep(slice(-1), f"{grid.place(-1).capitalize()} was skipped as a row of totals.")


def _with_blank_labels(table: Table, first_line: int, request: Request) -> Table:
    """In one column of labels an empty line may be an item without a label. The number of items tells."""
    expected, lines = request.expected_rows, table.lines
    if expected is None or lines is None or len(lines) >= expected or lines[-1] - first_line + 1 != expected:
        return table
    every_line = np.arange(first_line, lines[-1] + 1)
    frame = table.frame.set_axis(lines).reindex(every_line).reset_index(drop=True)
    return replace(
        table, frame=frame, lines=every_line, notes=(*table.notes, "Empty lines were read as missing labels.")
    )
