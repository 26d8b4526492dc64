"""New nodes: their edges join the training graph, and they are compared with the landmarks in the whole."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.dataset import Dataset
from simlearn.errors import InputError, name_some
from simlearn.io import Graph, read
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.pair_layout import PairLayout
from simlearn.io.cells.pair_list import list_pairs
from simlearn.io.cells.parsing import TEXT
from simlearn.io.input_file import is_file
from simlearn.io.matrices import edges_of
from simlearn.io.names import are_end_names, is_annotation_name, name_same_items, names_rows, respelling
from simlearn.model.new_items.blocks import pair_layout
from simlearn.model.new_items.forms import GraphForm, NewItems, cells_of, first_ids, replaying
from simlearn.similarities import Nodes
from simlearn.similarities.items import as_text

Edges = tuple[list[str], sparse.coo_array]
"""Ids, and the weights of the edges between them."""


def read_nodes(given: Any, form: GraphForm, is_weighted: bool, name: str | None = None) -> NewItems:
    """The nodes that the training graph lacks, as `Nodes` of the joined graph; failing those, all that are named."""
    named, edges = _edges(given, form, is_weighted, name)
    named = respelling(form.ids)(named)
    known = set(form.ids)
    new = [node for node in named if node not in known]
    if new and not edges.nnz:
        raise InputError(f"The training graph has no node {name_some(new)}. For new nodes, give {form.wanted}.")
    if known.isdisjoint(named):
        raise InputError(
            f"No edge reaches the training graph: the nodes here are {name_some(named, 3)}, against "
            f"{name_some(form.ids, 3)}. Name old nodes as in training."
        )
    ids = pd.Index([*form.ids, *new], dtype=object)
    places, size, old = ids.get_indexer(named), len(ids), form.adjacency.tocoo()
    rows, columns = places[edges.row], places[edges.col]

    def keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)

    kept = ~np.isin(keys(old.row, old.col), keys(rows, columns))  # an edge that is given again takes its new weight
    ends = (np.r_[old.row[kept], rows], np.r_[old.col[kept], columns])
    joined = Nodes.of(sparse.coo_array((np.r_[old.data[kept], edges.data], ends), shape=(size, size)))
    chosen = new or named
    notes = () if new else ("No node is new. Predictions for training nodes are too optimistic.",)
    return NewItems(chosen, joined[ids.get_indexer(chosen)], notes)


def _edges(given: Any, form: GraphForm, is_weighted: bool, name: str | None) -> Edges:
    if isinstance(given, Dataset):
        if (nodes := given.origin.nodes) is None:
            raise InputError(f"This dataset is under {given.compared_by}, but the model needs {form.wanted}.")
        return list(first_ids(given, len(nodes))), nodes.adjacency.tocoo()
    if is_file(given):
        options = replaying(given, form.schema, wants="items", name=name, weights_are_lengths=is_weighted)
        cells = cells_of(given, options)
        if isinstance(cells, pd.DataFrame):
            return _edges(cells, form, is_weighted, name)
        if cells is not None and not (cells.width > 3 and name_same_items(cells.column(0)[1:], cells.row(0)[1:])):
            return _in_cells(cells, form, is_weighted, name)
        if not isinstance(graph := read(given, options), Graph):
            raise InputError(f"This file ({graph.form}) holds no graph. For new nodes, give {form.wanted}.")
        return graph.ids, graph.adjacency.tocoo()
    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[0] == shape[1] > 3:
        return _in_adjacency(given, form)
    if sparse.issparse(given) or not hasattr(given, "__len__") or not len(given):
        raise InputError(f"For new nodes, give {form.wanted}, or the adjacency matrix of old and new nodes together.")
    frame = pd.DataFrame(given)
    if isinstance(frame.columns, pd.RangeIndex) and frame.shape[1] <= 3:
        frame.columns = ["id"] if frame.shape[1] == 1 else ["source", "target", "weight"][: frame.shape[1]]
    return _in_cells(Grid.of_frame(frame), form, is_weighted, name)


def _in_adjacency(matrix: Any, form: GraphForm) -> Edges:
    count = len(form.ids)
    if isinstance(matrix, pd.DataFrame) and not isinstance(matrix.index, pd.RangeIndex):
        if set(matrix.index) != set(matrix.columns):
            raise InputError("The rows and the columns of the adjacency matrix are not the same nodes.")
        return list(map(as_text, matrix.index)), Nodes.of(matrix[matrix.index]).adjacency.tocoo()
    edges = Nodes.of(matrix).adjacency
    if edges.shape[0] < count or ((edges[:count, :count] != 0) != (form.adjacency != 0)).nnz:
        raise InputError(
            f"An adjacency matrix without ids must start with the training graph's {count:,} nodes, in their order. "
            "Give a list of edges instead."
        )
    prefix = "" if form.ids[-1] == str(count - 1) else "row "
    return [*form.ids, *(f"{prefix}{row + bool(prefix)}" for row in range(count, edges.shape[0]))], edges.tocoo()


def _in_cells(grid: Grid, form: GraphForm, is_weighted: bool, name: str | None) -> Edges:
    header = grid.row(0)
    layout = pair_layout(grid, name or form.value_name, set(form.ids), form.schema)
    has_values = layout is not None and layout.value_column is not None
    is_labelled_list = grid.width > 1 and names_rows(header[0]) and is_annotation_name(header[1])
    if grid.width == 1 or (is_labelled_list and not has_values and not are_end_names(*header[:2])):
        top = int(grid.has_header or (header[0] not in form.ids and header[0].isalpha() and grid.height > 1))
        named = list(dict.fromkeys(grid.column(0, top)))
        return named, sparse.coo_array((len(named), len(named)))
    if layout is None:
        if grid.width > 3:
            raise InputError(f"These {grid.width:,} columns are not a list of edges. Give two nodes in each row.")
        has_weights = grid.width == 3 and bool(grid.numeric_columns(first_row=int(grid.height > 1))[2])
        top = int(grid.has_header or (has_weights and grid.states[0, 2] == TEXT))
        layout = PairLayout(description="an edge list", first_row=top, value_column=2 if has_weights else None)
    if not layout.first_row and grid.height > 1:
        # An edge between two nodes that nothing else names would say nothing of either.
        named = [*form.ids, *(node for end in layout.ends for node in grid.column(end, 1))]
        layout = replace(layout, first_row=int({header[end] for end in layout.ends}.isdisjoint(named)))
    if is_weighted and layout.value_column is None and (form.adjacency.data != 1).any():
        raise InputError("The model takes an edge's weight as its length, and these edges have none. Add a column.")
    pairs = list_pairs(grid, layout, form.ids)
    size = len(pairs.ids)
    edges = sparse.coo_array((pairs.values, (pairs.first, pairs.second)), shape=(size, size))
    return pairs.ids.tolist(), edges_of(edges, is_weighted).tocoo()
