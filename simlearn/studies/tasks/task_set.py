"""Several labellings of the same items under one similarity, checked and lined up."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.combination import align
from simlearn.data.item_info import refuse_for_numbers
from simlearn.data.loading.several import label_name
from simlearn.data.reading import Reading
from simlearn.data.target import Classes
from simlearn.errors import InputError
from simlearn.evaluate.leaks import without_leaks
from simlearn.similarities.items import spread_sample

_ITEMS_COMPARED = 32


@dataclass(frozen=True, eq=False)
class TaskSet:
    data: Dataset
    """The similarity."""
    names: tuple[str, ...]
    codes: np.ndarray
    """[label column, item]; -1 where it is unlabelled."""
    together: Dataset
    """The items, groups and split, labelled wherever any column is: what all columns' common folds are drawn over."""

    @property
    def is_by_class(self) -> bool:
        """Whether the tasks are the classes of one column."""
        return len(self.names) == 1

    def without_leaks(self, cv: Any, seed: int) -> Dataset:
        """`together`, with the groups of the first label column under which the folds would leak."""
        together = self.together
        for codes in self.codes:
            own = together if self.is_by_class else together._with_info(replace(together._info, codes=codes))
            if (found := without_leaks(own, cv, seed)) is not own:
                return found._with_info(replace(found._info, codes=together.codes))
        return together


def targets_of(codes: np.ndarray, strata: np.ndarray | None) -> list[Classes]:
    return [Classes(codes=own, classes=tuple(range(own.max() + 1)), strata=strata) for own in codes]


def weights_of(codes: np.ndarray, strata: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """[label column, row]: each row's weight in that column's balanced accuracy, or 0 if it is unlabelled there."""
    weights = np.zeros((len(codes), len(rows)))
    for own, target in zip(weights, targets_of(codes, strata), strict=True):
        is_labelled = target.codes[rows] >= 0
        own[is_labelled] = target.weights(rows[is_labelled])
    return weights


def gather_tasks(given: Dataset | Mapping[str, Dataset]) -> TaskSet:
    named = _checked({label_name(given): given} if isinstance(given, Dataset) else given)
    (first_name, first), *others = named.items()
    if not others:
        if len(first.classes) < 3:
            raise InputError(
                "Two classes make one task, which has nothing to share landmarks with. Add another label column."
            )
        return TaskSet(first, (first_name,), first.codes[None], first)

    rows = [_rows_of(first_name, first, name, data) for name, data in named.items()]
    codes = np.array([data.codes[own] for data, own in zip(named.values(), rows, strict=True)])
    # `align` joins the groups and checks the splits, but would refuse labels that differ.
    shared = align({name: _without_labels(data) for name, data in named.items()}).info
    first_known, count = np.full(len(first), -1), 0
    for data, own in zip(named.values(), codes, strict=True):
        first_known = np.where((first_known < 0) & (own >= 0), own + count, first_known)
        count += len(data.classes)
    targets = replace(shared, classes=tuple(range(count)), codes=first_known)
    notes = dict.fromkeys(note for data in named.values() for note in data.reading.notes)
    together = replace(first._with_info(targets), reading=replace(first.reading, notes=tuple(notes)))
    return TaskSet(first, tuple(named), codes, together)


def _checked(given: Any) -> dict[str, Dataset]:
    if not isinstance(given, Mapping) or not given:
        raise InputError(
            'Give one Dataset of several classes, or a dict of them, such as {"site": data, "sex": other}.'
        )
    for name, data in given.items():
        if not isinstance(data, Dataset):
            raise InputError(
                f"{name!r} is a {type(data).__name__}. Make it a Dataset, with load, from_matrix or from_items."
            )
        refuse_for_numbers(data, share_landmarks=True)
        if not data.classes:
            raise InputError(f"No item has a label in {name!r}, so there is nothing to learn.")
    if len(named := {str(name): data for name, data in given.items()}) < len(given):
        raise InputError("Two of the tasks have names that read the same. Give each a name of its own.")
    return named


def _rows_of(first_name: str, first: Dataset, name: str, data: Dataset) -> np.ndarray:
    """Where `first`'s items are in `data`."""
    rows = pd.Index(data.ids).get_indexer(first.ids)
    if len(data) != len(first) or (rows < 0).any() or data.has_ids != first.has_ids:
        raise InputError(
            f"{name!r} and {first_name!r} do not hold the same items: they have {len(data):,} and {len(first):,}, "
            f"with {np.count_nonzero(rows >= 0):,} ids in common. Give every task all the items, under the same ids "
            "or none, and leave blank the labels that it lacks."
        )
    some = spread_sample(len(first), _ITEMS_COMPARED)
    ours, theirs = first.raw_block(some, some), data.raw_block(rows[some], rows[some])
    # A width that is worked out from a sample moves a little with the order of the items.
    if data.kind != first.kind or np.abs(ours - theirs).max() > 0.01 * np.ptp(ours):
        raise InputError(
            f"{name!r} and {first_name!r} have different similarities, so they cannot share landmarks. If they come "
            "from one table, each is compared by the other's label column: load both with every label in ignore."
        )
    return rows


def _without_labels(data: Dataset) -> Dataset:
    bare = replace(data._info, classes=(), codes=np.full(len(data), -1), metadata=None)
    return replace(data._with_info(bare), reading=Reading())
