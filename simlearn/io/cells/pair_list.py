"""A list of pairs: as it is written, and as a matrix or a graph."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array, csr_array

from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.pair_layout import NO_HIT, PairLayout
from simlearn.io.cells.parsing import BLANK, SEPARATOR
from simlearn.io.contents import Graph, Matrix
from simlearn.io.matrices import edges_of, make_matrix
from simlearn.io.names import respelling
from simlearn.io.options import ReadOptions

_SAVED_AS_FLOAT = re.compile(r"\d\.\d{6,}e\+\d\d")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each pair once and unmirrored, as positions in `ids`, which are in the order in which the file names them."""

    ids: pd.Index
    first: np.ndarray
    second: np.ndarray
    values: np.ndarray
    layout: PairLayout
    notes: tuple[str, ...]


def list_pairs(grid: Grid, layout: PairLayout, known_ids: Collection[str] = ()) -> Pairs:
    """The pairs as written, for `load` and `predict` alike. Of several hits, a pair keeps the best."""
    if grid.height == layout.first_row:
        raise InputError("The file has a header and no rows. Add the pairs below it.")
    rows = grid.keep(slice(layout.first_row, None))
    if layout.best_by is not None:
        rows = _without_misses(rows, layout)
    values = _values(rows, layout)
    ends = pa.chunked_array([chunk for end in rows.columns(layout.ends) for chunk in end.chunks])
    ends = ends.combine_chunks().dictionary_encode()
    spelled, ids = pd.factorize(pd.Index(respelling(known_ids)(map(_as_id, ends.dictionary.to_pylist())), dtype=object))
    codes, order = pd.factorize(spelled[ends.indices.to_numpy().reshape(2, -1).T.ravel()])
    first, second = codes[0::2], codes[1::2]
    kept = _one_row_per_pair(rows, first, second, values, layout)
    notes = grid.notes
    if layout.is_blast:
        notes += ("Each pair has the best bit score of its hits.",)
    elif layout.best_by is not None and len(kept) < rows.height:
        notes += ("A pair with several hits has the value of its best hit.",)
    ids = ids[order].append(pd.Index(grid.without_hits, dtype=object).difference(ids, sort=False))
    alone = np.arange(len(order), len(ids))  # each as a pair with itself, without a value
    ends = np.r_[first[kept], alone], np.r_[second[kept], alone]
    return Pairs(ids, *ends, np.r_[values[kept], np.full(len(alone), np.nan)], layout, notes)


def _as_id(text: str) -> str:
    """`numpy.savetxt` writes the number 5 as 5.000000000000000000e+00."""
    return f"{float(text):.17g}" if _SAVED_AS_FLOAT.fullmatch(text) else text


def _without_misses(rows: Grid, layout: PairLayout) -> Grid:
    """A query without a hit stays an item, as a pair with itself that has no value."""
    if rows.width <= max(layout.ends):
        return rows
    (targets,) = rows.columns(layout.ends[1:])
    if not (misses := pc.indices_nonzero(pc.equal(targets, NO_HIT)).to_pylist()):
        return rows
    records = list(rows.records)
    for miss in misses:
        cells = rows.row(miss)
        records[miss] = SEPARATOR.join(cells[layout.ends[0]] if at in layout.ends else "" for at in range(len(cells)))
    return rows.with_records(records, rows.lines)


def _values(grid: Grid, layout: PairLayout) -> np.ndarray:
    column = layout.value_column
    needed = max(*layout.ends, column or 0) + 1
    if (short := grid.lengths < needed).any():
        raise grid.wrong_length(int(short.argmax()), needed)
    is_named = (grid.states[:, layout.ends] != BLANK).all(axis=1) if grid.width > max(layout.ends) else np.zeros(1)
    if not is_named.all():
        place = grid.place(int(is_named.argmin())).capitalize()
        raise InputError(f"{place} names only one item of its pair. Complete it or delete it.")
    if column is None or column >= grid.width:
        return np.full(grid.height, 1.0 if column is None else np.nan)
    grid.check_numbers([column], names=[layout.called])
    return grid.numbers[:, column]


def _one_row_per_pair(
    grid: Grid, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, layout: PairLayout
) -> np.ndarray:
    badness = -values
    if layout.best_by is not None:
        column, kind = layout.best_by
        badness = grid.numbers[:, column] * (1 if kind == "distance" else -1) if column < grid.width else values
    order = np.lexsort((badness, rows * (int(columns.max()) + 1) + columns))
    rows, columns, values = rows[order], columns[order], values[order]
    is_repeat = np.r_[False, (rows[1:] == rows[:-1]) & (columns[1:] == columns[:-1])]
    differs = is_repeat & (values != np.roll(values, 1)) & ~np.isnan(values)
    if differs.any() and layout.best_by is None:
        earlier, later = sorted(order[differs.argmax() - 1 :][:2])
        source, target = (grid.row(later)[end] for end in layout.ends)
        raise InputError(
            f"The pair {source!r}, {target!r} has different values on {grid.place(earlier)} and {grid.place(later)}. "
            "Keep one of them. If they are hits of a search, set columns and kind, and each pair keeps its best. "
            "If those two are no items, set ends to the columns that are."
        )
    return order[~is_repeat]


def read_pairs(grid: Grid, layout: PairLayout, options: ReadOptions) -> Matrix | Graph:
    pairs = list_pairs(grid, layout)
    ids: list[str] = list(options.ids) or pairs.ids.tolist()
    rows, columns, values = pairs.first, pairs.second, pairs.values
    if options.ids:
        places = _places_among(pairs.ids, options.ids, layout.counts_from)
        rows, columns = places[rows], places[columns]
    is_weighted = layout.value_column is not None
    notes = [f"Read as {layout.description}: each row names two items.", *pairs.notes]
    form = f"{layout.description} in {grid.form}"
    is_graph = options.wants == "items"
    row_ids = column_ids = ids
    if is_weighted and not is_graph and not options.ids and not np.isin(rows, columns).any():
        row_codes, rows = np.unique(rows, return_inverse=True)
        column_codes, columns = np.unique(columns, return_inverse=True)
        row_ids, column_ids = [ids[code] for code in row_codes], [ids[code] for code in column_codes]
    elif options.schema.triangle != "both" and _is_one_way(rows, columns, len(ids)):
        apart = rows != columns
        rows, columns, values = np.r_[rows, columns[apart]], np.r_[columns, rows[apart]], np.r_[values, values[apart]]
        notes.append("Each pair is listed in one direction only, so it was mirrored.")
    name = layout.called if layout.value_names else None
    named: dict[str, Any] = {"name": name, "value_name": name, "names": layout.value_names}
    named["pair_columns"] = layout.ends if layout.value_column is None else (*layout.ends, layout.value_column)
    if is_graph:
        are_lengths = options.weights_are_lengths or layout.kind[0] == "distance"
        edges = edges_of(coo_array((values, (rows, columns)), shape=(len(ids), len(ids))), are_lengths)
        return Graph(adjacency=edges, ids=ids, weight_kind=layout.kind[0], form=form, notes=tuple(notes), **named)
    cells = csr_array((values, (rows, columns)), shape=(len(row_ids), len(column_ids)))
    matrix = make_matrix(
        cells,
        options,
        form=form,
        row_ids=row_ids,
        column_ids=column_ids,
        notes=notes,
        called=layout.called,
        told=layout.told,
        self_value=layout.self_value,
        absent_is_zero=not is_weighted,
    )
    return replace(matrix, is_edges=True, is_blast=layout.is_blast, **named)


def _places_among(named: pd.Index, ids: Sequence[str], counts_from: int | None) -> np.ndarray:
    """A list names its items as the file of ids does, or else by their line numbers there."""
    places = pd.Index(ids, dtype=object).get_indexer(named)
    if counts_from is None and (places >= 0).all():
        return places
    if not named.str.fullmatch(r"[0-9]{1,9}").all():
        raise InputError(f"The list names items that are not among the ids: {name_some(named[places < 0])}. Add them.")
    numbers = named.astype(int).to_numpy()
    firsts = [first for first in (0, 1) if first <= numbers.min() and numbers.max() < first + len(ids)]
    if counts_from is not None:
        firsts = [counts_from] if numbers.max() == len(ids) else []
    if len(firsts) != 1:
        cause = "could count from 0 or from 1" if firsts else f"do not fit the {len(ids):,} ids"
        raise InputError(
            f"The items' numbers, {numbers.min():,} to {numbers.max():,}, {cause}. Check that the two files belong "
            "together, or write the ids into the list."
        )
    return numbers - firsts[0]


def _is_one_way(rows: np.ndarray, columns: np.ndarray, count: int) -> bool:
    apart = rows != columns
    listed = csr_array((apart, (rows, columns)), shape=(count, count))
    return bool(apart.any()) and not listed.multiply(listed.T).sum()
