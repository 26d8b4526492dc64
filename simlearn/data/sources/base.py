"""What every source of blocks offers: its values, their sparse form, and a digest of what they depend on."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

MOST_LINKED = 0.1
"""With links between a larger share of its pairs, a similarity is treated as dense."""

_BYTES_PER_BATCH = 1 << 24


@dataclass(frozen=True, eq=False)
class Links:
    """The n x n similarities are `far + values`."""

    far: float
    values: sparse.csr_array

    def between(self, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
        return self.values[rows][:, columns]

    def mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> "Links":
        far, values = float(function(np.array([self.far]))[0]), self.values.copy()
        values.data = function(self.far + values.data) - far
        values.eliminate_zeros()
        return Links(far, values)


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


def digest_of(parts: Iterable[Any]) -> str:
    """Parts are arrays, dense or sparse, or values that their `repr` describes in full."""
    digest = hashlib.sha256()
    for part in parts:
        for piece in _pieces(part):
            digest.update(piece)
        digest.update(b"\0")
    return digest.hexdigest()


def _pieces(part: Any) -> Iterator[Any]:
    if sparse.issparse(part):
        for array in (np.array(part.shape), part.data, part.indices, part.indptr):
            yield from _pieces(array)
    elif isinstance(part, pd.DataFrame):
        for name, column in part.items():
            yield from (ascii(name).encode(), pd.util.hash_pandas_object(column, index=False).to_numpy())
    elif not isinstance(part, np.ndarray):
        yield ascii(part).encode()
    elif part.dtype == object:
        yield ascii(part.tolist()).encode()
    else:
        yield f"{part.dtype.str}{part.shape}".encode()
        step = max(1, _BYTES_PER_BATCH // max(part[:1].nbytes, 1))
        for start in range(0, len(part), step):
            yield np.ascontiguousarray(part[start : start + step])
