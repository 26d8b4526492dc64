"""Similarities between the nodes of one graph. The direction of an edge is ignored."""

from typing import Any

import numpy as np
from scipy import sparse

from simlearn.errors import InputError
from simlearn.similarities.entry import Parameter, Params, Similarity, State
from simlearn.similarities.items import Nodes
from simlearn.similarities.rows import cosines

# One search fills a row as long as the graph is large.
_CELLS_PER_SEARCH = 4_000_000


def _as_nodes(items: Any) -> Nodes:
    if isinstance(items, Nodes):
        return items
    shape: tuple[int, ...] = getattr(items, "shape", ())
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError("This similarity compares the nodes of a graph. Give a graph or its square adjacency matrix.")
    return Nodes.of(items)


def _nodes_of_fitted_graph(items: Any, state: State) -> Nodes:
    nodes = _as_nodes(items)
    if nodes.adjacency.shape[0] != state["size"]:
        raise InputError(
            f"These nodes belong to a graph of {nodes.adjacency.shape[0]:,}, but the training graph had "
            f"{state['size']:,}. Load one graph with all the nodes, and leave the new ones unlabelled."
        )
    return nodes


def _neighbourhoods(items: Any, state: State) -> sparse.csr_array:
    """A node counts among its own neighbours, so that an edge between two nodes makes them more alike."""
    nodes = _nodes_of_fitted_graph(items, state)
    links = abs(nodes.adjacency) + abs(nodes.adjacency.T) + sparse.eye_array(state["size"])
    return sparse.csr_array(links > 0, dtype=np.float64)[nodes.positions]


def _fit_paths(items: Any, params: Params) -> tuple[Params, State]:
    links = _as_nodes(items).adjacency
    if params["weighted"] and (links.data < 0).any():
        raise InputError("Some edges have a negative weight, which cannot be a length. Set weighted to false.")
    lengths = links.data if params["weighted"] else np.ones(len(links.data))
    return params, {"size": links.shape[0], "lengths": lengths, "ends": links.indices, "starts": links.indptr}


def _path_lengths(a: np.ndarray, b: np.ndarray, params: Params, state: State) -> np.ndarray:
    """Infinite where no path exists."""
    from scipy.sparse.csgraph import dijkstra

    if len(b) < len(a):
        return _path_lengths(b, a, params, state).T
    links = sparse.csr_array((state["lengths"], state["ends"], state["starts"]), shape=(state["size"],) * 2)
    links.indices, links.indptr = sparse.safely_cast_index_arrays(links)
    step = max(1, _CELLS_PER_SEARCH // state["size"])
    return np.vstack([dijkstra(links, directed=False, indices=a[i : i + step])[:, b] for i in range(0, len(a), step)])


SHARED_NEIGHBOURS = Similarity(
    name="shared-neighbours",
    description="the neighbours that two nodes share, over the geometric mean of how many each has",
    kind="similarity",
    takes="nodes",
    suits=("nodes",),
    fit=lambda items, params: (params, {"size": _as_nodes(items).adjacency.shape[0]}),
    prepare=_neighbourhoods,
    compare=lambda a, b, *_: cosines(a, b),
)
SHORTEST_PATH = Similarity(
    name="shortest-path",
    description="the fewest edges between two nodes",
    kind="distance",
    takes="nodes",
    suits=("nodes",),
    parameters=(Parameter("weighted", "take an edge's weight as its length", bool, False),),
    fit=_fit_paths,
    prepare=lambda items, state: _nodes_of_fitted_graph(items, state).positions,
    compare=_path_lengths,
)
