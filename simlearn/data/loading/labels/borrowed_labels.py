"""Taking the labels of another dataset of the same items."""

import pandas as pd

from simlearn.data.dataset import Dataset
from simlearn.data.loading.columns.clues import as_texts, worth_asking
from simlearn.io import Table

_AGREEMENT_OF_A_COPY = 0.98
_ROWS_COMPARED = 2_000


def real_name(column: str | None) -> str:
    """Empty where there is no column, or it has only its position for a name."""
    return "" if column is None or column.isdigit() else column


def as_table(lender: Dataset) -> Table:
    label = real_name(lender.origin.label_column) or "label"
    id_column = ("id" if label != "id" else "item") if lender.has_ids else None
    columns = {label: lender.labels} if id_column is None else {id_column: lender.ids, label: lender.labels}
    frame = pd.DataFrame(columns, dtype=object)
    return Table(form="another dataset", frame=frame, has_header=True, id_column=id_column, label_column=label)


def leaking_columns(own: pd.DataFrame, labels: pd.Series, lender: Dataset) -> list[str]:
    """A table's own copies of the label, however spelled, and its columns that had a role in the lender's file."""
    origin = lender.origin
    roles = {real_name(name).casefold() for name in (origin.label_column, origin.group_column, origin.split_column)}
    known = labels.dropna()
    known = as_texts(known.iloc[:: 1 + len(known) // _ROWS_COMPARED])

    def is_copy(name: str) -> bool:
        values = as_texts(own[name].loc[known.index])
        if values.nunique() != known.nunique():
            return False
        counts = pd.crosstab(values, known)
        return min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) >= _AGREEMENT_OF_A_COPY * values.count()

    return [name for name in worth_asking(own) if name.casefold() in roles or is_copy(name)]
