"""The option `apart`: the pairs that are nearer than a cut-off, and clusters that hold most of them."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from simlearn.data.reading import Topic, found
from simlearn.data.sources.cells import batches
from simlearn.errors import InputError
from simlearn.progress import report

if TYPE_CHECKING:
    from simlearn.data.dataset import Dataset

_MOST_DENSE_ITEMS, _MOST_PAIRS = 50_000, 30_000_000
# A connected set with a larger share of the items would make the folds uneven.
_LARGEST_WHOLE = 0.1


def with_cut_off(data: "Dataset", apart: Any) -> "Dataset":
    if apart is None:
        return data
    if isinstance(apart, bool) or not isinstance(apart, Real) or not np.isfinite(cut := float(apart)):
        raise InputError(f"apart must be a number in the {data.kind}'s own unit, such as 0.4, but it is {apart!r}.")
    what = f"items with a {data.kind} of {cut:g} or {'less' if data.kind == 'distance' else 'more'}"
    pairs = _pairs_within(data, cut)
    separation = replace(data._info.separation, kept_apart=(what,), named_groups=data.groups, too_near=pairs + pairs.T)
    reading = found(Topic.APART, what, "A held-out item is never so near to one that was trained on.")
    return replace(data, _info=replace(data._info, separation=separation), reading=data.reading + reading)


def _pairs_within(data: "Dataset", cut: float) -> sparse.csr_array:
    if data.links is not None and (least := float(data.scale(np.array([cut]))[0]) - data.links.far) > 0:
        return sparse.csr_array(data.links.values >= least * (1 - 1e-9))
    if len(data) > _MOST_DENSE_ITEMS:
        raise InputError(
            f"apart compares every pair, and its limit is {_MOST_DENSE_ITEMS:,} items. There are {len(data):,}: "
            "cluster them first, and give the clusters as groups."
        )
    everyone, bands = np.arange(len(data)), []
    for rows in batches(len(data), len(data), data.costly):
        report(rows.start / len(data), "Finding the near pairs")
        values = data.raw_block(everyone[rows], everyone)
        bands.append(sparse.csr_array(values <= cut if data.kind == "distance" else values >= cut))
        if sum(band.nnz for band in bands) > _MOST_PAIRS:
            raise InputError(f"Over {_MOST_PAIRS:,} pairs are nearer than apart={cut:g}. Choose a stricter cut-off.")
    return sparse.vstack(bands, format="csr")


def clusters(too_near: sparse.csr_array) -> np.ndarray:
    """The connected sets. One that is too large is cut up as Butina does: each centre takes its free neighbours."""
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(too_near, directed=False)
    is_free = np.bincount(groups)[groups] > _LARGEST_WHOLE * len(groups)
    for centre in np.argsort(-np.diff(too_near.indptr), kind="stable"):
        if is_free[centre]:
            members = np.append(centre, too_near.indices[too_near.indptr[centre] : too_near.indptr[centre + 1]])
            groups[members[is_free[members]]], is_free[members] = count + centre, False
    return np.unique(groups, return_inverse=True)[1]
