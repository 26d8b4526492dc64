"""Parquet: a table, whose columns may hold a vector per row, a matrix with its index, or a list of pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.pair_detection import SAMPLE_PAIRS, WIDEST_PAIR_LIST, find_pair_layout
from simlearn.io.cells.pair_list import read_pairs
from simlearn.io.columns import text_column
from simlearn.io.contents import Contents, Graph, Matrix, Table
from simlearn.io.input_file import InputFile, reading_as
from simlearn.io.matrices import edges_of, make_matrix
from simlearn.io.names import name_same_items, unique_names
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import NOT_A_MATRIX, is_adjacency, why_matrix

_FORM = "Parquet"


def is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1\x15") or (file.head.startswith(b"PAR1") and file.suffix == ".parquet")


def read_parquet(file: InputFile, options: ReadOptions) -> Contents:
    frame = frame_of(file)
    if options.wants == "labels":
        return _table(frame, options)
    is_narrow = frame.shape[1] <= WIDEST_PAIR_LIST and not any(_is_nested(cells) for _, cells in frame.items())
    if is_narrow and (layout := find_pair_layout(Grid.of_frame(frame.iloc[:SAMPLE_PAIRS], _FORM), options)):
        return read_pairs(Grid.of_frame(frame, _FORM), layout, options)
    table = _table(frame, options)
    matrix = _matrix_in(table, options)
    if options.wants != "items":
        return matrix or replace(table, notes=(*table.notes, NOT_A_MATRIX))
    is_graph = matrix is not None and is_adjacency(matrix.values)
    return Graph(adjacency=edges_of(matrix.values), ids=matrix.row_ids, form=_FORM) if matrix and is_graph else table


def frame_of(file: InputFile) -> pd.DataFrame:
    """The table as pandas saved it, under its index. The levels of a MultiIndex become its first columns."""
    from pyarrow.parquet import ParquetFile

    with file.unpacked().open() as stream, reading_as(_FORM):
        parquet = ParquetFile(stream)
        groups = [parquet.metadata.row_group(group) for group in range(parquet.num_row_groups)]
        rows = max(parquet.metadata.num_rows, sum(group.num_rows for group in groups))
        limits.check_table(rows, parquet.metadata.num_columns - 1)
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        values = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
        limits.check_count(values - rows, limits.MAX_CELLS, "cells")
        stored = parquet.read(use_threads=False)
        stored.validate(full=True)
        frame = stored.to_pandas(integer_object_nulls=True)
    levels = frame.index.nlevels if frame.index.nlevels > 1 else 0
    frame = frame.reset_index(allow_duplicates=True) if levels else frame
    frame.attrs = {"levels": levels, "has_index": bool((stored.schema.pandas_metadata or {}).get("index_columns"))}
    if frame.empty:
        raise InputError("The file is empty: it holds no rows of data.")
    return frame.set_axis(unique_names(map(str, frame.columns)), axis=1)


def _table(frame: pd.DataFrame, options: ReadOptions) -> Table:
    columns, left_out, id_column = {}, [], None
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        id_column = unique_names([*frame.columns, str(frame.index.name or "id")])[-1]
        columns[id_column] = text_column(frame.index)
    for name, cells in frame.reset_index(drop=True).items():
        if not _is_nested(cells):
            is_number = pd.api.types.infer_dtype(cells) in ("integer", "floating", "decimal")
            is_text = not is_number or name in options.text_columns or options.wants == "labels"
            columns[name] = text_column(cells) if is_text else pd.Series(cells.to_numpy(float, na_value=np.nan))
            if is_text and getattr(cells.dtype, "ordered", False) and options.wants != "labels":
                columns[name] = columns[name].astype(pd.CategoricalDtype(text_column(cells.cat.categories), True))
        elif options.wants != "labels" and np.asarray(cells.dropna().iloc[0]).dtype.kind in "iuf":
            columns[name] = _of_one_length(cells)
        else:
            left_out.append(name)
    if not columns:
        raise InputError(f"The columns {name_some(left_out)} hold nested values, which are not read. Flatten them.")
    notes = []
    if left_out:
        notes.append(f"Left out, since they hold nested values that are not numbers: {name_some(left_out)}.")
    table = Table(frame=pd.DataFrame(columns), has_header=True, id_column=id_column, form=_FORM, notes=tuple(notes))
    return replace(
        table,
        starts_unnamed=id_column is not None and frame.index.name is None,
        set_aside=dict.fromkeys(frame.columns[: frame.attrs["levels"]], "it is part of the index"),
        has_row_numbers=frame.attrs["has_index"] and id_column is None and not frame.attrs["levels"],
    )


def _is_nested(cells: pd.Series) -> bool:
    return cells.dtype == object and not all(map(pd.api.types.is_scalar, cells.dropna().iloc[:1]))


def _of_one_length(cells: pd.Series) -> pd.Series:
    lengths = cells.str.len().fillna(0).to_numpy(int)
    if (odd := lengths != lengths[0]).any() or not lengths[0]:
        raise InputError(
            f"The list column {cells.name!r} is ragged or empty: row 1 has {lengths[0]:,} values and row "
            f"{odd.argmax() + 1} has {lengths[odd.argmax()]:,}. It is not a matrix, and embeddings must all have one "
            "length. Pad it or drop it."
        )
    return cells


def _matrix_in(table: Table, options: ReadOptions) -> Matrix | None:
    frame = table.frame
    id_column = table.id_column or (frame.columns[0] if frame.dtypes.iloc[0] == "str" else None)
    row_ids = None if id_column is None else frame[id_column].fillna("").tolist()
    frame = frame.drop(columns=id_column or [])
    column_ids = frame.columns.tolist()
    if others := [name for name, dtype in frame.dtypes.items() if dtype != np.float64]:
        name = others[0]
        if options.wants == "matrix" or (row_ids and name in row_ids and name_same_items(row_ids, column_ids)):
            raise InputError(
                f"The column {name!r} holds text or lists, not the numbers of a matrix. Correct it, or load the file "
                "with kind 'items'."
            )
        return None
    values = frame.to_numpy(copy=True)
    reason = why_matrix(values, row_ids, column_ids)
    if reason is None and options.wants != "matrix":
        return None
    notes = [reason] if reason and options.wants != "matrix" else []
    return make_matrix(values, options, form=_FORM, row_ids=row_ids, column_ids=column_ids, notes=notes)
