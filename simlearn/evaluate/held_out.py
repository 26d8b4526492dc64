"""Which labelled rows a study scores, and how they are split."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.item_info import NOT_ADJUSTED
from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.outliers import find_outliers
from simlearn.data.reading import counted
from simlearn.data.splits import Split, fixed_split, make_splits, stratified_sample
from simlearn.errors import InputError, name_some
from simlearn.evaluate.leaks import Leak, find_leaks, leak_notes
from simlearn.learn.scoring import Classes, Numbers

_LEAST_ITEMS_TO_SCORE = 3
_LEAST_NUMBERS = 6
_FEW_GROUPS = 15
_MOST_SCORES = 10_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    """`train` and `test` are positions in `data`, whose similarity has seen no label but those of `train`."""

    number: int
    data: Dataset
    train: np.ndarray
    test: np.ndarray
    seed: int


@dataclass(frozen=True, eq=False)
class Truth:
    """What the answers for the scored rows are held against."""

    codes: np.ndarray
    classes: tuple[Any, ...]
    groups: np.ndarray | None
    scored_per_trained: float
    detailed: np.ndarray
    """The rows whose score for every class is kept: all, unless both items and classes are many."""
    rows: np.ndarray
    """Positions in the dataset."""
    scoring: Classes | Numbers
    is_rotated: bool
    """Whether every row is held out in turn."""

    @property
    def shortfall(self) -> float:
        """How many times as many labels there are as a fold learns from. A fixed split's model gets no more."""
        return self.scored_per_trained if self.is_rotated else 1.0

    @property
    def detailed_groups(self) -> np.ndarray | None:
        return None if self.groups is None else self.groups[self.detailed]


@dataclass(frozen=True, eq=False)
class Holdout:
    """`rows` are positions in the dataset; `splits` index `rows`; `codes` index `classes`, or a number's ranges."""

    data: Dataset
    rows: np.ndarray
    codes: np.ndarray
    classes: tuple[Any, ...]
    groups: np.ndarray | None
    splits: list[Split]
    seed: int
    data_notes: tuple[str, ...]
    """About the reading, the groups and the classes that were left out."""
    outliers: dict[int, float] = field(default_factory=dict)
    """The items, by position in the dataset, that no split trains on because their typical value lies far out."""

    @cached_property
    def usable(self) -> np.ndarray:
        return np.flatnonzero(~np.isin(self.rows, list(self.outliers)))

    @cached_property
    def codes_by_position(self) -> np.ndarray:
        """For every item of the dataset; -1 outside `rows`."""
        codes = np.full(len(self.data), -1)
        codes[self.rows] = self.codes
        return codes

    @cached_property
    def scoring(self) -> Classes | Numbers:
        if self.data.values is not None:
            return Numbers(self.data.values, self.data.strata)
        return Classes(self.codes_by_position, len(self.classes), self.data.strata)

    @cached_property
    def graph(self) -> NeighbourGraph:
        return NeighbourGraph(self.data, self.rows[self.usable], self.seed)

    def graph_of(self, fold: Fold) -> NeighbourGraph:
        return self.graph if fold.data is self.data else NeighbourGraph(fold.data, self.rows[self.usable], self.seed)

    @cached_property
    def leaks(self) -> list[Leak]:
        return find_leaks(self.graph, [(self.rows[train], self.rows[test]) for train, test in self.splits], self.seed)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Why scores on these folds may be too optimistic."""
        return leak_notes(self.leaks)

    @property
    def notes(self) -> tuple[str, ...]:
        """What every result on these folds must say."""
        return self.data_notes + self.warnings

    @cached_property
    def scored(self) -> np.ndarray:
        """The rows that some split holds out."""
        return np.unique(np.concatenate([test for _, test in self.splits]))

    @cached_property
    def variance(self) -> float:
        """That of a number, over the scored rows."""
        return float(np.var(self.data.labels[self.rows[self.scored]]))

    @cached_property
    def truth(self) -> Truth:
        codes = self.codes[self.scored]
        detailed = stratified_sample(codes, _MOST_SCORES // max(len(self.classes), 1), np.random.default_rng(self.seed))
        groups, rows = self.groups_of(self.scored), self.rows[self.scored]
        is_rotated = len(self.scored) == len(self.rows)
        return Truth(codes, self.classes, groups, self.scored_per_trained, detailed, rows, self.scoring, is_rotated)

    @property
    def scored_per_trained(self) -> float:
        return len(self.scored) / float(np.mean([len(train) for train, _ in self.splits]))

    def training_splits(self) -> list[Split]:
        """The splits as positions in the dataset, checked to leave a classifier something to learn."""
        if self.classes and any(len(np.unique(self.codes[train])) < 2 for train, _ in self.splits):
            raise InputError("A fold leaves only one class to train on. A class needs items in more than one group.")
        return [(self.rows[train], self.rows[test]) for train, test in self.splits]

    def fold(self, number: int) -> Fold:
        train, test = (self.rows[side] for side in self.splits[number])
        return Fold(number, self.data.fitted_on(train), train, test, self.seed + number)

    def check_no_overlap(self, study: str) -> None:
        if len(self.scored) != sum(len(test) for _, test in self.splits):
            raise InputError(f"{study} needs test sets that do not overlap. Give cv a number of folds.")

    def pool(self, by_fold: Sequence[np.ndarray]) -> np.ndarray:
        """The values of each fold's test rows as one array, in the order of `scored`."""
        return np.concatenate(by_fold)[np.argsort(np.concatenate([test for _, test in self.splits]))]

    def for_each_row(self, by_fold: Sequence[int]) -> np.ndarray:
        """Each fold's number for its test rows, in the order of `scored`."""
        return self.pool([np.full(len(test), one) for one, (_, test) in zip(by_fold, self.splits, strict=True)])

    def groups_of(self, chosen: np.ndarray) -> np.ndarray | None:
        return None if self.groups is None else self.groups[chosen]

    def code_of(self, label: Any) -> int:
        """A class by its value, or by its text as a command line gives it."""
        for code, known in enumerate(self.classes):
            if str(known) == str(label) or known == label:
                return code
        raise InputError(f"There is no class {label!r} to score. The classes are {name_some(self.classes, 10)}.")


def hold_out(data: Dataset, cv: Any, seed: int, scorable_only: bool = False) -> Holdout:
    """Split the labelled rows: by the data's fixed split, if it has one and `cv` is a number of folds.

    With `scorable_only`, a class or stratum that cannot be scored is left out, and no outlier is trained on.
    """
    rows = np.flatnonzero(data.codes >= 0)
    if not len(rows):
        raise InputError("No item has a label, so there is nothing to score.")
    codes, groups = data.codes[rows], None if data.groups is None else data.groups[rows]
    if data.values is not None and len(rows) < _LEAST_NUMBERS:
        raise InputError(f"Only {len(rows)} items have a label. Testing a regression takes at least {_LEAST_NUMBERS}.")
    if np.bincount(codes).max() < 2:
        raise InputError(
            "Every item has a label of its own, so these are ids or measurements, not classes. "
            "To predict a number, set task to 'regression'."
        )
    if data.is_test is not None and isinstance(cv, Integral | None):
        train, test, _ = fixed_split(codes, data.is_test[rows], groups)
        splits = [(train, test)]
    else:
        cells = codes
        if data.strata is not None and isinstance(cv, Integral | None):  # each stratum is spread over the folds
            cells = codes * (data.strata.max() + 1) + data.strata[rows]
        splits = make_splits(cv, cells, groups, np.random.default_rng(seed))

    notes = data.reading.notes
    if groups is not None and (count := len(np.unique(groups))) < _FEW_GROUPS:
        notes += (
            f"Each group counts as one item and there are only {count}, so the uncertainty is wide. "
            "More groups would narrow it; more items in these groups would not.",
        )
    outliers = find_outliers(data, rows) if scorable_only else {}
    if scorable_only:
        is_outlier = np.isin(rows, list(outliers))
        splits = [(train[~is_outlier[train]], test) for train, test in splits]
        for scorable in (_in_mixed_strata, _in_scorable_classes):
            is_kept, left_out = scorable(data, rows, splits)
            position = np.cumsum(is_kept) - 1
            splits = [(position[train[is_kept[train]]], position[test[is_kept[test]]]) for train, test in splits]
            splits = [(train, test) for train, test in splits if len(train) and len(test)]
            rows, notes = rows[is_kept], notes + left_out
        _check_something_varies(data, rows, splits)
    elif data.strata is not None:
        notes += (NOT_ADJUSTED,)
    present, codes = np.unique(data.codes[rows], return_inverse=True)
    classes = tuple(data.classes[code] for code in present if data.classes)
    groups = None if data.groups is None else data.groups[rows]
    return Holdout(data, rows, codes, classes, groups, splits, seed, notes, outliers)


def strata_name(data: Dataset) -> str:
    return "stratum" if data._info.strata_column is None else repr(data._info.strata_column)


def _varies_in_stratum(data: Dataset, rows: np.ndarray) -> np.ndarray:
    labels = pd.Series((data.codes if data.values is None else data.values)[rows])
    return labels.groupby(rows * 0 if data.strata is None else data.strata[rows]).transform("nunique").to_numpy() > 1


def _in_mixed_strata(data: Dataset, rows: np.ndarray, splits: list[Split]) -> tuple[np.ndarray, tuple[str, ...]]:
    if data.strata is None or (is_kept := _varies_in_stratum(data, rows)).all():
        return np.ones(len(rows), dtype=bool), ()
    if not is_kept.any():
        raise InputError(
            f"The {strata_name(data)} decides the label entirely, so the two cannot be told apart. "
            "That takes items with different labels in the same stratum. Add some, or leave strata out."
        )
    count, items = len(np.unique(data.strata[rows[~is_kept]])), counted(int((~is_kept).sum()), "item")
    strata = "1 stratum" if count == 1 else f"{count:,} strata"
    return is_kept, (f"Left out, as a stratum with only one label allows no comparison: {strata}, with {items}.",)


def _check_something_varies(data: Dataset, rows: np.ndarray, splits: list[Split]) -> None:
    if data.strata is None and data.values is None:
        return
    if not splits or not _varies_in_stratum(data, rows[np.unique(np.concatenate([t for _, t in splits]))]).any():
        where = "" if data.strata is None else f" within each {strata_name(data)}"
        raise InputError(f"The held-out items all have the same label{where}, so nothing can be scored.")


def _in_scorable_classes(data: Dataset, rows: np.ndarray, splits: list[Split]) -> tuple[np.ndarray, tuple[str, ...]]:
    if data.values is not None:
        return np.ones(len(rows), dtype=bool), ()
    codes = data.codes[rows]

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(chosen, minlength=len(data.classes))

    is_small = count(codes) < _LEAST_ITEMS_TO_SCORE
    is_split = np.any([(count(codes[train]) > 0) & (count(codes[test]) > 0) for train, test in splits], axis=0)
    reasons = [
        (is_small, f"fewer than {_LEAST_ITEMS_TO_SCORE} labelled items"),
        (~is_small & ~is_split, "all its items in one group or on one side of the split"),
    ]
    notes = tuple(
        f"Left out, as a class with {why} cannot be scored: {name_some(compress(data.classes, which), 10)}."
        for which, why in reasons
        if which.any()
    )
    is_scorable = ~is_small & is_split
    if is_scorable.sum() < 2:
        raise InputError(f"Fewer than two classes can be scored on held-out items. {' '.join(notes)}")
    return is_scorable[codes], notes
