"""Between a graph and its matrix."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from simlearn.io.contents import Graph, Matrix
from simlearn.io.matrices import make_matrix
from simlearn.io.request import ReadOptions


def edges_of(values: Any) -> Any:
    """A dense or sparse matrix as `Graph.adjacency`."""
    edges = csr_array(values, dtype=float, copy=True)
    edges.data[np.isnan(edges.data)] = 0
    edges.eliminate_zeros()
    return edges


def matrix_of(graph: Graph, options: ReadOptions) -> Matrix:
    matrix = make_matrix(
        graph.adjacency,
        options,
        form=graph.form,
        row_ids=graph.ids,
        notes=graph.notes,
        told=(graph.weight_kind or "similarity", "The values are the edges of a graph."),
        absent_is_zero=True,
    )
    return replace(matrix, is_edges=True, variables=graph.variables)
