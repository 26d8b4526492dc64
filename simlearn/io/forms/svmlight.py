"""svmlight and LIBSVM: a label, then `index:value` pairs. With a serial number at index 0, a precomputed kernel."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.columns import text_column
from simlearn.io.contents import Matrix, Table
from simlearn.io.kinds import KindGuess
from simlearn.io.matrices import make_matrix
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text, reported

_START = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?(\s+qid:\d+)?(\s+\d+:[-+.\w?]+)*(\s+\d*:?)?")
_NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)"
_ENTRIES = re.compile(rf"(\d{{1,15}}:{_NUMBER}(\s+|$))*+", re.I | re.A)


def recognises(file: InputFile) -> bool:
    lines = [line for line in (line.partition("#")[0].strip() for line in file.opening.split("\n")) if line][:3]
    return all(_START.fullmatch(line) for line in lines) and any(re.search(r"\s\d+:", line) for line in lines)


def read(file: InputFile, options: ReadOptions) -> Matrix | Table:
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
