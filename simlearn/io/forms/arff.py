"""Weka's ARFF, dense or sparse."""

import re
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import NumberStyle
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.contents import Table
from simlearn.io.ids import unique_names
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported
from simlearn.progress import step

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|%|$))|[^,%]*)\s*(,|%.*|$)")
_WORD = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: list[str]


def recognises(file: InputFile) -> bool:
    lines = (line.strip() for line in file.opening.split("\n"))
    first = next((line for line in lines if line and not line.startswith(("%", "#"))), "")
    return re.match(r"@(relation|attribute)\s", first, re.I) is not None or (file.suffix == ".arff" and not first)


def read(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    stripped = ((number, line.strip()) for number, line in enumerate(text, 1))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            attributes.append(_attribute(number, line))
    rows = dict(lines)
    if not attributes or not rows:
        raise InputError("The ARFF file has no @attribute lines, or no rows after @data. Check that it is complete.")
    limits.check_table(len(rows), len(attributes))
    records = [_record(number, line, attributes) for number, line in reported(rows.items(), until=0.5)]
    with step(0.5, 1.0):
        grid = Grid.parse(records, list(rows), NumberStyle(), "ARFF")
    if (wrong := grid.lengths != len(attributes)).any():
        raise grid.wrong_length(int(wrong.argmax()), len(attributes))
    names = unique_names(attribute.name for attribute in attributes)
    named = [name for name in names if name.lower() in ("class", "target", "label")]
    label = named[-1] if named else names[-1] if attributes[-1].levels else None
    numeric = [place for place, attribute in enumerate(attributes) if attribute.is_numeric and names[place] != label]
    grid.check_numbers(numeric, names=[names[place] for place in numeric])

    def as_written(name: str) -> pd.Series:
        return pd.Series(grid.columns([names.index(name)])[0], dtype="str")

    texts = sorted(set(range(len(names))) - set(numeric))
    columns = dict(zip(names, grid.numbers.T, strict=True))
    for place, cells in zip(texts, grid.columns(texts), strict=True):
        columns[names[place]] = pd.Series(cells, dtype="str")
    table = Table(frame=pd.DataFrame(columns), has_header=True, label_column=label, form="ARFF", notes=notes)
    return replace(table, lines=grid.lines, as_written=as_written)


def _attribute(number: int, line: str) -> _Attribute:
    declared = _ATTRIBUTE.fullmatch(line)
    if declared is None:
        raise InputError(f"Line {number} is not of the form `@attribute name type`. Correct it.")
    name, declared_type = _unquote(declared[1]), declared[2]
    if declared_type.startswith("{"):
        return _Attribute(name, False, [_unquote(level) for level in _cells(declared_type[1:].rpartition("}")[0])])
    if not re.match(r"numeric|real|integer|string|date", declared_type, re.I):
        raise InputError(
            f"Line {number}: the attribute {name!r} has the type {declared_type[:30]!r}, which is not read. Use "
            "numeric, nominal, string or date attributes."
        )
    return _Attribute(name, declared_type[0].lower() in "nri", [])


def _record(number: int, line: str, attributes: list[_Attribute]) -> str:
    line = _WEIGHT.sub("", line) if line.endswith("}") else line
    if line.startswith("{"):
        # An omitted value is 0, which for a nominal attribute means its first level.
        cells = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
        for entry in filter(None, _cells(line[1:].rpartition("}")[0] if "}" in line else "}")):
            parts = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
            if parts is None or int(parts[1]) >= len(cells):
                raise InputError(
                    f"Line {number} holds {entry[:40]!r}, which is not an attribute's index and a value. Correct it."
                )
            cells[int(parts[1])] = _unquote(parts[2])
        return SEPARATOR.join(cells)
    if line.count(",") == len(attributes) - 1 and not any(mark in line for mark in "'\"%?"):
        return line.replace(",", SEPARATOR)
    # Weka parts values at commas, tabs and spaces alike. Other programs leave spaces in a value unquoted.
    words = [word for word in _WORD.findall(line) if not word.startswith("%")]
    cells = words if len(words) == len(attributes) or "," not in line else _cells(line)
    return SEPARATOR.join(map(_unquote, cells))


def _cells(line: str) -> list[str]:
    cells = []
    for cell in _CELL.finditer(line):
        cells.append(cell[1].strip())
        if cell[2] != ",":
            break
    return cells


def _unquote(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "?" else cell
