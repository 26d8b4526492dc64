"""Delimited text: CSV, TSV and columns parted by spaces."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import shows_header
from simlearn.io.cells.layouts import read_grid
from simlearn.io.cells.numbers import NumberStyle
from simlearn.io.cells.records import DELIMITERS, SEPARATOR, find_delimiter, split_records
from simlearn.io.contents import Reading
from simlearn.io.request import Request
from simlearn.io.source import Source
from simlearn.io.text import read_text

_SAMPLE_RECORDS = 200
_NETWORKX_EDGE = re.compile(r"(\S+ \S+) \{(?:.*'weight': (?:np\.\w+\()?([^,)}]+))?.*\}")


def read(source: Source, request: Request, called: str = "") -> Reading:
    text = read_text(source)
    lines = _without_wrapping(text.lines)
    if stated := re.fullmatch(r'"?sep=([\t;,|])"?[\t;,]*', lines[0]):
        delimiter, lines[0] = stated[1], ""
    else:
        delimiter = find_delimiter(lines, prefers_one_column=source.suffix == ".csv")
    grid = _grid(lines, delimiter)
    return read_grid(replace(grid, notes=(*text.notes, *grid.notes)), request, called)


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
    numbers, records = [], []
    for number, record in split_records(lines, delimiter):
        numbers.append(number)
        records.append(record)
    marked = [index for index, record in enumerate(records) if record.startswith(("#", "%"))]
    comments: dict[int, str] = {}
    if marked:
        width = _usual_width(records)
        comments = {
            numbers[index]: lines[numbers[index] - 1]
            for index in marked
            if _is_comment(lines[numbers[index] - 1], records[index], width, index)
        }
        records = [record for number, record in zip(numbers, records, strict=True) if number not in comments]
        numbers = [number for number in numbers if number not in comments]
    sample = records[:: 1 + len(records) // _SAMPLE_RECORDS]
    style = NumberStyle.of((cell for record in sample for cell in record.split(SEPARATOR, 40)[:40]), delimiter)
    form = f"{DELIMITERS[delimiter]}-separated text" if delimiter in DELIMITERS else "text in one column"
    grid = Grid.parse(records, numbers, style, form + (" with decimal commas" if style.decimal == "," else ""))
    if header := _commented_header(grid, comments, delimiter):
        del comments[header[0]]
        grid = replace(grid.with_records([header[1], *records], np.array([header[0], *numbers])), has_header=True)
    if comments:
        grid = replace(grid, notes=(f"Comment lines were skipped: {len(comments):,}, from line {min(comments)} on.",))
    return grid


def _usual_width(records: list[str]) -> int:
    sample = [record for record in records[: 10 * _SAMPLE_RECORDS] if not record.startswith(("#", "%"))] or records
    return Counter(record.count(SEPARATOR) + 1 for record in sample[:_SAMPLE_RECORDS]).most_common(1)[0][0]


def _is_comment(line: str, record: str, width: int, index: int) -> bool:
    """A row may start with # too: QIIME's and Mash's headers do, and so may an id."""
    if line.startswith('"'):
        return line.startswith('"#q2:')
    if line.startswith(("# ", "% ", "##", "#q2:")) or line.strip() in ("#", "%"):
        return True
    cells = record.count(SEPARATOR) + 1
    return cells < width and (index > 0 or cells < width - 1 or cells == 1)


def _commented_header(grid: Grid, comments: dict[int, str], delimiter: str) -> tuple[int, str] | None:
    """The line and the record of a comment above the data that names its columns, as `numpy.savetxt` writes one."""
    above = [number for number in comments if number < grid.lines[0]]
    for number in reversed(above[-3:]):
        comment = comments[number]
        if comment.startswith("# Fields: "):  # BLAST's -outfmt 7
            record = comment.removeprefix("# Fields: ").replace(", ", SEPARATOR)
        elif number == above[-1] and not comment.startswith(("##", "#q2:")) and (delimiter != " " or comment[0] == "#"):
            record = next(split_records([comment[1:].lstrip(" ")], delimiter), (0, ""))[1]
        else:
            continue
        if record.count(SEPARATOR) + 1 == grid.width > 1 and not shows_header(grid):
            return number, record
    return None
