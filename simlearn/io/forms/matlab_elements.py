"""Checking the structure of a version 5 to 7 .mat file, which SciPy trusts: one wrong tag can crash the process."""

import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from math import prod
from typing import IO

from simlearn.io import limits

_HEADER_BYTES = 128
_START_BYTES = 512
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHAR, _SPARSE, _LAST_NUMERIC = 4, 5, 15
_IS_COMPLEX = 0x800


def check_elements(stream: IO[bytes]) -> bool:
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
