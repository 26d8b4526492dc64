"""Columns that do not look like ids, but by which a table and its file of labels name the same items."""

import pandas as pd

from simlearn.data.loading.columns.clues import as_texts, has_fractions, names_each_row, parse_numbers
from simlearn.io.names import is_annotation_name
from simlearn.similarities.items import holds_vectors

_MOST_LEVELS = 6


def column_shared_with(frame: pd.DataFrame, labels: pd.DataFrame) -> str | None:
    """A column whose values all differ, and which the file of labels lists as its own."""
    for name in dict.fromkeys([*frame.columns.intersection(labels.columns), frame.columns[0]]):
        if frame.shape[1] > 1 < labels.shape[1] and names_each_row(frame[name]):
            listed = labels[name if name in labels.columns else labels.columns[0]]
            if _mostly_shared(as_texts(frame[name]).tolist(), listed.tolist()):
                return name
    return None


def columns_shared_with(frame: pd.DataFrame, labels: pd.DataFrame, label: str | None) -> list[str]:
    """The first few columns of both files that name each row together, as the levels of a pandas MultiIndex do."""
    shared = [name for name in frame.columns.intersection(labels.columns)[:_MOST_LEVELS] if _is_level(frame[name])]
    shared = [name for name in shared if name != label and (label is not None or not is_annotation_name(name))]
    for count in range(2, min(len(shared), frame.shape[1] - 1, labels.shape[1] - 1) + 1):
        ids = joint_ids(frame[shared[:count]])
        if len(set(ids)) == len(ids) and _mostly_shared(ids, joint_ids(labels[shared[:count]])):
            return shared[:count]
    return []


def joint_ids(levels: pd.DataFrame) -> list[str]:
    return list(map(" / ".join, zip(*(as_texts(level).fillna("") for _, level in levels.items()), strict=True)))


def _is_level(column: pd.Series) -> bool:
    """Files without a header share the names "0" and "1", which says nothing."""
    return not (str(column.name).isdigit() or holds_vectors(column) or has_fractions(parse_numbers(column)))


def _mostly_shared(ids: list[str], listed: list[str]) -> bool:
    return len(set(ids) & set(listed)) > min(len(ids), len(listed)) / 2
