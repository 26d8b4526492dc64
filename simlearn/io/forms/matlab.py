"""MATLAB's .mat: versions 4 to 7 through SciPy, and 7.3, which is HDF5, through h5py.

SciPy trusts a file's structure, and one wrong tag can crash the process, so the elements are checked first.
"""

import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from math import prod
from typing import IO, Any

import numpy as np
from scipy.sparse import csc_array, issparse

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.arrays import read_arrays
from simlearn.io.columns import as_text
from simlearn.io.contents import Contents
from simlearn.io.input_file import InputFile, is_text, reading_as
from simlearn.io.options import ReadOptions

_DEEPEST_STRUCT = 3

_HEADER_BYTES = 128
_START_BYTES = 512
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHAR, _SPARSE, _LAST_NUMERIC = 4, 5, 15
_IS_COMPLEX = 0x800


def is_matlab(file: InputFile) -> bool:
    has_banner = file.head.startswith(b"MATLAB") and file.head[126:128] in (b"IM", b"MI")
    return has_banner or (file.suffix == ".mat" and not is_text(file))


def read_matlab(file: InputFile, options: ReadOptions) -> Contents:
    is_hdf5 = file.head.startswith(b"MATLAB 7.3")
    with file.unpacked().open() as stream, reading_as("a MATLAB file"):
        arrays = _load_hdf5(stream) if is_hdf5 else _load(stream)
    if not arrays:
        raise InputError(
            "The file holds no arrays. MATLAB's tables and strings cannot be read: use writetable, table2array or "
            "cellstr."
        )
    return read_arrays(arrays, options, "MATLAB 7.3 file" if is_hdf5 else "MATLAB file")


def _load(stream: IO[bytes]) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    if not _check_elements(stream):  # The headers alone tell a size that is too large, before anything is unpacked.
        for _, shape, matlab_class in whosmat(stream):
            (limits.check_sides if matlab_class == "sparse" else limits.check_shape)(shape)
    stream.seek(0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate variable name")  # SciPy calls every table and string "None".
        return dict(_arrays_in(loadmat(stream, simplify_cells=True, spmatrix=False)))


def _arrays_in(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Named as `struct.field`, `structs[0].field` or `cells[0]`. A cell array of texts or numbers is a vector."""
    for name, value in variables.items():
        if name.startswith("__") or (isinstance(value, np.ndarray) and value.dtype.names):  # a table or a string
            continue
        if isinstance(value, dict):
            yield from _arrays_in(value, f"{prefix}{name}.")
        elif isinstance(value, list) and all(isinstance(element, dict) for element in value):
            for number, element in enumerate(value):
                yield from _arrays_in(element, f"{prefix}{name}[{number}].")
        elif issparse(value):
            matrix = csc_array(value)
            matrix.check_format(full_check=True)
            yield prefix + name, matrix
        elif isinstance(value, np.ndarray) and value.dtype != object:
            yield prefix + name, value
        elif isinstance(value, np.ndarray) and value.ndim == 1 and all(np.size(cell) <= 1 for cell in value):
            yield prefix + name, np.array([as_text(cell) if np.size(cell) else "" for cell in value])
        elif isinstance(value, np.ndarray | list):
            cells = enumerate(value.flat if isinstance(value, np.ndarray) else value)
            yield from _arrays_in({f"{name}[{at}]": cell for at, cell in cells if np.ndim(cell) == 2}, prefix)


def hdf5_file(stream: IO[bytes], what: str) -> Any:
    try:
        import h5py
    except ImportError:
        raise InputError(f"This is {what}, which needs h5py. Run `pip install h5py`.") from None
    return h5py.File(stream, "r")


def _load_hdf5(stream: IO[bytes]) -> dict[str, Any]:
    with hdf5_file(stream, "a MATLAB 7.3 file, not one saved with -v7") as file:
        return dict(_hdf5_arrays(file))


def _hdf5_arrays(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    import h5py

    for name in group:
        # A link could lead into another file on this computer.
        if name.startswith("#") or not isinstance(group.get(name, getlink=True), h5py.HardLink):
            continue
        node = group[name]
        if "MATLAB_sparse" in node.attrs:
            yield prefix + name, _hdf5_sparse(node)
        elif isinstance(node, h5py.Group):
            if prefix.count(".") < _DEEPEST_STRUCT:
                yield from _hdf5_arrays(node, f"{prefix}{name}.")
        elif node.dtype == object:
            limits.check_count(node.size, limits.MAX_ROWS, "cells in a cell array")
            cells = [_hdf5_array(node.file[reference]) for reference in stored_here(node).ravel()]
            if all(cell.size <= 1 for cell in cells):
                yield prefix + name, np.array([as_text(cell.item()) if cell.size else "" for cell in cells])
        elif "MATLAB_object_decode" not in node.attrs:
            yield prefix + name, _hdf5_array(node)


def stored_here(dataset: Any) -> np.ndarray:
    if dataset.external or dataset.is_virtual:
        raise InputError(f"The variable {dataset.name!r} keeps its values in another file. Save it again.")
    limits.check_shape(dataset.shape[::-1])
    limits.check_bytes(dataset.nbytes)
    return np.asarray(dataset[()])


def _hdf5_array(dataset: Any) -> np.ndarray:
    if "MATLAB_empty" in dataset.attrs or not hasattr(dataset, "dtype"):
        return np.empty(0)
    values = stored_here(dataset).T  # MATLAB stores columns first.
    if as_text(dataset.attrs.get("MATLAB_class")) == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in np.atleast_2d(values)])
    return values


def _hdf5_sparse(group: Any) -> csc_array:
    import h5py

    parts = {
        name: stored_here(group[name]) for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink)
    }
    shape = (int(group.attrs["MATLAB_sparse"]), len(parts["jc"]) - 1)
    limits.check_count(max(shape), limits.MAX_ROWS, "rows or columns")
    rows = np.asarray(parts.get("ir", []), dtype=np.int64)
    matrix = csc_array((parts.get("data", np.empty(0)), rows, parts["jc"].astype(np.int64)), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _check_elements(stream: IO[bytes]) -> bool:
    """False for version 4, which has no tags to check."""
    stream.seek(0)
    header = stream.read(_HEADER_BYTES)
    if 0 in header[:4]:
        return False
    order = "<" if header.endswith(b"IM") else ">"
    unpacked = 0
    while tag := stream.read(8):
        element_type, size = struct.unpack(f"{order}II", tag)
        content = memoryview(stream.read(size))
        if element_type == _COMPRESSED:
            # No more is unpacked than the variable's own tag declares.
            start = memoryview(zlib.decompressobj().decompress(content, _START_BYTES))
            _, size = struct.unpack_from(f"{order}II", start)
            _check_size(list(islice(_elements(start[8:], order), 2)), order)
            limits.check_bytes(unpacked := unpacked + size)
            content = memoryview(zlib.decompressobj().decompress(content, 8 + size))[8:]
        _check_matrix(content, order)
    return True


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    start = 0
    while start + 8 <= len(content):
        word, size = struct.unpack_from(f"{order}II", content, start)
        if word >> 16:  # A value of up to four bytes is packed into its tag.
            yield word & 0xFFFF, content[start + 4 : start + 4 + (word >> 16)]
            start += 8
        else:
            yield word, content[start + 8 : start + 8 + size]
            start += 8 + size + -size % 8


def _check_matrix(content: memoryview, order: str) -> None:
    """A matrix holds its flags, its shape and its name, and then values or further matrices."""
    parts = list(_elements(content, order))
    if not parts:
        return
    flags, _ = struct.unpack(f"{order}II", parts[0][1])
    matlab_class = flags & 0xFF
    _check_size(parts, order)
    allowed = _VALUE_TYPES | {_MATRIX}
    if _CHAR <= matlab_class <= _LAST_NUMERIC:
        allowed = _VALUE_TYPES
        if len(parts) < (6 if matlab_class == _SPARSE else 4) + bool(flags & _IS_COMPLEX):
            raise ValueError("an array lacks its values")
    for element_type, inner in parts:
        if element_type not in allowed:
            raise ValueError(f"an element has the unknown type {element_type}")
        if element_type == _MATRIX:
            _check_matrix(inner, order)


def _check_size(parts: list[tuple[int, memoryview]], order: str) -> None:
    """The flags and the shape tell a size that is too large, before the values are unpacked."""
    matlab_class = struct.unpack(f"{order}II", parts[0][1])[0] & 0xFF
    if matlab_class <= _LAST_NUMERIC:
        shape = struct.unpack(f"{order}{len(parts[1][1]) // 4}i", parts[1][1])
        if len(shape) < 2:
            raise ValueError("an array has no shape")
        if matlab_class < _CHAR:
            limits.check_count(prod(shape), limits.MAX_ROWS, "cells in a cell array")
        elif matlab_class == _SPARSE:
            limits.check_sides(shape)
        else:
            limits.check_shape(shape)
