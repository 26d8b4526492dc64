"""Lines of delimited text to cells, and cells to numbers, however those are parted, quoted and marked."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simlearn.errors import InputError

SEPARATOR = "\0"
"""Joins the cells of a record. Decoding has removed it from the text."""

# Ids often hold bars and text holds spaces, so these two must do clearly better to win.
_HEAD_START = {"\t": 0.3, ";": 0.25, ",": 0.2, "|": 0.0, " ": 0.02}
_HEAD_START_OF_THE_USUAL, _FOR_NO_ODD_ROW = 0.35, 0.06
_SAMPLE_LINES = 60
_LONGEST_CELL_LINES = 1_000
# From here on, NumPy's vector instructions beat the methods of str.
_LONG_LINE = 4_000

_INSIDE = r'[^"]*(?:""[^"]*)*'
_QUOTED = re.compile(rf'(?<![^\0]) *"({_INSIDE})" *(?![^\0])')
_ONLY_WRAPPED = re.compile(r'(?:[^"]*+(?<![^\0])"[^"\0]*+"(?![^\0]))++\0?')
_UNCLOSED = re.compile(rf'(?<![^\0]) *"{_INSIDE}\Z')
_WORD = re.compile(r""""((?:[^"\\]|\\.)*)"(?!\S)|('[^']*'(?!\S)|\S+)""")
_NUMBER_IN_ANY_STYLE = re.compile(r"[+-]?\d+([.,]\d+)*\.?([eE][+-]?\d+)?|[+-]?\.\d+|NA|nan")

# What a cell holds. A PADDED cell is a whole number with leading zeros, which may be an id.
BLANK, MISSING, TEXT, NUMBER, PADDED = range(5)

MISSING_MARKS = ("na", "n/a", "#n/a", "<na>", "n.a.", "nan", "-nan", "null", "none", "?", "-", "--", ".", "–", "—")
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_SPACES = " \u00a0\u202f'’"

_LEAD = r"[+-]?[1-9]\d{0,2}"
EITHER_WAY = re.compile(rf"{_LEAD},\d{{3}}")
_SPELLINGS = {
    "comma either way": EITHER_WAY,
    "point either way": re.compile(rf"{_LEAD}\.\d{{3}}"),
    "comma": re.compile(rf"([+-]?\d+|{_LEAD}([.{_SPACES}]\d{{3}})+),\d+([eE][+-]?\d+)?"),
    "point": re.compile(rf"([+-]?\d*|{_LEAD}([,{_SPACES}]\d{{3}})+)\.\d+([eE][+-]?\d+)?|{_LEAD}(,\d{{3}}){{2,}}"),
}


def split_records(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, str]]:
    """The number of its first line and the record, for each that is not blank."""
    numbered = enumerate(lines, 1)
    looked_at: deque[tuple[int, str]] = deque()
    while entry := looked_at.popleft() if looked_at else next(numbered, None):
        number, line = entry
        if not line or line.isspace():
            continue
        if delimiter == " ":
            yield number, _split_words(line)
            continue
        record = line.replace(delimiter, SEPARATOR) if len(line) < _LONG_LINE else _separate(line, delimiter)
        if '"' not in line or line.startswith("# "):
            yield number, record
            continue
        if _ONLY_WRAPPED.fullmatch(record, 0, record.rfind('"') + 2):  # as R writes nearly every row
            yield number, record.replace('"', "")
            continue
        if record.count('"', 0, record.rfind('"') + 1) % 2 and _UNCLOSED.search(_QUOTED.sub("", record)):
            whole = _continue_cell(record, looked_at, numbered, delimiter)
            # Tab-separated text is often written without quoting, so there a lone quote is just a character.
            if whole is None and delimiter not in ("\t", SEPARATOR):
                raise InputError(f'Line {number} opens a quote (") that is never closed. Close it or delete it.')
            record = whole or record
        yield number, _unquote(record, delimiter)


def count_cells(record: str) -> int:
    return record.count(SEPARATOR) + 1


def _separate(line: str, delimiter: str) -> str:
    data = np.frombuffer(line.encode(), np.uint8)
    return (data * (data != ord(delimiter))).tobytes().decode()


def _split_words(line: str) -> str:
    if '"' not in line and "'" not in line:
        return SEPARATOR.join(line.split())
    return SEPARATOR.join(quoted.replace('\\"', '"') or bare for quoted, bare in _WORD.findall(line))


def _continue_cell(
    record: str, looked_at: deque[tuple[int, str]], following: Iterator[tuple[int, str]], delimiter: str
) -> str | None:
    """The record with the lines over which its quoted cell runs. Lines that it does not take stay in `looked_at`."""
    parts, quotes = [record], 1
    for index in range(_LONGEST_CELL_LINES):
        if index == len(looked_at):
            looked_at.extend(islice(following, 1))
        if index == len(looked_at) or (delimiter == "\t" and "\t" in looked_at[index][1].partition('"')[0]):
            return None
        parts.append(looked_at[index][1].replace(delimiter, SEPARATOR))
        quotes += parts[-1].count('"')
        if quotes % 2 == 0:
            break
    whole = "\n".join(parts)
    if "\n" in _QUOTED.sub("", whole):
        return None
    for _ in parts[1:]:
        looked_at.popleft()
    return whole


def _unquote(record: str, delimiter: str) -> str:
    return _QUOTED.sub(lambda cell: cell[1].replace('""', '"').replace(SEPARATOR, delimiter), record)


def find_delimiter(lines: Sequence[str], *, prefers_one_column: bool, usual: str | None = None) -> str:
    """The delimiter that gives the most regular rows and the most numbers; `SEPARATOR` if there is one column."""
    filled = (line for line in lines if line.strip(" \t,;"))
    sample = list(islice((line for line in filled if not line.startswith(("# ", "% ", "##"))), _SAMPLE_LINES))
    if not sample:
        raise InputError("The file is empty: it holds no rows of data.")
    scores, has_even_rows = {SEPARATOR: 0.0}, False
    for delimiter, head_start in _HEAD_START.items():
        rows = _sample_rows(sample, delimiter)
        if not rows or sum(width > 1 for width, _ in rows) < len(rows) / 2:
            continue
        widths = [width for width, _ in rows]
        if delimiter == " " and has_even_rows and len(set(widths)) > 1:  # The spaces are within cells.
            continue
        regularity, has_even_rows = _regularity(widths), has_even_rows or (delimiter != "|" and len(set(widths)) == 1)
        cells = [cell for _, row in rows for cell in row]
        numeric = sum(len(cell) for cell in cells if _NUMBER_IN_ANY_STYLE.fullmatch(cell)) / max(
            1, sum(map(len, cells))
        )
        if delimiter == usual and not prefers_one_column:
            head_start = _HEAD_START_OF_THE_USUAL
        elif delimiter in " |" and not _are_columns([row for _, row in rows], regularity, numeric, prefers_one_column):
            continue
        scores[delimiter] = regularity + numeric / 2 + head_start + _FOR_NO_ODD_ROW * (regularity == 1)
    return max(scores, key=scores.__getitem__)


def _sample_rows(sample: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each row's width and its first cells."""
    rows = []
    if any(delimiter in line for line in sample) or (delimiter == " " and any("\t" in line for line in sample)):
        with suppress(InputError):  # The sample may end inside a quoted cell.
            for _, record in split_records(sample, delimiter):
                rows.append((count_cells(record), [cell.strip() for cell in record.split(SEPARATOR, 20)[:20]]))
    return rows


def _regularity(widths: list[int]) -> float:
    """The share of rows that have the usual width, or that are a step of a triangle."""
    steps = Counter(after - before for before, after in pairwise(widths))
    usual, count = Counter(widths).most_common(1)[0]
    is_short_header = widths[0] == usual - 1 > 1
    return max(count + is_short_header, steps[1] + 1, steps[-1] + 1) / len(widths)


def _are_columns(rows: list[list[str]], regularity: float, numeric: float, prefers_one_column: bool) -> bool:
    """Whether spaces or bars part columns, and not the words of one column such as "left palm"."""
    if numeric > 0.5:
        return True
    body = [row for row in rows if len(row) > 1]
    firsts, seconds = {row[0] for row in body}, {row[1] for row in body}
    if len(firsts) == len(body) and regularity >= 0.6 and all(len(row) > 1 for row in rows[2:-1]):
        return numeric > 0 or not prefers_one_column
    return regularity >= 0.9 and not prefers_one_column and (len(body[-1]) > 2 or bool(firsts & seconds))


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    thousands: str = ""
    """The marks that may stand between groups of three digits."""
    missing: tuple[str, ...] = ()
    """Words that mean a gap, besides the usual ones."""

    @classmethod
    def with_decimal(cls, mark: str) -> "NumberStyle":
        return cls(",", _SPACES + ".") if mark == "," else cls(".", _SPACES[1:] + ",")

    @property
    def settled_decimal(self) -> str | None:
        """None where the cells did not tell what the mark in 1,234 or 1.234 is."""
        return self.decimal if "," in self.thousands or "." in self.thousands else None

    @classmethod
    def of(cls, sample: Iterable[str], delimiter: str, usual: str | None = None) -> "NumberStyle":
        """The style that a sample of cells shows, or else the `usual` decimal mark. Without, 1,234 is left as text."""
        seen = Counter(
            next((name for name, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)), None)
            for cell in map(str.strip, sample)
            if "," in cell or "." in cell
        )
        if usual and seen["comma"] == seen["point"]:
            return cls.with_decimal(usual)
        if seen["comma"] > seen["point"] or (seen["comma either way"] and not seen["point"] and delimiter == ";"):
            return cls(",", _SPACES if seen["point"] else _SPACES + ".")
        if not seen["comma"] and (seen["point"] or delimiter == ","):
            return cls.with_decimal(".")
        return cls(".", _SPACES[1:])

    def standardise(self, cells: pa.Array) -> pa.Array:
        if self.thousands:
            grouped = rf"^{_LEAD}([{self.thousands}]\d{{3}})+([{self.decimal}]\d+)?$"
            is_grouped = pc.match_substring_regex(cells, grouped)
            if pc.any(is_grouped).as_py():
                cells = pc.if_else(is_grouped, pc.replace_substring_regex(cells, f"[{self.thousands}]", ""), cells)
        return pc.replace_substring(pc.replace_substring(cells, self.decimal, "."), "−", "-")


def parse_numbers(cells: pa.Array, style: NumberStyle, likely_text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each trimmed cell's number (or NaN) and state. Naming the `likely_text` positions only makes it faster."""
    if not cells.buffers()[2] or not cells.buffers()[2].size:
        return np.full(len(cells), np.nan), np.full(len(cells), BLANK, np.uint8)
    offsets = np.frombuffer(cells.buffers()[1], np.int64, len(cells) + 1)
    data = np.frombuffer(cells.buffers()[2], np.uint8)
    first, is_blank = data.take(offsets[:-1], mode="clip"), offsets[1:] == offsets[:-1]
    last = data.take(offsets[1:] - 1, mode="clip")
    # Arrow's parser stops at the first cell that is no number, so it gets only those that start and end as one.
    is_plain = (first >= ord("+")) & (first <= ord("9")) & (last >= ord("0")) & (last <= ord("9")) & ~is_blank
    is_plain[likely_text] = False
    if style.decimal == ",":
        is_plain[np.searchsorted(offsets, np.flatnonzero(data[: offsets[-1]] == ord(".")), side="right") - 1] = False
        data = data + (data == ord(",")) * np.uint8(ord(".") - ord(","))
    numbers = _cast(offsets, data, is_plain)
    if numbers is None:
        numbers, is_plain = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    states = ~is_blank * np.uint8(NUMBER)
    doubtful = np.flatnonzero(~(is_plain | is_blank))
    if doubtful.size:
        numbers[doubtful], states[doubtful] = _parse_with_care(cells.take(doubtful), style)
    zeros = np.flatnonzero(first == ord("0"))
    second = data.take(offsets[zeros] + 1, mode="clip")
    zeros = zeros[(second >= ord("0")) & (offsets[zeros + 1] > offsets[zeros] + 1)]
    zeros = zeros[pc.ascii_is_decimal(cells.take(zeros)).to_numpy(zero_copy_only=False)]
    states[zeros] = PADDED
    return numbers, states


def _cast(offsets: np.ndarray, data: np.ndarray, chosen: np.ndarray) -> np.ndarray | None:
    """The numbers in the chosen cells, the others being masked and not copied. None if one is no number."""
    buffers = [pa.py_buffer(part) for part in (np.packbits(chosen, bitorder="little"), offsets, data)]
    try:
        parsed = pc.cast(pa.Array.from_buffers(pa.large_string(), len(chosen), buffers), pa.float64())
    except pa.ArrowInvalid:
        return None
    numbers = np.frombuffer(parsed.buffers()[1], np.float64, len(chosen)).copy()
    numbers[~chosen] = np.nan
    return numbers


def _parse_with_care(cells: pa.Array, style: NumberStyle) -> tuple[np.ndarray, np.ndarray]:
    encoded = cells.dictionary_encode()
    written = pc.ascii_lower(pc.utf8_trim_whitespace(encoded.dictionary))
    distinct = style.standardise(written)
    is_number = pc.match_substring_regex(distinct, _NUMBER)
    numbers = pc.cast(pc.if_else(is_number, distinct, None), pa.float64()).to_numpy(zero_copy_only=False)
    marks = pa.array([*MISSING_MARKS, *map(str.lower, style.missing)], pa.large_string())
    tests = (is_number, pc.equal(written, ""), pc.is_in(written, marks))
    states = np.select([test.to_numpy(zero_copy_only=False) for test in tests], [NUMBER, BLANK, MISSING], TEXT)
    codes = encoded.indices.to_numpy()
    return numbers[codes], states[codes]
