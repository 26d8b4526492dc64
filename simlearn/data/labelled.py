"""What a dataset tells of its items besides their similarities."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.item_info import ItemInfo
from simlearn.data.numeric import Task, range_names, whole_ranges
from simlearn.errors import InputError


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

    def _info_at(self, rows: np.ndarray) -> ItemInfo:
        optional = {name: getattr(self, name) for name in ("groups", "is_test", "values", "strata")}
        per_item: dict[str, Any] = {name: None if own is None else own[rows] for name, own in optional.items()}
        metadata = self.metadata.iloc[rows].reset_index(drop=True)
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
