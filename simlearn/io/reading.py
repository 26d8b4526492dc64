"""The three ways to read a file: for whatever it holds, for a matrix, or for labels."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast, get_args

import numpy as np
import pandas as pd

from simlearn.errors import InputError, about_file, name_some
from simlearn.io.cells.header import shows_header, trim
from simlearn.io.columns import as_text, as_vectors, text_column
from simlearn.io.contents import Contents, Graph, Kind, Matrix, Order, Table
from simlearn.io.forms.spreadsheets import delimited_grid
from simlearn.io.input_file import InputFile, PathOrFile, file_name, is_file, read_text
from simlearn.io.matrices import matrix_of
from simlearn.io.names import EDIT_COLUMN, are_positions, is_id_name, names_rows, positions, unique_names
from simlearn.io.options import ReadOptions
from simlearn.io.readers import reader_for
from simlearn.io.schema import Schema, check_choice
from simlearn.io.writing import undefused
from simlearn.progress import Progress, reporting_to, step

GivenIds = PathOrFile | Sequence[str] | None


def read(path: PathOrFile, options: ReadOptions, ids: GivenIds = None, splits_bits: bool = True) -> Contents:
    """Read a file as what it holds, or as what `options` want.

    Text that spells out vectors becomes those, unless it is kept as text or ignored; strings of 0s and 1s do with
    `splits_bits`.
    """
    check_choice("order", options.order, get_args(Order))
    with step(0.0, 0.0):
        listed = _read_ids(ids, options.schema.encoding)
    if repeated := [name for name, count in Counter(listed).items() if count > 1 or not name]:
        raise InputError(f"The ids must all differ, and none may be empty, but {name_some(repeated)} is not so.")
    options = replace(options, ids=listed)
    contents = _read(path, options)
    if not isinstance(contents, Table):
        return contents
    with about_file(file_name(path)):
        return _with_vectors(contents, {*options.text_columns, *options.schema.ignore}, splits_bits)


def read_matrix(
    path: PathOrFile,
    *,
    kind: str | None = None,
    name: str | None = None,
    order: str | None = None,
    columns: str | None = None,
    ids: GivenIds = None,
    transpose: bool | None = None,
    encoding: str | None = None,
    lines: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    ends: Sequence[str | int] | None = None,
    triangle: str | None = None,
    id_column: str | None = None,
    ignore: str | Sequence[str] | None = None,
    missing: str | Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """Read a square or rectangular matrix, unscaled, with a lone triangle mirrored and NaN for a gap.

    Parameters
    ----------
    path : path or binary file
        A matrix, a triangle, a condensed vector or a list of pairs.
    kind : {"similarity", "distance"}, optional
        By default it is told from the file, and stays None if the file does not tell.
    name, order, columns, ids, transpose, encoding, lines, delimiter, decimal, header
        As in `load`.
    ends, triangle, id_column, ignore, missing, progress
        As in `load`.

    Returns
    -------
    Matrix

    Examples
    --------
    >>> from io import BytesIO
    >>> matrix = read_matrix(BytesIO(b"query,target,distance\\na,b,1\\na,c,4\\nb,c,3"))
    >>> matrix.kind, matrix.row_ids
    ('distance', ['a', 'b', 'c'])
    >>> matrix.values[2]
    array([4., 3., 0.])
    """
    schema = Schema.of(locals())
    check_choice("kind", kind, get_args(Kind))
    options = ReadOptions(wants="matrix", kind=cast(Kind, kind), name=name, order=cast(Order, order), schema=schema)
    with reporting_to(progress):
        return cast(Matrix, read(path, options, ids))


def read_labels(
    path: PathOrFile,
    *,
    name: str | None = None,
    known_ids: Collection[str] = (),
    expected_rows: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a labels or metadata file with every column as its exact text; only a blank cell is missing.

    The ids and the number of the items that are to be labelled help to tell whether the first row is a header.
    """
    options = ReadOptions(wants="labels", name=name, known_ids=frozenset(known_ids), expected_rows=expected_rows)
    table = cast(Table, _read(path, replace(options, schema=Schema(encoding))))
    if EDIT_COLUMN not in table.frame:
        return table
    frame = table.frame.map(undefused).rename(columns=undefused).astype("str")  # simlearn wrote it, for a spreadsheet
    return replace(table, frame=frame, id_column=frame.columns[0], label_column=frame.columns[1], is_label_certain=True)


def _read_ids(given: GivenIds, encoding: str | None) -> list[str]:
    """The one column of a file; or of several, that which is named as ids are, or PLINK's second."""
    if not is_file(given):
        return [] if given is None else list(map(as_text, cast(Sequence[str], given)))
    with about_file(file_name(given)):
        file = InputFile.of(cast(PathOrFile, given), Schema(encoding))
        reader, is_plink = reader_for(file), file.suffix in (".id", ".fam")
        if reader.cells is None and not is_plink:
            table = _labels_in(reader.read(file, ReadOptions(wants="labels")))
            return table.frame[table.id_column or table.frame.columns[0]].fillna("").tolist()
        grid = trim((reader.cells or delimited_grid)(file, ReadOptions(wants="labels" if is_plink else "strings")))
        header = [name.lstrip("#") for name in grid.row(0)]
        named = [place for place, name in enumerate(header) if name == "IID"]
        named += [place for place, name in enumerate(header) if names_rows(name)]
        if named or shows_header(grid):
            return grid.column(named[0] if named else int(not header[0]), first_row=1)
        if grid.delimiter in (",", ";", "|") and file.suffix != ".csv":  # a name may hold those
            return [line.strip() for line in read_text(file)[0] if line.strip()]
        is_second = grid.width > 1 and (is_plink or (grid.delimiter != "," and len(set(grid.column(1))) == grid.height))
        return grid.column(int(is_second))


def _read(given: PathOrFile, options: ReadOptions) -> Contents:
    # With data in one file and labels in another, a user must be told which is meant.
    with about_file(file_name(given)):
        try:
            file = InputFile.of(given, options.schema)
            contents = _as_wanted(reader_for(file).read(file, options), options)
            settled = options.schema if contents.schema == Schema() else contents.schema
            if options.schema.transpose and not contents.is_transposed:
                contents = _transposed(contents)
            if options.ids:
                contents = _with_ids(contents, list(options.ids))
        except MemoryError:
            raise InputError("The file does not fit in this computer's memory. Use a part of it.") from None
    return replace(contents, schema=settled, form=f"gzipped {contents.form}" if file.is_gzipped else contents.form)


def _as_wanted(contents: Contents, options: ReadOptions) -> Contents:
    if options.wants == "labels":
        return _labels_in(contents)
    if options.wants == "matrix" and isinstance(contents, Graph):
        return matrix_of(contents, options)
    if options.wants == "matrix" and isinstance(contents, Table):
        raise InputError(f"This file ({contents.form}) holds items, not a matrix. Load it with kind 'items'.")
    return contents


def _transposed(contents: Contents) -> Contents:
    """For the forms that do not transpose their own cells."""
    contents = replace(contents, is_transposed=True, notes=(*contents.notes, "Rows and columns were swapped."))
    if isinstance(contents, Graph):
        return replace(contents, adjacency=contents.adjacency.T.tocsr())
    if isinstance(contents, Matrix):
        cells = contents.cells.T if isinstance(contents.cells, np.ndarray) else contents.cells.T.tocsr()
        return replace(contents, cells=cells, row_ids=contents.column_ids, column_ids=contents.row_ids)
    numbers, texts = contents.frame.select_dtypes("number"), contents.frame.select_dtypes("str")
    if not numbers.shape[1]:
        raise InputError(
            f"This file ({contents.form}) has no columns of numbers to take for items. Leave transpose out."
        )
    named = contents.id_column or next(iter(texts.columns), None)
    names = unique_names(["id", *(positions(len(numbers)) if named is None else contents.frame[named].fillna(""))])
    frame = pd.DataFrame(numbers.to_numpy().T, columns=names[1:])
    frame.insert(0, "id", text_column(numbers.columns))
    return Table(
        frame=frame, has_header=True, id_column="id", form=contents.form, notes=contents.notes, is_transposed=True
    )


def _with_ids(contents: Contents, ids: list[str]) -> Contents:
    """A file that has these ids already, in whatever order, keeps its own."""
    if isinstance(contents, Table):
        own = [""] * len(contents.frame) if contents.id_column is None else contents.frame[contents.id_column].tolist()
    else:
        own = contents.ids if isinstance(contents, Graph) else contents.row_ids
    if len(own) != len(ids):
        raise InputError(f"There are {len(ids):,} ids for {len(own):,} items. Give one id for each, in their order.")
    if set(own) == set(ids) and not are_positions(own):
        note = "The file names its items itself, so the order of the given ids was not used."
        return contents if list(own) == ids else replace(contents, notes=(*contents.notes, note))
    if isinstance(contents, Graph):
        return replace(contents, ids=ids)
    if isinstance(contents, Matrix):
        return replace(
            contents, row_ids=ids, column_ids=ids if own == contents.column_ids else contents.column_ids, has_ids=True
        )
    return replace(contents, given_ids=ids)


def _with_vectors(table: Table, kept: set[str], splits_bits: bool) -> Table:
    kept = {name.casefold() for name in (*kept, *table.set_aside, table.id_column, table.label_column) if name}
    found = {
        name: as_vectors(table.frame[name], table.place, splits_bits=splits_bits)
        for name, dtype in table.frame.dtypes.items()
        if dtype.kind == "O" and dtype == "str" and name.casefold() not in kept and not is_id_name(name)
    }
    vectors = {name: column for name, column in found.items() if column is not None}
    return replace(table, frame=table.frame.assign(**vectors)) if vectors else table


def _labels_in(contents: Contents) -> Table:
    if isinstance(contents, Table):
        columns = {
            name: cells if cells.dtype == "str" else text_column(cells.to_numpy())
            for name, cells in contents.frame.items()
        }
        return replace(contents, frame=pd.DataFrame(columns))
    if not contents.variables:
        raise InputError(
            f"This file ({contents.form}) holds no labels. Give a table with an id and a label in each row."
        )
    columns = {name: text_column(vector) for name, vector in contents.variables.items()}
    id_column = None
    if isinstance(contents, Graph):
        id_column = unique_names([*columns, "id"])[-1]
        columns = {id_column: text_column(contents.ids), **columns}
    return Table(frame=pd.DataFrame(columns), has_header=True, id_column=id_column, form=contents.form)
