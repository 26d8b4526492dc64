"""What was guessed about a file, in brief: as one line, and as a role for each of its columns."""

from typing import Any

import pandas as pd

from simlearn.data.dataset import Dataset
from simlearn.data.loading.annotations import real_name
from simlearn.data.reading import Topic
from simlearn.errors import name_some

_OF_A_PAIR = ("first id", "second id", "value")
_ASIDE = "set aside"


def in_one_line(data: Dataset) -> str:
    return "Read with " + "; ".join([*_label(data), data.compared_by, *other_guesses(data)]) + "."


def _label(data: Dataset) -> list[str]:
    return [f"the label {label!r}"] if (label := real_name(data.origin.label_column)) else []


def other_guesses(data: Dataset) -> list[str]:
    """Those besides the label and the similarity: which part of the file was read, and which columns were not."""
    findings = {finding.topic: finding for finding in data.reading.findings}
    guesses = [f"values from {part.value!r}"] if (part := findings.get(Topic.PART)) and part.reason else []
    if aside := findings.get(Topic.COLUMNS_SET_ASIDE):
        return [*guesses, f"{aside.value.split(': ', 1)[1]} {_ASIDE}"]
    return [*guesses, f"{name_some(ignored)} {_ASIDE}"] if (ignored := data.origin.schema.ignore) else guesses


def column_roles(data: Dataset, rows: pd.DataFrame) -> list[str]:
    """For each column of `rows`, which are the first of the file, as `first_rows` gives them."""
    origin, width = data.origin, rows.shape[1]
    if origin.pair_columns:
        places = dict(zip(origin.pair_columns, _OF_A_PAIR, strict=False))
        return [places.get(place, _ASIDE) for place in range(width)]
    named: dict[Any, str] = {
        **dict.fromkeys(origin.schema.ignore, _ASIDE),
        data._info.strata_column: "strata",
        origin.split_column: "split",
        origin.group_column: "group",
        origin.label_column: "label",
        origin.id_column or origin.schema.id_column: "id",
    }
    if origin.columns and not origin.schema.transpose:
        used = set(map(str, getattr(data.originals, "columns", origin.columns)))
        roles = [named.get(name, "feature" if name in used else _ASIDE) for name in origin.columns]
        filled = rows.ne("").any().to_numpy()  # empty columns at the left edge are no part of the table
        return [*[""] * int(filled.argmax()), *roles, *[""] * width][:width]
    usual, ids = "item" if origin.columns else "value", set(data.ids) if data.has_ids else set()
    return [
        next((named[cell] for cell in column if cell in named), "id" if column.isin(ids).mean() > 0.5 else usual)
        for _, column in rows.items()
    ]
