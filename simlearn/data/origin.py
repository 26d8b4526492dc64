"""What a dataset remembers of the way that it came, so that new items can be read in the same way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlearn.data.sources.matrix_source import MatrixSource
from simlearn.io.schema import Schema
from simlearn.similarities import Nodes


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """It speaks of all the items that came, in their first order, whatever has been taken of them since."""

    files: tuple[str, ...] = ()
    """The paths of the data and its labels, which no result may overwrite."""
    schema: Schema = Schema()
    ids: np.ndarray | None = None
    index: np.ndarray | None = None
    """The labels of a DataFrame that gave no ids, since they are not text."""
    matrix: MatrixSource | None = None
    nodes: Nodes | None = None
    gaps: str = "auto"
    absent_is_zero: bool = False
    pair_columns: tuple[int, ...] = ()
    value_name: str | None = None
    """The column of a pair list that was read, where it had several."""

    label_column: str | None = None
    """The column or variable that gave the labels, in the data's file or in another."""
    group_column: str | None = None
    split_column: str | None = None
    group_and_split: pd.DataFrame | None = None
    """Those two as they were written, and a label's numbers before its cut, by id. They are no metadata."""
    has_borrowed_labels: bool = False
    """True where the labels are those of another dataset."""

    columns: tuple[str, ...] = ()
    """Every column of a table's file."""
    has_header: bool = True
    id_column: str | None = None
    roles: tuple[str, ...] = ()
    """The columns of the label, the group and the split."""
    is_fasta: bool = False
    item_shape: tuple[int, ...] | None = None
    """The shape of an image that was flattened into its row."""
