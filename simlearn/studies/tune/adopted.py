"""A tuned value in use: each fold of a later study gets the value that its own training rows pick."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.regrouping import settled
from simlearn.data.sources.base import digest_of
from simlearn.data.target import Target
from simlearn.errors import InputError
from simlearn.evaluate.predictions import Predictions
from simlearn.progress import step
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.tune.grid import Members

_INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Adopted:
    members: Members
    value: Any
    """The one that all the labels pick."""
    picks: dict[str, Any]
    """By `key_of` some training rows. It starts with those of the tuning's own folds."""
    predictions: Predictions
    """The tuning's nested ones. On the same folds they are the check's too."""
    _variants: dict[Any, Dataset] = field(default_factory=dict)

    @property
    def parameter(self) -> str:
        return self.members.parameter

    @property
    def untuned(self) -> Dataset:
        return self.members.data

    @property
    def about(self) -> str:
        return f"{self.parameter} {self.members.values}"

    def fitted_on(self, data: Dataset, rows: np.ndarray) -> Dataset:
        if len(rows) == np.count_nonzero(data.codes >= 0):
            return data
        if (key := key_of(data, rows)) not in self.picks:
            with step(0.0, 0.0, f"Choosing the {self.parameter}"):
                scores = [self._score(self.under(data, value), rows) for value in self.members.values]
            self.picks[key] = self.members.values[int(np.argmax(scores))]
        return self.under(data, self.picks[key])

    def under(self, data: Dataset, value: Any) -> Dataset:
        """`data`, which may have fewer items or other labels by now, with the parameter fixed at `value`."""

        def make() -> Dataset:
            if value == self.value:
                return replace(data, _tuning=None)
            if value not in self._variants:
                self._variants[value] = self.members.at(value)
            own = self._variants[value].take(pd.Index(self.members.data.ids).get_indexer(data.ids), data._info)
            return replace(own, _is_comparable=data._is_comparable)

        return data._memory.once((Adopted, value), make)

    @staticmethod
    def _score(data: Dataset, rows: np.ndarray) -> float:
        known = data.take(rows, replace(data._info_at(rows), is_test=None, split_was_found=False))
        try:
            return GoodnessStudy(settled(known), _INNER_FOLDS).predictions.score
        except InputError:  # too few rows to choose by
            return -np.inf


def key_of(data: Dataset, rows: np.ndarray) -> str:
    rows = np.sort(rows)
    return digest_of([data.ids[rows], Target.of(data).labels[rows]])
