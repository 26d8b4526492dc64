"""All the lines of a file to records: a block at a time where that gives what a line at a time would."""

from dataclasses import dataclass

import numpy as np

from simlearn.io.cells.records import LONG_LINE, SEPARATOR, split_records
from simlearn.progress import Progress, silent

COMMENT_MARKS = ("#", "%")
_BLOCK_LINES = 2_000


@dataclass(frozen=True, eq=False)
class Split:
    records: list[str]
    lines: np.ndarray
    """The line on which each record starts, counted from 1."""
    marked: dict[int, str]
    """By its position, the line as written of each record that starts as a comment does."""


def split_all(lines: list[str], delimiter: str, progress: Progress = silent) -> Split:
    """Empties the lines as it goes, so that a large file is not held twice."""
    records: list[str] = []
    numbers = [np.empty(0, np.int64)]
    marked: dict[int, str] = {}
    start = 0
    while start < len(lines):
        progress(start / len(lines), "Splitting the rows")
        is_long = max(map(len, lines[start : start + _BLOCK_LINES])) >= LONG_LINE
        stop = min(len(lines), start + (_BLOCK_LINES // 100 if is_long else _BLOCK_LINES))
        if not is_long and (plain := _split_plain(lines[start:stop], delimiter)):
            records += plain
            numbers.append(np.arange(start + 1, stop + 1))
        else:
            starts = []
            end, stop = stop, len(lines)
            # A quoted cell may run on past the end of the block.
            for number, record in split_records(map(lines.__getitem__, range(start, stop)), delimiter, start + 1):
                if number > end:
                    stop = number - 1
                    break
                if record.startswith(COMMENT_MARKS):
                    marked[len(records)] = lines[number - 1]
                records.append(record)
                starts.append(number)
            numbers.append(np.array(starts, np.int64))
        lines[start:stop] = [""] * (stop - start)
        start = stop
    return Split(records, np.concatenate(numbers), marked)


def _split_plain(lines: list[str], delimiter: str) -> list[str] | None:
    """A record per line, or None if a line is blank, may be a comment, or has quotes that need care."""
    if not all(lines) or any(map(str.isspace, lines)):
        return None
    text = "\n".join(lines)
    if any(mark in text for mark in COMMENT_MARKS):
        return None
    if delimiter == " ":
        return None if '"' in text else list(map(SEPARATOR.join, map(str.split, lines)))
    data = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    data = data * (data != ord(delimiter))
    if '"' not in text:
        return data[1:-1].tobytes().decode().split("\n")
    return data[1:-1].tobytes().translate(None, b'"').decode().split("\n") if _quotes_only_wrap(data) else None


def _quotes_only_wrap(data: np.ndarray) -> bool:
    """Whether each pair of quotes stands round one whole cell, with no delimiter or line end inside."""
    quotes = np.flatnonzero(data == ord('"'))
    if len(quotes) % 2:
        return False
    bounds = np.flatnonzero((data == 0) | (data == ord("\n")))
    opening, closing = quotes[0::2], quotes[1::2]
    after = np.searchsorted(bounds, opening)
    return bool(((bounds[after - 1] == opening - 1) & (bounds[after] == closing + 1)).all())
