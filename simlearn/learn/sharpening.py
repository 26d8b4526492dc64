"""A rising function of a similarity that keeps its close pairs and lets the others fade. It needs no labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlearn.data.dataset import Dataset
from simlearn.data.neighbours import Nearest
from simlearn.data.scale import Filling, Scale, UnitMap
from simlearn.data.sources.base import Links

_STEEPNESS = 3.0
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


def fit_sharpening(data: Dataset, rows: np.ndarray, near: Nearest, steepness: float = _STEEPNESS) -> Sharpening:
    """`near` holds the neighbours of `rows`, or of some of them. The result does not depend on K's unit or offset.

    A typical pair counts e^-steepness of what a typical nearest neighbour does, and no pair over e times as much.
    """
    some = rows[:: 1 + len(rows) // _ROWS_FOR_THE_BULK]
    bulk = data.block(some, some)[~np.eye(len(some), dtype=bool)]
    firsts = near.values[near.positions[:, 0] >= 0, 0]
    if not len(firsts) or not len(bulk):
        return Sharpening(1.0, 1.0)
    typical = float(np.median(firsts))
    width = max(typical - float(np.median(bulk)), float(bulk.std())) / steepness or 1.0
    return Sharpening(typical + width, width)


@dataclass(frozen=True, eq=False)
class _Sharpened:
    data: Dataset
    sharpening: Sharpening | Scale

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.sharpening(self.data.block(rows, columns))

    def links(self) -> Links | None:
        return None if self.data.links is None else self.data.links.mapped(self.sharpening)

    def contents(self) -> Iterator[Any]:
        yield from (self.data.digest, repr(self.sharpening))


@dataclass(frozen=True, eq=False, repr=False)
class _SharpenedDataset(Dataset):
    def fitted_on(self, rows: np.ndarray) -> Dataset:
        assert isinstance(self._source, _Sharpened)
        fitted = self._source.data.fitted_on(rows)
        return self if fitted is self._source.data else replace(self, _source=replace(self._source, data=fitted))


def sharpened(data: Dataset, sharpening: Sharpening | Scale) -> Dataset:
    """The same items and labels under a rising function of the similarity, which ends in [0, 1]."""
    as_it_is = UnitMap(Filling(0.0, 0.0, 1.0), Scale())
    return _SharpenedDataset("similarity", as_it_is, data.reading, data._info, _Sharpened(data, sharpening))
