"""What a file can hold: a matrix, a table or a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

Kind = Literal["similarity", "distance"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    """What every reading says about itself."""

    form: str
    """The form that was recognised, in plain words, such as "semicolon-separated text with decimal commas"."""
    notes: tuple[str, ...] = ()
    """Each decision of the reader that a user may want to check, as a sentence."""
    name: str | None = None
    """The sheet or variable that was read, where the file has such things."""
    names: tuple[str, ...] = ()
    """The sheets or variables that could have been read."""
    variables: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Vectors stored beside the data, one value per item: possible labels, groups or splits."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Contents):
    """Values between items, unscaled. A triangle has been mirrored, and NaN is a gap."""

    values: np.ndarray
    row_ids: list[str]
    column_ids: list[str]
    has_ids: bool
    """False where the ids are only positions: "0", "1", ..."""
    kind: Kind | None
    """None where the file does not tell."""
    kind_reason: str
    order: Literal["upper", "lower"] | None = None
    """The order in which a condensed vector was unfolded."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Contents):
    """One row per item. Column names are unique text; a column is numeric, text, or holds one vector per row."""

    frame: pd.DataFrame
    has_header: bool
    id_column: str | None = None
    """Set where the form itself says which column holds the ids."""
    label_column: str | None = None
    """Set where the form itself says which column holds the labels."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(Contents):
    """Nodes and the edges between them. `variables` holds the nodes' attributes."""

    adjacency: "object"
    """A SciPy sparse array, n x n: an edge's weight, or 1."""
    ids: list[str]
