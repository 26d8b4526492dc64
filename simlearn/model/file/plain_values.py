"""Labels, and the items and parameters of a user's function: Python's plain values, each keeping its type."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError
from simlearn.model.file.archive import Damaged
from simlearn.model.file.fields import Field, sparse_rows

_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def written(value: Any, what: str) -> Any:
    """What JSON holds stays as it is; anything else becomes an object whose key tells its type."""
    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        return written(value.item(), what)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"float": str(value)}
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind is pd.Timestamp:
        return {"time": value.isoformat()}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: [written(entry, what) for entry in value]}
    if kind is dict:
        return {"dict": [[written(key, what), written(entry, what)] for key, entry in value.items()]}
    if sparse.issparse(value):
        return {"sparse": sparse_rows(value.tocsr()), "is_matrix": sparse.isspmatrix(value)}
    if kind is pd.Series:
        index, name = written(value.index.tolist(), what), written(value.name, what)
        return {"row": written(value.to_numpy(), what), "index": index, "name": name}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "OUS":
        return {"objects": [written(entry, what) for entry in value.flat], "shape": list(value.shape)}
    raise InputError(
        f"The model cannot be saved: among its {what} is a {kind.__name__}, and a model's file holds only numbers, "
        "text, arrays, and lists, sets and dicts of them. Use such values, and fit it again."
    )


def read(field: Field) -> Any:
    try:
        return _read(field)
    except (TypeError, AttributeError) as error:  # such as a list for the key of a dict
        raise Damaged(f"{field.path} holds a value of the wrong type") from error


def _read(field: Field) -> Any:
    if not isinstance(field.value, dict | list):
        return field.value
    if "array" in field:
        return field.array()
    if "float" in field:
        return float(field["float"].one_of(("nan", "inf", "-inf")))
    if "bytes" in field:
        return bytes.fromhex(field["bytes"].text())
    if "time" in field:
        return pd.Timestamp(field["time"].text())
    if "dict" in field:
        return {read(key): read(value) for key, value in (pair.entries(2) for pair in field["dict"].entries())}
    if "sparse" in field:
        rows = field["sparse"].sparse_rows()
        return sparse.csr_matrix(rows) if field["is_matrix"].flag() else rows
    if "row" in field:
        values = read(field["row"])
        return pd.Series(values, read(field["index"]), dtype=values.dtype, name=read(field["name"]))
    if "objects" in field:
        entries = field["objects"].entries()
        shape = [side.whole() for side in field["shape"].entries()]
        return np.fromiter(map(read, entries), dtype=object, count=len(entries)).reshape(shape)
    tag = next((tag for tag in _COLLECTIONS if tag in field), "")
    field.require(tag, "is of no known type")
    return _COLLECTIONS[tag](map(read, field[tag].entries()))
