"""What is known about each item besides its similarities: id, label, group, stratum and side of a fixed split."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from simlearn.data.numeric import (
    Task,
    as_scale,
    as_target,
    as_task,
    ask_about_marks,
    describe_target,
    look_measured,
    range_names,
    ranges,
    which_task,
    whole_ranges,
)
from simlearn.data.reading import Reading, Topic, counted, found, noted
from simlearn.data.separation import Separation, rules_out_marks, says_none
from simlearn.errors import InputError, LabelsUnusable, name_some
from simlearn.similarities.items import as_text

MOST_CLASSES = 1000
_CLASSES_SHOWN = 12
_MOST_FRACTIONAL_STRATA = 12
# Whole numbers that repeat more often than this may number patients or plates.
_SHARE_ALONE = 1 / 3
_ITEMS_IN_A_RANGE, _MOST_RANGES = 5, 200
_TEST_WORDS = frozenset({"test", "testing", "holdout", "held-out", "true", "1"})
_TRAIN_WORDS = frozenset({"train", "training", "false", "0"})
_VALIDATION_WORDS = frozenset({"val", "valid", "validation", "dev"})
SPLIT_WORDS = _TEST_WORDS | _TRAIN_WORDS | _VALIDATION_WORDS


@dataclass(frozen=True, eq=False)
class ItemInfo:
    ids: np.ndarray | None
    classes: tuple[Any, ...]
    codes: np.ndarray
    groups: np.ndarray | None
    is_test: np.ndarray | None
    reading: Reading
    metadata: pd.DataFrame | None = None
    """The other columns that came with the labels, such as a patient's id."""
    compared: frozenset[str] = frozenset()
    """Those of them that the similarity uses too."""
    values: np.ndarray | None = None
    """A numeric target. `codes` are then its ranges, which folds and samples keep in proportion as they do classes."""
    strata: np.ndarray | None = None
    strata_column: str | None = None
    split_was_found: bool = False
    """A split that nobody asked for gives way to folds that are given, and to a leak across it."""
    has_no_batch: bool = False
    """Whether the user has said that no column is one."""
    separation: Separation = field(default_factory=Separation)
    left_out: int = 0
    relabelled: frozenset[str] = frozenset()
    """The number of items that `subset` left out, and the ids whose label `relabel` changed."""

    def with_values(self, values: np.ndarray) -> "ItemInfo":
        return replace(self, values=values, codes=ranges(values))


class Labelled:
    """`Dataset` describes these attributes."""

    _info: ItemInfo

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def has_ids(self) -> bool:
        return self._info.ids is not None

    @cached_property
    def ids(self) -> np.ndarray:
        if self._info.ids is not None:
            return self._info.ids
        return np.fromiter(map(str, range(len(self))), dtype=object, count=len(self))

    @cached_property
    def labels(self) -> np.ndarray:
        if self.values is not None:
            return self.values
        return np.fromiter((*self.classes, None), dtype=object)[self.codes]

    @property
    def task(self) -> Task:
        return "classification" if self.values is None else "regression"

    @property
    def values(self) -> np.ndarray | None:
        return self._info.values

    @property
    def classes(self) -> tuple[Any, ...]:
        return self._info.classes

    @property
    def codes(self) -> np.ndarray:
        return self._info.codes

    @property
    def groups(self) -> np.ndarray | None:
        return self._info.groups

    @property
    def strata(self) -> np.ndarray | None:
        return self._info.strata

    @property
    def is_test(self) -> np.ndarray | None:
        return self._info.is_test

    @property
    def metadata(self) -> pd.DataFrame:
        return pd.DataFrame(index=range(len(self))) if self._info.metadata is None else self._info.metadata

    def positions_of(self, ids: Iterable[Any]) -> np.ndarray:
        """The position of each item.

        Parameters
        ----------
        ids : list
            The items' ids. One that no item has raises `InputError`.
        """
        wanted = [name if isinstance(name, str) else as_text(name) for name in ids]
        found = self._index.get_indexer(pd.Index(wanted, dtype=object))
        if (found < 0).any():
            raise InputError(
                f"None of the {len(self):,} items has the id {wanted[found.argmin()]!r}. "
                f"Give an id as the results list it, such as {self.ids[0]!r}."
            )
        return found

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.ids, dtype=object)

    def _info_at(self, rows: np.ndarray) -> ItemInfo:
        optional = {name: getattr(self, name) for name in ("groups", "is_test", "values", "strata")}
        per_item: dict[str, Any] = {name: None if own is None else own[rows] for name, own in optional.items()}
        metadata, per_item["separation"] = (
            self.metadata.iloc[rows].reset_index(drop=True),
            self._info.separation.at(rows),
        )
        return replace(self._info, ids=self.ids[rows], codes=self.codes[rows], metadata=metadata, **per_item)


def classes_or_ranges(data: Labelled) -> tuple[np.ndarray, tuple[Any, ...]]:
    """Codes and their names, for a picture that is ordered by the label."""
    if data.values is None:
        return data.codes, data.classes
    codes = whole_ranges(data.values)
    return codes, tuple(range_names(data.values, codes))


def refuse_for_numbers(data: Labelled, **asked: Any) -> None:
    """Each keyword is an option that needs classes. None and False are options that were not used."""
    for name, value in asked.items():
        if data.task == "regression" and value is not None and value is not False:
            raise InputError(
                f"{name} needs classes, but the target is a number. Leave it out, or cut the number in two with a "
                "threshold."
            )


def gather_info(
    count: int, y: Any, ids: Any, groups: Any, split: Any, task: str | None = None, strata: Any = None
) -> ItemInfo:
    """Check and encode the per-item arguments of a dataset of `count` items."""
    group_codes = is_test = values = None
    classes: tuple[Any, ...] = ()
    answers: dict[str, Any] = {"has_no_batch": says_none(strata), "separation": Separation(says_none(groups))}
    groups, strata, split = (None if says_none(given) else given for given in (groups, strata, split))
    if as_task(task) == "regression" and y is not None:
        values = as_target(_per_item(y, count, "labels"))
        codes, reading = ranges(values), describe_target(values)
    else:
        classes, codes = ((), np.full(count, -1)) if y is None else _encode_labels(_per_item(y, count, "labels"))
        reading = _describe_classes(classes, codes)
    if strata is not None:
        strata, about_strata = encode_strata(_per_item(strata, count, "strata"))
        reading += about_strata
    if groups is not None:
        group_codes = _encode_groups(_per_item(groups, count, "groups"))
        reading += found(
            Topic.GROUPS, counted(group_codes.max() + 1, "group"), "The items of a group stay in one fold."
        )
    if split is not None:
        is_test = _encode_split(_per_item(split, count, "split values"), codes)
        reading += _describe_split(is_test, group_codes)
    checked_ids = None if ids is None else _unique_ids(_per_item(ids, count, "ids"))
    return ItemInfo(checked_ids, classes, codes, group_codes, is_test, reading, values=values, strata=strata, **answers)


def info_for(
    data: Any, count: int, y: Any, ids: Any, groups: Any, split: Any, task: str | None, strata: Any, missing: Any
) -> ItemInfo:
    """Where pandas names the rows with text, that gives the ids, and a Series under the same names is aligned.

    Numbered rows are aligned too, if the Series has every number. Otherwise the two were numbered apart.
    """
    if isinstance(data, pd.DataFrame | pd.Series) and data.index.is_unique and data.index.inferred_type == "string":
        ids = data.index if ids is None else ids
        y, groups, split, strata = (_aligned(values, data.index) for values in (y, groups, split, strata))
    elif isinstance(data, pd.DataFrame | pd.Series) and data.index.is_unique:
        y, ids, groups, split, strata = (_in_order(values, data.index) for values in (y, ids, groups, split, strata))
    if y is not None and missing is not None:
        labels = pd.Series(_per_item(y, count, "labels"), dtype=object)
        marks = pd.Series(missing if pd.api.types.is_list_like(missing) else [missing], dtype=object)
        y = labels.mask(labels.isin([*marks, *pd.to_numeric(marks, errors="coerce").dropna()]), None)
    info = gather_info(count, y, ids, groups, split, task, strata)
    if info.values is not None and not rules_out_marks(missing):
        ask_about_marks(info.values)
    numbers = np.array([label for label in info.classes if isinstance(label, float)])
    if task is None and 2 * len(numbers) > len(info.classes) and look_measured(numbers, are_codes_usual=True):
        raise which_task("y", len(info.classes))
    return info


def _in_order(values: Any, index: pd.Index) -> Any:
    is_indexed = isinstance(values, pd.Series | pd.DataFrame) and values.index.is_unique
    return values.reindex(index) if is_indexed and index.isin(values.index).all() else values


def _aligned(values: Any, index: pd.Index) -> Any:
    if not isinstance(values, pd.Series) or not values.index.is_unique or not values.index.isin(index).any():
        return values
    return values.astype(object).reindex(index)


def natural_key(value: Any) -> tuple[Any, ...]:
    """Numbers first, by value; then text, with the numbers inside it by value: -1, 2, 10, a2, a10."""
    try:
        if not math.isnan(number := float(value)):
            return 0, number, str(value)
    except (TypeError, ValueError, OverflowError):
        pass
    parts = re.split(r"([0-9]{1,30})", str(value).casefold())
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], str(value)


def _per_item(values: Any, count: int, what: str) -> np.ndarray:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"The {what} must be a list with one value per item, not {values!r:.60}.")
    array = np.asarray(values) if hasattr(values, "__array__") else np.fromiter(values, object, len(values))
    if array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if array.ndim != 1:
        raise InputError(f"The {what} have shape {array.shape}. Give one value per item.")
    if len(array) != count:
        raise InputError(f"There are {counted(count, 'item')} but {len(array):,} {what}. Give one per item.")
    return array


def _factorize(values: np.ndarray, what: str) -> tuple[np.ndarray, list[Any]]:
    """Codes into the distinct values, with -1 for None, NaN and blank text."""
    try:
        codes, distinct = pd.factorize(values if values.dtype.kind in "biuf" else values.astype(object))
    except TypeError:
        raise InputError(f"The {what} hold lists or the like. Give one plain value per item.") from None
    plain = [value.item() if isinstance(value, np.generic) else value for value in distinct.tolist()]
    kept = np.array([not (isinstance(value, str | bytes) and not value.strip()) for value in plain], dtype=bool)
    recoded = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
    return recoded[codes], [value for value, keep in zip(plain, kept, strict=True) if keep]


def _encode_labels(labels: np.ndarray) -> tuple[tuple[Any, ...], np.ndarray]:
    codes, distinct = _factorize(labels, "labels")
    if not distinct:
        raise LabelsUnusable("No item has a label: every one is empty. At least two classes are needed.")
    if len(distinct) == 1:
        raise LabelsUnusable(
            f"There is only one class: every labelled item is {str(distinct[0])!r}. At least two classes are needed."
        )
    if len(distinct) > MOST_CLASSES:
        raise LabelsUnusable(
            f"The labels have {len(distinct):,} different values, and the limit is {MOST_CLASSES:,} classes. "
            "Choose another label. For a numeric one, set task to 'regression', or cut it in two with a threshold."
        )
    order = sorted(range(len(distinct)), key=lambda place: natural_key(distinct[place]))
    return tuple(distinct[place] for place in order), np.append(np.argsort(order), -1)[codes]


def _describe_classes(classes: tuple[Any, ...], codes: np.ndarray) -> Reading:
    if not classes:
        return found(Topic.CLASSES, "none", "No labels were given.")
    sizes = np.bincount(codes[codes >= 0])
    listed = ", ".join(f"{name} ({size:,})" for name, size in zip(classes[:_CLASSES_SHOWN], sizes, strict=False))
    listed += f" and {len(classes) - _CLASSES_SHOWN:,} more" if len(classes) > _CLASSES_SHOWN else ""
    unlabelled = int((codes < 0).sum())
    reason = f"Without a label: {counted(unlabelled, 'item')}." if unlabelled else "Every item has a label."
    reason += " A class's size is in brackets."
    spellings = defaultdict(list)
    for name in classes:
        spellings["".join(normalize("NFKC", str(name)).casefold().split()).rstrip(".")].append(name)
    alike = [name_some(names) for names in spellings.values() if len(names) > 1]
    reading = found(Topic.CLASSES, f"{len(classes):,}: {listed}", reason)
    if alike:
        reading += noted(
            f"Some labels differ only in case or spaces, and count as different classes: {'; '.join(alike[:5])}. "
            "If they mean the same, spell them the same."
        )
    return reading


def _encode_groups(groups: np.ndarray) -> np.ndarray:
    """An item without a group is a group of its own."""
    codes, distinct = _factorize(groups, "groups")
    alone = codes < 0
    codes[alone] = len(distinct) + np.arange(alone.sum())
    return codes


def encode_strata(strata: np.ndarray) -> tuple[np.ndarray, Reading]:
    """Items without a stratum share one. Hardly two items share a measured value, so those are sorted into ranges.

    The ranges are narrow, or much of the measurement's effect would remain within each.
    """
    codes, distinct = _factorize(strata, "strata")
    numbers, reason = as_scale(strata), "Every fit and score compares items of the same stratum."
    if numbers is not None and len(distinct) > _MOST_FRACTIONAL_STRATA:
        values, sizes = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        if (values % 1).any() or (sizes == 1).sum() > _SHARE_ALONE * sizes.sum():
            codes = whole_ranges(numbers, int(np.clip(sizes.sum() // _ITEMS_IN_A_RANGE, 2, _MOST_RANGES)))
            reason += " Its values are sorted into narrow ranges."
    if blank := int(np.count_nonzero(codes < 0)):
        reason += f" The {counted(blank, 'item')} without a value form one."
    codes = np.unique(codes, return_inverse=True)[1]
    return codes, found(Topic.STRATA, f"{codes.max() + 1:,}", reason)


def _encode_split(split: np.ndarray, label_codes: np.ndarray) -> np.ndarray:
    codes, distinct = _factorize(split, "split values")
    words = [as_text(value).strip().lower() for value in distinct]
    if unknown := [word for word in words if word not in SPLIT_WORDS]:
        raise InputError(f"The split holds {name_some(unknown)}. Mark each item 'train' or 'test' (or 0 or 1).")
    labelled = label_codes >= 0
    if len(unmarked := np.flatnonzero((codes < 0) & labelled)):
        raise InputError(f"Item {unmarked[0] + 1} has a label but no side of the split. Mark it 'train' or 'test'.")
    is_test = np.array([word in _test_words(words) for word in words] + [False])[codes]
    for side, rows in (("test", is_test), ("train", ~is_test)):
        if labelled.any() and not (rows & labelled).any():
            raise InputError(f"The split marks no labelled item {side!r}. It needs labelled items on both sides.")
    if labelled.any() and len(np.unique(label_codes[labelled & ~is_test])) < 2:
        raise InputError("The training side of the split has only one class. At least two classes are needed.")
    return is_test


def marks_both_sides(split: pd.Series) -> bool:
    words = split.dropna().str.lower()
    return words.isin(_test_words(words.unique())).nunique() == 2


def _test_words(words: Iterable[str]) -> frozenset[str]:
    """Without a test side, the validation side is the one that is held out."""
    return _VALIDATION_WORDS if _TEST_WORDS.isdisjoint(words) else _TEST_WORDS


def _describe_split(is_test: np.ndarray, groups: np.ndarray | None) -> Reading:
    sides = f"{(~is_test).sum():,} train, {is_test.sum():,} test"
    reading = found(Topic.SPLIT, sides, "Results are scored on the test items, in place of folds.")
    if groups is not None and (shared := len(np.intersect1d(groups[is_test], groups[~is_test]))):
        both = counted(shared, "group")
        reading += noted(
            f"The split puts {both} on both sides. Their training items are left out, to keep the test fair."
        )
    return reading


def _unique_ids(ids: np.ndarray) -> np.ndarray:
    texts = pd.Index([value if type(value) is str else as_text(value) for value in ids.tolist()], dtype=object)
    if texts.has_duplicates:
        repeated = texts[texts.duplicated()].unique()
        first, second = np.flatnonzero(texts == repeated[0])[:2] + 1
        raise InputError(
            f"Duplicate ids: {name_some(repeated)} (items {first:,} and {second:,} are both {repeated[0]!r}). "
            "Give each item an id of its own."
        )
    return texts.to_numpy()
