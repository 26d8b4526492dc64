"""A rectangle of cells, each known both as its text and as its number."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.cells.parsing import BLANK, EITHER_WAY, NUMBER, SEPARATOR, TEXT, NumberStyle, parse_numbers
from simlearn.io.columns import as_text
from simlearn.io.names import describes_features
from simlearn.progress import report

Role = Literal["label", "category", "aside"]

SAMPLE_ROWS = 200
# Large enough to hide the cost of the calls into Arrow, which compile their patterns each time.
_BATCH_CHARACTERS = 1 << 22
# Arrow and NumPy release the interpreter's lock for about half of the work, so more threads would only wait.
_THREADS = 2
_STARTS_WITH_NUMBER = re.compile(r" *-?\d+([.,]\d+)?(e-?\d+)? *\0")


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid:
    """Short rows are padded with blanks. Text is cut from the records on demand, since most cells never need it."""

    records: list[str]
    lines: np.ndarray
    lengths: np.ndarray
    """The number of cells that each row had in the file."""
    numbers: np.ndarray
    states: np.ndarray
    style: NumberStyle
    form: str
    line_word: str = "line"
    delimiter: str = ""
    sheet: str | None = None
    first_column: int = 1
    notes: tuple[str, ...] = ()
    has_header: bool = False
    """True where the form marks the first row as a header."""
    lacks_header: bool = False
    """True where the user says that it is none."""
    without_hits: tuple[str, ...] = ()
    """The queries of which a search's comments say that they found nothing."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    """What the header says that its columns are for, by name."""

    @classmethod
    def parse(cls, records: list[str], lines: Sequence[int] | np.ndarray, style: NumberStyle, form: str) -> "Grid":
        if not records:
            raise InputError("The file is empty: it holds no rows of data.")
        batches = list(_batches(records))
        lengths = np.fromiter(map(str.count, records, repeat(SEPARATOR)), np.int64, len(records)) + 1
        shape = (len(records), int(lengths.max()))
        limits.check_shape((shape[0] - 1, shape[1] - 1))
        numbers, states = np.empty(shape), np.zeros(shape, np.uint8)

        def fill(rows: slice) -> None:
            starts = np.cumsum(lengths[rows]) - lengths[rows]
            has_ids = shape[1] > 1 and not _STARTS_WITH_NUMBER.match(records[rows.stop - 1])
            parsed, parsed_states = parse_numbers(_cells(records[rows]), style, starts if has_ids else starts[:0])
            if len(parsed) == numbers[rows].size:
                numbers[rows], states[rows] = parsed.reshape(-1, shape[1]), parsed_states.reshape(-1, shape[1])
            else:
                present = np.arange(shape[1]) < lengths[rows, None]
                numbers[rows] = np.nan
                numbers[rows][present], states[rows][present] = parsed, parsed_states

        with ThreadPoolExecutor(_THREADS) as pool:
            for done, _ in enumerate((pool.map if len(batches) > 1 else map)(fill, batches), start=1):
                report(done / len(batches), "Reading the numbers")
        return cls(
            records=records,
            lines=np.asarray(lines),
            lengths=lengths,
            numbers=numbers,
            states=states,
            style=style,
            form=form,
        )

    @classmethod
    def of_values(cls, rows: Iterable[Iterable[object]], form: str, missing: tuple[str, ...] = ()) -> "Grid":
        """From cells that have types of their own, as those of a sheet do."""
        records = [SEPARATOR.join(as_text(value).replace(SEPARATOR, "") for value in row) for row in rows]
        grid = cls.parse(records, range(1, len(records) + 1), NumberStyle(missing=missing), form)
        return replace(grid, line_word="row")

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, form: str = "a table") -> "Grid":
        """From a table whose header is no row of its own, as in Parquet."""
        grid = cls.of_values(chain([frame.columns], frame.itertuples(index=False, name=None)), form)
        return replace(grid, has_header=True, lines=grid.lines - 1)

    @property
    def height(self) -> int:
        return len(self.records)

    @property
    def width(self) -> int:
        return self.states.shape[1]

    @cached_property
    def extents(self) -> np.ndarray:
        """Each row's length without the blanks at its end."""
        filled = self.states != BLANK
        if filled[:, -1].all():
            return np.full(self.height, self.width)
        return np.where(filled.any(axis=1), self.width - filled[:, ::-1].argmax(axis=1), 0)

    def numeric_columns(self, first_row: int = 0) -> np.ndarray:
        """Which columns start with more numbers than text."""
        states = self.states[first_row : first_row + SAMPLE_ROWS]
        return (states >= NUMBER).sum(axis=0) > (states == TEXT).sum(axis=0)

    def row(self, index: int) -> list[str]:
        cells = [cell.strip() for cell in self.records[index].split(SEPARATOR)[: self.width]]
        return cells + [""] * (self.width - len(cells))

    def columns(self, indexes: Sequence[int], first_row: int = 0) -> list[pa.ChunkedArray]:
        """The exact text of some columns, without the padding; a blank cell is null."""
        if not len(indexes):
            return []
        records, lengths = self.records[first_row:], self.lengths[first_row:]
        if (needed := max(indexes) + 1) * 20 < self.width:
            records = [SEPARATOR.join(record.split(SEPARATOR, needed)[:needed]) for record in records]
            lengths = np.minimum(lengths, needed)
        chunks: list[list[pa.Array]] = [[] for _ in indexes]
        for rows in _batches(records):
            cells = _cells(records[rows])
            starts = np.cumsum(lengths[rows]) - lengths[rows]
            for column, index in zip(chunks, indexes, strict=True):
                is_blank = self.states[first_row:][rows, index] == BLANK
                column.append(pc.utf8_trim_whitespace(cells.take(pa.array(starts + index, mask=is_blank))))
        return [pa.chunked_array(column, pa.large_string()) for column in chunks]

    def column(self, index: int, first_row: int = 0) -> list[str]:
        return self.columns([index], first_row)[0].fill_null("").to_pylist()

    def keep(self, rows: slice | np.ndarray, *notes: str) -> "Grid":
        """Some of the rows, without the columns at the right that are blank in them."""
        width = max(1, int(self.extents[rows].max(initial=0)))
        return replace(
            self,
            records=self.records[rows] if isinstance(rows, slice) else [self.records[row] for row in rows],
            lines=self.lines[rows],
            lengths=self.lengths[rows],
            numbers=self.numbers[rows, :width],
            states=self.states[rows, :width],
            notes=(*self.notes, *notes),
        )

    def with_records(self, records: list[str], lines: np.ndarray) -> "Grid":
        """Other rows, from the same place in the same file."""
        new = Grid.parse(records, lines, self.style, self.form)
        cells = {name: getattr(new, name) for name in ("records", "lines", "lengths", "numbers", "states")}
        return replace(self, **cells, has_header=False).keep(slice(None))

    def with_columns(self, order: Sequence[int]) -> "Grid":
        """These columns, in this order."""
        rows = map(self.row, range(self.height))
        records = [SEPARATOR.join(row[place] for place in order) for row in rows]
        return replace(self.with_records(records, self.lines), has_header=self.has_header)

    def transposed(self) -> "Grid":
        """The columns as rows. Those that describe the rows, such as a taxonomy, are left out."""
        self.check_lengths(1)
        is_text = (self.states[1:] == TEXT).sum(axis=0) > (self.states[1:] >= NUMBER).sum(axis=0)
        is_remark = is_text & (is_text.mean() < 0.5)
        is_remark |= np.array(list(map(describes_features, self.row(0)[: self.width])))
        is_remark[0] = False
        kept = np.flatnonzero(~is_remark)
        starts, cells = np.cumsum(self.lengths) - self.lengths, _cells(self.records)
        records = [SEPARATOR.join(cells.take(starts + place).to_pylist()) for place in kept]
        notes = [*self.notes, "The table was transposed: each column of the file is an item."]
        if is_remark.any():
            notes.append(f"Columns that are no items were left out: {name_some(np.array(self.row(0))[is_remark])}.")
        turned = self.with_records(records, kept + self.first_column)
        has_names = (
            2 * (self.states[1:, 0] < NUMBER).sum() >= self.height or self.states[0, 0] < NUMBER <= self.states[1, 0]
        )
        return replace(
            turned,
            line_word="column",
            first_column=int(self.lines[0]),
            has_header=bool(has_names),
            roles={},
            notes=tuple(notes),
        )

    def without_first_columns(self, count: int) -> "Grid":
        records = ["".join(record.split(SEPARATOR, count)[count:]) for record in self.records]
        grid = self.with_records(records, self.lines)
        return replace(grid, first_column=self.first_column + count, has_header=self.has_header)

    def check_lengths(self, top: int, *, allows_short: bool = False) -> None:
        """A row that has lost or gained a cell has its values under the wrong names. `top` counts the header."""
        if self.height == top:
            raise InputError(f"The file has one line, which starts with {self.row(0)[0][:40]!r}, and no rows of data.")
        width = min(self.width, int(self.lengths[0] if top else np.median(self.lengths)))
        wrong = (self.extents > width) | ((self.lengths < min(width, self.extents.max())) & (not allows_short))
        if wrong.any():
            raise self.wrong_length(int(wrong.argmax()), width)

    def check_numbers(self, columns: Sequence[int], top: int = 0, names: Sequence[str] = ()) -> None:
        """Refuse text in these columns, which `names` name."""
        for row, place in np.argwhere((self.states == TEXT)[top:, columns])[:1]:
            raise self.not_a_number(row + top, columns[place], names[place] if names else None)

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"

    def not_a_number(self, row: int, column: int, column_name: str | None = None) -> InputError:
        value = self.row(row)[column]
        place = f"{self.place(row).capitalize()}, column {column + self.first_column}"
        place += f" ({column_name!r})" if column_name else ""
        if EITHER_WAY.fullmatch(value):
            return InputError(
                f"{place} holds {value!r}, and the file does not tell whether that comma marks decimals or thousands. "
                "Set decimal to ',' or '.'."
            )
        return InputError(
            f"{place} holds {value[:60]!r}, which is not a number. Correct it; if it means a gap, set missing to it; "
            "or set ignore to leave its column out."
        )

    def wrong_length(self, row: int, expected: int) -> InputError:
        return InputError(
            f"{self.place(row).capitalize()} has {self.lengths[row]:,} cells where {expected:,} are expected; "
            f"it starts with {self.row(row)[0][:40]!r}. Give every row as many cells, and put text that holds the "
            "delimiter in quotes. If that line is no data, set lines to those that are."
        )


def _batches(records: list[str]) -> Iterator[slice]:
    ends = np.cumsum(np.fromiter(map(len, records), np.int64, len(records)) + 1)
    start = 0
    while start < len(records):
        stop = min(len(records), int(np.searchsorted(ends, ends[start] + _BATCH_CHARACTERS)) + 1)
        yield slice(start, stop)
        start = stop


def _cells(records: list[str]) -> pa.Array:
    """All their cells, trimmed, in one flat array."""
    data = SEPARATOR.join([*records, ""]).encode(errors="replace")
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))], dtype=np.int64)
    # `replace` pays for each cell and `translate` for each byte.
    packed = data.replace(b"\0", b"") if len(data) > 12 * len(ends) else data.translate(None, b"\0")
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(packed)]
    cells = pa.Array.from_buffers(pa.large_string(), len(ends), buffers)
    return pc.ascii_trim_whitespace(cells) if b" " in data or b"\t" in data else cells
