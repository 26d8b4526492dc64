"""Leaving items out and changing labels. The result's reading says what was done."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simlearn.data.item_info import ItemInfo, gather_info
from simlearn.data.reading import Reading, Topic, counted, found
from simlearn.errors import InputError
from simlearn.similarities.items import as_text

if TYPE_CHECKING:
    from simlearn.data.dataset import Dataset


def subset(data: "Dataset", ids: Iterable[Any]) -> "Dataset":
    given = [ids] if isinstance(ids, str) else list(ids)
    if any(isinstance(one, bool | np.bool_) for one in given):
        raise InputError("subset takes ids, not a mask. For a mask, pass data.ids[mask].")
    rows = np.unique(data.positions_of(given))
    if len(rows) < 2:
        raise InputError(f"That leaves {counted(len(rows), 'item')}. Keep at least two.")
    if len(rows) == len(data):
        return data
    info = data._info_at(rows)
    left_out = info.left_out + len(data) - len(rows)
    info = replace(info, left_out=left_out, relabelled=info.relabelled.intersection(data.ids[rows]))
    return _edited(data, rows, info, data.labels[rows])


def relabel(data: "Dataset", changes: Mapping[Any, Any] | pd.Series) -> "Dataset":
    if not isinstance(changes, Mapping | pd.Series):
        raise InputError("relabel takes a dict from ids to labels, such as {'s1': 'gut', 's2': None}.")
    changes, labels = dict(changes.items()), data.labels.astype(object)
    by_text = {as_text(label): label for label in data.classes}  # or 8 would be a new class beside '8'
    for row, label in zip(data.positions_of(changes), changes.values(), strict=True):
        labels[row] = None if pd.isna(label) else by_text.get(as_text(label), label)
    is_changed = (labels != data.labels) & (pd.notna(labels) | pd.notna(data.labels))
    if not is_changed.any():
        return data
    info = replace(data._info, ids=data.ids, relabelled=data._info.relabelled.union(data.ids[is_changed]))
    return _edited(data, np.arange(len(data)), info, labels)


def _edited(data: "Dataset", rows: np.ndarray, info: ItemInfo, labels: np.ndarray) -> "Dataset":
    """The labels and the split are checked as when they were loaded: a class or a side may have gone."""
    had_labels = (data.codes >= 0).any() or pd.notna(labels).any()
    checked = gather_info(len(rows), labels if had_labels else None, None, None, info.is_test, data.task)
    info = replace(info, classes=checked.classes, codes=checked.codes, values=checked.values)
    edits = [f"{counted(info.left_out, 'item')} left out"] if info.left_out else []
    edits += [f"{counted(len(info.relabelled), 'label')} changed"] if info.relabelled else []
    reading = found(Topic.SIZE, counted(len(rows), "item")) + found(Topic.EDITS, " and ".join(edits), "After loading.")
    reading += Reading(checked.reading.findings) + data.reading
    findings = sorted(reading.findings, key=lambda finding: list(Topic).index(finding.topic))
    return replace(data.take(rows, info), reading=replace(reading, findings=tuple(findings)))
