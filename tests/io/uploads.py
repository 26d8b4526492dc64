"""Small files for the tests, held in memory as the app's uploads are."""

import io

import numpy as np
import pandas as pd

from simlearn.io import reading
from simlearn.io.options import ReadOptions

IDS = ["ant", "bee", "cat", "dog"]
DISTANCES = np.array([[0, 0.25, 0.5, 0.75], [0.25, 0, 1.5, 1.25], [0.5, 1.5, 0, 2.5], [0.75, 1.25, 2.5, 0]])
FRAME = pd.DataFrame(DISTANCES, IDS, IDS)


def upload(content, name="data"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def read(file, kind=None, **options):
    wants = {None: "anything", "items": "items"}.get(kind, "matrix")
    return reading.read(file, ReadOptions(wants=wants, kind=kind if wants == "matrix" else None, **options))


def saved(save, *args, name="data", **kwargs):
    """What `save(file, ...)` writes, as an upload that has not been rewound."""
    file = upload(b"", name)
    save(file, *args, **kwargs)
    return file


def workbook(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def assert_matrix(matrix, values=DISTANCES, ids=IDS):
    np.testing.assert_array_equal(matrix.values, values)
    assert matrix.row_ids == matrix.column_ids == (ids or [str(position) for position in range(len(values))])
    assert matrix.has_ids == bool(ids)
