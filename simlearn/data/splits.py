"""Folds and samples that keep classes in proportion and groups whole."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simlearn.errors import InputError, as_input_error

Split = tuple[np.ndarray, np.ndarray]
"""The positions of the training rows and of the held-out rows."""


def make_splits(cv: Any, codes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> list[Split]:
    """Read `cv` as scikit-learn does: a number of folds, a splitter, or (train, test) index pairs."""
    cv = 5 if cv is None else cv
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise InputError(f"cv is {cv}, but holding rows out takes at least 2 folds.")
        folds = assign_folds(codes, groups, int(cv), rng)
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(
            f"cv is {cv!r}. Give a number of folds, a scikit-learn splitter, or (train, test) index pairs."
        )
    with as_input_error("cv cannot split these rows: "):
        pairs = cv.split(np.zeros((len(codes), 1)), codes, groups) if hasattr(cv, "split") else cv
        splits = [_checked(train, test, len(codes), groups) for train, test in pairs]
    if not splits:
        raise InputError("cv gave no splits. Give at least one (train, test) pair.")
    return splits


def fixed_split(
    codes: np.ndarray, is_test: np.ndarray | None, groups: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Under a fixed split, if any: the labelled rows to fit to, those to score, and the unlabelled that a fit may use.

    An item that shares a group with a scored one is none of these.
    """
    is_labelled, is_test = codes >= 0, np.zeros(len(codes), dtype=bool) if is_test is None else is_test
    is_scored = is_labelled & is_test
    is_free = ~is_test if groups is None else ~is_test & ~np.isin(groups, groups[is_scored])
    if not (is_labelled & is_free).any():
        raise InputError("Every training item shares a group with a test item. Use the split or the groups, not both.")
    return np.flatnonzero(is_labelled & is_free), np.flatnonzero(is_scored), np.flatnonzero(~is_labelled & is_free)


def _checked(train: Any, test: Any, n: int, groups: np.ndarray | None) -> Split:
    try:
        train, test = np.arange(n)[train], np.arange(n)[test]
    except IndexError as error:
        raise InputError(f"A split of cv does not index the {n:,} rows: {error}.") from error
    if not len(train) or not len(test):
        raise InputError("A split of cv has no training rows or no test rows.")
    units = np.arange(n) if groups is None else groups
    if np.isin(units[test], units[train]).any():
        what = "row" if groups is None else "group"
        raise InputError(
            f"A split of cv has the same {what} on both sides, so its score would not be held out. "
            f"Give a number of folds, or splits that keep each {what} on one side."
        )
    return train, test


def assign_folds(codes: np.ndarray, groups: np.ndarray | None, count: int, rng: np.random.Generator) -> np.ndarray:
    """A fold number per row. With fewer groups than folds, each group is a fold."""
    if groups is None:
        shuffled = rng.permutation(len(codes))
        folds = np.empty(len(codes), dtype=int)
        folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % count
        return folds

    group_of = pd.factorize(groups)[0]  # however the groups are numbered, the folds are the same
    sizes = np.bincount(group_of)
    if len(sizes) < 2:
        raise InputError("All labelled items are in one group, so none can be held out. Choose another group, or none.")
    if len(sizes) <= count:
        return group_of
    members = np.split(codes[np.argsort(group_of, kind="stable")], np.cumsum(sizes)[:-1])
    share_of_class = 1 / np.maximum(np.bincount(codes), 1)
    held = np.zeros((count, len(share_of_class)))
    fold_of = np.empty(len(sizes), dtype=int)
    shuffled = rng.permutation(len(sizes))
    # Largest first, each to the fold that holds least of its classes; among equals, to the emptiest.
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        classes = members[group]
        fold_of[group] = np.argmin(held[:, classes] @ share_of_class[classes] + 1e-12 * held.sum(axis=1))
        np.add.at(held[fold_of[group]], classes, share_of_class[classes])
    return fold_of[group_of]


def stratified_sample(codes: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """At most `size` sorted positions: half shared equally among the classes, so none is lost, half in proportion."""
    if len(codes) <= size:
        return np.arange(len(codes))
    shuffled = rng.permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    sizes = np.unique(codes, return_counts=True)[1]
    rank = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    quota = np.repeat(0.5 / len(sizes) + 0.5 * sizes / len(codes), sizes)
    return np.sort(by_class[np.argsort(rank / quota, kind="stable")[:size]])


def population_weights(codes: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """How many rows each sampled row stands for."""
    return np.bincount(codes)[codes[sample]] / np.bincount(codes[sample])[codes[sample]]


def as_seed(random_state: Any) -> int:
    """One integer from an integer, None, or a NumPy generator of either kind."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31 - 1))
    raise InputError(f"random_state is {random_state!r}. Give a whole number from 0 up, or None.")


def one_vs_rest(codes: np.ndarray, classes: np.ndarray | None = None) -> np.ndarray:
    """Signs, rows x tasks: a task per class, or one task for two classes, in which the second is positive."""
    classes = np.unique(codes) if classes is None else classes
    return np.where(codes[:, None] == (classes[1:] if len(classes) == 2 else classes), 1.0, -1.0)
