"""A rising function of a similarity that keeps its close pairs and lets the others fade. It needs no labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlearn.data.dataset import Dataset
from simlearn.data.neighbours import nearest
from simlearn.data.scale import Filling, Scale, UnitMap
from simlearn.data.sources.base import Links

_STEEPNESS = 3.0
# The typical nearest neighbour is that of so many items, among so many.
_ASKED, _AMONG = 500, 2_000
_ROWS_FOR_THE_BULK = 300


@dataclass(frozen=True)
class Sharpening:
    """S = exp(min(K - top, 0) / width), which lies in (0, 1]."""

    top: float
    width: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        steps = np.minimum(values - self.top, 0.0)
        steps /= self.width
        return np.exp(steps, out=steps)

    @property
    def formula(self) -> str:
        return f"S = exp(min(K - {self.top:.4g}, 0) / {self.width:.3g})"

    def steeper(self, times: float) -> "Sharpening":
        """The top stays one width above the typical nearest neighbour."""
        return Sharpening(self.top - self.width + self.width / times, self.width / times)


def fit_sharpening(data: Dataset, rows: np.ndarray, seed: int, landmarks: np.ndarray | None = None) -> Sharpening:
    """A typical pair counts e^-3 of what a typical nearest neighbour does, and no pair over e times as much.

    The result does not depend on K's unit or offset. With `landmarks`, only their columns are read.
    """
    rows = np.random.default_rng(seed).permutation(rows)
    among = data._comparable(rows) if landmarks is None else landmarks
    near = nearest(data, rows[:_ASKED], among if data.links else among[:_AMONG], 1, data.groups)
    firsts, some, others = (
        near.values[near.positions[:, 0] >= 0, 0],
        rows[:_ROWS_FOR_THE_BULK],
        among[:_ROWS_FOR_THE_BULK],
    )
    bulk = data.block(some, others)[some[:, None] != others]
    if not len(firsts) or not len(bulk):
        return Sharpening(1.0, 1.0)
    typical = float(np.median(firsts))
    width = max(typical - float(np.median(bulk)), float(bulk.std())) / _STEEPNESS or 1.0
    return Sharpening(typical + width, width)


@dataclass(frozen=True, eq=False)
class _Mapped:
    data: Dataset
    function: Sharpening | Scale

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.function(self.data.block(rows, columns))

    def links(self) -> Links | None:
        return None if self.data.links is None else self.data.links.mapped(self.function)

    def contents(self) -> Iterator[Any]:
        yield from (self.data.digest, repr(self.function))


@dataclass(frozen=True, eq=False, repr=False)
class _MappedDataset(Dataset):
    def fitted_on(self, rows: np.ndarray) -> Dataset:
        assert isinstance(self._source, _Mapped)
        fitted = self._source.data.fitted_on(rows)
        return self if fitted is self._source.data else replace(self, _source=replace(self._source, data=fitted))


def mapped(data: Dataset, function: Sharpening | Scale) -> Dataset:
    """The same items and labels under a rising function of the similarity, which ends in [0, 1]."""
    as_it_is = UnitMap(Filling(0.0, 0.0, 1.0), Scale())
    source = _Mapped(data, function)
    return _MappedDataset("similarity", as_it_is, data.reading, data._info, source, _is_comparable=data._is_comparable)
