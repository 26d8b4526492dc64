"""An ordination as scikit-bio and QIIME 2 write it: a table of the samples' places along the axes."""

import re

import pandas as pd

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import NumberStyle
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.columns import text_column
from simlearn.io.contents import Table
from simlearn.io.request import ReadOptions
from simlearn.io.source import InputFile
from simlearn.io.text import read_text

_SITES = re.compile(r"Site\t([1-9]\d*)\t[1-9]\d*\s*")


def recognises(file: InputFile) -> bool:
    return re.match(r"Eigvals\t\d+\s*\n", file.opening) is not None


def read(file: InputFile, options: ReadOptions) -> Table:
    text, notes = read_text(file)
    start, count = next(
        ((at, int(found[1])) for at, line in enumerate(text, 1) if (found := _SITES.fullmatch(line))), (0, 0)
    )
    records = [line.replace("\t", SEPARATOR) for line in text[start : start + count]]
    if not count or len(records) < count:
        raise InputError("The ordination has no whole section 'Site', which holds the samples. Save it again.")
    grid = Grid.parse(records, range(start + 1, start + count + 1), NumberStyle(), "ordination")
    grid.check_lengths(0)
    grid.check_numbers(range(1, grid.width))
    frame = pd.DataFrame(grid.numbers[:, 1:], columns=[f"PC{axis}" for axis in range(1, grid.width)])
    frame.insert(0, "id", text_column(grid.column(0)))
    return Table(frame=frame, has_header=True, id_column="id", lines=grid.lines, form=grid.form, notes=notes)
