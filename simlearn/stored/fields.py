"""The values of the document, each checked as it is taken, and Python's plain values, each keeping its type."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError
from simlearn.stored.archive import Archive, Damaged

Shape = tuple[int | None, ...]
"""None for a side of any length."""

_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


@dataclass(frozen=True)
class Field:
    """A value of the document, and the way to it for a message."""

    value: Any
    path: str
    archive: Archive

    def __getitem__(self, key: str) -> "Field":
        self.require(isinstance(self.value, dict) and key in self.value, f"lacks {key!r}")
        return Field(self.value[key], f"{self.path}.{key}", self.archive)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    @property
    def is_null(self) -> bool:
        return self.value is None

    def require(self, holds: Any, complaint: str) -> None:
        if not holds:
            raise Damaged(f"{self.path} {complaint}")

    def entries(self, count: int | None = None) -> list["Field"]:
        self.require(isinstance(self.value, list), "is not a list")
        self.require(count in (None, len(self.value)), f"has {len(self.value)} entries, not {count}")
        return [Field(value, f"{self.path}[{place}]", self.archive) for place, value in enumerate(self.value)]

    def mapping(self) -> dict[str, "Field"]:
        self.require(isinstance(self.value, dict), "is not an object")
        return {key: self[key] for key in self.value}

    def text(self) -> str:
        self.require(isinstance(self.value, str), "is not text")
        return self.value

    def text_or_none(self) -> str | None:
        return None if self.is_null else self.text()

    def one_of(self, choices: Collection[str]) -> Any:
        self.require(self.text() in choices, f"is {self.value[:40]!r}, which the format does not have")
        return self.value

    def texts(self, count: int | None = None, *, may_repeat: bool = False) -> tuple[str, ...]:
        self.require(isinstance(self.value, list) and set(map(type, self.value)) <= {str}, "is not a list of texts")
        self.require(count in (None, len(self.value)), f"has {len(self.value)} entries, not {count}")
        self.require(may_repeat or len(set(self.value)) == len(self.value), "has an entry twice")
        return tuple(self.value)

    def flag(self) -> bool:
        self.require(isinstance(self.value, bool), "is not true or false")
        return self.value

    def number(self, above: float = -math.inf) -> float:
        self.require(type(self.value) in (int, float) and above < self.value < math.inf, "is not a number in its range")
        return float(self.value)

    def number_or_none(self, key: str) -> float | None:
        return self[key].number() if key in self and not self[key].is_null else None

    def optional(self, key: str) -> "Field | None":
        """None where the key is null, or absent as in an earlier format."""
        return self[key] if key in self and not self[key].is_null else None

    def whole(self, least: int = 0) -> int:
        self.require(type(self.value) is int and least <= self.value < 2**63, "is not a whole number in its range")
        return self.value

    def array(self, shape: Shape | None = None) -> np.ndarray:
        values = self.archive.array(self["array"].text())
        fits = shape is None or (
            values.ndim == len(shape)
            and all(side in (None, own) for side, own in zip(shape, values.shape, strict=True))
        )
        self.require(fits, f"has the shape {values.shape}, which does not fit the rest")
        return values

    def floats(self, *shape: int | None, finite: bool = True) -> np.ndarray:
        values = self.array(shape)
        self.require(values.dtype == np.float64, "does not hold 64-bit floats")
        self.require(not finite or np.isfinite(values).all(), "holds NaN or an infinity")
        return values

    def positions(self, *shape: int | None, below: int) -> np.ndarray:
        values = self.array(shape)
        self.require(values.dtype == np.int64, "does not hold 64-bit integers")
        self.require(((values >= 0) & (values < below)).all(), "points outside what there is")
        return values

    def sparse_rows(self, height: int | None = None, width: int | None = None) -> sparse.csr_array:
        """Checked in full, since SciPy's C code trusts every index."""
        columns = self["width"].whole(1)
        self.require(width in (None, columns), f"is {columns} wide, not {width}")
        values = self["values"].array((None,))
        starts = self["starts"].positions(height and height + 1, below=len(values) + 1)
        is_in_order = len(starts) and starts[0] == 0 and starts[-1] == len(values) and (np.diff(starts) >= 0).all()
        self.require(is_in_order and np.isfinite(values).all(), "is not a sparse matrix")
        indexes = self["columns"].positions(len(values), below=columns)
        return sparse.csr_array((values, indexes, starts), shape=(len(starts) - 1, columns))


def floats(values: Any) -> np.ndarray:
    return np.asarray(values, dtype=np.float64)


def integers(values: Any) -> np.ndarray:
    return np.asarray(values, dtype=np.int64)


def sparse_rows(rows: Any) -> dict[str, Any]:
    return {
        "width": int(rows.shape[1]),
        "starts": integers(rows.indptr),
        "columns": integers(rows.indices),
        "values": rows.data,
    }


def write_plain(value: Any, what: str) -> Any:
    """What JSON holds stays as it is; anything else becomes an object whose key tells its type."""
    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        return write_plain(value.item(), what)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"float": str(value)}
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind is pd.Timestamp:
        return {"time": value.isoformat()}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: [write_plain(entry, what) for entry in value]}
    if kind is dict:
        return {"dict": [[write_plain(key, what), write_plain(entry, what)] for key, entry in value.items()]}
    if sparse.issparse(value) and value.ndim == 2:
        return {"sparse": sparse_rows(value.tocsr()), "is_matrix": sparse.isspmatrix(value)}
    if kind is pd.Series:
        index, name = write_plain(value.index.tolist(), what), write_plain(value.name, what)
        return {"row": write_plain(value.to_numpy(), what), "index": index, "name": name}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "OUS":
        return {"objects": [write_plain(entry, what) for entry in value.flat], "shape": list(value.shape)}
    raise InputError(
        f"The model cannot be saved: among its {what} is a {kind.__name__}, and a model's file holds only numbers, "
        "text, arrays, and lists, sets and dicts of them. Use such values, and fit it again."
    )


def read_plain(field: Field) -> Any:
    try:
        return _read_plain(field)
    except (TypeError, AttributeError) as error:  # such as a list for the key of a dict
        raise Damaged(f"{field.path} holds a value of the wrong type") from error


def _read_plain(field: Field) -> Any:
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
        return {
            read_plain(key): read_plain(value) for key, value in (pair.entries(2) for pair in field["dict"].entries())
        }
    if "sparse" in field:
        rows = field["sparse"].sparse_rows()
        return sparse.csr_matrix(rows) if field["is_matrix"].flag() else rows
    if "row" in field:
        values = read_plain(field["row"])
        return pd.Series(values, read_plain(field["index"]), dtype=values.dtype, name=read_plain(field["name"]))
    if "objects" in field:
        entries = field["objects"].entries()
        shape = [side.whole() for side in field["shape"].entries()]
        return np.fromiter(map(read_plain, entries), dtype=object, count=len(entries)).reshape(shape)
    tag = next((tag for tag in _COLLECTIONS if tag in field), "")
    field.require(tag, "is of no known type")
    return _COLLECTIONS[tag](map(read_plain, field[tag].entries()))
