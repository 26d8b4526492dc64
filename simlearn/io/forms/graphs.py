"""GML and GraphML, through networkx. The nodes' attributes become variables."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from simlearn.errors import InputError, name_some
from simlearn.io import limits
from simlearn.io.columns import as_text
from simlearn.io.contents import Graph
from simlearn.io.input_file import InputFile, read_text, reading_as
from simlearn.io.matrices import edges_of
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import kind_from_name

_GML_START = re.compile(r"^\s*graph\s*\[", re.M)
_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<![\w.])(\d+)(?=[eE][+-]?\d)')


def is_gml(file: InputFile) -> bool:
    start = file.opening
    return _GML_START.search(start[:2000]) is not None and re.search(r"\bnode\s*\[", start) is not None


def is_graphml(file: InputFile) -> bool:
    start = file.opening.lstrip()
    return start.startswith("<") and "<graphml" in start


def read_gml(file: InputFile, options: ReadOptions) -> Graph:
    import networkx as nx

    # networkx wants a point in every real number, and would read 3e-05 as 3 and a key e.
    text = _BARE_EXPONENT.sub(lambda found: found[1] or f"{found[2]}.0", "\n".join(read_text(file)[0]))
    with reading_as("GML"):
        # Well-known files repeat an edge without declaring a multigraph, which networkx refuses.
        if not re.search(r"\bmultigraph\s+1", text):
            text = _GML_START.sub("graph [ multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1)
        graph = nx.parse_gml(text, label="id")
        return _graph(graph, ("label", "name"), "GML", options)


def read_graphml(file: InputFile, options: ReadOptions) -> Graph:
    import networkx as nx

    text = "\n".join(read_text(file)[0]).lstrip()
    if "<!ENTITY" in text:
        raise InputError("The GraphML file declares XML entities, which could expand without bound. Remove them.")
    with reading_as("GraphML"):
        graph = nx.parse_graphml(text)
        for _, attributes in graph.nodes(data=True):
            attributes.update(graph.graph.get("node_default", {}) | attributes)
        for *_, attributes in graph.edges(data=True):
            attributes.update(graph.graph.get("edge_default", {}) | attributes)
        is_numbered = all(re.fullmatch(r"n\d+", node) for node in graph)  # as igraph does, beside the real names
        return _graph(graph, ("name",) if is_numbered else (), "GraphML", options)


def _graph(graph: Any, naming: tuple[str, ...], form: str, options: ReadOptions) -> Graph:
    import networkx as nx

    if not len(graph):
        raise InputError("The graph is empty: it has no nodes.")
    limits.check_count(len(graph), limits.MAX_ROWS, "nodes")
    edges = list(graph.edges(data=True))
    weight, choices = _weight_attribute(edges, options)
    kind = None if weight is None else kind_from_name(weight)[0]
    notes = ["The graph is directed."] if graph.is_directed() else []
    if are_lengths := weight is not None and (options.weights_are_lengths or kind == "distance"):
        graph = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
        graph.add_edges_from(sorted(edges, key=lambda edge: -edge[2].get(weight, 1)))  # so the shortest comes last
    adjacency = edges_of(nx.to_scipy_sparse_array(graph, weight=weight, dtype=float), are_lengths)
    if weight is None:
        adjacency.data[:] = 1
    else:
        parallel = "the shortest counts" if are_lengths else "the sum counts"
        notes.append(f"The edge attribute {weight!r} gives the weights. Of parallel edges, {parallel}.")
    variables = _node_variables(graph)
    named = _naming(variables, [as_text(node) for node in graph], naming, options)
    if weight is None and choices:
        notes.append(f"Every edge counts the same. For weights, set name to one of {name_some(choices)}.")
    return Graph(
        adjacency=adjacency,
        ids=variables.pop(named).tolist() if named else [as_text(node) for node in graph],
        weight_kind=kind,
        variables=variables,
        name=weight,
        value_name=weight,
        names=tuple(choices),
        form=form,
        notes=tuple(notes),
    )


def _naming(variables: dict[str, np.ndarray], nodes: list[str], usual: tuple[str, ...], options: ReadOptions) -> str:
    """The attribute that gives the ids: as stated, or as the labels file has them, or as usual. Else the nodes' own."""
    distinct = {name: set(own) for name, own in variables.items() if len(set(own) - {""}) == len(nodes)}
    if (stated := options.schema.id_column) is not None:
        if stated not in distinct:
            raise InputError(
                f"No attribute {stated!r} tells all nodes apart. These do: {name_some(distinct) or 'none'}."
            )
        return stated
    candidates = {name: distinct[name] for name in usual if name in distinct} | {"": set(nodes)} | distinct
    labelled = options.labelled_ids() if distinct else []
    return max(candidates, key=lambda name: any(2 * len(ids & candidates[name]) > len(ids) for ids in labelled))


def _weight_attribute(edges: list[Any], options: ReadOptions) -> tuple[str | None, list[str]]:
    """The edge attribute that holds the weights, if any, and all the numeric ones. OSMnx writes its numbers as text."""
    choices = []
    for name in sorted({name for *_, attributes in edges for name in attributes} - {"id", "key"}):
        holders = [attributes for *_, attributes in edges if name in attributes]
        with suppress(TypeError, ValueError):
            for attributes, number in zip(holders, [float(own[name]) for own in holders], strict=True):
                attributes[name] = number
            choices.append(name)
    likely = [name for name in choices if name in ("value", "length") or kind_from_name(name)[0]]
    likely = (
        ["weight"]
        if "weight" in choices
        else [name for name in likely if name != "length" or options.weights_are_lengths]
    )
    if likely or options.name is not None or (choices and options.weights_are_lengths):
        return options.choose("edge attribute", choices, likely), choices
    return None, choices


def _node_variables(graph: Any) -> dict[str, np.ndarray]:
    names = dict.fromkeys(name for _, attributes in graph.nodes(data=True) for name in attributes)
    variables = {}
    for name in names:
        values = [value for _, value in graph.nodes(data=name)]
        if not any(isinstance(value, dict | list) for value in values):
            variables[name] = np.array([as_text(value) for value in values])
    return variables
