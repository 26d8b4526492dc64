"""What a file can hold: a matrix, a table or a graph. In sparse cells, a stored 0 is a value like any other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from simlearn.io import limits
from simlearn.io.schema import Schema

Kind = Literal["similarity", "distance"]
Order = Literal["upper", "lower"]

_FEW_ZEROS, _ROWS_TRIED = 0.05, 50


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseContents:
    """What a matrix, a table and a graph all say of how they were read."""

    form: str
    """The form that was recognised, in plain words, such as "semicolon-separated text with decimal commas"."""
    notes: tuple[str, ...] = ()
    """Each decision of the reader that a user may want to check, as a sentence."""
    name: str | None = None
    """The sheet or variable that was read, where the file has such things."""
    names: tuple[str, ...] = ()
    """The sheets or variables that could have been read."""
    value_name: str | None = None
    """The column of a pair list that was read, where it had several; or the edge attribute."""
    variables: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Vectors stored beside the data, one value per item: possible labels, groups or splits."""
    absent_is_zero: bool = False
    """True for a sparse format or an unweighted edge list: what the file does not list was read as 0, not as a gap."""
    is_transposed: bool = False
    """True where the file's columns were taken for its rows."""
    pair_columns: tuple[int, ...] = ()
    schema: Schema = field(default_factory=Schema)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(BaseContents):
    """Values between items, as `read_matrix` gives them.

    Attributes
    ----------
    values : ndarray of shape (rows, columns)
        Unscaled. A triangle has been mirrored, and NaN is a gap.
    cells : ndarray or sparse array
        The same as they are held. A pair list or a sparse file stays sparse until `values` is asked for.
    absent : float
        What a cell is that sparse `cells` do not store: 0, or NaN for a gap.
    row_ids, column_ids : list of str
        The items of each side.
    has_ids : bool
        False where the ids are only positions: "0", "1", ...
    kind : {"similarity", "distance"} or None
        None where the file does not tell.
    kind_reason : str
        How the kind was told.
    order : {"upper", "lower"} or None
        The order in which a condensed vector was unfolded.
    is_edges : bool
        Whether the file lists edges, so that `kind="items"` reads it as a graph.
    is_blast : bool
        Whether the values are BLAST bit scores, with the self scores on the diagonal.
    is_fitted_mix : bool
        Whether it is a mix of similarities that simlearn fitted to labels and saved.
    form : str
        The form of file that was recognised, in words.
    notes : tuple of str
        The reader's decisions.
    name, names : str or None, tuple of str
        The sheet, variable or column that was read, and all that could have been.
    value_name : str or None
        The column of a pair list that was read, where it had several.
    variables : dict of str to ndarray
        Vectors stored beside the matrix, with a value per item: possible labels.
    absent_is_zero : bool
        Whether a pair that the file does not list was read as 0.
    is_transposed : bool
        Whether the file's columns were taken for its rows.
    pair_columns : tuple of int
        In a list of pairs, the positions of the two columns of ids and of any column of values.
    schema : Schema
        The layout by which it was read.
    """

    cells: np.ndarray | csr_array
    row_ids: list[str]
    column_ids: list[str]
    has_ids: bool
    kind: Kind | None
    kind_reason: str
    order: Order | None = None
    is_edges: bool = False
    is_blast: bool = False
    is_fitted_mix: bool = False

    @property
    def absent(self) -> float:
        return 0.0 if self.absent_is_zero else np.nan

    @cached_property
    def values(self) -> np.ndarray:
        if not isinstance(self.cells, np.ndarray):
            limits.check_shape(self.cells.shape)
        return as_dense(self.cells, self.absent)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(BaseContents):
    """One row per item. Column names are unique text; a column is numeric, text, or holds one vector per row."""

    frame: pd.DataFrame
    has_header: bool
    id_column: str | None = None
    """Set where the form itself says which column holds the ids."""
    given_ids: list[str] | None = None
    """The ids, where another file gave them."""
    starts_unnamed: bool = False
    """True where the header gives the first column no name, as pandas and R do for their row names."""
    label_column: str | None = None
    """Set where the form itself says which column holds the labels."""
    is_label_certain: bool = False
    """True where the file names that column, and it is not only the usual place."""
    set_aside: Mapping[str, str] = field(default_factory=dict)
    """The columns that the form itself says are no features, and why."""
    categories: frozenset[str] = frozenset()
    """The columns that the file declares to hold names, even if those are numbers."""
    has_row_numbers: bool = False
    """True where pandas has stored the index 0, 1, ... without a column for it."""
    item_type: Literal["series", "sequence", "image", "counts"] | None = None
    """Set where the form itself says what an item is: a UCR table, FASTA, an array of 2-D items, a BIOM table."""
    item_shape: tuple[int, ...] | None = None
    """The shape of an item that was flattened into its row."""
    lines: np.ndarray | None = None
    """Each row's line in the file, or its row in the sheet, counted from 1."""
    line_word: str = "line"
    as_written: Callable[[str], pd.Series] | None = None
    """In a text file, a column's exact text, which counts for ids and labels: 1.10, +1, None."""

    def exact(self, name: str) -> pd.Series:
        column = self.frame[name].reset_index(drop=True)
        return self.as_written(name).rename(name) if self.as_written and column.dtype == float else column

    def place(self, row: int) -> str:
        """Where a user finds the row at this position, for a message: "line 12"."""
        if self.lines is None:
            return f"row {row + 1}"
        return f"{self.line_word} {self.lines[row]}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(BaseContents):
    """Nodes and the edges between them. `variables` holds the nodes' attributes."""

    adjacency: csr_array
    """n x n: an edge's weight, or 1."""
    ids: list[str]
    weight_kind: Kind | None = None
    """What the weights are, where the file tells."""


Contents = Matrix | Table | Graph


def as_dense(cells: Any, absent: float) -> np.ndarray:
    if not sparse.issparse(cells):
        return cells
    stored, values = cells.tocoo(), np.full(cells.shape, absent)
    values[stored.row, stored.col] = stored.data
    return values


def absent_distance(cells: sparse.csr_array) -> float:
    """What an unstored distance is: a gap; or 0, if a nearly full matrix leaves out only pairs of identical items."""
    stored, (height, width) = cells.tocoo(), cells.shape
    is_apart = stored.row != stored.col if height == width else np.ones(stored.nnz, dtype=bool)
    if not stored.data[is_apart].all() or is_apart.sum() < (1 - _FEW_ZEROS) * height * (width - (height == width)):
        return np.nan
    if height != width:
        return 0.0
    for row in np.flatnonzero(np.bincount(stored.row[is_apart], minlength=height) < width - 1)[:_ROWS_TRIED]:
        own = cells[[row]].toarray()
        if not np.allclose(cells[np.flatnonzero(own == 0)].toarray(), own, rtol=1e-3, atol=0):
            return np.nan
    return 0.0


def with_diagonal(cells: Any, absent: float, value: float) -> Any | None:
    """The cells with `value` on the diagonal, or None if they have a diagonal of their own."""
    if not sparse.issparse(cells):
        if not cells.flags.writeable or not np.isnan(cells.diagonal()).all():
            return None
        np.fill_diagonal(cells, value)
        return cells
    stored, items = cells.tocoo(), np.arange(cells.shape[0])
    is_apart = stored.row != stored.col
    if not np.isnan(absent) or not np.isnan(stored.data[~is_apart]).all():
        return None
    ends = np.r_[stored.row[is_apart], items], np.r_[stored.col[is_apart], items]
    return sparse.csr_array((np.r_[stored.data[is_apart], np.full(len(items), value)], ends), shape=cells.shape)
