"""NumPy's .npy and .npz, and SciPy's sparse .npz. Nothing is ever unpickled."""

from dataclasses import replace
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
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile, reading_as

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
