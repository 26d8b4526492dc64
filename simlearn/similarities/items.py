"""The shapes that items come in, and how to bring each to the one that a similarity needs."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError
from simlearn.io.names import is_smiles_name

ItemType = Literal["numbers", "counts", "mixed", "embeddings", "fingerprints", "strings", "smiles", "nodes"]
"""Counts are numbers of which none is negative; mixed rows hold categories; a fingerprint is a vector of 0s and 1s."""
_SMILES = re.compile(r"(?=[\[A-Za-z])(\[[^\]\s]+\]|Cl|Br|[BCNOPSFIbcnops\d()=#:%./\\-])++( \|.*\|)?")
_BRANCH_OR_RING = re.compile(r"[Cc]\(\S+\)|[CcNn](\d)\D{2}.*[CcNnOoSs)]\1")
USUAL_MARKS = ("na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", "?", ".")
"""How programs write "missing", in lower case."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Some nodes of a graph. A subset keeps the whole graph, since paths run through the other nodes too."""

    adjacency: sparse.csr_array
    positions: np.ndarray

    @classmethod
    def of(cls, adjacency: Any) -> "Nodes":
        """Every node of a square adjacency matrix."""
        links = sparse.csr_array(adjacency, dtype=np.float64, copy=True)
        links.data[~np.isfinite(links.data)] = 0
        links.eliminate_zeros()
        return cls(links, np.arange(links.shape[0]))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: Any) -> "Nodes":
        return Nodes(self.adjacency, np.atleast_1d(self.positions[rows]))


def count_items(items: Any) -> int:
    if sparse.issparse(items):
        return items.shape[0]
    if isinstance(items, str | bytes | dict | set) or not hasattr(items, "__len__") or getattr(items, "ndim", 1) == 0:
        raise InputError(f"The items must be a table, an array or a list, not a {type(items).__name__}.")
    return len(items)


def take_items(items: Any, rows: np.ndarray) -> Any:
    """The items at `rows`, in the form that they came in."""
    if isinstance(items, pd.DataFrame | pd.Series):
        return items.iloc[rows]
    if sparse.issparse(items):
        return items.tocsr()[rows]
    return items[rows] if isinstance(items, np.ndarray | Nodes) else [items[row] for row in rows.tolist()]


def item_type(items: Any) -> ItemType:
    if isinstance(items, Nodes):
        return "nodes"
    if sparse.issparse(items):
        return "numbers" if (sparse.csr_array(items).data < 0).any() else "counts"
    if isinstance(items, pd.DataFrame) and items.shape[1] == 1 and holds_vectors(items.iloc[:, 0]):
        vectors = items.iloc[spread_sample(len(items), 50), 0].dropna()
        return "fingerprints" if all(np.isin(vector, (0, 1)).all() for vector in vectors) else "embeddings"
    frame = as_frame(items)
    if is_all_numeric(frame):
        return "numbers" if (as_numbers(frame) < 0).any() else "counts"
    first = frame.iloc[:, 0]
    if frame.shape[1] > 1 or isinstance(first.dtype, pd.CategoricalDtype):
        return "mixed"
    return "smiles" if holds_smiles(first) else "strings"


def holds_smiles(column: pd.Series) -> bool:
    """By its name, or because nearly every text is made of atoms and bonds, and many have a branch or a ring."""
    if is_smiles_name(column.name) or column.dtype.kind != "O":
        return is_smiles_name(column.name)
    texts = [str(text) for text in column.dropna().iloc[:200]]
    molecules = [text for text in texts if _SMILES.fullmatch(text)]
    return len(molecules) > 0.9 * len(texts) and sum(map(bool, map(_BRANCH_OR_RING.search, molecules))) > len(texts) / 4


def blank_rows(items: Any) -> np.ndarray:
    """The positions of the rows of a table that hold nothing but gaps."""
    if isinstance(items, list) and all(isinstance(row, list | tuple) for row in items):
        items = pd.DataFrame(items)
    if not isinstance(items, pd.DataFrame | np.ndarray) or items.ndim != 2:
        return np.empty(0, dtype=int)
    return np.flatnonzero(np.asarray(pd.isna(items)).all(axis=1))


def holds_vectors(column: pd.Series) -> bool:
    if column.dtype != object:
        return False
    present = column.dropna()
    return len(present) > 0 and isinstance(present.iloc[0], list | tuple | np.ndarray)


def is_free_text(items: Any) -> bool:
    """Whether each item is one string, and most differ: as categories, hardly two would have anything in common."""
    column = items.iloc[:, 0] if isinstance(items, pd.DataFrame) and items.shape[1] == 1 else items
    if getattr(column, "ndim", 1) != 1 or isinstance(column, Nodes) or getattr(column, "dtype", None) == "category":
        return False
    texts = [text for text in take_items(column, spread_sample(len(column), 200)) if isinstance(text, str)]
    if is_smiles_name(getattr(column, "name", None)):  # A molecule that was measured twice has two rows.
        return bool(texts)
    return len(set(texts)) > max(3, 0.75 * min(len(column), 200))


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf"


def is_all_numeric(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


def as_frame(items: Any, *, ragged: bool = False) -> pd.DataFrame:
    """One row per item and one plain column per value: vectors and images are spread over columns.

    With `ragged`, short vectors are padded with gaps; otherwise they are refused.
    """
    if isinstance(items, Nodes):
        raise InputError("The items are nodes of a graph. Compare them with 'shared-neighbours' or 'shortest-path'.")
    if sparse.issparse(items):
        items = items.toarray()
    if not isinstance(items, pd.DataFrame):
        items = _frame_of(items)
    if items.shape[1] == 0:
        raise InputError("The items have no columns to compare.")
    if is_all_numeric(items):
        return items
    return pd.concat([_plain_columns(column, ragged) for _, column in items.items()], axis=1)


def as_numbers(frame: pd.DataFrame) -> np.ndarray:
    """The values as floats, with NaN for a gap. The result may share the frame's memory."""
    if not is_all_numeric(frame):
        frame = pd.concat([_numbers_of(column) for _, column in frame.items()], axis=1)
    values = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    if np.isinf(values).any():
        row, position = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Item {row + 1} has an infinite value in column {frame.columns[position]!r}. "
            "Replace it with a number, or leave the cell empty."
        )
    return values


def as_strings(items: Any) -> np.ndarray:
    """One string per item; a gap is the empty string."""
    frame = as_frame(items)
    column = frame.iloc[:, 0].astype(object)
    strings = column.where(column.notna(), "").to_numpy()
    if frame.shape[1] != 1 or not all(isinstance(string, str) for string in strings):
        found = f"{frame.shape[1]:,} columns" if frame.shape[1] != 1 else "values that are not text"
        raise InputError(f"This similarity compares one string per item, but the items have {found}.")
    return strings


def as_text(value: Any) -> str:
    """A value as text, the same for 1, 1.0 and "1"."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def spread_sample(count: int, most: int) -> np.ndarray:
    """All of `count` positions, or a fixed sample of `most` of them, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _frame_of(items: Any) -> pd.DataFrame:
    if isinstance(items, pd.Series):
        return items.to_frame()
    if not hasattr(items, "__array__"):
        try:
            array = np.asarray(items)
        except ValueError:  # rows of unequal length
            return pd.Series(list(items), dtype=object).to_frame()
        # NumPy would turn the numbers of a mixed row into text.
        items = np.asarray(items, dtype=object) if array.dtype.kind in "US" else array
    array = np.asarray(items)
    return pd.DataFrame(array.reshape(len(array), int(np.prod(array.shape[1:]))), copy=False)


def _plain_columns(column: pd.Series, ragged: bool) -> pd.Series | pd.DataFrame:
    if holds_vectors(column):
        return _spread(column, ragged)
    if column.dtype.kind in "mM":
        origin = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        return (column - origin).dt.total_seconds()
    if column.dtype.kind == "c":
        raise InputError(f"Column {column.name!r} holds complex numbers. Give their parts as two columns.")
    if column.dtype != object:
        return column
    held = pd.api.types.infer_dtype(column)
    if held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return column.where(column.notna(), np.nan).astype(np.float64)
    if held.startswith("mixed") or held == "unknown-array":
        for row, value in enumerate(column):
            if not pd.api.types.is_scalar(value):
                raise InputError(
                    f"Item {row + 1} holds a {type(value).__name__}, which no named similarity can compare. "
                    "Pass your own function f(a, b) as the similarity."
                )
    return column


def _spread(column: pd.Series, ragged: bool) -> pd.DataFrame:
    try:
        vectors = [np.asarray(() if pd.api.types.is_scalar(cell) else cell, dtype=float).ravel() for cell in column]
    except (TypeError, ValueError):
        raise InputError(f"Column {column.name!r} holds lists of something other than numbers. Leave it out.") from None
    lengths = np.array([len(vector) for vector in vectors])
    if not ragged and lengths.min() != lengths.max():
        raise InputError(
            f"The lists in column {column.name!r} differ in length: item {lengths.argmin() + 1} has {lengths.min()} "
            f"values and item {lengths.argmax() + 1} has {lengths.max()}. Only 'dtw' compares unequal lengths."
        )
    values = np.full((len(vectors), lengths.max()), np.nan)
    values[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(vectors)
    return pd.DataFrame(values, index=column.index, columns=[f"{column.name}[{i}]" for i in range(lengths.max())])


def _numbers_of(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    strays = np.flatnonzero(numbers.isna() & column.notna())
    if len(strays):
        raise InputError(
            f"Item {strays[0] + 1} has {str(column.iloc[strays[0]])!r} in column {column.name!r}, where a number is "
            "needed. Correct the cell, leave the column out, or choose a similarity for categories, such as 'gower'."
        )
    return numbers
