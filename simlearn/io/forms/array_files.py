"""NumPy's .npy and .npz, SciPy's sparse .npz, and Matrix Market's .mtx. Nothing is ever unpickled."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from math import prod
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.arrays import read_arrays
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.layouts import read_grid
from simlearn.io.contents import Contents
from simlearn.io.input_file import InputFile, read_text, reading_as, reported
from simlearn.io.options import ReadOptions

# A smaller file is read outright, which leaves it free to be replaced or deleted.
MAPPED_FROM_BYTES = 1 << 24
_NO_PICKLES = (
    "Python objects, which are stored as a pickle. Loading one can run any code, so it is never done. "
    "Save the array again after .astype(str) or .astype(float)."
)


def is_npy(file: InputFile) -> bool:
    return file.head.startswith(npy.MAGIC_PREFIX)


def is_npz(file: InputFile) -> bool:
    return bool(file.members) and all(member.endswith(".npy") for member in file.members)


def read_npy(file: InputFile, options: ReadOptions) -> Contents:
    form = "NumPy array (.npy)"
    with file.open() as stream, reading_as(f"a {form}"):
        shape, dtype = _header(stream)
        if dtype.hasobject:
            raise InputError(f"The array holds {_NO_PICKLES}")
        path = None if file.is_gzipped or not isinstance(file.stored, Path) else file.stored
        size = prod(shape) * dtype.itemsize
        if path and dtype.kind in "biuf" and MAPPED_FROM_BYTES <= size <= path.stat().st_size:
            limits.check_sides(shape)
            array = np.load(path, mmap_mode="r", allow_pickle=False)
        else:
            array = _load(stream, shape, dtype)
    if array.dtype.names and array.ndim == 1:
        return read_grid(replace(Grid.of_values([array.dtype.names, *array.tolist()], form), has_header=True), options)
    if (
        array.ndim == 2
        and min(array.shape) > 1
        and (array.dtype.kind in "US" or (options.wants == "labels" and array.shape[1] == 2))
    ):
        return read_grid(Grid.of_values(array.tolist(), form), options)
    return read_arrays({"": array}, options, form)


def read_npz(file: InputFile, options: ReadOptions) -> Contents:
    arrays, pickled, cells = {}, [], 0
    with file.archive() as archive, reading_as("a NumPy archive (.npz)"):
        for member in archive.namelist():
            with archive.open(member) as stream:
                shape, dtype = _header(stream)
                limits.check_shape(shape)
                limits.check_count(cells := cells + prod(shape), 2 * limits.MAX_CELLS, "cells in all its arrays")
                if dtype.hasobject:
                    pickled.append(member.removesuffix(".npy"))
                else:
                    arrays[member.removesuffix(".npy")] = _load(stream, shape, dtype)
    if {"format", "shape", "data"} <= arrays.keys():
        return read_arrays({"": _sparse(file, arrays["shape"])}, options, "SciPy sparse matrix (.npz)")
    skipped = f"{name_some(pickled)} in the archive: {_NO_PICKLES}"
    if pickled and (
        options.name in pickled or options.wants == "labels" or not any(array.ndim > 1 for array in arrays.values())
    ):
        raise InputError(f"Cannot read {skipped}")
    contents = read_arrays(arrays, options, "NumPy archive (.npz)")
    return replace(contents, notes=(*contents.notes, f"Skipped {skipped}")) if pickled else contents


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    return shape, dtype


def _load(stream: IO[bytes], shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    limits.check_shape(shape)
    limits.check_bytes(prod(shape) * dtype.itemsize)
    if not dtype.itemsize:
        raise InputError("The array's values are all empty. Save it again.")
    stream.seek(0)
    # Given only `read`, NumPy cannot go behind a gzip stream to the file below.
    return npy.read_array(SimpleNamespace(read=stream.read), allow_pickle=False)


def _sparse(file: InputFile, shape: np.ndarray) -> Any:
    from scipy.sparse import load_npz

    with file.unpacked().open() as stream, reading_as("a SciPy sparse matrix"):
        limits.check_count(int(shape.max()), limits.MAX_ROWS, "rows or columns")
        matrix = load_npz(stream)
        if hasattr(matrix, "check_format"):  # SciPy trusts the indexes, and would write outside its arrays.
            matrix.check_format(full_check=True)
        return matrix.tocsr()


def is_matrix_market(file: InputFile) -> bool:
    return re.match(r"\s*%%?MatrixMarket\b", file.opening, re.I) is not None


def read_matrix_market(file: InputFile, options: ReadOptions) -> Contents:
    from scipy.io import mminfo, mmread

    lines = read_text(file)[0]
    content = "\n".join([*lines, ""]).lstrip().encode()
    with reading_as("Matrix Market"):
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
        limits.check_count(max(rows, columns), limits.MAX_ROWS, "rows or columns")
        if layout == "array":
            limits.check_shape((rows, columns))
        limits.check_count(entries, limits.MAX_CELLS, "cells")
        if field == "complex":
            raise InputError("The matrix holds complex numbers. Save its real part or its magnitude.")
        if not rows or not columns or (symmetry != "general" and rows != columns):
            raise InputError(f"The size line declares a {symmetry} matrix of {rows:,} x {columns:,}. Correct it.")
        if layout == "array" and symmetry != "general":
            entries = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
    width = 1 if layout == "array" else 2 if field == "pattern" else 3
    _check_entries(reported(lines), entries, width, is_whole=field == "integer")
    with reading_as("Matrix Market"):
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    return read_arrays({"": matrix if layout == "array" else matrix.tocsr()}, options, "Matrix Market")


def _check_entries(lines: Iterable[str], declared: int, width: int, *, is_whole: bool) -> None:
    """SciPy reads as much of a value as is a number, so that 0,5 would pass as 0."""
    value = r"[+-]?\d+" if is_whole else r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?(nan|inf(inity)?)"
    entry = re.compile(
        {1: rf"\s*({value})\s*", 2: r"\s*\d+\s+\d+\s*", 3: rf"\s*\d+\s+\d+\s+({value})\s*"}[width], re.I | re.A
    )
    filled = (
        (number, line) for number, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("%")
    )
    found = 0
    for number, line in islice(filled, 1, None):
        found += 1
        if not entry.fullmatch(line):
            raise InputError(f"Line {number} holds {line[:60]!r}, which is no Matrix Market entry. Correct it.")
    if found != declared:
        raise InputError(
            f"The size line declares {declared:,} entries, but {found:,} follow. The file may be cut short."
        )
