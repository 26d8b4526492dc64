"""The matrices of genetics: the PHYLIP family, and the files of PLINK and GCTA.

PHYLIP is a count, then a name and values for each item; Clustal, mothur, Mash and fastANI write it too. PLINK's and
GCTA's triangles, tables and axes say what they are only by their endings.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.parsing import SEPARATOR, NumberStyle
from simlearn.io.cells.table import table_in
from simlearn.io.contents import Contents, Matrix, Order, Table
from simlearn.io.forms.spreadsheets import delimited_grid, read_delimited
from simlearn.io.input_file import InputFile, read_text, reading_as, reported
from simlearn.io.matrices import make_matrix, unfold
from simlearn.io.names import Ids
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import KindGuess
from simlearn.progress import step

Row = tuple[int, str]
"""A line's number and its text."""

_START = re.compile(r"\s*\d{1,18}[ \t]*\n\s*\S")
_COMMENTS = re.compile(r"\A(\s*#.*\n)*+")
_PIM_START = re.compile(r"(\s*#.*\n)*+\s*1: +\S+ +(100(\.0+)?|-?nan)\s")
_VALUE = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?|na|-?nan|inf", re.I)
_NAME_WIDTH = 10
# Below this, fastANI reports nothing.
_LOWEST_ANI = 70
_NAMINGS: tuple[Callable[[str], list[str]], ...] = (
    lambda row: row.split(None, 1),
    lambda row: [row[:_NAME_WIDTH], row[_NAME_WIDTH:]],
    lambda row: row.split("\t", 1),
    lambda row: ["", row],
)

_MATRIX = re.compile(r"\.(m?dist|mibs|rel|grm|king)(\.bin|\.gz)?$", re.I)
_AXES = (".eigenvec", ".mds")
_FAM_COLUMNS = ("FID", "IID", "father", "mother", "sex", "phenotype")


def is_phylip(file: InputFile) -> bool:
    start = _COMMENTS.sub("", file.opening, count=1)
    if not _START.match(start):
        return False
    [count], *rows = [line.split() for line in start.split("\n", 20)[:20] if line.strip()]
    # One column of whole numbers starts with a count too.
    has_values = [len(row) > 1 and _VALUE.fullmatch(row[-1]) is not None for row in rows]
    if sum(has_values) < len(rows) / 2 or any(row[0][-1] in ",;" for row in rows):
        return False
    # So may a bare triangle. Under names that are numbers, such rows would end in the same value, on the diagonal.
    is_bare = all(len(row) == width and _VALUE.fullmatch(row[0]) for width, row in enumerate(rows[:-1], 2))
    is_bare = is_bare and _VALUE.fullmatch(rows[-1][0]) is not None and len(rows[0]) == 2
    diagonal = {row[-1] for row in rows}
    return int(count) > 1 and (not is_bare or (len(diagonal) == 1 and diagonal != {count}))


def read_phylip(file: InputFile, options: ReadOptions) -> Matrix:
    count = int(_COMMENTS.sub("", file.opening, count=1).split(None, 1)[0])
    limits.check_shape((count, count))
    text, notes = read_text(file)
    filled = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    (_, first_line), *lines = dropwhile(lambda row: row[1].lstrip().startswith("#"), filled)
    rows = _unwrap(lines, count)
    values, ids, order = _values(rows)
    notes += (f"The {order} triangle was mirrored.",) if order else ()
    if set(np.unique(values[values < 0])) == {-1} and (values > 0).any() and not np.nan_to_num(values.diagonal()).any():
        values[values == -1] = np.nan
        notes += ("PHYLIP writes -1 for a distance that it could not compute; those are gaps.",)
    told, self_value = _signature(first_line, rows, values)
    form = "PHYLIP matrix" if order is None else f"PHYLIP {order} triangle"
    return make_matrix(values, options, form=form, row_ids=ids, notes=notes, told=told, self_value=self_value)


def is_pim(file: InputFile) -> bool:
    return _PIM_START.match(file.opening) is not None


def read_pim(file: InputFile, options: ReadOptions) -> Matrix:
    """Clustal's percent identities: a banner of comments, then PHYLIP's rows, each after its number."""
    text, notes = read_text(file)
    rows = [(number, line.partition(":")[2]) for number, line in enumerate(text, 1) if re.match(r"\s*[^#\s]", line)]
    values, ids, _ = _values(rows)
    told: KindGuess = ("similarity", "The values are percent identities.")
    return make_matrix(values, options, form="Clustal percent identity matrix", row_ids=ids, notes=notes, told=told)


def _values(rows: list[Row]) -> tuple[np.ndarray, Ids, Order | None]:
    grid, order = _grid(rows)
    grid.check_numbers(range(1, grid.width))
    ids, values = grid.column(0), np.ascontiguousarray(grid.numbers[:, 1:])
    if order is not None:
        values = unfold(values[np.arange(grid.width - 1) < grid.lengths[:, None] - 1], len(rows), order)
    return values, ids if all(ids) else None, order


def _unwrap(lines: list[Row], count: int) -> list[Row]:
    """Join each row's lines. A row starts with a name, or, where the names are numbers, without an indent."""
    if len(lines) == count:
        return lines
    named = [index for index, (_, line) in enumerate(lines) if not _VALUE.fullmatch(line.split(None, 1)[0])]
    unindented = [index for index, (_, line) in enumerate(lines) if not line[0].isspace()]
    for starts in (named, unindented):
        if len(starts) == count and starts[:1] == [0]:
            spans = zip(starts, [*starts[1:], len(lines)], strict=True)
            return [(lines[start][0], " ".join(line for _, line in lines[start:stop])) for start, stop in spans]
    if len(named) > count and (again := [number for number, line in lines if line.strip() == str(count)]):
        raise InputError(f"A second PHYLIP matrix starts on line {again[0]}. Set lines to those of one matrix.")
    raise InputError(
        f"The first line announces a PHYLIP matrix of {count:,} items, but {len(named) or len(lines):,} rows follow. "
        "Correct the count, or set lines to the matrix alone."
    )


def _grid(rows: list[Row]) -> tuple[Grid, Order | None]:
    """Cut off the names in the way that leaves every row the values of a square or a triangle."""
    count = len(rows)
    rising = np.arange(count)
    layouts: list[tuple[Order | None, np.ndarray]] = [
        (None, np.full(count, count)),
        ("lower", rising),
        ("lower", rising + 1),
        ("upper", rising[::-1]),
        ("upper", rising[::-1] + 1),
    ]
    attempts = []
    for naming in _NAMINGS:
        parts = [naming(line) for _, line in rows]
        records = [SEPARATOR.join([name, *"".join(rest).split()]) for name, *rest in reported(parts, until=0.5)]
        lengths = np.array([record.count(SEPARATOR) for record in records])
        order, expected = min(layouts, key=lambda layout: np.count_nonzero(layout[1] != lengths))
        wrong = np.flatnonzero(expected != lengths)
        has_duplicates = 0 < len({name.strip() for name, *_ in parts} - {""}) < count
        is_doubtful = has_duplicates or (expected.min() == 1 and _took_ends_of_names(records, order))
        attempts.append(((len(wrong), is_doubtful), records, order, expected, wrong))
        if not wrong.size and not is_doubtful:
            break
    _, records, order, expected, wrong = min(attempts, key=lambda attempt: attempt[0])
    if wrong.size:
        name, *values = records[wrong[0]].split(SEPARATOR)
        raise InputError(
            f"Line {rows[wrong[0]][0]} ({name.strip()[:40]!r}) has {len(values):,} values where a PHYLIP matrix of "
            f"{count:,} items has {expected[wrong[0]]:,}. Check that the row is complete and its name has no space."
        )
    style = NumberStyle.of(records[count // 2].split(SEPARATOR)[1:], " ")
    with step(0.5, 1.0):
        return Grid.parse(records, [number for number, _ in rows], style, "PHYLIP"), order


def _took_ends_of_names(records: list[str], order: Order | None) -> bool:
    """Whether a triangle's diagonal is there only because the 12 of "Pond 12" was taken for a value."""
    firsts = [record.split(SEPARATOR, 2)[1:2] for record in records]
    diagonal = firsts if order == "upper" else [[record.rpartition(SEPARATOR)[2]] for record in records]
    return all("".join(first).isdigit() for first in firsts) and any(value != diagonal[0] for value in diagonal)


def _signature(first_line: str, rows: list[Row], values: np.ndarray) -> tuple[KindGuess | None, float | None]:
    """The kind and the omitted diagonal, where the program that wrote a bare triangle can be told."""
    if not np.isnan(values.diagonal()).all() or np.isnan(values).all() or "\t" not in rows[-1][1]:
        return None, None
    if np.nanmin(values) >= _LOWEST_ANI and np.nanmax(values) <= 100:
        return ("similarity", f"All values lie between {_LOWEST_ANI} and 100, as fastANI's identities do."), 100
    if first_line.startswith("\t") and np.nanmax(values) <= 1:
        return ("distance", "The count is indented by a tab, as in the distances of mash triangle."), None
    return None, None


def is_plink(file: InputFile) -> bool:
    if file.suffix == ".fam":
        return len(file.opening.lstrip().partition("\n")[0].split()) == len(_FAM_COLUMNS)
    return file.suffix in _AXES or _MATRIX.search(file.name) is not None


def read_plink(file: InputFile, options: ReadOptions) -> Contents:
    if (ending := _MATRIX.search(file.name)) is None:
        return (_read_axes if file.suffix in _AXES else _read_fam)(file, options)
    kind = "distance" if "dist" in ending[1].lower() else "similarity"
    if file.suffix == ".bin":
        return _read_binary(file, options, kind)
    return read_delimited(file, options, called=kind)


def _read_binary(file: InputFile, options: ReadOptions, called: str) -> Matrix:
    """A square, or a lower triangle with or without its diagonal, in 4 or 8 bytes a value. Only the size tells."""
    if not (count := len(options.ids)):
        raise InputError(
            "A binary matrix of PLINK or GCTA does not say how many items it has. Set ids to its .id file."
        )
    limits.check_shape((count, count))
    lengths = (count * (count + 1) // 2, count**2, count * (count - 1) // 2)
    types = {length * size: f"<f{size}" for length in lengths[::-1] for size in (8, 4)}
    with file.open() as stream, reading_as("a binary matrix"):
        content = stream.read(max(types) + 1)
    if len(content) not in types:
        raise InputError(f"The file's size fits no matrix of {count:,} items. Check that ids is its own .id file.")
    vector = np.frombuffer(content, types[len(content)]).astype(float)
    values = vector.reshape(count, count) if len(vector) == count**2 else unfold(vector, count, "lower")
    return make_matrix(values, options, form="PLINK or GCTA binary matrix", row_ids=list(options.ids), called=called)


def _read_axes(file: InputFile, options: ReadOptions) -> Contents:
    """PLINK 1 and GCTA write no header above their components, and PLINK calls those of its scaling C1, C2, ..."""
    grid = delimited_grid(file, options)
    if "IID" in (name.lstrip("#") for name in grid.row(0)):
        names, top = [re.sub(r"^C(?=\d)", "MDS", name.removeprefix("#")) for name in grid.row(0)], 1
    else:
        names, top = ["FID", "IID", *(f"PC{axis}" for axis in range(1, grid.width - 1))], 0
    grid = grid.with_records([SEPARATOR.join(names), *grid.records[top:]], np.r_[0, grid.lines[top:]])
    table = table_in(replace(grid, has_header=True, roles={"SOL": "aside"}), options)
    return replace(table, id_column="IID", form="PLINK ordination")


def _read_fam(file: InputFile, options: ReadOptions) -> Table:
    grid = delimited_grid(file, options)
    grid = grid.with_records([SEPARATOR.join(_FAM_COLUMNS), *grid.records], np.r_[0, grid.lines])
    table = table_in(replace(grid, has_header=True), ReadOptions(wants="labels"))
    return replace(table, form="PLINK .fam table")
