"""Bytes to lines of text, whatever the encoding and the line ends."""

import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import TypeVar

import numpy as np

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.source import InputFile, detect_encoding, reading_as
from simlearn.progress import report

Line = TypeVar("Line")

TEXT_SHARE = 0.1
"""The part of a reader's progress that `read_text` reports."""

_BLOCK_BYTES = 1 << 20
_LINES_BETWEEN_REPORTS = 1_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile("[\n\x00\x1a\ufeff\u200b]")


def is_text(file: InputFile) -> bool:
    return len(_CONTROL.findall(file.opening)) <= 2 + len(file.opening) // 50


def read_text(file: InputFile) -> tuple[list[str], tuple[str, ...]]:
    """The lines, and a note if the encoding is in doubt."""
    _check_limits(file)
    with file.open() as stream:
        content = stream.read()
    encoding = file.encoding or detect_encoding(content)
    try:
        lines = [_tidy(line) for line in io.TextIOWrapper(io.BytesIO(content), encoding)]
    except UnicodeError:
        raise InputError(
            f"The text is not valid {encoding}. Set encoding to the one that it was saved in, or save it as UTF-8."
        ) from None
    note = f"The text was read as {encoding}. If letters look wrong, set encoding."
    return lines, () if content.isascii() or encoding.lower().startswith("utf") else (note,)


def reported(lines: Collection[Line], until: float = 1.0) -> Iterator[Line]:
    """The lines, for a reader that takes them one at a time, and whose progress then stands at `until`."""
    every = min(1 + len(lines) // 100, _LINES_BETWEEN_REPORTS)
    for done, line in enumerate(lines):
        if not done % every:
            report(TEXT_SHARE + (until - TEXT_SHARE) * done / len(lines), "Reading the rows")
        yield line


def _tidy(line: str) -> str:
    if line.isascii() and "\x00" not in line and "\x1a" not in line:
        return line.removesuffix("\n")
    # macOS stores an accent as a character of its own, which would make two ids of one.
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", line))


def _check_limits(file: InputFile) -> None:
    """A stream is refused as it crosses a limit, since a small gzipped file may unpack to any size."""
    lines = line_length = cells = 0
    with file.open() as stream:
        while True:
            with reading_as("gzipped text" if file.is_gzipped else "text"):
                if not (block := stream.read(_BLOCK_BYTES)):
                    return
            ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
            limits.check_bytes(stream.tell())
            limits.check_count((lines := lines + ends) - 1, limits.MAX_ROWS, "lines")
            line_length = 0 if ends else line_length + len(block)
            limits.check_count(line_length, limits.MAX_LINE_LENGTH, "characters in one line")
            if file.is_gzipped:
                cells += max(map(block.count, b",;\t"))
                limits.check_count(cells - limits.MAX_SIDE, limits.MAX_CELLS, "cells")
            report(TEXT_SHARE * file.share_read(stream), "Reading the file")
