"""What it takes to read new items as the training items were read: a form for a table, a matrix and a graph."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.dataset import Dataset
from simlearn.data.reading import counted
from simlearn.data.sources.matrix_source import MatrixSource
from simlearn.errors import InputError, about_file, name_some
from simlearn.io import PathOrFile
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import trim
from simlearn.io.forms.parquet import frame_of, read_parquet
from simlearn.io.input_file import InputFile, detect_encoding, file_name, is_file, reading_as
from simlearn.io.names import are_positions, positions
from simlearn.io.options import ReadOptions
from simlearn.io.readers import reader_for
from simlearn.io.schema import Schema
from simlearn.similarities.items import as_frame, holds_vectors, spread_sample

ColumnType = Literal["text", "vector", "time", "duration", "any"]
Unlisted = Literal["refused", "rare", "usual", "zero"]

_ITEMS_IN_A_SAMPLE = 500
_LINKS_IN_A_SAMPLE = 200
_ITEMS_IN_A_PROBE = 10
_USUAL_SHARE_OF_GAPS = 0.05
_ROUNDING = 1e-6

_BYTES_FOR_AN_ENCODING = 1 << 26
_ROWS_FOR_SHARES = 1_000


@dataclass(frozen=True, eq=False)
class NewItems:
    """`values` are the items as a measure takes them, or their raw values to the landmarks."""

    ids: list[str]
    values: Any
    notes: tuple[str, ...] = ()
    absent: float = 0.0
    """What a cell is that sparse values to the landmarks do not store: 0, or NaN for a gap."""
    blank_ids: tuple[str, ...] = ()
    """The rows without any value. Their filled gaps make them look typical."""
    unread_ids: tuple[str, ...] = ()
    """Those that get no prediction. A stand-in has their place among the values."""

    @property
    def has_ids(self) -> bool:
        return not are_positions(self.ids)


@dataclass(frozen=True, kw_only=True)
class TableForm:
    columns: tuple[str, ...]
    """Those that are compared: "0", "1", ... where they had no names."""
    types: dict[str, ColumnType]
    """Of those that are not numbers."""
    has_names: bool
    file_columns: tuple[str, ...] = ()
    """Every column of the training file, by which one without a header is read."""
    id_column: str | None = None
    roles: tuple[str, ...] = ()
    vector_lengths: dict[str, int]
    any_length: bool = False
    """True for series, which may be longer or shorter than the training items."""
    absent_is_zero: bool = False
    shares: np.ndarray | None = field(default=None, compare=False)
    """In a table of counts: each column's mean share of an item's total."""
    letter_case: Literal["upper", "lower"] | None = None
    """Upper for FASTA, which is read so; lower for strings that a FASTA file must be brought down to."""
    schema: Schema = Schema()

    @property
    def is_strings(self) -> bool:
        return len(self.columns) == 1 and self.types.get(self.columns[0]) in ("text", "any")

    @property
    def wanted(self) -> str:
        if self.letter_case == "upper":
            return "sequences, as FASTA or as a table with the column 'sequence'"
        if self.has_names and self.schema.transpose:
            return f"a table with a column per item, and the rows {name_some(self.columns)}"
        if self.has_names:
            return f"a table with the {'column' if len(self.columns) == 1 else 'columns'} {name_some(self.columns)}"
        if len(self.columns) == 1:
            return "a list of items"
        if self.schema.transpose:
            return f"a file with a column of {len(self.columns):,} values per item, in the training order"
        return "a series per row" if self.any_length else f"rows of {len(self.columns):,} values, in the training order"


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixForm:
    ids: tuple[str, ...]
    """The items of the training matrix, in its order."""
    untrained: tuple[str, ...]
    """Those whose label the model has not seen."""
    landmarks: tuple[str, ...]
    """In the order of the classifier's columns."""
    listed_landmarks: tuple[str, ...]
    """In the order that a user is given, and that columns without ids have."""
    is_symmetric: bool
    uses_reverse: bool
    symmetrize: bool
    unlisted: Unlisted
    """What a pair that a list leaves out is: an error, a gap as the training matrix had few or many of, or 0."""
    self_value: float
    self_scores: np.ndarray | None
    """The landmarks', where scores are normalised."""
    value_name: str | None
    probe_ids: tuple[str, ...]
    probe: np.ndarray
    """The stored values between a few items, by which a file that repeats them is known to hold the same measure."""
    schema: Schema = Schema()

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.ids)

    @property
    def is_turned(self) -> bool:
        """Whether a file has the item being scored as its column, as the training file did."""
        return self.schema.transpose and not self.is_symmetric

    @property
    def needs_both_directions(self) -> bool:
        return self.symmetrize and not self.is_symmetric

    @property
    def wanted(self) -> str:
        wanted = f"their values against the {counted(len(self.landmarks), 'landmark')}, as a matrix or a list of pairs"
        if self.needs_both_directions or self.is_turned:
            wanted += ", in both directions" if self.needs_both_directions else ", with the landmarks first in a file"
        return wanted + ("" if self.self_scores is None else ", and each one's score against itself")


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphForm:
    """The whole training graph, since a new node changes the neighbours of old ones, and paths run through all."""

    ids: tuple[str, ...]
    adjacency: sparse.csr_array
    landmarks: np.ndarray
    value_name: str | None = None
    schema: Schema = Schema()

    @property
    def wanted(self) -> str:
        return "a list of the edges that join them to the graph"


Form = TableForm | MatrixForm | GraphForm


def form_of(data: Dataset, landmarks: np.ndarray, trained: np.ndarray) -> Form:
    """`landmarks` and `trained` are positions in `data`, which has one similarity."""
    return replace(_form_of(data, landmarks, trained), schema=data.origin.schema)


def _form_of(data: Dataset, landmarks: np.ndarray, trained: np.ndarray) -> Form:
    if (nodes := data.origin.nodes) is not None:
        ids = first_ids(data, len(nodes))
        places = pd.Index(ids).get_indexer(data.ids[landmarks])
        return GraphForm(ids=ids, adjacency=nodes.adjacency, landmarks=places, value_name=data.origin.value_name)
    if data.measure is not None:
        return _table_form(data)
    if data.origin.matrix is None:
        raise InputError("A model cannot hold a combination inside a combination. Give its similarities one by one.")
    return _matrix_form(data, data.origin.matrix, landmarks, trained)


def first_ids(data: Dataset, count: int) -> tuple[str, ...]:
    """The ids of the `count` items that the data came with."""
    return tuple(positions(count) if data.origin.ids is None else data.origin.ids.tolist())


def _table_form(data: Dataset) -> TableForm:
    assert data.measure is not None
    items, origin, is_function = data.originals, data.origin, data.measure.function is not None
    any_length = data.measure.takes == "series"
    is_frame = isinstance(items, pd.DataFrame)
    types: dict[str, ColumnType] = {}
    lengths: dict[str, int] = {}
    if sparse.issparse(items) or (isinstance(items, np.ndarray) and items.dtype.kind in "biuf"):
        names = positions(int(np.prod(items.shape[1:])))
    elif is_function and not is_frame:
        names, types = ["0"], {"0": "any"}
    else:
        frame = items if is_frame else as_frame(items, ragged=True)
        is_frame = is_frame and len(set(map(str, frame.columns))) == frame.shape[1]
        names = list(map(str, frame.columns)) if is_frame else positions(frame.shape[1])
        for place in np.flatnonzero([dtype.kind not in "biuf" for dtype in frame.dtypes]):
            column = frame.iloc[:, place]
            if (found := _type_of(column, is_function)) is not None:
                types[names[place]] = found
            if found == "vector" and not any_length:
                lengths[names[place]] = np.size(column.dropna().iloc[0])
    form = TableForm(
        columns=tuple(names),
        types=types,
        has_names=is_frame and origin.has_header,
        file_columns=origin.columns,
        id_column=origin.id_column,
        roles=origin.roles,
        vector_lengths=lengths,
        any_length=any_length,
        absent_is_zero=origin.absent_is_zero,
        shares=_mean_shares(items) if origin.absent_is_zero and is_frame and not types else None,
    )
    if origin.is_fasta:
        return replace(form, letter_case="upper")
    if form.is_strings and not is_function and "".join(map(str, as_frame(items).iloc[:1000, 0].dropna())).islower():
        return replace(form, letter_case="lower")
    return form


def _mean_shares(counts: pd.DataFrame) -> np.ndarray:
    return shares_of(counts.iloc[:: 1 + len(counts) // _ROWS_FOR_SHARES]).to_numpy()


def shares_of(counts: pd.DataFrame) -> pd.Series:
    """Each column's mean share of a row's total."""
    return counts.abs().div(counts.abs().sum(axis=1), axis=0).mean().fillna(0.0)


def _type_of(column: pd.Series, is_for_function: bool) -> ColumnType | None:
    if column.dtype.kind in "mM":
        return "time" if column.dtype.kind == "M" else "duration"
    if is_for_function:
        return "text" if column.dtype == "str" else "any"
    if holds_vectors(column):
        return "vector"
    return None if as_frame(column).dtypes.iloc[0].kind in "biuf" else "text"


def _matrix_form(data: Dataset, source: MatrixSource, landmarks: np.ndarray, trained: np.ndarray) -> MatrixForm:
    cells = source.cells
    ids = first_ids(data, len(cells))
    places = pd.Index(ids).get_indexer(data.ids[landmarks])
    sample = np.union1d(spread_sample(len(cells), _ITEMS_IN_A_SAMPLE), places[:_ITEMS_IN_A_SAMPLE])
    if cells.is_sparse:  # a sample of the items holds few links, and so could not show that they are asymmetric
        ends = np.array(cells.listed())
        sample = np.union1d(sample, ends[:, spread_sample(ends.shape[1], _LINKS_IN_A_SAMPLE)])
    between = ~np.eye(len(sample), dtype=bool)
    filled = replace(source, symmetrize=False).raw_block(sample, sample)
    gap_share = float(np.isnan(cells.read(sample, sample))[between].mean())
    unlisted: Unlisted = "usual" if gap_share >= _USUAL_SHARE_OF_GAPS else "rare" if gap_share else "refused"
    probed = pd.unique(np.concatenate([places, sample]))[:_ITEMS_IN_A_PROBE]
    return MatrixForm(
        ids=ids,
        untrained=tuple(np.delete(data.ids, trained)),
        landmarks=tuple(data.ids[landmarks]),
        listed_landmarks=tuple(data.ids[np.sort(landmarks)]),
        is_symmetric=bool((np.abs(filled - filled.T) <= _ROUNDING * np.ptp(filled[between])).all()),
        uses_reverse=data.origin.gaps in ("auto", "reverse"),
        symmetrize=source.symmetrize,
        unlisted="zero" if data.origin.absent_is_zero or (cells.is_sparse and cells.absent == 0) else unlisted,
        self_value=source.self_value,
        self_scores=None if cells.self_roots is None else cells.self_scores()[places],
        value_name=data.origin.value_name,
        probe_ids=tuple(ids[place] for place in probed),
        probe=replace(cells, self_roots=None).read(probed, probed),
    )


def to_predict(ids: Sequence[str], form: MatrixForm) -> tuple[list[str], tuple[str, ...]]:
    """Where old and new items stand together: the new ones; failing those the unlabelled, and failing those all."""
    untrained = set(form.untrained)
    chosen = [name for name in ids if name not in form.known] or [name for name in ids if name in untrained]
    if not chosen:
        return list(ids), ("No item is new: the model was fitted to these, so their predictions are too optimistic.",)
    left_out = len(ids) - len(chosen)
    return chosen, (f"Not predicted: {counted(left_out, 'item')} of the training data.",) if left_out else ()


def naming(given: Any) -> AbstractContextManager[None]:
    """Start an error's message with the file that it is about."""
    return about_file(file_name(given) if is_file(given) else None)


def replaying(given: PathOrFile, trained: Schema, **wanted: Any) -> ReadOptions:
    """How to read a file of new items. It may have been saved again, so the training file's layout settles doubts.

    Nobody stated the encoding for this file, so one in Unicode is read as such.
    """
    if (encoding := trained.encoding) is not None:
        with InputFile.of(given).open() as stream, reading_as("text"):
            content = stream.read(_BYTES_FOR_AN_ENCODING)
        encoding = None if not content.isascii() and detect_encoding(content).lower().startswith("utf") else encoding
    return ReadOptions(
        schema=Schema(encoding, trained.lines, missing=trained.missing, triangle=trained.triangle),
        trained=trained,
        **wanted,
    )


def cells_of(given: PathOrFile, options: ReadOptions) -> Grid | pd.DataFrame | None:
    """The trimmed cells of delimited text or a sheet, or a Parquet table. None for a form that says what it holds.

    A few rows say too little of their layout for the readers' guesses, but a model knows which names to look for.
    """
    file = InputFile.of(given, options.schema)
    reader = reader_for(file)
    if reader.cells is not None:
        return trim(reader.cells(file, options))
    return frame_of(file) if reader.read is read_parquet else None
