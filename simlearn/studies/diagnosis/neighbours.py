"""An item's nearest neighbours, as a table with their raw values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.neighbours import nearest
from simlearn.errors import InputError
from simlearn.similarities.items import as_text


def neighbours_of(data: Dataset, ids: Iterable[Any], count: int) -> list[pd.DataFrame]:
    """For each id: its neighbours' ids and labels, and their raw values in a column named after the data's kind."""
    rows = positions_of(data, ids)
    found = (near[near >= 0] for near in nearest(data, rows, np.arange(len(data)), min(count, len(data))).positions)
    tables = (
        pd.DataFrame({"id": data.ids[near], "label": data.labels[near], data.kind: data.raw_block([row], near)[0]})
        for row, near in zip(rows, map(np.sort, found), strict=True)
    )
    return [
        table.sort_values(data.kind, ascending=data.kind == "distance", kind="stable", ignore_index=True)
        for table in tables
    ]


def positions_of(data: Dataset, ids: Iterable[Any]) -> np.ndarray:
    wanted = [name if isinstance(name, str) else as_text(name) for name in ids]
    found = np.flatnonzero(pd.Index(data.ids, dtype=object).isin(wanted))
    position = dict(zip(data.ids[found], found, strict=True))
    if missing := [name for name in wanted if name not in position]:
        raise InputError(
            f"None of the {len(data):,} items that were compared has the id {missing[0]!r}. "
            f"Give an id as the results list it, such as {data.ids[0]!r}."
        )
    return np.array([position[name] for name in wanted], dtype=np.intp)
