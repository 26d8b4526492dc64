"""A dataset's labelled rows, cut into folds or by its fixed split, with its groups whole and its near pairs apart."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.splits import Split, fixed_split, make_splits
from simlearn.data.target import Target
from simlearn.errors import InputError
from simlearn.learn.method import TrainingSet

_LEAST_NUMBERS = 6


def labelled_rows(data: Dataset) -> np.ndarray:
    rows = np.flatnonzero(data.codes >= 0)
    if not len(rows):
        raise InputError("No item has a label, so there is nothing to score.")
    if data.values is not None and len(rows) < _LEAST_NUMBERS:
        raise InputError(f"Only {len(rows)} items have a label. Testing a regression takes at least {_LEAST_NUMBERS}.")
    if np.bincount(data.codes[rows]).max() < 2:
        raise InputError(
            "Every item has a label of its own, so these are ids or measurements, not classes. "
            "To predict a number, set task to 'regression'."
        )
    return rows


def splits_of(data: Dataset, cv: int | list[Split], seed: int) -> list[Split]:
    """As positions in the dataset. A fixed split takes the place of `cv`."""
    rows = labelled_rows(data)
    if data.is_test is not None:
        return [_sides(data)[:2]]
    cells, units = data.codes[rows], data.groups
    if isinstance(cv, int):
        units = units if (blocks := data._info.separation.blocks) is None else blocks
        if data.strata is not None:  # each stratum is spread over the folds
            cells = cells * (data.strata.max() + 1) + pd.factorize(data.strata[rows])[0]
    splits = make_splits(cv, cells, None if units is None else units[rows], np.random.default_rng(seed))
    return [(_far_from(data, rows[test], rows[train]), rows[test]) for train, test in splits]


def all_labels(data: Dataset, cv: Any, seed: int) -> TrainingSet:
    """What the final model learns from: all but a test side. It exists also where the labels are too few for folds."""
    rows, _, unlabelled = _sides(data)
    target = Target.of(data).only(np.flatnonzero(data.codes >= 0))
    return TrainingSet.of(data, rows, seed, target=target, unlabelled=unlabelled, cv=reusable(cv, data, seed))


def reusable(cv: Any, data: Dataset, seed: int) -> int | list[Split]:
    """A `cv` that gives several studies the same splits, as a splitter or a generator may not."""
    if isinstance(cv, Integral | None):
        return 5 if cv is None else int(cv)
    rows = np.flatnonzero(data.codes >= 0) if data._info.split_was_found else _sides(data)[0]
    groups = None if data.groups is None else data.groups[rows]
    return make_splits(cv, data.codes[rows], groups, np.random.default_rng(seed))


class TooFewApart(InputError):
    """The cut-off `apart` is too loose. Unlike a lack of labels, that stops a fit too."""

    @classmethod
    def of(cls, data: Dataset) -> "TooFewApart":
        return cls(
            f"Keeping {data._info.separation.kept_apart[0]} apart leaves too little to train on: nearly every item is "
            "that near to a held-out one. Give apart a stricter cut-off, under which fewer pairs count as near."
        )


def _sides(data: Dataset) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    train, test, unlabelled = fixed_split(data.codes, data.is_test, data.groups)
    return _far_from(data, test, train), test, unlabelled


def _far_from(data: Dataset, test: np.ndarray, train: np.ndarray) -> np.ndarray:
    kept = data._info.separation.far_from(test, train)
    if len(kept) < len(train) and len(np.unique(Target.of(data).labels[kept])) < 2:
        raise TooFewApart.of(data)
    return kept
