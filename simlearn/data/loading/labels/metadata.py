"""The columns that neither describe the items nor have a role, and the groups that are found rather than named."""

from dataclasses import replace

import numpy as np

from simlearn.data.dataset import Dataset
from simlearn.data.loading.labels.annotations import Annotations
from simlearn.data.neighbours import LEAST_POOL, NeighbourGraph
from simlearn.data.reading import Topic, counted, found
from simlearn.data.regrouping import BLOCKS, REPLICATES, blocks, regrouped, replicates
from simlearn.errors import InputError
from simlearn.similarities.items import holds_vectors, is_numeric

FOUND_GROUPS = {REPLICATES: "Near-duplicates stay in one fold.", BLOCKS: "Blocks of adjacent rows stay in one fold."}


def with_metadata(data: Dataset, annotations: Annotations) -> Dataset:
    """A feature that is not a number is kept too, since it may be a patient's name."""
    columns, roles = annotations.columns, annotations.roles
    features = getattr(data.originals, "dtypes", None)
    numbers = [] if features is None else [name for name, dtype in features.items() if dtype.kind in "biuf"]
    others = columns.drop(
        columns=[annotations.id_column, roles.label, roles.group, roles.split, *numbers], errors="ignore"
    )
    kept = [name for name, column in others.items() if is_numeric(column) or not holds_vectors(column)]
    metadata, compared = others[kept].reset_index(drop=True), frozenset(() if features is None else features.keys())
    return data._with_info(replace(data._info, metadata=metadata, compared=compared & set(kept)))


def with_found_groups(data: Dataset, group: str) -> Dataset:
    """`group` is one of `FOUND_GROUPS`."""
    labelled, most = np.flatnonzero(data.codes >= 0), LEAST_POOL if data.costly else None
    groups = replicates(NeighbourGraph(data, labelled, 0, most)) if group == REPLICATES else blocks(data.codes)
    if groups is None:
        raise InputError("The labels do not come in runs, so there are no blocks of rows to hold out. Leave group out.")
    choices = tuple(
        replace(one, value=group, options=(*one.options, group)) if one.option == "group" else one
        for one in data.reading.choices
    )
    reading = found(Topic.GROUPS, counted(groups.max() + 1, "group"), FOUND_GROUPS[group])
    return replace(regrouped(data, groups), reading=reading + replace(data.reading, choices=choices))
