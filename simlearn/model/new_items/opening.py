"""A file of new items as its bare cells.

A few rows say too little about their own layout for the readers' guesses, but a model knows which names to look for.
"""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import pandas as pd

from simlearn.errors import about_file
from simlearn.io import PathOrFile
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.trimming import trim
from simlearn.io.forms import parquet
from simlearn.io.readers import reader_for
from simlearn.io.request import FileOptions, ReadOptions
from simlearn.io.source import InputFile, detect_encoding, file_name, is_file, reading_as

_BYTES_FOR_AN_ENCODING = 1 << 26


def naming(given: Any) -> AbstractContextManager[None]:
    """Start an error's message with the file that it is about."""
    return about_file(file_name(given) if is_file(given) else None)


def options_for(given: PathOrFile, remembered: FileOptions) -> FileOptions:
    """The training file's options. Nobody stated its encoding for this file, so one in Unicode is read as such."""
    if remembered.encoding is None:
        return remembered
    with InputFile.of(given).open() as stream, reading_as("text"):
        content = stream.read(_BYTES_FOR_AN_ENCODING)
    is_unicode = not content.isascii() and detect_encoding(content).lower().startswith("utf")
    return replace(remembered, encoding=None) if is_unicode else remembered


def cells_of(given: PathOrFile, options: ReadOptions) -> Grid | pd.DataFrame | None:
    """The trimmed cells of delimited text or a sheet, or a Parquet table. None for a form that says what it holds."""
    file = InputFile.of(given, encoding=options.file.encoding)
    reader = reader_for(file)
    if reader.cells is not None:
        return trim(reader.cells(file, options))
    return parquet.frame_of(file) if reader.read is parquet.read else None
