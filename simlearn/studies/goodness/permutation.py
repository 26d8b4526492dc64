"""A p-value from running the whole check again on shuffled labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.target import TIE, Target
from simlearn.parallel import run_each
from simlearn.progress import step
from simlearn.studies.goodness.cautions import Recheck
from simlearn.studies.goodness.study import GoodnessStudy


def permutation_p_value(study: GoodnessStudy, count: int, n_jobs: int | None = None) -> float:
    """The true labels count as one of the shuffles, so it is never below 1 / (count + 1)."""
    shared = study.data, study.held_out.rows, study.held_out.seed, study.again
    by_chance = np.array(list(run_each(_shuffled_score, shared, range(count), n_jobs)))
    return (1 + int(np.count_nonzero(by_chance >= study.predictions.score - TIE))) / (1 + count)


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


def _shuffled_score(shared: tuple[Dataset, np.ndarray, int, Recheck], number: int) -> float:
    data, rows, seed, check = shared
    labels, rng = Target.of(data).labels.copy(), np.random.default_rng([seed, number])
    # Each stratum, and each side of a fixed split, keeps its labels.
    parts = [np.zeros(len(rows)) if own is None else own[rows] for own in (data.strata, data.is_test)]
    for _, part in pd.Series(rows).groupby(parts):
        own = part.to_numpy()
        labels[own] = shuffled(labels[own], None if data.groups is None else data.groups[own], rng)
    info = replace(data._info, codes=labels) if data.classes else data._info.with_values(labels)
    with step(doing="Shuffling the labels"):
        return check(data._with_info(info)).score
