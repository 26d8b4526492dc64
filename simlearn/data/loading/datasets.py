"""What a file holds as a dataset: a matrix as it is, a table or a graph under the similarity that suits it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.dataset import Dataset, item_dataset, matrix_dataset
from simlearn.data.item_info import ItemInfo
from simlearn.data.loading.annotations import Annotations
from simlearn.data.loading.features import choose_features
from simlearn.data.loading.label_values import warn_of_leaks
from simlearn.data.loading.options import Options
from simlearn.data.origin import Origin
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.sources.cells import Cells
from simlearn.data.sources.item_source import describe_measure
from simlearn.errors import ChoiceNeeded, InputError, name_some
from simlearn.io.contents import Contents, Graph, Matrix, Table
from simlearn.io.input_file import file_name
from simlearn.io.names import is_axis_name
from simlearn.results.notes import Note
from simlearn.similarities import SIMILARITIES, Nodes, default_similarity, fit_measure, suitable_similarities
from simlearn.similarities.catalog import DEFAULTS
from simlearn.similarities.entry import FileHints
from simlearn.similarities.items import as_numbers, holds_vectors, item_type, spread_sample

KINDS = ("similarity", "distance", "items")

_SHORTEST_EMBEDDING = 16
_SPARSE_SEARCH, _FEW_WITHOUT_A_HIT, _MOST_WITHOUT_A_HIT = 0.75, 0.25, 3
_UNEVEN_TOTALS = 2
_UCR_NAME = re.compile(r"_(TRAIN|TEST)\b")


def check_matrix(matrix: Matrix) -> None:
    """Refuse what is not a matrix between one set of items, and ask for the kind where the file does not tell."""
    if matrix.row_ids != matrix.column_ids:
        height, width = matrix.cells.shape
        cause = f"The matrix is not square: it is {height:,} x {width:,}."
        if height == width:
            cause = "The rows and the columns of the matrix are not the same items."
        rows, columns = set(matrix.row_ids), set(matrix.column_ids)
        for lacking, ids, others in (("column", matrix.row_ids, columns), ("row", matrix.column_ids, rows)):
            if matrix.has_ids and (alone := [name for name in ids if name not in others]):
                cause += f" There is no {lacking} for {name_some(alone, 3)}."
        raise InputError(
            f"{cause} Compare every item with every item. If some columns or rows are no items, set ignore or lines. "
            "If the columns are features, set kind to 'items'; if each row is a pair, set ends."
        )
    if matrix.kind is None:
        raise ChoiceNeeded(
            f"Is this a similarity or a distance? {matrix.kind_reason} Set kind to 'similarity' (larger is more alike) "
            "or 'distance' (smaller is), or to 'items' if it is a table or a graph.",
            "kind",
            KINDS,
        )


def with_unlinked(contents: Contents, ids: Sequence[str]) -> Contents | None:
    """A search names no item without a hit, but such an item is a miss of the similarity and must be scored.

    None where the labels file is rather about more items than were compared.
    """
    if not ids or not contents.pair_columns or isinstance(contents, Table):
        return None
    cells = contents.adjacency if isinstance(contents, Graph) else contents.cells
    count = cells.shape[0]
    # Where every item found itself, few that were searched can have found nothing.
    most = _FEW_WITHOUT_A_HIT * count if np.nan_to_num(cells.diagonal()).all() else _MOST_WITHOUT_A_HIT * count
    if len(ids) > most or cells.size > _SPARSE_SEARCH * count**2:
        return None
    (cells := cells.copy()).resize((count + len(ids),) * 2)
    if isinstance(contents, Graph):
        return replace(contents, adjacency=cells, ids=[*contents.ids, *ids])
    return replace(contents, cells=cells, row_ids=(every := [*contents.row_ids, *ids]), column_ids=every)


def dataset_of_matrix(matrix: Matrix, info: ItemInfo, options: Options) -> Dataset:
    kind, cells = str(matrix.kind), Cells(matrix.cells, absent=matrix.absent)
    if kind == "distance" and options.gaps != "auto":
        cells = replace(cells, absent=np.nan)
    reading = found(Topic.KIND, kind, matrix.kind_reason)
    if options.normalize:
        cells = replace(cells, self_roots=_self_roots(cells, matrix))
        reading += found(
            Topic.NORMALISED, "by the self scores", "Each score is divided by sqrt(self score x self score)."
        )
    if matrix.is_blast or options.normalize:
        hint = "Divide each score by the geometric mean of the two self scores, so that length counts for less."
        reading += offered(Choice("normalize", "Normalise by self scores", hint, options.normalize, takes="flag"))
    if matrix.is_fitted_mix:
        text = "This mix was fitted to labels. If they are these, quote the score that its comparison gave instead."
        reading += noted(Note("fitted_mix", text))
    data = matrix_dataset(cells, info, kind, options.gaps, options.symmetrize, options.scale)
    origin = replace(data.origin, absent_is_zero=cells.absent == 0, value_name=matrix.value_name)
    return replace(data, origin=origin).explained_by(reading)


def _self_roots(cells: Cells, matrix: Matrix) -> np.ndarray:
    diagonal = cells.diagonal()
    if cells.is_sparse:  # an item without any hit has nothing to divide
        diagonal = np.where(np.isin(np.arange(len(cells)), cells.listed()) | ~np.isnan(diagonal), diagonal, 1.0)
    if matrix.kind == "distance" and not (diagonal > 0).all():
        raise InputError("A distance has no self scores to normalise by. Leave normalize off.")
    if len(lacking := np.flatnonzero(~(np.isfinite(diagonal) & (diagonal > 0)))):
        raise InputError(
            f"Normalising needs each item's score against itself, and there is no positive one for "
            f"{name_some(matrix.row_ids[row] for row in lacking)}. Add the self hits, or leave normalize off."
        )
    return np.sqrt(diagonal)


def graph_dataset(graph: Graph, info: ItemInfo, options: Options) -> Dataset:
    nodes = Nodes.of(graph.adjacency)
    name, why = default_similarity(nodes)
    links = abs(nodes.adjacency) + abs(nodes.adjacency.T)
    edges = (links.nnz + np.count_nonzero(links.diagonal())) // 2
    size = found(Topic.SIZE, f"{counted(len(nodes), 'node')}, {counted(edges, 'edge')}", "Direction is ignored.")
    data = _compared(nodes, info, options, (name, why), suitable_similarities(nodes), FileHints())
    return replace(data, origin=replace(data.origin, value_name=graph.value_name)).explained_by(size)


def table_dataset(
    table: Table, annotations: Annotations, ignore: list[str], info: ItemInfo, options: Options
) -> Dataset:
    features = choose_features(table, annotations.taken, ignore, options, annotations.leaking)
    items = features.frame
    default = _default_similarity(table, items, file_name(options.path))
    hints = FileHints(
        is_embedding=default == DEFAULTS["embedding array"],
        is_ordination=all(map(is_axis_name, items.columns)),
        image_width=table.item_shape[1] if table.item_shape is not None and len(table.item_shape) == 2 else None,
        channels=table.item_shape[0] if table.item_shape is not None and table.item_type == "series" else None,
    )
    names = suitable_similarities(items)
    names += [entry.name for entry in SIMILARITIES if set(entry.suits).intersection(features.other_types)]
    data = _compared(_in_their_shape(items, table, options.similarity), info, options, default, names, hints)
    size = found(Topic.SIZE, f"{counted(len(items), 'row')}, {counted(table.frame.shape[1], 'column')}")
    origin = _origin(table, annotations, data.origin, is_abundance=default == DEFAULTS["abundances"])
    reading = size + features.reading + _describe_gaps(items, data) + _describe_totals(data)
    return replace(data, origin=origin).explained_by(reading + warn_of_leaks(items, data.codes))


def _default_similarity(table: Table, items: pd.DataFrame, name: str) -> tuple[str, str]:
    """What the file says of its items comes before what their values suggest."""
    if table.item_type == "series" and holds_vectors(items.iloc[:, 0]):
        return DEFAULTS["series"]
    if (default := default_similarity(items)) != DEFAULTS["numbers"]:
        return default
    sample = np.nan_to_num(as_numbers(items.iloc[spread_sample(len(items), 200)]))
    if table.item_type == "series" and (_UCR_NAME.search(name) or _is_smooth(sample) or _is_z_scored(sample)):
        return DEFAULTS["series"]
    is_abundance = table.item_type == "counts" or (table.is_transposed and (sample == 0).mean() > 0.5)
    if is_abundance and item_type(items) == "counts":
        return DEFAULTS["abundances"]
    is_array = table.item_type is None and table.lines is None and not table.has_header
    return DEFAULTS["embedding array"] if is_array and _is_embedded(sample) else default


def _in_their_shape(items: pd.DataFrame, table: Table, similarity: Any) -> Any:
    """A 3-D array was flattened into rows, and a similarity of series needs its channels apart."""
    is_whole = table.item_type == "image" and items.shape[1] == math.prod(table.item_shape or ())
    if is_whole and similarity in SIMILARITIES and SIMILARITIES[similarity].takes == "series":
        return items.to_numpy().reshape(len(items), *table.item_shape or ())
    return items


def _origin(table: Table, annotations: Annotations, origin: Origin, *, is_abundance: bool) -> Origin:
    return replace(
        origin,
        columns=tuple(table.frame.columns),
        has_header=table.has_header,
        id_column=annotations.id_column,
        roles=tuple(name for name in annotations.taken if name != annotations.id_column),
        is_fasta=table.item_type == "sequence",
        item_shape=table.item_shape,
        absent_is_zero=table.absent_is_zero or is_abundance,
    )


def _compared(
    items: Any,
    info: ItemInfo,
    options: Options,
    default: tuple[str, str],
    suitable: list[str],
    hints: FileHints,
) -> Dataset:
    similarity, why = default if options.similarity == "auto" else (options.similarity, "As given.")
    params = options.similarity_params
    if isinstance(similarity, str) and isinstance(params, Mapping | None):
        given = {name: value for name, value in (params or {}).items() if value is not None}
        # Raw counts would also measure how deeply each sample was sequenced.
        as_shares = {"relative": True} if (similarity, why) == DEFAULTS["abundances"] else {}
        params = {**(params or {}), **SIMILARITIES[similarity].settled_by(hints), **as_shares, **given}
    measure = fit_measure(similarity, items, params, kind=None if options.kind == "items" else options.kind)
    data = item_dataset(items, measure, info, options.scale)
    reading = describe_measure(data.measure or measure, why)
    if measure.function is None:
        names = tuple(name for name in SIMILARITIES.names if name in suitable or name == measure.name)
        reading += offered(Choice("similarity", "Similarity", "How two items are compared.", measure.name, names))
    return data.explained_by(reading)


def _is_smooth(rows: np.ndarray) -> bool:
    """Whether neighbouring columns are alike, as the steps of a series are and unrelated features are not."""
    changes = rows - rows.mean(axis=0)
    return bool(np.abs(np.diff(changes)).mean() < 0.8 * np.abs(changes).mean())


def _is_z_scored(rows: np.ndarray) -> bool:
    """Row by row, as is usual for series and never for features."""
    return np.allclose(rows.mean(axis=1), 0, atol=0.01) and np.allclose(rows.std(axis=1), 1, atol=0.1)


def _is_embedded(rows: np.ndarray) -> bool:
    narrow, wide = np.quantile(rows.std(axis=0), [0.1, 0.9])
    return bool(rows.shape[1] >= _SHORTEST_EMBEDDING and (rows < 0).mean() > 0.2 and wide < 4 * narrow)


def _describe_totals(data: Dataset) -> Reading:
    """Bray-Curtis on raw counts also measures how deeply each sample was sequenced."""
    if data.measure is None or data.measure.name != "bray-curtis":
        return Reading()
    low, high = np.quantile(data.items.sum(axis=1), [0.1, 0.9])
    if high <= _UNEVEN_TOTALS * low:
        return Reading()
    return noted(
        f"The samples' totals are uneven, mostly from {low:,.6g} to {high:,.6g}, and Bray-Curtis counts that as a "
        "difference. To compare proportions instead, set its parameter relative to true."
    )


def _describe_gaps(items: pd.DataFrame, data: Dataset) -> Reading:
    gaps = int(items.isna().to_numpy().sum())
    if not gaps or data.measure is None:
        return found(Topic.GAPS, "none")
    treatment = "your function gets them as NaN" if data.measure.function else SIMILARITIES[data.measure.name].gaps
    amount = f"{counted(gaps, 'cell')} ({100 * gaps / items.size:.3g}%)"
    note = Note("gaps", f"The table has gaps in {amount}: {treatment}.")
    return found(Topic.GAPS, amount, f"{treatment.capitalize()}.") + noted(note)
