"""The reading of a file, also where it lacks something that a study needs."""

from inspect import signature
from typing import Any

from simlearn.data.item_info import gather_info
from simlearn.data.loading.loader import describe_file, load, read_contents
from simlearn.data.loading.matrix_file import dataset_of_matrix
from simlearn.data.loading.options import Options
from simlearn.data.reading import Reading, Topic, counted, found, noted
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, LabelsUnusable, name_some
from simlearn.io import Graph, Matrix, PathOrFile, Table


def inspect_file(path: PathOrFile, **keywords: Any) -> Reading:
    """`load`'s reading. A sound file without labels, a known kind or a square shape gets what there is, and a note."""
    try:
        return load(path, **keywords).reading
    except InputError as error:
        given = signature(load).bind(path, **keywords)
        given.apply_defaults()
        options = Options.of(given.arguments)
        contents = read_contents(options)
        is_rectangular = isinstance(contents, Matrix) and contents.row_ids != contents.column_ids
        if not (is_rectangular or isinstance(error, ChoiceNeeded | LabelsNeeded | LabelsUnusable)):
            raise
        reading = describe_file(contents, options.kind) + _describe(contents, options)
        return (reading + noted(f"It cannot be studied yet. {error}")).in_order()


def _describe(contents: Matrix | Table | Graph, options: Options) -> Reading:
    if isinstance(contents, Graph):
        return found(Topic.SIZE, counted(len(contents.ids), "node")) + found(Topic.IDS, name_some(contents.ids, 3))
    if isinstance(contents, Table):
        rows, columns = contents.frame.shape
        return found(
            Topic.SIZE, f"{counted(rows, 'row')}, {counted(columns, 'column')}", name_some(contents.frame.columns, 12)
        )
    height, width = contents.cells.shape
    reading = found(Topic.SIZE, f"{height:,} x {width:,}") + found(
        Topic.KIND, contents.kind or "unknown", contents.kind_reason
    )
    reading += found(
        Topic.IDS, name_some(contents.row_ids, 3), "From the file." if contents.has_ids else "The file has none."
    )
    if contents.kind is None or contents.row_ids != contents.column_ids:
        return reading
    return reading + dataset_of_matrix(contents, gather_info(height, None, None, None, None), options).reading
