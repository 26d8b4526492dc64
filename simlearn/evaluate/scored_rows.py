"""Which rows are scored. The check leaves out tiny classes, and strata with one label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.reading import counted
from simlearn.data.sources.base import digest_of
from simlearn.data.splits import Split, stratified_sample
from simlearn.data.target import Target
from simlearn.errors import InputError, name_some

# Items x classes. With more, a sample of the items keeps a score for every class.
_MOST_SCORES = 10_000_000
_LEAST_IN_A_CLASS = 3

_Kept = tuple[np.ndarray, tuple[str, ...]]
"""Whether each row is kept, and notes on those that are not."""


class DecidedByStrata(InputError):
    """No stratum has two labels. Unlike a lack of labels, that stops a fit too."""


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The rows that some folds hold out, in the dataset's order. A row that two folds hold out is there twice."""

    target: Target
    rows: np.ndarray
    folds: np.ndarray
    """The number of the fold that holds each out."""
    groups: np.ndarray | None
    scored_per_trained: float
    final_per_trained: float
    """How many times as many labels a final model learns from as a fold does."""
    detailed: np.ndarray
    """The places in `rows` that may keep a score for every class: all, unless both items and classes are many."""
    conditions: tuple[str, ...] = ()
    """What follows any score of these rows: the strata that it is within, and what the folds kept apart."""

    @classmethod
    def of(cls, data: Dataset, target: Target, splits: list[Split], seed: int) -> "ScoredRows":
        groups = data.groups
        tests = [test for _, test in splits]
        order = np.argsort(np.concatenate(tests), kind="stable")
        rows, folds = np.concatenate(tests)[order], np.repeat(np.arange(len(tests)), list(map(len, tests)))[order]
        distinct = len(np.unique(rows))
        if groups is None and distinct < len(rows):
            groups = np.arange(len(target.codes))
        per_trained = distinct / float(np.mean([len(train) for train, _ in splits]))
        final_per_trained = per_trained if distinct == np.count_nonzero(target.codes >= 0) else 1.0
        detailed = stratified_sample(target.codes[rows], _MOST_SCORES // target.outputs, np.random.default_rng(seed))
        groups = None if groups is None else groups[rows]
        return cls(target, rows, folds, groups, per_trained, final_per_trained, detailed, _conditions(data))

    def __len__(self) -> int:
        return len(self.rows)

    def equals(self, other: "ScoredRows") -> bool:
        """Whether the same labels are held out in the same folds."""
        mine, theirs = ((one.rows, one.folds, one.target.labels[one.rows], one.target.strata) for one in (self, other))
        return digest_of(mine) == digest_of(theirs)

    @cached_property
    def codes(self) -> np.ndarray:
        return self.target.codes[self.rows]

    @property
    def detailed_groups(self) -> np.ndarray | None:
        return None if self.groups is None else self.groups[self.detailed]

    def pool(self, by_fold: Sequence[np.ndarray], among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each fold's values for its own rows, as one array in the order of `rows`, or of those `among` them."""
        return np.concatenate(by_fold)[np.argsort(np.argsort(self.folds[among], kind="stable"))]


def _conditions(data: Dataset) -> tuple[str, ...]:
    sentences = [] if data.strata is None else [f"That is among items of the same {strata_name(data)}."]
    if kept_apart := data._info.separation.kept_apart:
        what = " and ".join(kept_apart)
        sentences.append(f"{what[0].upper()}{what[1:]} were kept on one side of each test.")
    if data._tuning is not None:
        sentences.append(f"The {data._tuning.parameter} was chosen again inside each fold.")
    return tuple(sentences)


def scorable(
    data: Dataset, rows: np.ndarray, splits: list[Split], every_class: bool = False
) -> tuple[np.ndarray, list[Split], tuple[str, ...]]:
    """The rows and splits that remain, and notes on what was left out. A model answers for `every_class`."""
    notes: tuple[str, ...] = ()
    for keep in (_in_mixed_strata,) if every_class else (_in_mixed_strata, _in_scorable_classes):
        is_kept, left_out = keep(data, rows, splits)
        rows, notes = rows[is_kept], notes + left_out
        splits = [(train[np.isin(train, rows)], test[np.isin(test, rows)]) for train, test in splits]
        splits = [(train, test) for train, test in splits if len(train) and len(test)]
    if not splits or not _varies_in_stratum(data, np.concatenate([test for _, test in splits])).any():
        where = "" if data.strata is None else f" within each {strata_name(data)}"
        raise InputError(f"The held-out items all have the same label{where}, so nothing can be scored.")
    return rows, splits, notes


def strata_name(data: Dataset) -> str:
    return "stratum" if data._info.strata_column is None else repr(data._info.strata_column)


def _varies_in_stratum(data: Dataset, rows: np.ndarray) -> np.ndarray:
    strata = np.zeros(len(rows)) if data.strata is None else data.strata[rows]
    return pd.Series(Target.of(data).labels[rows]).groupby(strata).transform("nunique").to_numpy() > 1


def _in_mixed_strata(data: Dataset, rows: np.ndarray, splits: list[Split]) -> _Kept:
    if data.strata is None or (is_kept := _varies_in_stratum(data, rows)).all():
        return np.ones(len(rows), dtype=bool), ()
    if not is_kept.any():
        raise DecidedByStrata(
            f"The {strata_name(data)} decides the label entirely, so the two cannot be told apart. "
            "That takes items with different labels in the same stratum. Add some, or set strata to 'none'."
        )
    count, items = len(np.unique(data.strata[rows[~is_kept]])), counted(int((~is_kept).sum()), "item")
    strata = "1 stratum" if count == 1 else f"{count:,} strata"
    return is_kept, (f"Left out, as a stratum with only one label allows no comparison: {strata}, with {items}.",)


def _in_scorable_classes(data: Dataset, rows: np.ndarray, splits: list[Split]) -> _Kept:
    if not data.classes:
        return np.ones(len(rows), dtype=bool), ()

    def count(some: np.ndarray) -> np.ndarray:
        return np.bincount(data.codes[some], minlength=len(data.classes))

    is_small = count(rows) < _LEAST_IN_A_CLASS
    is_split = np.any([(count(train) > 0) & (count(test) > 0) for train, test in splits], axis=0)
    reasons = [
        (is_small, f"fewer than {_LEAST_IN_A_CLASS} labelled items"),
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
    return is_scorable[data.codes[rows]], notes
