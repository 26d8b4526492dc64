"""Telling by the labels' ids that a table has its items in columns, as tables of abundances and expression do."""

import pandas as pd

from simlearn.io import Table
from simlearn.io.ids import are_positions

TRANSPOSED = "The table was transposed, since the labels' ids name its columns and not its rows."


class ItemsAreColumns(Exception):
    """The table must be read again, transposed."""


def labels_name_columns(table: Table, ids: list[str] | None, labels: pd.DataFrame) -> bool:
    names, has_ids = table.frame.select_dtypes("number").columns, ids is not None and not are_positions(ids)
    if not table.has_header or table.is_transposed or (are_positions(names.tolist()) and not has_ids):
        return False
    keys = [column for _, column in labels.items() if column.nunique() > column.count() / 2]
    in_columns, in_rows = (max((key.isin(side).sum() for key in keys), default=0) for side in (names, ids or ()))
    # With a label for each row, a few ids may equal the names of columns by chance.
    expected = len(labels) if len(labels) == len(table.frame) else min(len(labels), len(names))
    return bool(in_columns > max(in_rows, expected / 2, 1))
