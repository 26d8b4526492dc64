"""Named arrays, from NumPy or MATLAB, as a matrix, a table or a graph with the vectors that go with it."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from simlearn.errors import InputError
from simlearn.io import limits
from simlearn.io.columns import as_text, text_column
from simlearn.io.contents import Contents, Graph, Table
from simlearn.io.matrices import condensed_matrix, condensed_side, edges_of, make_matrix
from simlearn.io.names import Ids, is_annotation_name, names_rows, positions, unique_names
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import NOT_A_MATRIX, is_adjacency, is_symmetric, why_matrix

_MOST_LAYERS = 100


def read_arrays(arrays: Mapping[str, Any], options: ReadOptions, form: str) -> Contents:
    """Read the main one of a file's dense or sparse arrays. A file that holds one array calls it ""."""
    vectors = {name: _tidy(array.ravel()) for name, array in arrays.items() if _is_vector(array)}
    if options.wants == "labels":
        return _labels(vectors, options, form)
    blocks = _blocks(arrays, options)
    if options.schema.transpose:
        blocks = {name: block.T if block.ndim == 2 else block.swapaxes(1, 2) for name, block in blocks.items()}
    sides = {} if options.wants == "items" else _condensed_sides(vectors, blocks)
    if not blocks and not sides and options.wants != "anything" and options.order is None:
        # One new item, or one feature: a vector counts as a block only when there is nothing else.
        blocks = {name: arrays[name] for name in vectors if arrays[name].ndim == 2 and _is_numeric(arrays[name])}
    names = [*blocks, *sides]
    if not names:
        held = ", ".join(_describe(name, array) for name, array in list(arrays.items())[:10])
        raise InputError(
            f"The file holds no matrix, table of numbers or condensed vector, only {held or 'nothing'}. "
            "If these are labels, give the file as labels beside the data."
        )
    squares = [name for name, block in blocks.items() if block.shape[0] == block.shape[1]]
    likely = [*squares, *sides] if options.wants == "matrix" else list(blocks)
    name = "" if names == [""] else options.choose("variable", names, likely)
    count = sides.get(name) or blocks[name].shape[0]
    variables = {other: vector for other, vector in vectors.items() if len(vector) == count and other != name}
    id_name = _id_vector(variables)
    ids = None if id_name is None else [as_text(value) for value in variables.pop(id_name)]
    if name in sides:
        contents: Contents = condensed_matrix(vectors[name], count, options, form=form, ids=ids, called=name)
    else:
        contents = _read_block(blocks[name], ids, id_name, options, form, name)
    notes = contents.notes if id_name is None else (*contents.notes, f"The variable {id_name!r} gives the ids.")
    return replace(
        contents,
        variables=variables,
        name=name or None,
        names=tuple(filter(None, names)),
        notes=notes,
        is_transposed=options.schema.transpose,
    )


def _describe(name: str, array: Any) -> str:
    what = {"U": "texts", "S": "texts", "c": "complex numbers"}.get(array.dtype.kind, "values")
    return f"{' x '.join(map(str, array.shape)) or 1} {what}" + (f" in {name!r}" if name else "")


def _condensed_sides(vectors: Mapping[str, np.ndarray], blocks: Mapping[str, Any]) -> dict[str, int]:
    """The n of each vector that could be a condensed matrix, unless it has a value per item of another array."""
    sides = {
        name: side for name, vector in vectors.items() if _is_numeric(vector) and (side := condensed_side(len(vector)))
    }
    counts = {block.shape[0] for block in blocks.values()} | {side for side in sides.values() if side > 3}
    return {name: side for name, side in sides.items() if len(vectors[name]) not in counts}


def _is_vector(array: Any) -> bool:
    return not issparse(array) and array.size > 1 and array.size in array.shape and array.dtype.kind in "biufUSM"


def _is_numeric(array: Any) -> bool:
    return array.dtype.kind in "biuf"


def _tidy(vector: np.ndarray) -> np.ndarray:
    return np.array([as_text(value) for value in vector]) if vector.dtype.kind in "US" else vector


def _blocks(arrays: Mapping[str, Any], options: ReadOptions) -> dict[str, Any]:
    """The arrays that could be the data. Each layer of a stack of matrices is one."""
    blocks: dict[str, Any] = {}
    for name, array in arrays.items():
        if not _is_numeric(array) or array.ndim < 2 or _is_vector(array) or prod(array.shape) < 2:
            continue
        stacks = [array, np.moveaxis(array, 2, 0)] if array.ndim == 3 and options.wants != "items" else []
        stack = next(filter(_is_stack_of_matrices, stacks), None)
        blocks |= {name: array} if stack is None else {f"{name}[{index}]": layer for index, layer in enumerate(stack)}
    return blocks


def _is_stack_of_matrices(stack: np.ndarray) -> bool:
    return len(stack) <= _MOST_LAYERS and stack.shape[1] == stack.shape[2] and all(map(is_symmetric, stack))


def _id_vector(vectors: Mapping[str, np.ndarray]) -> str | None:
    """The vector that is named as ids are, or else the only one of distinct texts."""
    distinct = [
        name
        for name, vector in vectors.items()
        if (names_rows(name) or vector.dtype.kind == "U") and len(np.unique(vector)) == len(vector)
    ]
    named = [name for name in distinct if names_rows(name)]
    unnamed = [name for name in distinct if not is_annotation_name(name) and name.lower() not in ("y", "c")]
    return named[0] if named else unnamed[0] if len(unnamed) == 1 else None


def _read_block(array: Any, ids: Ids, id_name: str | None, options: ReadOptions, form: str, name: str) -> Contents:
    is_sparse = issparse(array)
    is_square = array.ndim == 2 and array.shape[0] == array.shape[1]
    if is_square and options.wants == "items" and (is_sparse or is_adjacency(array)):
        notes = ("Read as the adjacency matrix of a graph.",)
        return Graph(adjacency=edges_of(array), ids=ids or positions(array.shape[0]), form=form, notes=notes)
    reasons = []
    if options.wants == "anything" and not is_sparse:
        reasons.append((why_matrix(array) if array.ndim == 2 else None) or NOT_A_MATRIX)
    if is_sparse and not is_square and options.wants != "matrix":
        limits.check_shape(array.shape)
        notes = ("A cell that the file does not store is 0.",)
        return replace(_table(array.toarray(), ids, id_name, form), notes=notes, absent_is_zero=True)
    if options.wants == "items" or NOT_A_MATRIX in reasons:
        return replace(_table(array, ids, id_name, form), notes=tuple(reasons))
    if array.ndim > 2:
        raise InputError(
            f"The array has the shape {array.shape}, and a matrix has two dimensions. Load it with kind 'items'."
        )
    if is_sparse:
        array = csr_array(array, dtype=float)
        array.sum_duplicates()
    elif not isinstance(array, np.memmap) and array.dtype != np.float32:
        array = np.asarray(array, dtype=float)
    matrix = make_matrix(array, options, form=form, row_ids=ids, notes=reasons, called=name, absent_is_zero=is_sparse)
    return replace(matrix, is_edges=is_sparse and is_square)


def _table(array: np.ndarray, ids: Ids, id_name: str | None, form: str) -> Table:
    rows = array.reshape(len(array), -1)
    limits.check_count(rows.shape[1], limits.MAX_COLUMNS, "columns")
    if rows.dtype not in (np.float32, np.float64):
        limits.check_shape(rows.shape)
        rows = rows.astype(float)
    frame = pd.DataFrame(rows, columns=positions(rows.shape[1]), copy=False)
    if ids is not None:
        id_name = unique_names([*frame.columns, id_name or "id"])[-1]
        frame.insert(0, id_name, text_column(ids))
    is_image = array.ndim > 2 and sum(side > 1 for side in array.shape[1:]) > 1
    return Table(
        frame=frame,
        has_header=False,
        id_column=id_name,
        item_type="image" if is_image else None,
        item_shape=array.shape[1:] if is_image else None,
        form=form,
    )


def _labels(vectors: Mapping[str, np.ndarray], options: ReadOptions, form: str) -> Table:
    if not vectors:
        raise InputError("The file holds no vector of labels. Save one value per item, as numbers or text.")
    if list(vectors) == [""]:
        limits.check_count(len(vectors[""]), limits.MAX_ROWS, "labels")
        return Table(frame=pd.DataFrame({"0": text_column(vectors[""])}), has_header=False, form=form)
    lengths = {len(vector) for vector in vectors.values()}
    if options.name is None and (len(lengths) == 1 or options.expected_rows in lengths):
        name, length = None, lengths.pop() if len(lengths) == 1 else options.expected_rows
    else:
        name = options.choose("variable", list(vectors))
        length = len(vectors[name])
    vectors = {other: vector for other, vector in vectors.items() if len(vector) == length}
    frame = pd.DataFrame({other: text_column(vector) for other, vector in vectors.items()})
    id_column = (
        _id_vector({other: vector for other, vector in vectors.items() if other != name}) if len(vectors) > 1 else None
    )
    return Table(frame=frame, has_header=True, id_column=id_column, label_column=name, form=form, name=name)
