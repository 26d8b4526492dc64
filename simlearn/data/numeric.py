"""A number as the target, and the ranges into which numbers are sorted where classes would be."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from simlearn.data.reading import Reading, Topic, counted, found
from simlearn.data.separation import NONE
from simlearn.errors import ChoiceNeeded, InputError, LabelsUnusable

Task = Literal["classification", "regression"]
TASKS: dict[Task, str] = {"classification": "classes", "regression": "a number to predict"}

RANGES = 5
_LARGEST = 1e100
_MOSTLY = 0.8
_FEW_CLASSES, _UNEVEN = 10, 5
_NINES = re.compile(r"-?9+(\.9+)?")
_LEAST_OTHERS = 10


def as_task(task: Any) -> Task:
    if task is not None and (not isinstance(task, str) or task not in TASKS):
        raise InputError(f"Unknown task {task!r}. Choose one of: {', '.join(TASKS)}.")
    return "regression" if task == "regression" else "classification"


def task_of(data: Any) -> Task:
    """For checking options before anything is computed. What is no dataset is refused later."""
    return getattr(data, "task", "classification")


def as_target(labels: np.ndarray) -> np.ndarray:
    """Floats, with NaN for None, NaN and blank text."""
    if labels.dtype.kind in "mM":
        raise InputError("Regression needs numbers, but the labels are dates or times. Turn them into days or hours.")
    given = pd.Series(labels if labels.dtype.kind in "biuf" else labels.astype(object))
    values = pd.to_numeric(given, errors="coerce").to_numpy(dtype=float, na_value=np.nan, copy=True)
    for row in np.flatnonzero(~(np.abs(values) < _LARGEST) & given.notna().to_numpy()):
        if str(labels[row]).strip():
            raise InputError(
                f"Regression needs ordinary numbers, but item {row + 1:,} has the label {str(labels[row])!r:.60}. "
                "Correct it, leave it blank, or leave task out to treat the labels as classes."
            )
    if np.isnan(values).all():
        raise LabelsUnusable("No item has a label: every one is empty.")
    if np.nanmin(values) == np.nanmax(values):
        raise LabelsUnusable(
            f"Every labelled item has the value {np.nanmin(values):g}, so there is nothing to predict."
        )
    return values


def ranges(values: np.ndarray, count: int = RANGES) -> np.ndarray:
    """From 0 for the lowest values upwards, or -1 for NaN. All have the same size, so equal values may be parted."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
    codes, count = np.full(len(values), -1), min(count, len(known))
    codes[known[np.argsort(values[known], kind="stable")]] = count * np.arange(len(known)) // max(len(known), 1)
    return codes


def whole_ranges(values: np.ndarray, count: int = RANGES) -> np.ndarray:
    """The same with equal values kept together, so that the ranges may be fewer and uneven."""
    known, codes = ~np.isnan(values), np.full(len(values), -1)
    middles = (pd.Series(values[known]).rank().to_numpy() - 0.5) / max(np.count_nonzero(known), 1)
    codes[known] = np.unique((count * middles).astype(int), return_inverse=True)[1]
    return codes


def as_scale(column: Any) -> np.ndarray | None:
    """A column as numbers, or dates as days, with NaN for the like of "unknown". None for categories."""
    codes, distinct = pd.factorize(pd.Series(column, dtype=object))
    texts = pd.Series([str(value).strip() for value in distinct], dtype=object)
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").astype(float)
    if numbers.isna().all():
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        numbers = (dates - dates.min()) / pd.Timedelta(days=1)
    if np.isfinite(numbers).sum() < max(_MOSTLY * len(numbers), 1):
        return None
    return np.append(numbers.where(np.isfinite(numbers)), np.nan)[codes]


def range_names(values: np.ndarray, codes: np.ndarray) -> list[str]:
    ends = pd.Series(values[codes >= 0]).groupby(codes[codes >= 0]).agg(["min", "max"]).to_numpy()
    return [f"{low:.6g}" if low == high else f"{low:.6g} to {high:.6g}" for low, high in ends]


def describe_target(values: np.ndarray) -> Reading:
    unlabelled = int(np.isnan(values).sum())
    extent = f"a number from {np.nanmin(values):.6g} to {np.nanmax(values):.6g}, with median {np.nanmedian(values):.6g}"
    reason = f"Without a label: {counted(unlabelled, 'item')}." if unlabelled else "Every item has a label."
    return found(Topic.TARGET, extent, reason)


def ask_about_marks(values: np.ndarray) -> None:
    """The least or greatest number may stand for "missing": -999, or any value that repeats far from the others."""
    known = values[np.isfinite(values)]
    for mark in (known.min(), known.max()) if len(known) else ():
        others, text = known[known != mark], f"{mark:.10g}"
        if len(np.unique(others)) < _LEAST_OTHERS:
            continue
        is_far = np.abs(others - mark).min() > np.ptp(others)
        count, is_nines = len(known) - len(others), bool(_NINES.fullmatch(text))
        if (is_far and (is_nines or count > 1)) or (is_nines and mark < 0 <= others.min()):
            raise ChoiceNeeded(
                f"Does {text} mean missing? It is the label of {counted(count, 'item')}, and the others run from "
                f"{others.min():.6g} to {others.max():.6g}. If so, add {text} to missing. "
                f"If not, add {NONE!r}.",
                "missing",
                [text, NONE],
            )


def look_measured(numbers: np.ndarray, are_codes_usual: bool) -> bool:
    """Codes of classes are whole numbers. Where they are many, the classes are seldom as uneven as counts are."""
    distinct, sizes = np.unique(numbers, return_counts=True)
    if len(distinct) <= 2:
        return False
    is_uneven = len(distinct) > _FEW_CLASSES and sizes.max() >= _UNEVEN * sizes.min()
    return bool((distinct % 1).any() or (is_uneven and not are_codes_usual))


def which_task(label: str, count: int) -> ChoiceNeeded:
    return ChoiceNeeded(
        f"{label} holds {count:,} different numbers, which may be a scale or the codes of classes. Set task to "
        "'regression' to predict the number, or to 'classification' for classes with no order.",
        "task",
        ["regression", "classification"],
    )
