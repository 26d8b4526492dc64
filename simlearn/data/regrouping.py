"""Groups that nobody named: replicates of one thing, and blocks of consecutive rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from simlearn.data.dataset import Dataset
from simlearn.data.neighbours import WIDTH, NeighbourGraph
from simlearn.data.separation import Separation

REPLICATES, BLOCKS = "auto:replicates", "auto:blocks"
"""What `load` takes as `group` to use them."""

# Distances under this share of the farthest listed one are as good as equal.
_AS_GOOD_AS_EQUAL = 1e-4
_UNUSUAL_STEP, _LEAST_SPARSE_STEP = 4.0, 2.0
_USUAL_BLOCKS = 5
_COMMON = 0.3
_CHANGES_IN_RUNS = 0.6


def replicates(graph: NeighbourGraph) -> np.ndarray:
    """A group for each item of the dataset.

    An item's close set ends at the largest ratio between its successive distances, if that is more than chance would
    give. Items in each other's close sets are joined.
    """
    data, pool, near = graph.data, graph.pool, graph.whole
    some = pool[:: 1 + len(pool) // 100]
    top = max(float(np.median(data.block(some, some).diagonal())), float(near.values.max()))
    distances = top - near.values
    distances += _AS_GOOD_AS_EQUAL * distances[:, -1:] + 1e-300
    steps = np.diff(np.log(distances), axis=1)
    last, each = steps.argmax(axis=1), np.arange(len(pool))
    # Where most pairs have no link, the last link is always such a step, however weak it is.
    is_a_step = steps[each, last] >= (0.0 if data.links is None else np.log(_LEAST_SPARSE_STEP))
    # Among points that are scattered at random, step j has a size in proportion to 1 / j, whatever the dimension.
    steps *= np.arange(1, WIDTH)
    is_clear = is_a_step & (steps[each, last] * (WIDTH - 2) > _UNUSUAL_STEP * (steps.sum(axis=1) - steps[each, last]))
    is_close = (np.arange(WIDTH) <= last[:, None]) & is_clear[:, None]
    if is_clear.mean() >= _COMMON:  # the clear sets then show how far apart the noisier replicates may be
        is_close |= distances <= np.median(np.sqrt(distances[each, last] * distances[each, last + 1])[is_clear])
    rows, ranks = np.nonzero(is_close & (near.positions >= 0))
    close = sparse.csr_array((np.ones(len(rows)), (pool[rows], near.positions[rows, ranks])), (len(data),) * 2)
    groups = connected_components(close * close.T, directed=False)[1]
    groups = _alone(groups, np.bincount(groups)[groups] > WIDTH)
    # A class of a few tight clusters is a class with subtypes.
    return spread_over_classes(groups, data.codes, 0.3)


def blocks(codes: np.ndarray, count: int = _USUAL_BLOCKS) -> np.ndarray | None:
    """Blocks of consecutive rows that cut no run of one label. None unless the labels come in runs."""
    labelled = np.flatnonzero(codes >= 0)
    starts, shares = np.diff(codes[labelled], prepend=-1) != 0, np.bincount(codes[labelled]) / len(labelled)
    if starts.mean() > _CHANGES_IN_RUNS * (1 - shares @ shares):
        return None
    bounds = np.append(np.flatnonzero(starts), len(labelled))
    middles = (bounds[:-1] + bounds[1:]) // 2
    groups = np.zeros(len(codes), dtype=int)
    groups[labelled] = np.repeat(count * middles // len(labelled), np.diff(bounds))
    return spread_over_classes(_alone(groups, codes < 0), codes, 0.75)


def in_blocks(data: Dataset, stretches: np.ndarray) -> Dataset:
    """The folds follow `stretches`. The groups are the runs of one label, so the interval counts each as one item.

    Where the data has groups already, they stay as they are, and each goes to the block of its middle item.
    """
    groups, labelled = data.groups, np.flatnonzero(data.codes >= 0)
    if groups is None:
        cells, groups = (stretches * len(data) + data.codes)[labelled], np.zeros(len(data), dtype=int)
        groups[labelled] = np.cumsum(np.diff(cells, prepend=-1) != 0)
        groups = _alone(groups, data.codes < 0)
    middles = pd.Series(labelled).groupby(groups[labelled]).transform("quantile", 0.5, interpolation="lower")
    stretches = stretches.copy()
    stretches[labelled] = stretches[middles.to_numpy()]
    return data._with_info(
        replace(data._info, groups=groups, separation=replace(data._info.separation, blocks=stretches))
    )


def spread_over_classes(groups: np.ndarray, codes: np.ndarray, most: float) -> np.ndarray:
    """Ungroup each class that has over a share `most` in one group. Holding that out would leave little to learn."""
    labelled = codes >= 0
    cells = groups[labelled].astype(np.int64) * (codes.max() + 1) + codes[labelled]
    cell, sizes = np.unique(cells, return_counts=True)
    largest = np.zeros(codes.max() + 1)
    np.maximum.at(largest, cell % len(largest), sizes)
    return _alone(groups, labelled & (largest > most * np.bincount(codes[labelled]))[codes])


def joined(groups: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    """Items that share a group in either are in one."""
    if others is None:
        return groups
    count = groups.max() + 1
    pairs = sparse.csr_array((np.ones(len(groups)), (groups, count + others)), (count + others.max() + 1,) * 2)
    return connected_components(pairs, directed=False)[1][groups]


def regrouped(data: Dataset, groups: np.ndarray) -> Dataset:
    return data._with_info(replace(data._info, groups=groups))


def settled(data: Dataset, *kept_apart: str, named_groups: np.ndarray | None = None) -> Dataset:
    """With its folds as they are, whatever labels or strata it is given next."""
    own = data._info.separation
    named = own.named_groups if own.kept_apart else named_groups
    separation = replace(own, is_settled=True, kept_apart=own.kept_apart + kept_apart, named_groups=named)
    return data._with_info(replace(data._info, separation=separation))


def on_random_folds(data: Dataset) -> Dataset:
    """With nothing kept apart but the groups that the user named."""
    own = data._info.separation
    groups = own.named_groups if own.kept_apart else data.groups
    return data._with_info(replace(data._info, groups=groups, separation=Separation(is_settled=True)))


def stratified(data: Dataset, strata: np.ndarray | None, column: str | None = None) -> Dataset:
    return data._with_info(replace(data._info, strata=strata, strata_column=column))


def _alone(groups: np.ndarray, is_alone: np.ndarray) -> np.ndarray:
    return np.unique(np.where(is_alone, -1 - np.arange(len(groups)), groups), return_inverse=True)[1]
