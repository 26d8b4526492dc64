"""A matrix that was read from a file, as a dataset."""

from dataclasses import replace

import numpy as np

from simlearn.data.dataset import Dataset, matrix_dataset
from simlearn.data.item_info import ItemInfo
from simlearn.data.loading.options import Options
from simlearn.data.reading import Choice, Topic, found, noted, offered
from simlearn.data.sources.cells import Cells
from simlearn.errors import ChoiceNeeded, InputError, name_some
from simlearn.io.contents import Matrix

KINDS = ("similarity", "distance", "items")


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
            f"{cause} Compare every item with every item; or, if the columns are features, set kind to 'items'."
        )
    if matrix.kind is None:
        raise ChoiceNeeded(
            f"Is this a similarity or a distance? {matrix.kind_reason} Set kind to 'similarity' (larger is more alike) "
            "or 'distance' (smaller is), or to 'items' if it is a table or a graph.",
            "kind",
            KINDS,
        )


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
    if (
        kind == "distance"
        and cells.is_sparse
        and cells.absent == 0
        and len(cells.listed()[0]) < len(cells) * (len(cells) - 1)
    ):
        reading += noted(
            "The few pairs that the file does not list were read as distance 0, which means identical. If they are far "
            "apart, set gaps to 'far'."
        )
    data = matrix_dataset(cells, info, kind, options.gaps, options.symmetrize, options.scale)
    origin = replace(data.origin, absent_is_zero=cells.absent == 0, value_name=matrix.value_name)
    return replace(data, origin=origin).explained_by(reading)


def _self_roots(cells: Cells, matrix: Matrix) -> np.ndarray:
    diagonal = cells.diagonal()
    if matrix.kind == "distance" and not (diagonal > 0).all():
        raise InputError("A distance has no self scores to normalise by. Leave normalize off.")
    if len(lacking := np.flatnonzero(~(np.isfinite(diagonal) & (diagonal > 0)))):
        raise InputError(
            f"Normalising needs each item's score against itself, and there is no positive one for "
            f"{name_some(matrix.row_ids[row] for row in lacking)}. Add the self hits, or leave normalize off."
        )
    return np.sqrt(diagonal)
