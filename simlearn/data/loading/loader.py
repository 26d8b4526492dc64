"""From a file, and perhaps a file of labels, to a dataset; or to its reading alone, where it cannot be studied yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from inspect import signature
from typing import Any, cast

import numpy as np
import pandas as pd

from simlearn.data.cut_off import with_cut_off
from simlearn.data.dataset import Dataset
from simlearn.data.item_info import gather_info
from simlearn.data.loading.annotations import FOUND_GROUPS, Annotations, annotate, with_found_groups, with_metadata
from simlearn.data.loading.datasets import (
    KINDS,
    check_matrix,
    dataset_of_matrix,
    graph_dataset,
    table_dataset,
    with_unlinked,
)
from simlearn.data.loading.joining import TRANSPOSED, ItemsAreColumns
from simlearn.data.loading.options import Options
from simlearn.data.loading.roles import find_column
from simlearn.data.numeric import as_task
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.scale import check_gap_rule
from simlearn.data.separation import says_none
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, LabelsUnusable, name_some
from simlearn.io import Graph, Kind, Matrix, Order, PathOrFile, Table, read, read_labels
from simlearn.io.contents import Contents
from simlearn.io.limits import MAX_SIDE
from simlearn.io.options import ReadOptions
from simlearn.io.reading import GivenIds
from simlearn.io.schema import check_choice
from simlearn.io.writing import paths_of
from simlearn.progress import Progress, report, reporting_to, step
from simlearn.similarities import SIMILARITIES
from simlearn.similarities.catalog import takes_strings


def load(
    path: PathOrFile,
    *,
    labels: PathOrFile | Dataset | None = None,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    kind: str | None = None,
    similarity: str | Callable[..., float] = "auto",
    similarity_params: Mapping[str, Any] | None = None,
    name: str | None = None,
    order: str | None = None,
    gaps: str = "auto",
    symmetrize: bool = False,
    threshold: float | str | None = None,
    scale: str = "auto",
    id_column: str | None = None,
    ignore: str | Sequence[str] | None = None,
    normalize: bool = False,
    id_matching: str | None = None,
    columns: str | None = None,
    ids: GivenIds = None,
    transpose: bool | None = None,
    missing: str | Sequence[str] | None = None,
    encoding: str | None = None,
    task: str | None = None,
    strata: str | None = None,
    apart: float | None = None,
    lines: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    ends: Sequence[str | int] | None = None,
    triangle: str | None = None,
    categorical: str | Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Load a matrix, a table or a graph with its labels. The result's `reading` says what was decided and why.

    Parameters
    ----------
    path : path or binary file
        The data, in any of the forms that `simlearn choices` lists.
    labels : path, binary file or Dataset, optional
        A second file with the labels, joined by id; or a dataset of the same items, whose labels are taken.
    label : str, optional
        The column or variable of either file that holds the classes or the number. By default it is guessed.
        "none" loads the items without labels, as for `map_items`.
    group : str, optional
        A column whose equal values, such as one patient's, stay in one fold. "auto:replicates" groups
        near-duplicates instead, and "auto:blocks" adjacent rows. By default, each of the three is kept together where
        it proves to flatter the score. "none" keeps random folds.
    split : str, optional
        A column that marks each item train or test, used in place of folds. By default it is sought.
        "none" gives folds.
    kind : {"similarity", "distance", "items"}, optional
        What the file holds; by default it tells. If `similarity` is a function, what that function is.
    similarity : str or callable, default "auto"
        How items are compared: a name from `SIMILARITIES`, or a function f(a, b).
    similarity_params : dict, optional
        The parameters of that similarity, such as {"width": 2}.
    name : str, optional
        The sheet, the variable, or the value column of a pair list.
    order : {"upper", "lower"}, optional
        The triangle that a condensed vector lists.
    gaps : {"auto", "far", "reverse", "typical"}, default "auto"
        What a missing value in a matrix means.
    symmetrize : bool, default False
        Give both directions of a pair their mean.
    threshold : float, optional
        Cut a numeric label into the values up to this one and those above.
    scale : {"auto", "linear", "soft"}, default "auto"
        The map into [-1, 1].
    id_column : str, optional
        The column that names the items.
    ignore : str or list of str, optional
        Columns to leave out.
    normalize : bool, default False
        Divide each score by the geometric mean of the two self scores, as is usual for BLAST.
    id_matching : {"case", "zeros", "punctuation", "r-names", "paths", "first-word"}, optional
        Match the ids of the two files loosely. An error or a note suggests a rule where one helps.
    columns : str, optional
        The names of the columns of a pair list without a header, parted by spaces or commas. BLAST's -outfmt works.
    ids : path, binary file or list of str, optional
        The items' ids in their order, one to a line. Of PLINK's two columns, the second counts.
    transpose : bool, optional
        Whether the file's columns are the items. By default they are if the labels' ids name them and not the rows.
    missing : str or list of str, optional
        Values that mean a gap or no label, in any column, such as "LNF" or "-9". "none" says that no label does.
    encoding : str, optional
        That of all the text files, such as "cp1251" or "shift_jis". By default it is detected.
    task : {"classification", "regression"}, optional
        Whether the label is classes, or a number to predict. Without it, a measured label raises `ChoiceNeeded`.
    strata : str, optional
        A column such as the batch, site or sex. Every fit and score then compares items that share its value.
        "none" says that no column is a batch.
    apart : float, optional
        A cut-off in the similarity's own unit. No held-out item is as near as this to one that was trained on.
    lines : str, optional
        "FIRST:LAST": only those lines of the file, or rows of the sheet, counted from 1. Either end may be empty.
    delimiter, decimal, header : optional
        What parts the cells, such as ";" or "tab"; the decimal mark, "." or ","; and whether the first row is a header.
    ends : two names, or two numbers from 1, optional
        The columns that hold the two ids of each pair, in a list of pairs.
    triangle : {"upper", "lower", "both"}, optional
        The half of a square matrix to use, mirrored; or both halves as they are.
    categorical : str or list of str, optional
        The columns whose values are exact names, even if they are numbers; or "all".
    progress : callable, optional
        Called with the share that is done and a short message.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        Naming the cause, the place and the way out. It is a `ChoiceNeeded` where a keyword must be given.

    Examples
    --------
    >>> from io import BytesIO
    >>> data = load(BytesIO(b"id,length,site\\na,1.5,gut\\nb,1.7,gut\\nc,4.2,palm\\nd,4.6,palm"), label="site")
    >>> data
    <Dataset of 4 items in 2 classes, under the rbf similarity>
    >>> data.ids.tolist()
    ['a', 'b', 'c', 'd']
    """
    task = task or (labels.task if isinstance(labels, Dataset) and threshold is None else None)
    with reporting_to(progress):
        return _load(Options.of(locals()))


def _load(options: Options) -> Dataset:
    check_gap_rule(options.gaps)
    if as_task(options.task) == "regression" and options.threshold is not None:
        raise InputError("A threshold cuts the label into two classes, so it has no meaning for regression. Give one.")
    group, labels = options.group, options.labels
    options = replace(options, group=None) if group in FOUND_GROUPS else options
    try:
        contents, ignored, annotations = _read_with_labels(options)
    except ItemsAreColumns:
        options = replace(options, transpose=True, schema=replace(options.schema, transpose=True))
        contents, ignored, annotations = _read_with_labels(options)
        annotations = replace(annotations, reading=noted(TRANSPOSED) + annotations.reading)
    info = annotations.to_info()
    report(0.85, "Preparing the similarity")
    if isinstance(contents, Matrix):
        data = dataset_of_matrix(contents, info, options)
    elif isinstance(contents, Graph):
        data = graph_dataset(contents, info, options)
    else:
        data = table_dataset(contents, annotations, ignored, info, options)
    data = with_metadata(data, annotations)
    data = with_found_groups(data, str(group)) if group in FOUND_GROUPS else data
    about = "No held-out item is then as near as this to one that was trained on, such as a Tanimoto of 0.4."
    cut_off = offered(
        Choice(
            "apart",
            f"Test only on items farther than this {data.kind}",
            about,
            options.apart,
            (),
            "number",
            optional=True,
        )
    )
    with step(0.9, 1.0):
        data = with_cut_off(data, options.apart).explained_by(cut_off)
    data = data.explained_by(_describe_file(contents, options.kind) + _note_unused(contents, options))
    data = data.explained_by(_note_idle_marks(data, options.schema.missing))
    origin = replace(
        data.origin,
        label_column=annotations.roles.label,
        group_column=annotations.roles.group,
        split_column=annotations.roles.split,
        schema=replace(contents.schema, id_column=annotations.id_column or contents.schema.id_column),
        pair_columns=contents.pair_columns,
        files=paths_of(options.path, options.ids, *(labels.files if isinstance(labels, Dataset) else [labels])),
        has_borrowed_labels=isinstance(labels, Dataset),
    )
    return replace(data, reading=data.reading.in_order(), origin=origin)


def _read_with_labels(options: Options) -> tuple[Contents, list[str], Annotations]:
    """What the file holds, the columns to ignore, and the roles of the others."""
    with step(0.0, 0.7):
        contents = _read_contents(options)
    if isinstance(contents, Matrix):
        check_matrix(contents)
    ignored = []
    if isinstance(contents, Table):
        ignored = [find_column(contents.frame, name, "one to ignore") for name in options.schema.ignore]
    with step(0.7, 0.85, "Finding the labels"):
        annotations = annotate(contents, ignored, options)
        if (whole := with_unlinked(contents, annotations.spare_ids)) is not None:
            names = name_some(annotations.spare_ids, 3)
            note = f"Kept without any link, as they are in the labels file but in no pair: {names}."
            contents, annotations = whole, annotate(whole, ignored, options)
            annotations = replace(annotations, reading=annotations.reading + noted(note))
        return contents, ignored, annotations


def _read(options: Options, kind: str | None) -> Contents:
    roles = [options.group, options.split, None if options.label_is_numeric else options.label]
    # With a file of labels these may be its columns, and naming "target" would hide an edge list from the reader.
    named = [options.schema.id_column, *(roles if options.labels is None else [])]
    texts = [str(name) for name in named if name is not None and not says_none(name)]
    takes_text = callable(options.similarity) or takes_strings(options.similarity)
    check_choice("kind", kind, KINDS)
    params = options.similarity_params if isinstance(options.similarity_params, Mapping) else {}
    wanted = ReadOptions(
        wants="anything" if kind is None else "items" if kind == "items" else "matrix",
        kind=None if kind == "items" else cast(Kind, kind),
        name=options.name,
        order=cast(Order, options.order),
        schema=options.schema,
        weights_are_lengths=str(params.get("weighted")).lower() in ("true", "yes", "1"),
        labelled_ids=cache(lambda: _possible_ids(options)),
        text_columns=frozenset(texts),
    )
    return read(options.path, wanted, options.ids, splits_bits=not takes_text)


def _possible_ids(options: Options) -> list[set[str]]:
    if options.labels is None or isinstance(options.labels, Dataset):
        return [set(options.labels.ids)] if options.labels is not None and options.labels.has_ids else []
    with step(0.0, 0.0):
        columns = read_labels(options.labels, encoding=options.schema.encoding).frame
    return [set(column) for _, column in columns.items() if column.is_unique]


def _read_contents(options: Options) -> Contents:
    is_chosen = options.similarity != "auto"
    if is_chosen and not callable(options.similarity) and SIMILARITIES[options.similarity].suits == ("nodes",):
        return _read(options, options.kind or "items")
    contents = _read(options, options.file_kind)
    if isinstance(contents, Graph) and options.kind is None and not is_chosen and _has_weights(contents):
        return _read(options, contents.weight_kind or "similarity")  # weights that vary are the similarity
    if not isinstance(contents, Matrix) or options.kind is not None:
        return contents
    if is_chosen:
        raise InputError(
            f"This file ({contents.form}) holds a matrix, which is a similarity already. Leave similarity out, or set "
            "kind to 'items' to compare its rows."
        )
    return _read(options, "items") if _is_rather_a_graph(contents) else contents


def _has_weights(graph: Graph) -> bool:
    return len(np.unique(graph.adjacency.data)) > 1


def _is_rather_a_graph(matrix: Matrix) -> bool:
    """Edges without weights say little as a similarity: nearly every pair is 0."""
    if not (matrix.is_edges and matrix.absent_is_zero):
        return False
    if matrix.kind is None:
        return len(matrix.row_ids) > MAX_SIDE
    return matrix.kind == "similarity" and bool(np.isin(matrix.cells.data, (0, 1)).all())


def _describe_file(contents: Contents, kind: str | None) -> Reading:
    reading = found(Topic.FORM, contents.form, " ".join(contents.notes))
    if contents.name is not None:
        others = "The file holds others." if len(contents.names) > 1 else ""
        reading += found(Topic.PART, contents.name, others)
    if len(contents.names) > 1:
        hint = "The sheet, variable or column that holds the data."
        reading += offered(Choice("name", "Part to read", hint, contents.name, tuple(contents.names)))
    hint = "Larger is more alike in a similarity, smaller in a distance; items are compared by a named similarity."
    if isinstance(contents, Matrix):
        reading += offered(Choice("kind", "The file holds", hint, contents.kind, KINDS))
        if contents.order is not None:
            hint = "Which triangle the vector lists, row by row: upper as SciPy and MATLAB do, lower as RDKit does."
            reading += offered(Choice("order", "Order of the vector", hint, contents.order, ("upper", "lower")))
    elif isinstance(contents, Graph) or kind is not None or abs(contents.frame.shape[0] - contents.frame.shape[1]) <= 2:
        reading += offered(Choice("kind", "The file holds", hint, kind or "items", KINDS))
    return reading


def _note_unused(contents: Contents, options: Options) -> Reading:
    for_matrices = {"gaps": options.gaps != "auto", "symmetrize": options.symmetrize, "normalize": options.normalize}
    for_items = {"similarity": options.similarity != "auto", "similarity_params": bool(options.similarity_params)}
    for_tables = {"id_column": options.schema.id_column is not None, "ignore": bool(options.schema.ignore)}
    idle, held = for_matrices, "a table"
    if isinstance(contents, Matrix):
        idle, held = for_items | ({} if contents.has_ids else for_tables), "a matrix"
    elif isinstance(contents, Graph):
        idle, held = for_matrices | {"ignore": for_tables["ignore"]}, "a graph"
    unused = [option for option, is_set in idle.items() if is_set]
    return noted(f"Not used, since the file was read as {held}: {', '.join(unused)}.") if unused else Reading()


def _note_idle_marks(data: Dataset, missing: tuple[str, ...]) -> Reading:
    """A misspelled mark would otherwise pass without a word."""
    items = data.originals
    if not missing or not isinstance(items, pd.DataFrame) or (data.codes < 0).any() or items.isna().any(axis=None):
        return Reading()
    return noted(f"No label or feature is {name_some(missing)}, so missing changed nothing among them.")


def inspect_file(path: PathOrFile, **keywords: Any) -> Reading:
    """`load`'s reading. A sound file without labels, a known kind or a square shape gets what there is, and a note."""
    try:
        return load(path, **keywords).reading
    except InputError as error:
        given = signature(load).bind(path, **keywords)
        given.apply_defaults()
        options = Options.of(given.arguments)
        contents = _read_contents(options)
        is_rectangular = isinstance(contents, Matrix) and contents.row_ids != contents.column_ids
        if not (is_rectangular or isinstance(error, ChoiceNeeded | LabelsNeeded | LabelsUnusable)):
            raise
        reading = _describe_file(contents, options.kind) + _describe(contents, options)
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
