"""Bytes to lines of text, whatever the encoding and the line ends."""

import codecs
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.source import Source, reading_as

Line = TypeVar("Line")

TEXT_SHARE = 0.1
"""The part of a reader's progress that `read_text` reports."""

_BLOCK_CHARACTERS = 1 << 20
_LINES_BETWEEN_REPORTS = 1_000
_FEW_LINES = 200
# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "UTF-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "UTF-16",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INVISIBLE = ("\x00", "\x1a", "\ufeff", "\u200b")


@dataclass(frozen=True)
class Text:
    lines: list[str]
    notes: tuple[str, ...] = ()


def opening(source: Source) -> str:
    """The start of the file as text: enough to recognise its form."""
    text = source.head.decode(_unicode_encoding(source.head), errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_text(source: Source) -> bool:
    start = opening(source)
    return len(_CONTROL.findall(start)) <= 2 + len(start) // 50


def read_text(source: Source) -> Text:
    encoding = _unicode_encoding(source.head)
    note = "The text is not UTF-8, so it was read as Windows-1252. If letters look wrong, save it as UTF-8."
    *doubtful, last = (encoding, "cp1252", "latin-1") if encoding == "UTF-8" else (encoding,)
    for tried in doubtful:
        try:
            return Text(_lines(source, tried), () if tried == encoding else (note,))
        except InputError as error:
            if not isinstance(error.__cause__, UnicodeDecodeError):
                raise
    return Text(_lines(source, last), () if last == encoding else (note,))


def reported(lines: Collection[Line], source: Source, until: float = 1.0) -> Iterator[Line]:
    """The lines, for a reader that takes them one at a time, and whose progress then stands at `until`."""
    every = min(1 + len(lines) // 100, _LINES_BETWEEN_REPORTS)
    for done, line in enumerate(lines):
        if not done % every:
            source.progress(TEXT_SHARE + (until - TEXT_SHARE) * done / len(lines), "Reading the rows")
        yield line


def _unicode_encoding(head: bytes) -> str:
    for marks, encoding in _MARKS.items():
        if head.startswith(marks):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) <= len(head) / 50:
        return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return "UTF-8"


def _split_lines(block: str) -> list[str]:
    """`str.split` steps through every character, while `find` leaps over the long lines of a matrix."""
    lines: list[str] = []
    start = 0
    while (end := block.find("\n", start)) >= 0 and len(lines) < _FEW_LINES:
        lines.append(block[start:end])
        start = end + 1
    return lines + block[start:].split("\n")


def _lines(source: Source, encoding: str) -> list[str]:
    lines: list[str] = []
    unfinished: list[str] = []
    is_ascii = True
    separators = dict.fromkeys(",;\t", 0)
    with source.open() as stream, io.TextIOWrapper(stream, encoding) as text:
        while True:
            with reading_as("gzipped text" if source.is_gzipped else f"{encoding} text"):
                if not (block := text.read(_BLOCK_CHARACTERS)):
                    break
            for character in filter(block.__contains__, _INVISIBLE):
                block = block.replace(character, "")
            is_ascii &= block.isascii()
            finished = _split_lines(block)
            rest = finished.pop()
            if finished:
                finished[0] = "".join([*unfinished, finished[0]])
                lines += finished
                unfinished = []
            unfinished.append(rest)
            limits.check_bytes(stream.tell())
            source.progress(TEXT_SHARE * source.share_read(stream), "Reading the file")
            limits.check_count(len(lines) - 1, limits.MAX_ROWS, "lines")
            limits.check_count(sum(map(len, unfinished)), limits.MAX_LINE_LENGTH, "characters in one line")
            if source.is_gzipped:
                separators = {mark: count + block.count(mark) for mark, count in separators.items()}
                limits.check_count(max(separators.values()) - limits.MAX_SIDE, limits.MAX_CELLS, "cells")
    lines.append("".join(unfinished))
    # macOS stores an accent as a character of its own, which would make two ids of one.
    return lines if is_ascii else [unicodedata.normalize("NFC", line) for line in lines]
