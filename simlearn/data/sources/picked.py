"""Some of a source's items, in any order, without a copy of its values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simlearn.data.sources.links import Links


class Source(Protocol):
    """Where a dataset's blocks come from."""

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A fresh float64 array, with its gaps filled."""

    def links(self) -> Links | None:
        """The same values, if they are sparse and known without comparing every pair."""

    def contents(self) -> Iterator[Any]:
        """Everything that the values depend on, for a digest."""


@dataclass(frozen=True, eq=False)
class SubsetSource:
    source: Source
    positions: np.ndarray

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.source.raw_block(self.positions[rows], self.positions[columns])

    def links(self) -> Links | None:
        whole = self.source.links()
        return None if whole is None else Links(whole.far, whole.between(self.positions, self.positions))

    def contents(self) -> Iterator[Any]:
        yield from (self.positions, *self.source.contents())
