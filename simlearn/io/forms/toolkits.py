"""The tables of learning toolkits: Weka's ARFF, svmlight and LIBSVM, and the .ts form of aeon and sktime."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.parsing import SEPARATOR, NumberStyle
from simlearn.io.columns import text_column, vector_column
from simlearn.io.contents import Matrix, Table
from simlearn.io.input_file import InputFile, read_text, reported
from simlearn.io.matrices import make_matrix
from simlearn.io.names import unique_names
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import KindGuess
from simlearn.progress import step

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|%|$))|[^,%]*)\s*(,|%.*|$)")
_WORD = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

_START = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?(\s+qid:\d+)?(\s+\d+:[-+.\w?]+)*(\s+\d*:?)?")
_NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)"
_ENTRIES = re.compile(rf"(\d{{1,15}}:{_NUMBER}(\s+|$))*+", re.I | re.A)

_TAG = re.compile(
    r"@(problemname|timestamps|missing|univariate|dimensions?|equallength|classlabel|targetlabel)\s", re.I
)
_STAMPED_VALUE = re.compile(r"\(([^()]*),([^(),]*)\)")


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: list[str]


def is_arff(file: InputFile) -> bool:
    lines = (line.strip() for line in file.opening.split("\n"))
    first = next((line for line in lines if line and not line.startswith(("%", "#"))), "")
    return re.match(r"@(relation|attribute)\s", first, re.I) is not None or (file.suffix == ".arff" and not first)


def read_arff(file: InputFile, options: ReadOptions) -> Table:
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


def is_svmlight(file: InputFile) -> bool:
    lines = [line for line in (line.partition("#")[0].strip() for line in file.opening.split("\n")) if line][:3]
    return all(_START.fullmatch(line) for line in lines) and any(re.search(r"\s\d+:", line) for line in lines)


def read_svmlight(file: InputFile, options: ReadOptions) -> Matrix | Table:
    """A label, then `index:value` pairs. With a serial number at index 0, a precomputed kernel."""
    text, notes = read_text(file)
    stripped = ((number, line.partition("#")[0].split(None, 1)) for number, line in enumerate(text, 1))
    rows = {number: words for number, words in stripped if words}
    labels = _labels(rows)
    entries = [_entries(number, "".join(words[1:])) for number, words in reported(rows.items())]
    indexes = np.concatenate([pairs[:, 0] for pairs in entries]).astype(np.int64)
    first, last = (0 if 0 in indexes else 1), int(indexes.max(initial=1))
    limits.check_table(len(rows), last)
    values = np.zeros((len(rows), last + 1 - first))
    positions = np.repeat(np.arange(len(rows)), [len(pairs) for pairs in entries])
    values[positions, indexes - first] = np.concatenate([pairs[:, 1] for pairs in entries])
    could_be_kernel = first == 0 and last > 0 and options.wants in ("anything", "matrix")
    if could_be_kernel and (matrix := _kernel(values, labels, options)):
        return matrix
    frame = pd.DataFrame(values, columns=[str(index) for index in range(first, last + 1)], copy=False)
    frame.insert(0, "label", text_column(labels))
    return Table(
        frame=frame[["label"]] if options.wants == "labels" else frame,
        has_header=True,
        label_column="label",
        lines=np.array(list(rows)),
        absent_is_zero=True,
        form="svmlight",
        notes=(*notes, "A feature that a row does not list is 0."),
    )


def _labels(rows: dict[int, list[str]]) -> list[str]:
    """The labels as written, except that 1 and +1 are one class."""
    spellings: dict[str, str] = {}
    for number, (label, *_) in rows.items():
        if ":" in label or "," in label:
            raise InputError(f"Line {number} starts with {label[:40]!r}, not with one label. Give each row one label.")
    return [spellings.setdefault(label.removeprefix("+"), label) for label, *_ in rows.values()]


def _entries(number: int, line: str) -> np.ndarray:
    """A row's (index, value) pairs."""
    # LIBSVM allows anything as the serial number of a test item.
    line = re.sub(r"^qid:\d+\s*", "", line).replace("0:?", "0:nan", 1).strip()
    if stray := _ENTRIES.sub("", line, count=1).split():
        raise InputError(f"Line {number} holds {stray[0][:40]!r}, which is not of the form index:number. Correct it.")
    pairs = np.array(line.replace(":", " ").split(), dtype=float).reshape(-1, 2)
    if len(np.unique(pairs[:, 0])) < len(pairs):
        raise InputError(f"Line {number} gives one index twice. Keep one of its values.")
    return pairs


def _kernel(values: np.ndarray, labels: list[str], options: ReadOptions) -> Matrix | None:
    """Column j is the training item whose serial number is j. A file of test items has its own rows."""
    serials, kernel = values[:, 0], values[:, 1:]
    is_numbered = np.array_equal(np.sort(serials), np.arange(1, len(serials) + 1))
    if is_numbered and len(kernel) == kernel.shape[1]:
        order = np.argsort(serials)
        kernel, labels = kernel[order], [labels[row] for row in order]
    elif options.wants != "matrix" and not np.isnan(serials).all():
        return None
    told: KindGuess = ("similarity", "LIBSVM's precomputed form holds a kernel.")
    matrix = make_matrix(
        np.ascontiguousarray(kernel), options, form="LIBSVM precomputed kernel", told=told, absent_is_zero=True
    )
    return replace(matrix, variables={"label": np.array(labels)})


def is_time_series(file: InputFile) -> bool:
    lines = (line.strip() for line in file.opening.split("\n"))
    return _TAG.match(next((line for line in lines if line and not line.startswith(("#", "%"))), "")) is not None


def read_time_series(file: InputFile, options: ReadOptions) -> Table:
    """A series per line, with colons between its channels and before its label."""
    text, notes = read_text(file)
    lines = {number: line.strip() for number, line in enumerate(text, 1) if line.strip()[:1] not in ("", "#", "%")}
    tags = " ".join(line.lower() for line in lines.values() if line.startswith("@"))
    rows = {number: line for number, line in lines.items() if not line.startswith("@")}
    if not rows:
        raise InputError("The .ts file has no series after @data. Check that it is complete.")
    has_labels = re.search(r"@(class|target)label\s+true", tags) is not None
    if has_stamps := re.search(r"@timestamps\s+true", tags) is not None:
        notes += ("Each series was interpolated to even steps between its first and last time stamp.",)
    series, labels = [], []
    for number, line in reported(rows.items()):
        channels = (_STAMPED_VALUE.sub(r"\2", line) if has_stamps else line).split(":")
        labels.append(channels.pop() if has_labels else "")
        series.append(_series(channels, number, [stamp for stamp, _ in _STAMPED_VALUE.findall(line) if has_stamps]))
        if len(series[-1]) != len(series[0]):
            raise InputError(
                f"Line {number} has {len(series[-1])} channels, and the first series has {len(series[0])}. "
                "Give every series the same channels."
            )
    columns = {"series": vector_column([own[0] if len(own) == 1 else own for own in series])}
    if has_labels:
        columns["label"] = text_column("" if label.strip() == "?" else label for label in labels)
    return Table(
        frame=pd.DataFrame(columns),
        has_header=True,
        label_column="label" if has_labels else None,
        item_type="series",
        item_shape=series[0].shape if len(series[0]) > 1 else None,
        lines=np.array(list(rows)),
        form=".ts time series",
        notes=notes,
    )


def _series(channels: list[str], number: int, stamps: list[str]) -> np.ndarray:
    """Channels x steps. A short channel ends in gaps."""
    try:
        values = [np.array(channel.replace("?", "nan").split(","), dtype=float) for channel in channels]
        steps = max(map(len, values))
        if stamps:
            times = pd.to_numeric(pd.Series(stamps), errors="coerce")
            times = pd.to_datetime(stamps, utc=True, format="mixed").astype("int64") if times.hasnans else times
            values = list(map(_evenly, values, np.split(np.array(times, float), np.cumsum(list(map(len, values))))))
    except ValueError:
        raise InputError(
            f"Line {number} is not a series: numbers parted by commas, with a colon after each channel. Correct it."
        ) from None
    return np.array([np.pad(own, (0, steps - len(own)), constant_values=np.nan) for own in values])


def _evenly(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    even, is_known = np.linspace(times[0], times[-1], len(values)), ~np.isnan(values)
    return np.interp(even, times[is_known], values[is_known]) if is_known.any() else values
