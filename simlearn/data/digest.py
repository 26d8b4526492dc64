"""A fingerprint of every byte of some data, for cache keys."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

_BYTES_PER_BATCH = 1 << 24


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
