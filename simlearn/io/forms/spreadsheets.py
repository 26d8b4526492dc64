"""The forms that are only cells: delimited text, and workbooks in .xlsx, .xls and .ods."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import compress, islice
from typing import Any
from zipfile import ZipFile

import numpy as np

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import shows_header, suggests_header
from simlearn.io.cells.layouts import read_grid
from simlearn.io.cells.parsing import (
    NUMBER,
    SEPARATOR,
    NumberStyle,
    count_cells,
    find_delimiter,
    split_records,
)
from simlearn.io.contents import Contents
from simlearn.io.input_file import InputFile, read_text, reading_as, reported
from simlearn.io.options import ReadOptions
from simlearn.io.schema import DELIMITERS, line_range
from simlearn.progress import step

_COMMENT_MARKS = ("#", "%")
_BLAST_FIELDS = "# Fields: "
_HMMER_HEADER = re.compile(r"# ?target name .* query name .* score ")
_SINGLY_QUOTED = re.compile(r"(?<![^\0]) *'([^\0']+)' *(?![^\0])")
_NETWORKX_EDGE = re.compile(r"(\S+ \S+) \{(?:.*'weight': (?:np\.\w+\()?([^,)}]+))?.*\}")

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Za-z]{1,9})(\d{1,18})["']""")
_BARE_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_BLOCK_BYTES = 1 << 22


def read_delimited(file: InputFile, options: ReadOptions, called: str = "") -> Contents:
    return read_grid(delimited_grid(file, options), options, called)


def delimited_grid(file: InputFile, options: ReadOptions) -> Grid:
    """The file's cells, before anything is made of them."""
    text, notes = read_text(file)
    lines = _without_wrapping(text)
    if all(line[:1] in "#" for line in lines) and (queries := list(_without_hits(lines))):
        raise InputError(f"The search found nothing for {name_some(queries)}, so there is no value to go by.")
    if stated := re.fullmatch(r'"?sep=([\t;,|])"?[\t;,]*', lines[0]):
        delimiter, lines[0] = stated[1], ""
    elif not (delimiter := options.schema.delimiter or ""):
        is_one_column = options.wants == "strings" or file.suffix == ".csv"
        delimiter = find_delimiter(lines, prefers_one_column=is_one_column, usual=options.trained.delimiter)
    grid = _grid_of_lines(lines, delimiter, options)
    return replace(grid, delimiter=delimiter, notes=(*notes, *grid.notes))


def _without_wrapping(lines: list[str]) -> list[str]:
    """Undo a code fence, the dictionaries in networkx's edge lists, and HMMER's free text."""
    if hmmer := next(filter(_HMMER_HEADER.match, lines[:3]), None):
        names = re.sub(r"(target|query) name", r"\1", hmmer[1:]).split()
        names = [*names[: names.index("score")], "bitscore"]
        top = lines.index(hmmer)
        rows = (names if at == top else [] if line.startswith("#") else line.split() for at, line in enumerate(lines))
        return ["\t".join(cells[: len(names)]) for cells in rows]
    if lines[0].startswith("```"):
        return ["" if line.startswith("```") else line for line in lines]
    if _NETWORKX_EDGE.fullmatch(lines[0][:1000]):
        weight = " 1" if any("'weight'" in line for line in lines) else ""
        edges = ((line, _NETWORKX_EDGE.fullmatch(line)) for line in lines)
        header = ["source target weight"] if weight else ["source target"]
        return header + [line if not edge else edge[1] + (f" {edge[2]}" if edge[2] else weight) for line, edge in edges]
    return lines


def _grid_of_lines(lines: list[str], delimiter: str, options: ReadOptions) -> Grid:
    records: list[str] = []
    starts, marked = array("q"), {}
    for number, record in split_records(reported(lines, until=0.3), delimiter):
        if record.startswith(_COMMENT_MARKS):
            marked[len(records)] = lines[number - 1]
        records.append(record)
        starts.append(number)
        lines[number - 1] = ""  # so that a large file is not held twice
    lines.clear()
    width = _usual_width(records)
    comments = {starts[row]: line for row, line in marked.items() if _is_comment(line, records[row], width, delimiter)}
    is_data = ~np.isin(starts, list(comments))
    records, numbers = list(compress(records, is_data)), np.array(starts)[is_data]
    if records and all(map(_SINGLY_QUOTED.search, records[1:3] or records)):
        records = [_SINGLY_QUOTED.sub(r"\1", record) for record in records]
    sample = (
        cell for record in records[:: 1 + len(records) // SAMPLE_ROWS] for cell in record.split(SEPARATOR, 20)[:20]
    )
    style = number_style(sample, delimiter, options)
    form = f"{DELIMITERS[delimiter]}-separated text" if delimiter in DELIMITERS else "text in one column"
    form += " with decimal commas" if style.decimal == "," else ""
    with step(0.3, 1.0):
        grid = Grid.parse(records, numbers, style, form)
    above = {number: line for number, line in comments.items() if number < grid.lines[0]}
    if headed := _with_commented_header(grid, above, delimiter):
        grid = headed
        del comments[grid.lines[0]]
    notes = [f"Comment lines were skipped: {len(comments):,}, the first on line {min(comments)}."] if comments else []
    return replace(grid, notes=tuple(notes), without_hits=tuple(_without_hits(comments.values())))


def number_style(sample: Iterable[str], delimiter: str, options: ReadOptions) -> NumberStyle:
    """The stated one; or that of the cells, where the training file settles what 1.500 is if it was saved alike."""
    stated, usual = options.schema.decimal, options.trained.decimal if options.trained.delimiter == delimiter else None
    sample = list(sample)
    if usual == "," and delimiter != ";" and not options.trained.thousands and not any("," in cell for cell in sample):
        usual = None  # 5.234 was then written by another program
    style = NumberStyle.with_decimal(stated) if stated else NumberStyle.of(sample, delimiter, usual)
    return replace(style, missing=options.schema.missing)


def _without_hits(comments: Iterable[str]) -> Iterator[str]:
    """BLAST's -outfmt 7 names each query in a comment."""
    query: list[str] = []
    for line in comments:
        query = line.split()[2:3] if line.startswith("# Query:") else query
        if line.startswith("# 0 hits found"):
            yield from query


def _usual_width(records: Collection[str]) -> int:
    sample = (
        list(islice((record for record in records if not record.startswith(_COMMENT_MARKS)), SAMPLE_ROWS)) or records
    )
    return Counter(count_cells(record) for record in sample).most_common(1)[0][0]


def _is_comment(line: str, record: str, width: int, delimiter: str) -> bool:
    """A row may start with # or % too: QIIME's and Mash's headers do, and so may an id."""
    if line.startswith(('"', "#q2:")):
        return False
    cells = count_cells(record)
    if line.startswith("% "):
        return cells != width or delimiter in (" ", SEPARATOR)
    return line.startswith(("# ", "##")) or line.strip() in ("#", "%") or cells < max(min(2, width), width - 1)


def _with_commented_header(grid: Grid, above: dict[int, str], delimiter: str) -> Grid | None:
    """The grid under a comment that names its columns, as `numpy.savetxt` and BLAST's -outfmt 7 write one."""
    if not above or grid.width == 1 or shows_header(grid):
        return None
    number = next((number for number, line in above.items() if line.startswith(_BLAST_FIELDS)), max(above))
    comment = above[number]
    if comment.startswith(_BLAST_FIELDS):
        record = comment.removeprefix(_BLAST_FIELDS).replace(", ", SEPARATOR)
    elif comment.startswith(("%", "##")):
        return None
    else:
        record = next(split_records([comment[1:].lstrip(" ")], delimiter), (0, ""))[1]
    if count_cells(record) != grid.width:
        return None
    headed = grid.with_records([record, *grid.records], np.r_[number, grid.lines])
    if (headed.states[0] >= NUMBER).any() and not shows_header(headed):  # A row that was commented out.
        return None
    return None if suggests_header(grid) and not shows_header(headed) else replace(headed, has_header=True)


def is_workbook(file: InputFile) -> bool:
    return "xl/workbook.xml" in file.members or _is_open_document(file) or file.head.startswith(_COMPOUND_FILE)


def _is_open_document(file: InputFile) -> bool:
    return b"opendocument.spreadsheet" in file.head[:200] and "content.xml" in file.members


def read_workbook(file: InputFile, options: ReadOptions) -> Contents:
    grid, name, names = _chosen_sheet(file, options)
    contents = read_grid(grid, replace(options, name=None), called=name)
    notes = (f"The sheet {name!r} was read.",) if len(names) > 1 else ()
    return replace(contents, name=name, names=tuple(names), notes=(*notes, *contents.notes))


def sheet_grid(file: InputFile, options: ReadOptions) -> Grid:
    return _chosen_sheet(file, options)[0]


def _chosen_sheet(file: InputFile, options: ReadOptions) -> tuple[Grid, str, list[str]]:
    """Its cells, its name, and the names of all that hold anything."""
    from python_calamine import CalamineWorkbook, PasswordError

    file = file.unpacked()
    uncomputed = _scan(file) if file.members else {}
    has_merges = not _is_open_document(file)  # Calamine refuses to look for them there.
    with file.open() as stream, reading_as("a spreadsheet"):
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
        except PasswordError:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from None
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in workbook.sheet_names}
        names = [name for name, sheet in sheets.items() if sheet.height]
        if not names:
            raise InputError("The workbook is empty: no sheet holds any cells.")
        grids = {
            name: _grid_of_sheet(sheets[name], has_merges, options) for name in names if options.name in (None, name)
        }
    name = options.choose("sheet", names, [name for name, grid in grids.items() if _holds_data(grid, options)])
    if cell := uncomputed.get(f"xl/worksheets/sheet{list(sheets).index(name) + 1}.xml"):
        raise InputError(
            f"Cell {cell} holds a formula that was never computed. Open the workbook in a spreadsheet program, and "
            "save it again."
        )
    return replace(grids[name], sheet=name), name, names


def _grid_of_sheet(sheet: Any, has_merges: bool, options: ReadOptions) -> Grid:
    limits.check_count(sheet.height * sheet.width, limits.MAX_SHEET_CELLS, "cells in one sheet")
    rows = sheet.to_python()
    merges = sheet.merged_cell_ranges if has_merges else []
    # A merged cell speaks for every item that it spans. Across a table's columns it is a title, and stays one cell.
    for (top, left), (bottom, right) in np.array(merges, int).reshape(-1, 2, 2) - sheet.start:
        if 0 <= top < sheet.height and 0 <= left < sheet.width:
            is_across = options.schema.transpose and left > 0
            for cells in rows[top : bottom + 1]:
                stop = min(right + 1, len(cells)) if is_across else left + 1
                cells[left:stop] = [rows[top][left]] * (stop - left)
    used = range(sheet.start[0] + len(rows))[line_range(options.schema.lines)]
    above = max(used.start - sheet.start[0], 0)
    grid = Grid.of_values(
        rows[above : max(used.stop - sheet.start[0], 0)] or [[]], "spreadsheet", options.schema.missing
    )
    return replace(grid, lines=grid.lines + sheet.start[0] + above, first_column=sheet.start[1] + 1)


def _holds_data(grid: Grid, options: ReadOptions) -> bool:
    """Whether a sheet is more than a caption or a page of notes."""
    filled = grid.states != 0
    if options.known_ids:
        return any(cell in options.known_ids for row in range(min(grid.height, 20)) for cell in grid.row(row))
    is_full = min(grid.height, grid.width) > 1 and filled.mean() > 0.8
    return bool((grid.states >= NUMBER).sum() > filled.sum() / 4 or (is_full and options.wants != "matrix"))


def _scan(file: InputFile) -> dict[str, str]:
    """Each part's first formula without a value, which would be read as a gap. A sheet that is too large is refused.

    Calamine takes memory for the whole rectangle of a sheet at once, and aborts the process if it is refused.
    """
    with file.archive() as archive:
        return {member: _scan_part(archive, member) for member in archive.namelist() if member.lower().endswith(".xml")}


def _scan_part(archive: ZipFile, member: str) -> str:
    height = width = 0
    overlap, uncomputed = b"", ""
    with archive.open(member) as stream:
        while block := stream.read(_BLOCK_BYTES):
            if references := _CELL_REFERENCE.findall(overlap + block):
                letters, rows = map(set, zip(*references, strict=True))
                height, width = max(height, *map(int, rows)), max(width, *map(_column_number, letters))
                limits.check_count(height * width, limits.MAX_SHEET_CELLS, "cells in one sheet")
            if not uncomputed and b"<f" in block and (found := _BARE_FORMULA.search(block)):
                uncomputed = found[1].decode()
            overlap = block[-40:]
    return uncomputed


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
