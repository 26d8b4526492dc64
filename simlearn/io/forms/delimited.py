"""Delimited text: CSV, TSV and columns parted by spaces."""

import re
from array import array
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from simlearn.io.cells.grid import SAMPLE_ROWS, Grid
from simlearn.io.cells.header import shows_header, suggests_header
from simlearn.io.cells.layouts import read_grid
from simlearn.io.cells.numbers import NUMBER, NumberStyle
from simlearn.io.cells.records import DELIMITERS, SEPARATOR, count_cells, find_delimiter, split_records
from simlearn.io.contents import Contents
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported
from simlearn.progress import step

_COMMENT_MARKS = ("#", "%")
_BLAST_FIELDS = "# Fields: "
_NETWORKX_EDGE = re.compile(r"(\S+ \S+) \{(?:.*'weight': (?:np\.\w+\()?([^,)}]+))?.*\}")


def read(file: InputFile, options: ReadOptions, called: str = "") -> Contents:
    return read_grid(grid_of(file, options), options, called)


def grid_of(file: InputFile, options: ReadOptions) -> Grid:
    """The file's cells, before anything is made of them."""
    text, notes = read_text(file)
    lines = _without_wrapping(text)
    if stated := re.fullmatch(r'"?sep=([\t;,|])"?[\t;,]*', lines[0]):
        delimiter, lines[0] = stated[1], ""
    else:
        delimiter = find_delimiter(lines, prefers_one_column=options.wants == "strings" or file.suffix == ".csv")
    grid = _grid(lines, delimiter)
    return replace(grid, delimiter=delimiter, notes=(*notes, *grid.notes))


def _without_wrapping(lines: list[str]) -> list[str]:
    """Undo a code fence around pasted text, and the dictionaries in networkx's edge lists."""
    if lines[0].startswith("```"):
        return ["" if line.startswith("```") else line for line in lines]
    if _NETWORKX_EDGE.fullmatch(lines[0][:1000]):
        weight = " 1" if any("'weight'" in line for line in lines) else ""
        edges = ((line, _NETWORKX_EDGE.fullmatch(line)) for line in lines)
        header = ["source target weight"] if weight else ["source target"]
        return header + [line if not edge else edge[1] + (f" {edge[2]}" if edge[2] else weight) for line, edge in edges]
    return lines


def _grid(lines: list[str], delimiter: str) -> Grid:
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
    sample = records[:: 1 + len(records) // SAMPLE_ROWS]
    style = NumberStyle.of((cell for record in sample for cell in record.split(SEPARATOR, 20)[:20]), delimiter)
    form = f"{DELIMITERS[delimiter]}-separated text" if delimiter in DELIMITERS else "text in one column"
    form += " with decimal commas" if style.decimal == "," else ""
    with step(0.3, 1.0):
        grid = Grid.parse(records, numbers, style, form)
    above = {number: line for number, line in comments.items() if number < grid.lines[0]}
    if headed := _with_commented_header(grid, above, delimiter):
        grid = headed
        del comments[grid.lines[0]]
    notes = [f"Comment lines were skipped: {len(comments):,}, the first on line {min(comments)}."] if comments else []
    return replace(grid, notes=tuple(notes))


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
