"""Matrix Market (.mtx), in its coordinate and its array layout."""

import io
import re
from collections.abc import Iterable
from itertools import islice

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.arrays import read_arrays
from simlearn.io.contents import Contents
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile, reading_as
from simlearn.io.text import read_text, reported


def recognises(file: InputFile) -> bool:
    return re.match(r"\s*%%?MatrixMarket\b", file.opening, re.I) is not None


def read(file: InputFile, options: ReadOptions) -> Contents:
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
