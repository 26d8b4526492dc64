"""A table or a graph as items, with the similarity that suits them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.dataset import Dataset, item_dataset
from simlearn.data.descriptions import describe_measure
from simlearn.data.item_info import ItemInfo
from simlearn.data.loading.columns.features import choose_features
from simlearn.data.loading.columns.giveaways import warn_of_leaks
from simlearn.data.loading.labels.annotations import Annotations
from simlearn.data.loading.options import Options
from simlearn.data.origin import Origin
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.io.contents import Graph, Table
from simlearn.io.names import is_axis_name
from simlearn.results.notes import Note
from simlearn.similarities import SIMILARITIES, Nodes, default_similarity, fit_measure, suitable_similarities
from simlearn.similarities.catalog import DEFAULTS
from simlearn.similarities.entry import FileHints
from simlearn.similarities.items import as_numbers, holds_vectors, item_type, spread_sample

_SHORTEST_EMBEDDING = 16
_UNEVEN_TOTALS = 2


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
    features = choose_features(table, annotations.taken, ignore, options.similarity)
    items = features.frame
    default = _default_similarity(table, items)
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


def _default_similarity(table: Table, items: pd.DataFrame) -> tuple[str, str]:
    """What the file says of its items comes before what their values suggest."""
    if table.item_type == "series" and holds_vectors(items.iloc[:, 0]):
        return DEFAULTS["series"]
    if (default := default_similarity(items)) != DEFAULTS["numbers"]:
        return default
    sample = np.nan_to_num(as_numbers(items.iloc[spread_sample(len(items), 200)]))
    if table.item_type == "series" and _is_smooth(sample):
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
        params = {**(params or {}), **SIMILARITIES[similarity].settled_by(hints), **given}
    measure = fit_measure(similarity, items, params, kind=None if options.kind == "items" else options.kind)
    reading = describe_measure(measure, why)
    if measure.function is None:
        names = tuple(name for name in SIMILARITIES.names if name in suitable or name == measure.name)
        reading += offered(Choice("similarity", "Similarity", "How two items are compared.", measure.name, names))
    return item_dataset(items, measure, info, options.scale).explained_by(reading)


def _is_smooth(rows: np.ndarray) -> bool:
    """Whether neighbouring columns are alike, as the steps of a series are and unrelated features are not."""
    changes = rows - rows.mean(axis=0)
    return bool(np.abs(np.diff(changes)).mean() < 0.8 * np.abs(changes).mean())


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
