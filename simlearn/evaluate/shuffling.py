"""Labels as they would be by chance, for a p-value."""

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.target import Target


def shuffled_labels(data: Dataset, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Those of `rows`. Each stratum, and each side of a fixed split, keeps its own."""
    labels = Target.of(data).labels[rows]
    strata, sides = (np.zeros(len(rows)) if own is None else own[rows] for own in (data.strata, data.is_test))
    parts = 2 * strata + sides
    for own in (np.flatnonzero(parts == part) for part in np.unique(parts)):
        labels[own] = shuffled(labels[own], None if data.groups is None else data.groups[rows[own]], rng)
    return labels


def shuffled(codes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """Groups of one class swap labels as wholes. In a group of several classes, its items swap among themselves."""
    if groups is None:
        return rng.permutation(codes)
    group_of, result = np.unique(groups, return_inverse=True)[1], np.empty_like(codes)
    result[np.argsort(group_of, kind="stable")] = codes[np.lexsort((rng.random(len(codes)), group_of))]
    by_group = pd.Series(codes).groupby(group_of)
    is_pure, labels = by_group.nunique().to_numpy() == 1, by_group.first().to_numpy().copy()
    labels[is_pure] = rng.permutation(labels[is_pure])
    return np.where(is_pure[group_of], labels[group_of], result)
