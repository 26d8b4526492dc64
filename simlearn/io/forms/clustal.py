"""Clustal's percent identity matrix (.pim): a banner of comments, then rows of `1: name values`."""

import re

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import TEXT, NumberStyle
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.contents import Matrix
from simlearn.io.matrices import make_matrix
from simlearn.io.request import Request
from simlearn.io.source import Source
from simlearn.io.text import opening, read_text, reported
from simlearn.progress import part

_START = re.compile(r" *1: +\S+ +(100(\.0+)?|-?nan)\s")


def recognises(source: Source) -> bool:
    lines = (line for line in opening(source).split("\n") if line.strip() and not line.startswith("#"))
    return _START.match(next(lines, "")) is not None


def read(source: Source, request: Request) -> Matrix:
    text = read_text(source)
    rows = {number: line for number, line in enumerate(text.lines, 1) if line.strip() and not line.startswith("#")}
    form = "Clustal percent identity matrix"
    records = [SEPARATOR.join(line.split()) for line in reported(rows.values(), source, until=0.5)]
    grid = Grid.parse(records, list(rows), NumberStyle(), form, part(source.progress, 0.5, 1.0))
    if (wrong := grid.lengths != grid.lengths[0]).any():
        raise grid.wrong_length(int(wrong.argmax()), grid.lengths[0])
    if grid.width - 2 != grid.height:
        raise InputError(
            f"The {form} has {grid.height:,} rows of {grid.width - 2:,} values. Check that it is complete."
        )
    if (is_text := grid.states[:, 2:] == TEXT).any():
        row, column = np.argwhere(is_text)[0]
        raise grid.not_a_number(row, column + 2)
    return make_matrix(
        np.ascontiguousarray(grid.numbers[:, 2:]),
        request,
        form=form,
        row_ids=grid.column(1),
        notes=text.notes,
        told=("similarity", "The values are percent identities."),
    )
