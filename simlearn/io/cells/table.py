"""A grid as a table of items or of labels: a row per item, each column numbers or exact text."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import has_header, trim
from simlearn.io.cells.parsing import EITHER_WAY, NUMBER, PADDED, TEXT
from simlearn.io.contents import Table
from simlearn.io.names import column_names, declares_ids, positions, starts_with_family
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_classes, are_whole

_LARGEST_EXACT_INTEGER = 2**53
_SMALLEST_FINGERPRINT = 10**15  # 16 bits, read as one number
_MOTHUR_COLUMNS = ["label", "Group", "numOtus"]
_SHORTEST_SERIES = 8


def table_in(grid: Grid, options: ReadOptions) -> Table:
    top, wants_labels = int(has_header(grid, options)), options.wants == "labels"
    limits.check_table(grid.height - top, grid.width)
    grid.check_lengths(top, allows_short=wants_labels and bool(top))
    if top and not (wants_labels or options.schema.header or options.schema.categorical):
        _check_one_header_row(grid)
    written = grid.row(0) if top else positions(grid.width)
    names = column_names(written)
    notes = [*grid.notes, f"{grid.place(0).capitalize()} was read as {'the header' if top else 'data, not a header'}."]
    if renamed := [new for old, new in zip(written, names, strict=True) if old and old != new]:
        notes.append(f"Some columns share a name, so the later ones are called {name_some(renamed)}.")
    id_column = names[0] if top and _starts_with_ids(grid) else None
    set_aside = {name: "the header says that it is no feature" for name in names if grid.roles.get(name) == "aside"}
    own = names[int(not written[0]) :]  # without the row numbers of pandas or R
    if starts_with_family(own):
        id_column, set_aside[own[0]] = "IID", "it names the family"
    if is_mothurs := names[:3] == _MOTHUR_COLUMNS:
        id_column, set_aside = "Group", dict.fromkeys(names[:3:2], "mothur writes it beside the counts")
    label_column = names[0] if not top and not wants_labels and _is_ucr(grid.numbers) else None
    if label_column:
        notes.append("The first column holds a few whole numbers before a long row of values, as UCR's labels do.")
    stated = next((name for name in names if grid.roles.get(name) == "label"), None)
    if is_pedigree := starts_with_family(own) and "".join(own[5:6]).upper() in ("PHENOTYPE", "PHENO1"):
        stated, set_aside = own[5], set_aside | dict.fromkeys(own[2:5], "PLINK writes it beside the variants")
    categories = [name for name in names if grid.roles.get(name) == "category" and not wants_labels]
    exact = set(names) if wants_labels else {*options.text_columns, id_column, label_column, stated, *categories}
    frame = _frame(grid, top, names, [name in exact for name in names])
    if is_pedigree:
        frame[stated] = _known_phenotypes(frame[stated])
        notes.append("A phenotype of -9, or of 0 among cases and controls, is unlabelled.")
    for name in categories:
        if not (grid.states[top:, names.index(name)] == TEXT).all():
            frame[name] = frame[name].astype("category")
    unused = [names[index] for index in np.flatnonzero(~grid.states.any(axis=0))]
    return Table(
        frame=frame.drop(columns=unused) if unused else frame,
        has_header=bool(top),
        id_column=id_column,
        starts_unnamed=not written[0] and names[0] not in unused,
        label_column=stated or label_column,
        is_label_certain=stated is not None,
        set_aside=set_aside,
        categories=frozenset(name for name in names if grid.roles.get(name) == "category"),
        item_type="series" if label_column else "counts" if is_mothurs else None,
        lines=grid.lines[top:],
        line_word=grid.line_word,
        as_written=lambda name: pd.Series(grid.columns([names.index(name)], top)[0], dtype="str"),
        form=grid.form,
        notes=tuple(notes),
    )


def _known_phenotypes(written: pd.Series) -> pd.Series:
    """0 is a value of a measured trait, but not beside 1 for a control and 2 for a case."""
    numbers = pd.to_numeric(written, errors="coerce")
    return written.mask(numbers.isin((-9, 0) if numbers.dropna().isin((-9, 0, 1, 2)).all() else (-9,)))


def _frame(grid: Grid, top: int, names: list[str], is_exact: list[bool]) -> pd.DataFrame:
    numbers, states = grid.numbers[top:], grid.states[top:]
    is_text = np.array(is_exact) | ((states == TEXT) | (states == PADDED)).any(axis=0)
    for index in np.flatnonzero(~is_text & (numbers >= _LARGEST_EXACT_INTEGER).any(axis=0)).tolist():
        is_text[index] = pc.all(pc.ascii_is_decimal(grid.columns([index], top)[0])).as_py()
    for index in np.flatnonzero(~is_text & (numbers >= _SMALLEST_FINGERPRINT).all(axis=0)).tolist():
        is_text[index] = pc.all(pc.match_substring_regex(grid.columns([index], top)[0], "^[01]+$")).as_py()
    indexes = np.flatnonzero(is_text).tolist()
    texts: dict[str, Any] = {}
    for index, cells in zip(indexes, grid.columns(indexes, top), strict=True):
        texts[names[index]] = pd.Series(cells, dtype="str")
        rows = np.flatnonzero(states[:, index] == TEXT)
        if (
            not is_exact[index]
            and rows.size
            and pc.all(pc.match_substring_regex(cells.take(rows), f"^{EITHER_WAY.pattern}$")).as_py()
        ):
            raise grid.not_a_number(int(rows[0]) + top, index, names[index])
    numeric = pd.DataFrame(
        numbers[:, ~is_text] if indexes else numbers,
        columns=[names[index] for index in np.flatnonzero(~is_text)],
        copy=False,
    )
    return pd.concat([numeric, pd.DataFrame(texts)], axis=1)[names] if texts else numeric


def _starts_with_ids(grid: Grid) -> bool:
    """Whether the header says so: pandas and R leave the corner empty, and QIIME has names for it."""
    corner = grid.row(0)[0]
    if grid.width == 1 or (corner and not declares_ids(corner)):
        return False
    ids = grid.columns([0], first_row=1)[0]
    return corner.startswith("#") or (not ids.null_count and len(pc.unique(ids)) == len(ids))


def _is_ucr(numbers: np.ndarray) -> bool:
    """Whether a class comes first in each row, before a series of measurements, and no other class comes last."""
    series = numbers[:SAMPLE_ROWS, 1:]
    if series.shape[1] < _SHORTEST_SERIES or not are_classes(numbers[:, 0]):
        return False
    is_padded = np.isnan(series[:, -1]).any() and not np.isnan(series[:, -1]).all()
    return not are_whole(series[:, 0]) and (bool(is_padded) or not are_whole(series[:, -1]))


def _check_one_header_row(grid: Grid) -> None:
    if grid.height < 5:
        return
    is_numeric = grid.numeric_columns(first_row=2) & ~(grid.states[2:] == TEXT).any(axis=0)
    second = grid.states[1]
    if is_numeric.sum() < 2 or (second >= NUMBER).any():
        return
    has_no_text = not is_numeric.all() and not second[~is_numeric].any()
    if (second[is_numeric] == TEXT).sum() >= 2 or has_no_text:
        raise InputError(
            f"{grid.place(1).capitalize()} looks like a second header row or a row of units: it has no numbers, only "
            f"{name_some(filter(None, grid.row(1)))}. Keep one header row, or set lines to skip the first. "
            "If it is an item, set header to true."
        )


def labels_in(untrimmed: Grid, options: ReadOptions) -> Table:
    grid = trim(untrimmed)
    if grid.height == 1 and (grid.width == options.expected_rows or (grid.width > 2 and (grid.states >= NUMBER).all())):
        column = grid.with_records(grid.row(0), np.repeat(grid.lines, grid.width))
        return table_in(column, replace(options, expected_rows=column.height))
    table = table_in(grid, options)
    if grid.width > 1 or len(table.frame) >= (options.expected_rows or 0):
        return table
    # In one column, an empty row may be an item without a label. The number of items tells.
    first = grid.lines[0] + 1 if table.has_header else untrimmed.lines[0]
    lines = np.arange(first, untrimmed.lines[-1] + 1)
    if len(lines) != options.expected_rows:
        return table
    frame = table.frame.set_axis(table.lines).reindex(lines).reset_index(drop=True)
    return replace(table, frame=frame, lines=lines, notes=(*table.notes, "Empty rows were read as missing labels."))
