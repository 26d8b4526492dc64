"""The files of PLINK and GCTA that say what they are only by their endings: triangles, tables and axes."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.layouts import read_grid
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.cells.table import table_in
from simlearn.io.contents import Contents, Matrix, Table
from simlearn.io.forms import delimited
from simlearn.io.matrices import make_matrix
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile, reading_as
from simlearn.io.triangles import unfold

_MATRIX = re.compile(r"\.(m?dist|mibs|rel|grm|king)(\.bin|\.gz)?$", re.I)
_AXES = (".eigenvec", ".mds")
_FAM_COLUMNS = ("FID", "IID", "father", "mother", "sex", "phenotype")


def recognises(file: InputFile) -> bool:
    if file.suffix == ".fam":
        return len(file.opening.lstrip().partition("\n")[0].split()) == len(_FAM_COLUMNS)
    return file.suffix in _AXES or _MATRIX.search(file.name) is not None


def read(file: InputFile, options: ReadOptions) -> Contents:
    if (ending := _MATRIX.search(file.name)) is None:
        return (_read_axes if file.suffix in _AXES else _read_fam)(file, options)
    kind = "distance" if "dist" in ending[1].lower() else "similarity"
    if file.suffix == ".bin":
        return _read_binary(file, options, kind)
    return delimited.read(file, options, called=kind)


def _read_binary(file: InputFile, options: ReadOptions, called: str) -> Matrix:
    """A square, or a lower triangle with or without its diagonal, in 4 or 8 bytes a value. Only the size tells."""
    if not (count := len(options.ids)):
        raise InputError(
            "A binary matrix of PLINK or GCTA does not say how many items it has. Set ids to its .id file."
        )
    limits.check_shape((count, count))
    lengths = (count * (count + 1) // 2, count**2, count * (count - 1) // 2)
    types = {length * size: f"<f{size}" for length in lengths[::-1] for size in (8, 4)}
    with file.open() as stream, reading_as("a binary matrix"):
        content = stream.read(max(types) + 1)
    if len(content) not in types:
        raise InputError(f"The file's size fits no matrix of {count:,} items. Check that ids is its own .id file.")
    vector = np.frombuffer(content, types[len(content)]).astype(float)
    values = vector.reshape(count, count) if len(vector) == count**2 else unfold(vector, count, "lower")
    return make_matrix(values, options, form="PLINK or GCTA binary matrix", row_ids=list(options.ids), called=called)


def _read_axes(file: InputFile, options: ReadOptions) -> Contents:
    """PLINK 1 and GCTA write no header above their components, and PLINK calls those of its scaling C1, C2, ..."""
    grid = delimited.grid_of(file, options)
    if "IID" in (name.lstrip("#") for name in grid.row(0)):
        names, top = [re.sub(r"^C(?=\d)", "MDS", name.removeprefix("#")) for name in grid.row(0)], 1
    else:
        names, top = ["FID", "IID", *(f"PC{axis}" for axis in range(1, grid.width - 1))], 0
    grid = grid.with_records([SEPARATOR.join(names), *grid.records[top:]], np.r_[0, grid.lines[top:]])
    table = table_in(replace(grid, has_header=True, roles={"SOL": "aside"}), options)
    return replace(table, id_column="IID", form="PLINK ordination")


def _read_fam(file: InputFile, options: ReadOptions) -> Table:
    grid = delimited.grid_of(file, options)
    grid = grid.with_records([SEPARATOR.join(_FAM_COLUMNS), *grid.records], np.r_[0, grid.lines])
    table = read_grid(replace(grid, has_header=True), ReadOptions(wants="labels"))
    assert isinstance(table, Table)
    written = table.frame["phenotype"]
    numbers = pd.to_numeric(written, errors="coerce")
    # 0 is a value of a measured trait, but not beside 1 for a control and 2 for a case.
    is_unknown = numbers.isin((-9, 0) if numbers.dropna().isin((-9, 0, 1, 2)).all() else (-9,))
    is_unknown |= written.str.lower().isin(("na", "nan"))
    return replace(
        table,
        frame=table.frame.assign(phenotype=written.mask(is_unknown)),
        label_column="phenotype",
        is_label_certain=True,
        form="PLINK .fam table",
        notes=("A phenotype of -9, or of 0 among cases and controls, is unlabelled.",),
    )
